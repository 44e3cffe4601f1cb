/* The part of a source that goes into a page: a tree, and its weights summed into cells by node,
 * lane and step of time. One thread at a time.
 *
 * A large one is split, since each node would have a cell for each lane in each step. A sample then
 * counts three times: in the first step of its lane, in its own step of one more lane that stands
 * for all threads, and at the root in its own lane and step.
 *
 * No weight is ever dropped. Calls that are too light or too deep become one node that stands for
 * what was left out. Under it a sample keeps its innermost function, if that is not light itself,
 * so self weights and the first level of the inverted graph stay true. */
#pragma once

#include "engine/formats/html/hw-html-source.h"

#define HW_HTML_MAX_DEPTH 2000
/* In bytes. A longer text is cut. */
#define HW_HTML_MAX_TEXT 2000

/* The first two of an extract's functions. */
enum {
  HW_HTML_ROOT,
  HW_HTML_LEFT_OUT,
  HW_HTML_FIRST_FUNCTION,
};

typedef struct {
  const HwHtmlSource *source;
  double min_share; /* of the calls that are kept */
  gint64 origin;    /* where the first step of time starts */
  gint64 step;
  guint32 n_steps;
  gboolean is_split;

  HwPairs functions;  /* each the profile's row and 0, from HW_HTML_FIRST_FUNCTION on */
  HwPairs nodes;      /* each a parent and one of those functions; the first is the root */
  HwPairs cells;      /* each a node, and its lane times n_steps plus its step */
  GArray *weights;    /* gint64, each cell's metrics together */
  guint32 n_unlisted; /* functions that are too light to be named */
  gboolean is_too_deep;
  gsize size; /* a rough measure of its names and numbers, in bytes */
} HwHtmlExtract;

/* Each @level from 0 on is coarser: first in time, then split, and then in calls. From some level
 * on only the root is left. Returns NULL if the result is sure to be too large. @source must
 * outlast it. */
HwHtmlExtract *hw_html_extract_new (const HwHtmlSource *source, guint level);
void hw_html_extract_free (HwHtmlExtract *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwHtmlExtract, hw_html_extract_free)
