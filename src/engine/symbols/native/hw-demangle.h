/* Turns a linker's symbol into the name that a programmer knows. Any thread. */
#pragma once

#include <glib.h>

/* Returns a new copy of @symbol without its version, and without the suffixes that mark a
 * compiler's clone of a function, such as ".cold" and ".isra.0". */
char *hw_symbol_get_stem (const char *symbol);

/* Returns a new name for @stem: with its parameters but no return type for C++, with no hash for
 * Rust, and otherwise unchanged. */
char *hw_demangle (const char *stem);

/* Whether hw_demangle() could not read the C++ symbol that @name came from. Compilers add to the
 * mangling before the demangler learns of it. */
gboolean hw_name_is_mangled (const char *name);
