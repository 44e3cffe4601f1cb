/* The kinds of result that an analysis can compute. Main thread only, except for `make`. */
#pragma once

#include "ui/analysis/hw-job.h"
#include "ui/analysis/hw-parts.h"
#include "ui/analysis/hw-view-state.h"

#define HW_N_RESULTS 18

/* All that a request may depend on: the view's state, and the earlier answers. */
typedef struct {
  const HwViewState *state;
  HwJob *jobs[HW_N_RESULTS]; /* in the order of the bits of HwParts */
} HwResultJobs;

typedef struct {
  gboolean (*ask) (const HwResultJobs *self, HwJobRequest *request);
  HwJobFunc make;
  GDestroyNotify free;
  HwParts needed_by;
} HwResultKind;

extern const HwResultKind hw_result_kinds[HW_N_RESULTS];

/* They arrive together, so that marks and colours never lag behind the frames. */
typedef struct {
  HwCallTree *tree;
  HwDiff *diff;
  HwMatches *matches;
  HwStackSums *sums; /* for the next tree */
} HwTreeResult;

static inline HwJob *
hw_result_jobs_get (const HwResultJobs *self, HwParts part)
{
  return self->jobs[g_bit_nth_lsf (part, -1)];
}
