#include "ui/analysis/hw-results.h"

#include "ui/analysis/hw-result-kinds.h"

struct _HwResults {
  HwResultJobs all;
  guint holds[HW_N_RESULTS];
  HwPartsChanged done;
  gpointer user_data;
};

static gpointer
get_result (const HwResults *self, HwParts part)
{
  return hw_job_get_result (hw_result_jobs_get (&self->all, part));
}

static void
job_done (HwJob *job, gboolean has_result, gpointer data)
{
  HwResults *self = data;
  HwParts parts = 0;

  for (guint i = 0; has_result && i < HW_N_RESULTS; i++) {
    if (self->all.jobs[i] == job)
      parts = 1U << i;
  }
  self->done (parts, self->user_data);
}

HwResults *
hw_results_new (const HwViewState *state, HwPartsChanged done, gpointer user_data)
{
  HwResults *self = g_new (HwResults, 1);

  *self = (HwResults){ .all.state = state, .done = done, .user_data = user_data };
  for (guint i = 0; i < HW_N_RESULTS; i++)
    self->all.jobs[i] =
        hw_job_new (hw_result_kinds[i].make, hw_result_kinds[i].free, job_done, self);
  return self;
}

void
hw_results_free (HwResults *self)
{
  for (guint i = 0; i < HW_N_RESULTS; i++)
    hw_job_free (self->all.jobs[i]);
  g_free (self);
}

void
hw_results_hold (HwResults *self, HwParts parts)
{
  for (guint i = 0; i < HW_N_RESULTS; i++)
    self->holds[i] += (parts >> i) & 1;
}

void
hw_results_release (HwResults *self, HwParts parts)
{
  for (guint i = 0; i < HW_N_RESULTS; i++)
    self->holds[i] -= (parts >> i) & 1;
}

void
hw_results_update (HwResults *self, gboolean urgent)
{
  /* The selection and the zoom live in the tree, and either graph can be exported from any page. */
  HwParts wanted =
      HW_PART_TREE |
      (hw_view_options_get_flag (self->all.state->options, "by-time") ? HW_PART_CHART : 0);

  for (guint i = 0; i < HW_N_RESULTS; i++)
    wanted |= self->holds[i] > 0 ? 1U << i : 0;

  for (guint i = 0; self->all.state->profile != NULL && i < HW_N_RESULTS; i++) {
    if (wanted & ((1U << i) | hw_result_kinds[i].needed_by)) {
      g_autoptr (HwQuery) query = hw_query_copy (hw_query_history_get (self->all.state->history));
      HwJobRequest request = { .profile = self->all.state->profile, .query = query };

      if (hw_result_kinds[i].ask (&self->all, &request))
        hw_job_submit (self->all.jobs[i], &request, urgent);
    }
  }
}

gboolean
hw_results_is_busy (const HwResults *self)
{
  for (guint i = 0; i < HW_N_RESULTS; i++) {
    if (hw_job_is_busy (self->all.jobs[i]))
      return TRUE;
  }
  return FALSE;
}

gboolean
hw_results_is_current (const HwResults *self, HwParts parts)
{
  for (guint i = 0; i < HW_N_RESULTS; i++) {
    if ((parts & (1U << i)) && !hw_job_is_current (self->all.jobs[i]))
      return FALSE;
  }
  return TRUE;
}

gpointer
hw_results_get (const HwResults *self, HwParts part)
{
  const HwSelection *selection = self->all.state->selection;
  const HwJobRequest *asked = hw_job_get_answered (hw_result_jobs_get (&self->all, part));

  g_return_val_if_fail (part != HW_PART_TREE, NULL);

  if (asked == NULL || (part == HW_PART_CALLERS && !hw_selection_is_function (selection)))
    return NULL;
  /* Another function's file would flash up, and be read for nothing. */
  if ((part & (HW_PART_LINES | HW_PART_DISASSEMBLY)) &&
      !hw_key_equal (asked->function, selection->key))
    return NULL;
  return get_result (self, part);
}

HwCallTree *
hw_results_get_tree (const HwResults *self)
{
  const HwTreeResult *result = get_result (self, HW_PART_TREE);

  return result ? result->tree : NULL;
}

HwMatches *
hw_results_get_matches (const HwResults *self)
{
  const HwTreeResult *result = get_result (self, HW_PART_TREE);

  return result && hw_view_options_get_search (self->all.state->options) ? result->matches : NULL;
}

HwDiff *
hw_results_get_diff (const HwResults *self)
{
  const HwTreeResult *result = get_result (self, HW_PART_TREE);

  return result ? result->diff : NULL;
}

const GError *
hw_results_get_error (const HwResults *self)
{
  return hw_job_get_error (hw_result_jobs_get (&self->all, HW_PART_TREE));
}
