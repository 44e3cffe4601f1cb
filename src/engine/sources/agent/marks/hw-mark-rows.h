/* Turns the records of one process's marks and counters into rows, up to the limits of a recording.
 * Only for the recorder's thread. */
#pragma once

#include "engine/recording/hw-recording.h"
#include "wire/hw-mark-ring.h"

typedef struct _HwMarkRows HwMarkRows;

/* One collector in one thread. */
typedef struct {
  HwMarkRows *rows;
  guint32 tid;
  guint32 thread;       /* HW_NONE until it is needed */
  GHashTable *counters; /* those that it has defined, or NULL */
} HwMarkSender;

/* The arguments must outlast the result. */
HwMarkRows *hw_mark_rows_new (HwRecording *recording, HwThreadTable *threads);
void hw_mark_rows_free (HwMarkRows *self);

void hw_mark_sender_clear (HwMarkSender *self);
/* An HwMarkHandler, for an HwMarkSender. */
gboolean hw_mark_sender_read (gpointer sender, const HwMarkRecord *record);

/* Call it after reading from all senders, since one may set a counter that another defines. */
void hw_mark_rows_flush (HwMarkRows *self);
/* How many marks and readings were past the limits. */
guint64 hw_mark_rows_count_left_out (const HwMarkRows *self);
