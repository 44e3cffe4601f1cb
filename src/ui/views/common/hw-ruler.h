/* Where the marks of a time ruler go, and what they say. It needs no display. Any thread. */
#pragma once

#include <glib.h>

/* Returns the shortest round step, in nanoseconds, that is at least @shortest. */
gint64 hw_ruler_choose_step (double shortest);

/* Returns a new label for @time, with just the decimals that tell marks @step apart. */
char *hw_ruler_dup_label (gint64 time, gint64 step);
