/* How far a whole profile can be trusted, and where to look first. See hw-query.h for threads and
 * errors. */
#pragma once

#include "engine/query/hw-continuations.h"
#include "engine/query/hw-coverage.h"
#include "engine/query/hw-finding.h"
#include "engine/query/hw-function-list.h"
#include "engine/query/hw-measured.h"

#define HW_SUMMARY_N_HOTTEST 5
#define HW_SUMMARY_N_BUSIEST 10

typedef struct {
  guint32 thread;
  gint64 weight;
} HwBusyThread;

/* A module in which functions without a name have at least 1% of the weight as their own. */
typedef struct {
  guint32 module;
  gint64 weight;
  char *advice; /* translated: how to get the names */
} HwUnnamedModule;

typedef struct {
  HwProfile *profile;
  HwMetric metric; /* the profile's first */
  gint64 total;
  gint64 n_samples; /* really taken: the sum of the "samples" metric, or else the rows */
  gint64 lost_samples;
  gint64 truncated_samples;
  gint64 unsampled;          /* of the total: under [unsampled] */
  gint64 kernel_not_sampled; /* the same, under [kernel, not sampled] */
  double truncated_share;    /* of the stacks that were taken */
  double complete_share;     /* of the weight, with a whole stack; under 1 if anything is missing */
  double whole_share;        /* the same, of the weight that is not under [unsampled] */
  double rate;               /* samples for each second of the metric; 0 if unknown */
  double asked_rate;         /* 0 if unknown */
  char *ending;              /* translated: "Exited with status 0" */

  gboolean exact;                /* see hw-exact.h. Rates and counts of samples then mean nothing */
  gint64 totals[HW_MAX_METRICS]; /* of every metric */
  HwMeasured measured[HW_MAX_METRICS];
  HwHits functions; /* these two are zero but for coverage */
  HwHits lines;

  HwFunctionRow hottest[HW_SUMMARY_N_HOTTEST]; /* by self weight */
  guint32 n_hottest;
  HwBusyThread busiest[HW_SUMMARY_N_BUSIEST];
  guint32 n_busiest;
  const HwUnnamedModule *unnamed; /* the heaviest first */
  guint32 n_unnamed;
  GPtrArray *findings; /* of HwFinding */
  HwContinuations continuations;
  GStrv warnings; /* the profile's own, then what these numbers call for; never NULL */
  GStrv notes;    /* how to read the figures, such as what the hooks cost; never NULL */
} HwSummary;

HwSummary *hw_summary_new (HwProfile *profile, GCancellable *cancellable, GError **error);
HwSummary *hw_summary_ref (HwSummary *self);
void hw_summary_unref (HwSummary *self);

/* Returns new, translated text: "Exited with status 0". */
char *hw_summary_describe_ending (const HwInfo *info);

/* Returns the total of a metric as new, translated text, or NULL if it needs no mention. */
char *hw_summary_dup_total (const HwSummary *self, guint32 metric, HwTextFlags flags);

/* Returns a new, translated line with what an exact mode counted: "21,891 calls". */
char *hw_summary_dup_counts (const HwSummary *self, HwTextFlags flags);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwSummary, hw_summary_unref)
