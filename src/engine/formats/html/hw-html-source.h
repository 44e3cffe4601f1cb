/* A query's whole call tree, with what is needed to choose the part of it that fits in a page. One
 * thread at a time. */
#pragma once

#include "engine/formats/hw-totals.h"
#include "engine/query/hw-function-list.h"

#define HW_HTML_MAX_METRICS 8
#define HW_HTML_MAX_LANES 12
/* The points in each lane's chart. */
#define HW_HTML_CHART_WIDTH 500

/* Each share is the largest over the metrics, by the size of the weights. */
typedef struct {
  HwProfile *profile; /* with the query applied, but not inverted */
  guint32 n_metrics;  /* the first so many of the profile's */
  gint64 start, end;

  HwPairs nodes;        /* each a parent and a function; the first is the root */
  guint32 *stack_nodes; /* for each stack */
  float *node_shares;   /* with its children, and 0 only if it has no weight */
  float *self_shares;   /* for each function */
  float *total_shares;
  guint8 *inlined; /* for each function: wherever it was seen */
  HwFunctionList *lists[HW_HTML_MAX_METRICS];

  /* Each of the busiest threads has a lane, and any others share the last. */
  guint32 n_lanes;
  guint32 lane_threads[HW_HTML_MAX_LANES]; /* the first of each */
  guint32 n_in_last_lane;
  guint8 *thread_lanes;
  double *charts; /* for each metric, lane and point; NULL if the profile has no times */
} HwHtmlSource;

HwHtmlSource *hw_html_source_new (const HwExport *job, GError **error);
void hw_html_source_free (HwHtmlSource *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwHtmlSource, hw_html_source_free)
