/* Runs one kind of query on a worker thread, again and again, and keeps the latest result.
 *
 * At most one run is under way and one waits, so a slow query falls behind without piling up.
 * Main thread only, except for the function that does the work. */
#pragma once

#include "engine/disassembly/hw-disassembly.h"
#include "engine/query/hw-diff.h"
#include "engine/query/hw-timeline.h"

/* All that a result depends on. Members that it does not depend on stay zero. */
typedef struct {
  HwProfile *profile;
  HwProfile *baseline;
  HwQuery *query;
  HwSearch *search;
  HwKey *function;
  guint32 thread;
  guint32 snapshot; /* of a heap, and the one that it is compared with */
  guint32 since;
  gboolean normalise;
  gboolean outline; /* of a tree, until the whole is ready */

  /* Earlier answers that still hold. They do not make two requests differ. */
  HwCallTree *tree;
  HwDiff *diff;
  HwStackSums *sums; /* which may not hold */
  HwTimeline *timeline;
  HwDisassembly *disassembly;
} HwJobRequest;

typedef struct _HwJob HwJob;
typedef gpointer (*HwJobFunc) (const HwJobRequest *request, GCancellable *cancellable,
                               GError **error);
/* Called when a run ends. @has_result is FALSE if it was cancelled. */
typedef void (*HwJobDone) (HwJob *job, gboolean has_result, gpointer user_data);

HwJob *hw_job_new (HwJobFunc func, GDestroyNotify free_result, HwJobDone done, gpointer user_data);
/* Cancels the run under way. @done is not called again. */
void hw_job_free (HwJob *self);

/* Copies @request, and does nothing if it is the same as the last. A run under way is cancelled if
 * @urgent and the question has changed. A mere later snapshot never cancels, or a slow query would
 * never finish while recording. */
void hw_job_submit (HwJob *self, const HwJobRequest *request, gboolean urgent);
gboolean hw_job_is_busy (HwJob *self);
/* Whether the result answers the last question, if perhaps for an earlier snapshot. */
gboolean hw_job_is_current (HwJob *self);

/* These belong to @self until its next result, and are NULL before the first. */
gpointer hw_job_get_result (HwJob *self);
const GError *hw_job_get_error (HwJob *self);
const HwJobRequest *hw_job_get_answered (HwJob *self);
