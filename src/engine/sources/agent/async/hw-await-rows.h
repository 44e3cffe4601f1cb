/* Turns one process's waits into rows of the metric "await". A wait is on no thread, so they go on
 * a made-up one. Only for the recorder's thread. */
#pragma once

#include "engine/recording/hw-recording.h"

typedef struct _HwAwaitRows HwAwaitRows;

/* It borrows both, and adds the metric. */
HwAwaitRows *hw_await_rows_new (HwRecording *recording, HwThreadTable *threads);
void hw_await_rows_free (HwAwaitRows *self);

/* Leaves out the part in which the recording was paused. */
void hw_await_rows_add (HwAwaitRows *self, guint32 stack, gint64 start, gint64 end);
/* Puts what has been added into the profile. */
void hw_await_rows_flush (HwAwaitRows *self);
/* The same, when the process or the recording has ended at @time. */
void hw_await_rows_finish (HwAwaitRows *self, gint64 time);
