/* Knows the formats that Hotwick does not read, so that none is taken for one that it does. Any
 * thread. */
#pragma once

#include <glib.h>

/* Returns FALSE if @head, which ends with a NUL, starts a file of such a format. The error names
 * the format and says what to do. */
gboolean hw_foreign_check (const char *head, gsize length, GError **error);
