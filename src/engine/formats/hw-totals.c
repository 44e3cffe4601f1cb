#include "config.h"

#include "engine/formats/hw-totals.h"

#include "engine/base/hw-error.h"
#include "engine/formats/hw-limits.h"
#include "engine/query/hw-apply.h"

#include <glib/gi18n.h>

#define SAMPLES_PER_CHECK 65536

/* A small file can describe a vast tree, by inlining deeply at every frame. */
static gboolean
check_tree (const HwTotals *self, GError **error)
{
  const HwProfile *profile = self->profile;
  guint64 n_frames = 0;

  for (guint32 i = 0; i < profile->n_stacks; i++) {
    guint32 parent = profile->stacks[i].parent;

    n_frames += self->depths[i] - (parent != HW_NONE ? self->depths[parent] : 0);
  }
  return n_frames <= HW_MAX_EXPORTED_NODES || hw_limits_refuse (HW_LIMIT_EXPORTED_NODES, error);
}

HwTotals *
hw_totals_new (const HwExport *job, gboolean by_thread, GError **error)
{
  HwProfile *profile = hw_query_apply (job->query, job->profile, job->cancellable, error);
  g_autoptr (HwTotals) self = NULL;

  if (profile == NULL)
    return NULL;

  self = g_new0 (HwTotals, 1);
  self->profile = profile;
  self->weights = g_array_new (FALSE, TRUE, sizeof (gint64));
  if (profile->n_metrics == 0) {
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED, _ ("The profile has nothing to export."));
    return NULL;
  }

  self->depths = hw_limits_dup_depths (profile);
  if (!check_tree (self, error))
    return NULL;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    guint32 row = hw_pairs_intern (&self->rows, by_thread ? profile->samples.thread[i] : HW_NONE,
                                   profile->samples.stack[i]);
    gint64 *sums;

    if (i % SAMPLES_PER_CHECK == 0 &&
        g_cancellable_set_error_if_cancelled (job->cancellable, error))
      return NULL;
    if (row * profile->n_metrics == self->weights->len)
      g_array_set_size (self->weights, self->weights->len + profile->n_metrics);

    sums = (gint64 *) hw_totals_get (self, row);
    for (guint32 metric = 0; metric < profile->n_metrics; metric++)
      sums[metric] += profile->samples.weights[metric][i];
  }
  return g_steal_pointer (&self);
}

void
hw_totals_free (HwTotals *self)
{
  hw_profile_unref (self->profile);
  hw_pairs_clear (&self->rows);
  g_array_unref (self->weights);
  g_free (self->depths);
  g_free (self);
}

gboolean
hw_totals_has_negative (const HwTotals *self, guint32 metric)
{
  for (guint32 row = 0; row < self->rows.length; row++) {
    if (hw_totals_get (self, row)[metric] < 0)
      return TRUE;
  }
  return FALSE;
}

gboolean
hw_totals_check_positive (const HwTotals *self, const char *title, GError **error)
{
  if (!hw_totals_has_negative (self, 0))
    return TRUE;

  g_set_error (
      error, HW_ERROR, HW_ERROR_FAILED,
      _ ("Some stacks have a negative “%s”, which a %s file cannot hold. Choose another metric or range, or export as folded or pprof."),
      self->profile->strings[self->profile->metrics[0].name], title);
  return FALSE;
}
