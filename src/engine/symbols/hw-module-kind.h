/* Tells the user's own code from the system's and the runtimes', by its path. Any thread. */
#pragma once

#include <glib.h>

/* Whether a package manager or a runtime's installer looks after @path. */
gboolean hw_path_is_system (const char *path);

/* Whether @path is part of a system or of a runtime, even one that is bundled with a program. */
gboolean hw_path_is_native_library (const char *path);
