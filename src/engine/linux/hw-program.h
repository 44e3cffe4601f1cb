/* Finds the program to record, and refuses one that an agent cannot enter. Any thread. */
#pragma once

#include "engine/base/hw-error.h"

/* Returns the new path that a shell in @folder, which may be NULL, would run for @name. It always
 * holds a slash, and may be relative to @folder. */
char *hw_program_find (const char *name, const char *folder, const char *search_path,
                       GError **error);

/* Returns the new path of what is @path in @folder, which may be NULL. */
char *hw_program_locate (const char *path, const char *folder);

/* Sets @error and returns FALSE. @format takes the program's name. */
gboolean hw_program_refuse (GError **error, HwError code, const char *format, const char *path);

gboolean hw_program_check (const char *path, const char *folder, GError **error);

/* Words the errno that exec() gave for a program that hw_program_find() returned. */
GError *hw_program_explain_failure (const char *path, int number);

/* Whether @file is set-uid, set-gid or has capabilities, so that such a process would gain rights.
 */
gboolean hw_program_gains_rights (const char *file, guint32 user, guint32 group);
