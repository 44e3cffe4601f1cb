/* What a new recording may replace, and how the session that it replaces is kept as NAME.old. Each
 * @path has had its links followed. Any thread. */
#pragma once

#include <glib.h>

/* Fails unless a recording can take the place of @path with nothing lost but an older backup. */
gboolean hw_backup_check (const char *path, GError **error);

/* Checks again, and moves a session at @path out of the way. @backup gets its new path, or NULL if
 * there was nothing to keep. */
gboolean hw_backup_make (const char *path, char **backup, GError **error);
