/* A lock on a file's name, which holds across processes whether or not the file exists yet. It
 * leaves nothing on the disk, and ends with its owner. Any thread. */
#pragma once

#include <glib.h>

/* Returns FALSE if another has the lock. Otherwise @lock is a new descriptor that holds it until it
 * is closed, or -1 if the folder cannot be locked at all. */
gboolean hw_name_lock_take (const char *path, int *lock);
gboolean hw_name_lock_is_held (const char *path);
