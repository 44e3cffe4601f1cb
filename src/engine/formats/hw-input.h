/* The one place that reads a file for an importer. It undoes gzip and zstd, turns UTF-16 and UTF-32
 * into UTF-8, drops a byte-order mark, splits lines, and reports progress. One thread at a time.
 *
 * After a failure or a cancellation the input seems to end, and hw_input_check() gives the error.
 * What a call returns belongs to the input, and lasts until the next call that reads. */
#pragma once

#include "engine/base/hw-progress.h"

#include <gio/gio.h>
#include <sys/stat.h>

#define HW_TYPE_INPUT (hw_input_get_type ())
G_DECLARE_FINAL_TYPE (HwInput, hw_input, HW, INPUT, GInputStream)

/* Holds references to @stream and @cancellable. @size is 0 if unknown. @path is NULL unless the
 * stream is a regular file, read from its start. */
HwInput *hw_input_new (GInputStream *stream, const char *path, goffset size, HwProgress progress,
                       gpointer data, GCancellable *cancellable);

/* The path of a file that holds exactly the bytes this input gives, or NULL. */
const char *hw_input_get_path (HwInput *self);
/* Of the file as it is stored. Fails unless that is a regular one. */
gboolean hw_input_stat (HwInput *self, struct stat *status);
GCancellable *hw_input_get_cancellable (HwInput *self);
/* For an importer that reads the file at that path by itself. */
void hw_input_report_progress (HwInput *self, double fraction);

/* Returns the next bytes without taking them: @wanted or more, unless the input ends first. A NUL
 * follows them. */
const char *hw_input_peek (HwInput *self, gsize wanted, gsize *length);
void hw_input_skip (HwInput *self, gsize length);
/* The number of bytes taken so far, after decompression and conversion. */
goffset hw_input_get_offset (HwInput *self);

/* Takes a line, without its ending and trailing blanks and followed by a NUL; NULL at the end. */
const char *hw_input_read_line (HwInput *self, gsize *length);
/* Of the last line read, from 1. */
guint64 hw_input_get_line_number (HwInput *self);

/* Whether compressed data ended early. The line that was cut in two is never returned. */
gboolean hw_input_is_cut_short (HwInput *self);
gboolean hw_input_check (HwInput *self, GError **error);
