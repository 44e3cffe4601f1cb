/* Finishes the name of a program. It reads folders, so call it on a worker thread. */
#pragma once

#include <glib.h>

/* Returns up to @limit new strings that start with @text, the shortest first: programs on PATH, or,
 * if @text holds a slash, programs and folders. A folder's ends with a slash. */
GStrv hw_complete_program (const char *text, guint limit);
