/* Tells why a thread was off the processor between two samples of CPU time: it may have slept, or
 * have been held up, ready to run while others did. Only for the recorder's thread.
 *
 * While the kernel's count of its sleeps stands still, every gap is a hold-up. Otherwise each gap
 * is set against the scheduler's total of time spent ready to run. */
#pragma once

#include "engine/model/hw-builder.h"

typedef struct _HwHoldUps HwHoldUps;

/* @builder must outlast the result. */
HwHoldUps *hw_hold_ups_new (HwBuilder *builder);
void hw_hold_ups_free (HwHoldUps *self);

/* Takes note of a sample of @cpu at @time, of the thread in @row. If the thread was held up for
 * long since its last sample, returns the time of that one, and otherwise -1. */
gint64 hw_hold_ups_add_sample (HwHoldUps *self, guint32 row, gint64 time, gint64 cpu, gint64 now);
