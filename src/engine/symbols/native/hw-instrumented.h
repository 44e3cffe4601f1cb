/* Finds the functions of a module that were compiled with -finstrument-functions. x86-64 only. */
#pragma once

#include <glib.h>

/* Returns a new array of their addresses, as guint64. It is empty if the file cannot be read, or if
 * its build id is not @build_id, which may be "". Any thread. */
GArray *hw_find_instrumented (const char *path, const char *build_id);
