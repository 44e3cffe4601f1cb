/* Each thread's weight over time. See hw-query.h for threads and errors.
 *
 * Making one sorts the samples, so do it in a task. Reading it then costs a search for each bin,
 * whatever the number of samples, so draw from it directly. It uses the query's metric and
 * transforms but covers every thread and all of the time: the range and the chosen threads are
 * picked on it, and changing them needs no new one. */
#pragma once

#include "engine/query/hw-event-lanes.h"
#include "engine/query/hw-mark-counters.h"
#include "engine/query/hw-search.h"
#include "engine/query/hw-thread-groups.h"

typedef struct {
  HwProfile *profile;
  HwMetric metric;
  gint64 start; /* 0, or the first sample if that is earlier */
  gint64 end;   /* the duration, or just after the last sample if that is later */
  HwThreadGroups groups;
  const gint64 *thread_totals;
  GArray *events;         /* of HwEventLane */
  GArray *mark_counters;  /* of HwCounterSeries */
  const guint8 *measured; /* for each thread: whether its total means anything */
  gboolean has_search;
  /* The metric is wall-clock time, and it is known how much of it was CPU time. */
  gboolean has_waits;
} HwTimeline;

/* @search may be NULL. */
HwTimeline *hw_timeline_new (HwProfile *profile, const HwQuery *query, const HwSearch *search,
                             GCancellable *cancellable, GError **error);
/* Returns @self with another @search, or with none. This is much quicker than making a new one. */
HwTimeline *hw_timeline_search (HwTimeline *self, const HwSearch *search, GCancellable *cancellable,
                                GError **error);
HwTimeline *hw_timeline_ref (HwTimeline *self);
void hw_timeline_unref (HwTimeline *self);

/* Cuts @from to @to into @n_bins equal bins, and ADDS @thread's weight in each to @weights, and the
 * part that the search matches to @matched, which may be NULL. Call it for several threads to get
 * a process's lane. A weight that is a time is spread over the time that led up to its sample, so
 * a busy thread's bin holds about its own width at any zoom. So is any weight of a snapshot. */
void hw_timeline_add_bins (const HwTimeline *self, guint32 thread, gint64 from, gint64 to,
                           guint n_bins, double *weights, double *matched);

/* With @has_waits, ADDS the part of each bin's weight during which @thread was on a processor. */
void hw_timeline_add_running_bins (const HwTimeline *self, guint32 thread, gint64 from, gint64 to,
                                   guint n_bins, double *running);
/* The same for the part in which it waited for @reason, if the profile says. */
void hw_timeline_add_wait_bins (const HwTimeline *self, guint32 thread, HwWaitReason reason,
                                gint64 from, gint64 to, guint n_bins, double *waited);

/* The weight of @thread's samples from @from and before @to, as a query with that range has it. */
gint64 hw_timeline_get_total (const HwTimeline *self, guint32 thread, gint64 from, gint64 to);

/* What mostly ran in a bin. Start with zeros. */
typedef struct {
  double weight;    /* of the busiest thread so far; with @has_waits, only its running time */
  guint32 function; /* innermost, in that thread. Only if there is a weight */
} HwCodeBin;

/* Does as hw_timeline_add_bins(), and also sets the bins of @code in which @thread is busier than
 * those before it. It looks at a few samples of each. */
void hw_timeline_add_code_bins (const HwTimeline *self, guint32 thread, gint64 from, gint64 to,
                                guint n_bins, double *weights, double *matched, HwCodeBin *code);

/* Returns a new array of HwItem: the stack, innermost function first, of @thread's sample that
 * covers @time, or else of the nearest within @tolerance. Of a snapshot, it is the
 * heaviest. Returns NULL if there is none. */
GArray *hw_timeline_dup_stack (const HwTimeline *self, guint32 thread, gint64 time,
                               gint64 tolerance);

gboolean hw_timeline_has_counter (const HwTimeline *self, HwCounter counter);
/* The largest reading, or 0. */
gint64 hw_timeline_get_counter_peak (const HwTimeline *self, HwCounter counter);
/* The same, of the readings that cover any of the time from @from to @to. */
gint64 hw_timeline_find_counter_peak (const HwTimeline *self, HwCounter counter, gint64 from,
                                      gint64 to);
/* SETS each bin to the mean of a CPU counter or the peak of a memory counter; NAN where nothing
 * was read. */
void hw_timeline_get_counter_bins (const HwTimeline *self, HwCounter counter, gint64 from,
                                   gint64 to, guint n_bins, double *values);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwTimeline, hw_timeline_unref)
