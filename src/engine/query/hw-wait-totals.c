#include "engine/query/hw-wait-totals.h"

#include "engine/query/hw-idle.h"
#include "engine/query/hw-sample-filter.h"
#include "engine/query/hw-steps.h"
#include "engine/query/hw-wait-reasons.h"
#include "engine/query/private/hw-result.h"

static void
clear (gpointer data)
{
  HwWaitTotals *self = data;

  hw_profile_unref (self->profile);
  g_free ((gpointer) self->idle);
}

HW_DEFINE_RESULT (HwWaitTotals, hw_wait_totals, clear)

static gboolean
sum (HwWaitTotals *self, const HwQuery *query, GCancellable *cancellable, GError **error)
{
  const HwProfile *profile = self->profile;
  const HwSamples *samples = &profile->samples;
  const gint64 *wall = samples->weights[hw_profile_find_role (profile, HW_ROLE_WALL_TIME)];
  g_autofree guint8 *chosen = hw_query_dup_thread_mask (query, profile);
  HwQuery range = { .from = query->from, .to = query->to };
  HwSampleFilter filter = hw_sample_filter (profile, &range);
  g_auto (HwStackSteps) steps = { 0 };

  if (query->transforms->len > 0 &&
      !hw_steps_init (&steps, profile, query, NULL, cancellable, error))
    return FALSE;

  for (guint32 i = 0; i < profile->n_threads; i++) {
    self->n_idle += self->idle[i];
    chosen[i] &= !(query->hide_idle && self->idle[i]);
  }
  for (guint32 i = 0; i < profile->n_samples; i++) {
    if (hw_is_cancelled_at (i, cancellable, error))
      return FALSE;
    if (chosen[samples->thread[i]] && hw_sample_filter_takes (&filter, i) &&
        (steps.leaves == NULL || steps.leaves[samples->stack[i]] != HW_NONE))
      self->totals[samples->wait[i]] += hw_sample_filter_clip (&filter, i, wall[i]);
  }
  for (HwWaitReason reason = 0; reason < HW_N_WAIT_REASONS; reason++)
    self->total += self->totals[reason];
  return TRUE;
}

HwWaitTotals *
hw_wait_totals_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (HwWaitTotals) self = g_atomic_rc_box_new0 (HwWaitTotals);

  self->profile = hw_profile_ref (profile);
  if (!hw_query_check (query, profile, error))
    return NULL;
  self->idle = hw_idle_dup_threads (profile, query);
  if (hw_profile_has_reasons (profile) && !sum (self, query, cancellable, error))
    return NULL;
  return g_steal_pointer (&self);
}
