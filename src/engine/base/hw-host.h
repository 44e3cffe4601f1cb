/* The host: the system on which recorded programs run. It is our own, except inside a Flatpak,
 * where some of its folders appear elsewhere and others not at all. Paths in plans and profiles are
 * always the host's. Any thread. */
#pragma once

#include <glib.h>

gboolean hw_host_is_outside (void);

/* Returns the new path by which we reach what the host calls @path. */
char *hw_host_locate (const char *path);
/* As realpath() on the host. Returns a new path, or NULL if there is no such file. */
char *hw_host_resolve (const char *path);
gboolean hw_host_test (const char *path, GFileTest test);

/* Returns the host's new name for @path, if that is one of Hotwick's own files, or else a copy. */
char *hw_host_export (const char *path);

/* Whether @path is in a folder of which the sandbox has an empty one of its own. */
gboolean hw_host_is_hidden (const char *path);

/* Returns the new environment that a program on the host starts from. */
GStrv hw_host_get_environment (GError **error);
