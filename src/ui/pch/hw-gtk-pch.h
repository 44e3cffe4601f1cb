/* Precompiled, since most of the time to compile a file of the window goes to reading this. */
#include <adwaita.h>
