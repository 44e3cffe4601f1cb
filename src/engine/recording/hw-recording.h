/* What the sources of one recording share: its tables, its clock and its pauses. Only for the
 * recorder's thread. */
#pragma once

#include "engine/process/hw-hold-ups.h"
#include "engine/process/hw-process-table.h"
#include "engine/recording/hw-heap-requests.h"
#include "engine/recording/hw-options.h"

#define HW_MILLISECOND G_GINT64_CONSTANT (1000000)
#define HW_SECOND (1000 * HW_MILLISECOND)

typedef struct {
  const HwOptions *options;
  HwBuilder *builder;
  HwSymbolizer *symbolizer;
  HwProcessTable *processes;
  HwLineage *lineage;     /* the table's */
  HwDownloads *downloads; /* unused unless the options ask for them */

  gint64 origin;  /* CLOCK_MONOTONIC when the target started */
  GArray *pauses; /* the times of pausing and resuming, in turn */
  HwHoldUps *hold_ups;

  guint32 cpu_metric; /* these two are HW_NONE unless CPU time is sampled */
  guint32 samples_metric;
  guint32 wall_metric; /* HW_NONE outside wall-clock mode */

  HwHeapRequests heap;
  GData *shared; /* what the readers of one kind of data keep for all processes, by name */

  gboolean has_data; /* a source is working, so the file is worth keeping */
  GQueue failures;   /* GErrors that have not yet been passed on as register-failed */
} HwRecording;

/* What one row of a sampled recording stands for. */
typedef struct {
  gint64 wall;
  gint64 cpu;
  gint64 n_samples;
  gboolean truncated;
  HwWaitReason wait; /* of all the time. For HW_WAIT_NONE, what is not @cpu was for a processor */
} HwTimes;

/* @options must outlast @self. */
void hw_recording_init (HwRecording *self, const HwOptions *options);
void hw_recording_clear (HwRecording *self);

gint64 hw_recording_now (const HwRecording *self);
/* Converts from CLOCK_MONOTONIC. A time outside the recording so far is moved to its nearest end.
 */
gint64 hw_recording_convert_time (const HwRecording *self, guint64 monotonic);

void hw_recording_set_paused (HwRecording *self, gboolean paused);
gboolean hw_recording_was_paused (const HwRecording *self, gint64 time);

/* None adds anything at a time when the recording was paused. */
void hw_recording_add_times (HwRecording *self, gint64 time, guint32 thread, guint32 stack,
                             const HwTimes *times);
void hw_recording_add_sample (HwRecording *self, gint64 time, guint32 thread, guint32 stack,
                              gint64 weight, gboolean truncated);

#define hw_recording_say(self, level, ...)                                                         \
  hw_builder_add_message ((self)->builder, (level), hw_recording_now (self), __VA_ARGS__)

/* An agent did not report in. The message is also kept as a warning. */
void hw_recording_fail_to_register (HwRecording *self, const char *format, ...)
    G_GNUC_PRINTF (2, 3);
