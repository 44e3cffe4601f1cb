/* Precompiled, since most of the time to compile a file of the engine goes to reading this. */
#include <gio/gio.h>
