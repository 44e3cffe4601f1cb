/* The kernel's sampling events and their rings, as one stream of records in order of time.
 *
 * A sample carries 64 KB of stack, so a ring holds few. A thread of its own empties them into
 * private memory. Call these from one other thread. */
#pragma once

#include "engine/linux/hw-grant.h"
#include "engine/sources/kernel/hw-perf-sample.h"

typedef enum {
  HW_PERF_NEXT_PROGRAM, /* whatever the process starts, from the exec() on */
  HW_PERF_PROCESS,
  HW_PERF_SYSTEM,
} HwPerfScope;

typedef struct {
  HwPerfScope scope;
  guint32 pid;
  guint64 interval; /* nanoseconds */
  gboolean kernel_frames;
  gsize ring_size;  /* the most for each processor, or 0 for the default */
  HwGrant *grant;   /* the events, already open; or NULL */
  guint max_frames; /* of Python's */
} HwPerfRequest;

/* As read() gives them for an event. */
typedef struct {
  guint64 clock;  /* the nanoseconds that its threads have run, in the kernel too */
  guint64 n_lost; /* the records that found a ring full; 0 before Linux 6.0 */
} HwPerfCounts;

typedef struct _HwPerfEvents HwPerfEvents;

/* @time is of CLOCK_MONOTONIC. @sample is NULL for the other types of record. */
typedef void (*HwPerfHandler) (gpointer data, guint64 time, const struct perf_event_header *record,
                               const HwPerfSample *sample);

/* An error says which setting forbids it, and what to do. */
HwPerfEvents *hw_perf_events_open (const HwPerfRequest *request, GError **error);
void hw_perf_events_free (HwPerfEvents *self);

/* Whether time inside the kernel is sampled. */
gboolean hw_perf_events_see_kernel (HwPerfEvents *self);

/* Whether the limit on locked memory made the rings smaller than they were meant to be. */
gboolean hw_perf_events_are_cramped (HwPerfEvents *self);

/* The sums so far over all the events, which include threads that have ended. */
HwPerfCounts hw_perf_events_count (HwPerfEvents *self);
/* Every record up to this time of CLOCK_MONOTONIC has been handed over. */
guint64 hw_perf_events_get_horizon (HwPerfEvents *self);

/* Hands over the records that no earlier one can still follow; with @last, stops and hands over
 * all. Returns how many samples were lost since the call before. */
guint64 hw_perf_events_drain (HwPerfEvents *self, gboolean last, HwPerfHandler handler,
                              gpointer data);
