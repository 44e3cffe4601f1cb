/* Keeps functions of one name in different files apart. Where two would read alike, each name gains
 * a qualifier: as much of the end of its file's path as tells them apart, as in "run (net.py)".
 * Those of one Python or JavaScript file gain their lines too: "run (net.js:12)".
 *
 * The plain name is not stored. It is what is left once a qualifier that fits the function's file
 * is taken off, so it outlasts any format that keeps names and files. Methods have qualifiers of
 * other kinds, and keep their plain names: see hw-method-names.h. Any thread. */
#pragma once

#include "engine/model/hw-builder.h"

/* A qualifier has at most this many parts of a path. */
#define HW_MAX_QUALIFIER_PARTS 16

/* What Rust's older mangling calls every closure and async body. DWARF has "{closure#0}". */
#define HW_RUST_CLOSURE "{{closure}}"

/* Renames functions, so none may be interned afterwards. */
void hw_function_names_qualify (HwBuilder *builder);

/* Returns a new string: the function's name without its qualifier. */
char *hw_function_dup_plain_name (const HwProfile *profile, guint32 function);
gboolean hw_function_is_qualified (const HwProfile *profile, guint32 function);
/* Returns a new string: the plain name with the last @n_parts parts of its file, which it must
 * have. */
char *hw_function_dup_qualified_name (const HwProfile *profile, guint32 function, guint n_parts);
/* Returns a new string: its name, with no line in the qualifier. */
char *hw_function_dup_name_without_line (const HwProfile *profile, guint32 function);
/* Whether @name is its name, its plain name, or a name that it would have beside a namesake. */
gboolean hw_function_answers_to (const HwProfile *profile, guint32 function, const char *name);
