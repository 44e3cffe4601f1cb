/* One thread's samples from the kernel's tick. Each gets a row at once, and its weight is corrected
 * for aliasing a few seconds later. Only for the recorder's thread. */
#pragma once

#include "engine/recording/hw-recording.h"
#include "engine/sources/agent/ticks/hw-aliasing.h"

/* It starts as zeros. */
typedef struct {
  GArray *samples; /* HwTickSample */
  GArray *rows;
  HwTickBudget budget;

  gint64 next_preview;
  gint64 previewed;    /* the time that the last preview took from the samples */
  guint32 preview_row; /* holds that time, unless there is none */
} HwTickAccount;

void hw_tick_account_clear (HwTickAccount *self);

/* Sets the weight that @sample's row is to have. What else it is owed cannot be attributed. */
void hw_tick_account_weigh (HwTickAccount *self, HwTickSample *sample);
/* The row for @sample is the latest of the recording. */
void hw_tick_account_add (HwTickAccount *self, HwRecording *recording, const HwTickSample *sample,
                          guint32 thread, guint32 stack);

/* Corrects the rows that have enough after them to be judged by, or @all. The first ones get a
 * preview of that meanwhile. Returns the change in the CPU time that is under [unsampled]. */
gint64 hw_tick_account_settle (HwTickAccount *self, HwRecording *recording, gboolean all);

/* Tells the user that a notable part of the program @name is under [unsampled] for this reason. */
void hw_tick_account_warn (HwRecording *recording, const char *name);
