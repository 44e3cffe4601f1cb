/* Reads LeakSanitizer's suppressions: lines of `leak:PATTERN`, with comments after `#`. Any thread.
 */
#pragma once

#include "engine/formats/hw-input.h"

/* Adds the pattern in @line, if it has one, to @patterns, which owns its strings. One that is there
 * already is not added again. The error is a sentence about the line. */
gboolean hw_suppression_file_add_line (const char *line, gsize length, GPtrArray *patterns,
                                       GError **error);

/* These add those of a whole file. After a failure some may have been added. */
gboolean hw_suppression_file_read (HwInput *input, GPtrArray *patterns, GError **error);
gboolean hw_suppression_file_load (const char *path, GPtrArray *patterns, GError **error);
