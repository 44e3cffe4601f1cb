/* Sets aside the leaks that nobody needs to fix. Any thread.
 *
 * A pattern is LeakSanitizer's: it is looked for in the function, source file and module of every
 * frame. In it `*` is any text, and `^` and `$` are the start and the end. */
#pragma once

#include "engine/model/hw-metrics.h"

#define HW_MAX_SUPPRESSIONS 1024
#define HW_MAX_SUPPRESSION_LENGTH 1024

typedef struct {
  const char *library; /* of one that is built in; otherwise NULL */
  const char *pattern; /* NULL for all that the library allocates as it is loaded */
} HwSuppression;

/* Returns a new profile, in which the leaks that match are in the metric "suppressed" and no longer
 * in "leaked". Its own patterns are used too, and @patterns are added to them. @patterns may be
 * NULL. A profile without leaks is returned as it is. */
HwProfile *hw_suppressions_apply (HwProfile *profile, const char *const *patterns,
                                  gboolean use_built_in);

/* Returns a new array that gives each stack with a weight in @metric its suppression, by number, or
 * HW_NONE. The profile's own patterns come first. */
guint32 *hw_suppressions_match (const HwProfile *profile, guint32 metric);
guint32 hw_suppressions_count (const HwProfile *profile);
/* The texts are static, or belong to @profile. */
HwSuppression hw_suppressions_get (const HwProfile *profile, guint32 number);
/* Returns new, translated text: "leak:parse_*", "libc.so: setlocale". */
char *hw_suppression_dup_label (HwSuppression self);

gboolean hw_suppression_matches (const char *pattern, const char *text);
