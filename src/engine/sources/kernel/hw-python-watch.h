/* Reads a thread's Python frames as soon as the kernel has sampled it. They lie on the heap, which
 * a sample does not copy, and the thread is not stopped for them. One thread at a time. */
#pragma once

#include "engine/process/hw-python-stack.h"
#include "engine/sources/kernel/hw-perf-sample.h"

typedef struct _HwPythonWatch HwPythonWatch;

/* What was seen of a thread after a sample. Release it with hw_python_sight_unref(). */
typedef struct {
  HwPythonStack *stack;
  HwUnwindView later; /* the part of its native stack that the sample has, just after */
  guint8 bytes[];
} HwPythonSight;

HwPythonWatch *hw_python_watch_new (guint max_frames);
void hw_python_watch_free (HwPythonWatch *self);

/* Takes every record, with its time of CLOCK_MONOTONIC. Returns NULL unless @sample is of a process
 * that has an interpreter. */
HwPythonSight *hw_python_watch_read (HwPythonWatch *self, guint64 time,
                                     const struct perf_event_header *record,
                                     const HwPerfSample *sample);
/* Whether Python has run of late, so that samples should be passed on without delay. */
gboolean hw_python_watch_is_eager (const HwPythonWatch *self);

void hw_python_sight_unref (HwPythonSight *self);
