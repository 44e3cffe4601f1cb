/* Opens and maps the kernel's events: for each processor, one ring that all threads share. */
#pragma once

#include "engine/sources/kernel/hw-perf-events.h"

typedef struct {
  struct perf_event_mmap_page *page;
  gsize size; /* of the data that follows the page; a power of two */
} HwPerfRing;

typedef struct {
  GArray *fds;
  GArray *rings; /* of HwPerfRing */
  gboolean sees_kernel;
  gboolean cramped;
  guint64 old_fd_limit; /* 0 unless it has been raised */
} HwPerfSet;

/* Clear @self even if this fails. */
gboolean hw_perf_set_open (HwPerfSet *self, const HwPerfRequest *request, GError **error);
void hw_perf_set_clear (HwPerfSet *self);

void hw_perf_set_disable (HwPerfSet *self);
HwPerfCounts hw_perf_set_count (HwPerfSet *self);
