/* Spells a C++ function's name from its DWARF entry, the way the demangler would. One thread at a
 * time for each file.
 *
 * GCC records no symbol for a function that only its own file can see, so where one is inlined
 * there is nothing to demangle. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

/* Returns a new name with its scopes and parameters, or NULL if @function has none. */
char *hw_dwarf_name_spell (Dwarf_Die *function);

/* Returns a new copy of the Rust function's @name, in which its closures have their numbers. */
char *hw_dwarf_name_number_closures (Dwarf_Die *function, const char *name);

/* Follows a copy of a function to the entry that it was made from, then to its declaration if
 * @to_declaration. */
void hw_dwarf_die_find_origin (Dwarf_Die *die, gboolean to_declaration);
