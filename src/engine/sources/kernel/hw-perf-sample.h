/* One sample from the kernel. */
#pragma once

#include "engine/process/hw-stack-copy.h"
#include "wire/hw-perf-event.h"

/* A PERF_RECORD_SAMPLE, taken apart. The pointers are into the record. */
typedef struct {
  guint32 pid;
  guint32 tid;
  gboolean in_kernel;
  const guint64 *kernel_frames; /* innermost first, among PERF_CONTEXT markers */
  guint64 n_kernel_frames;
  HwStackCopy user; /* empty in a kernel thread */
} HwPerfSample;
