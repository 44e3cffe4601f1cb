/* One process's part of a counter whose readings are the sum over all processes. Only for the
 * recorder's thread. */
#pragma once

#include "engine/recording/hw-recording.h"

/* So that one process's damage cannot overflow the sum. */
#define HW_GAUGE_MAX (G_GINT64_CONSTANT (1) << 46)

/* Give it the first two members, and zero for the rest. */
typedef struct {
  HwRecording *recording;
  HwCounter counter;
  gint64 value;
  gint64 seen; /* when it last had that value */
  gint64 written;
} HwGauge;

/* A value that stays the same gets few rows. */
void hw_gauge_set (HwGauge *self, gint64 time, gint64 value);
/* Takes the process out of the sum. */
void hw_gauge_finish (HwGauge *self);
