/* The requests for heap snapshots in one recording. The recorder makes them, and the reader of each
 * .NET or Mono program passes them on. Only for the recorder's thread. */
#pragma once

#include "wire/hw-heap-records.h"

#include <glib.h>

/* For an agent to report in, or to begin on a request. */
#define HW_TIME_TO_BEGIN_SNAPSHOT (10 * G_GINT64_CONSTANT (1000000000))

/* A zeroed one has had no request. */
typedef struct {
  guint32 latest;     /* as in hw-heap-records.h */
  gint64 open_until;  /* an agent that reports in before this time gets it too */
  gboolean was_heard; /* by any agent */
  guint n_awaited;    /* agents that have yet to answer */
  gboolean has_runtime;
  gboolean has_failed; /* the user has been told why a snapshot is missing */
} HwHeapRequests;

static inline void
hw_heap_requests_add (HwHeapRequests *self, gboolean is_last, gint64 open_until)
{
  self->latest = (self->latest / 2 + 1) * 2 | (is_last ? HW_HEAP_REQUEST_IS_LAST : 0);
  self->open_until = open_until;
  self->was_heard = FALSE;
}

static inline gboolean
hw_heap_requests_are_open (const HwHeapRequests *self, gint64 now)
{
  return !self->was_heard && now < self->open_until;
}
