/* Takes apart single lines of folded stacks. Results point into the line. Any thread. */
#pragma once

#include "engine/formats/hw-decimal.h"

typedef struct {
  const char *names;
  gsize length;
  HwDecimal weight;
} HwFoldedLine;

/* Takes the last word of @text as the weight. Returns FALSE for a comment, or if it is no number.
 */
gboolean hw_folded_line_split (const char *text, gsize length, HwFoldedLine *line);

/* "Samples of run 3" and "Warning: lost 12" would split, as would a thread called "DOM Worker". */
gboolean hw_folded_line_is_prose (const HwFoldedLine *line);

/* Returns the semicolon after @name, or @end. */
const char *hw_folded_find_name_end (const char *name, const char *end);
