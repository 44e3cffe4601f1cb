/* Loads the bytes of a source file into a buffer, with GtkSourceFileLoader. Main thread only. */
#pragma once

#include <gtksourceview/gtksource.h>

/* @name, in UTF-8, chooses the language and names the file in errors. */
void hw_source_buffer_load (const char *name, GBytes *bytes, GCancellable *cancellable,
                            GAsyncReadyCallback callback, gpointer user_data);
/* Returns a new buffer, whose lines are those of the file. */
GtkSourceBuffer *hw_source_buffer_load_finish (GAsyncResult *result, GError **error);
