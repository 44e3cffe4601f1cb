#include "config.h"

#include "engine/query/hw-continuations.h"

#include "engine/model/hw-metrics.h"
#include "engine/query/hw-text.h"

#include <glib/gi18n.h>

#define NOTABLE 0.2
#define NOTABLE_TIME 100000000

/* The library resumes every async method through one of these types. */
static gboolean
resumes (const char *name)
{
  return g_str_has_prefix (name, "System.Runtime.CompilerServices.AsyncTaskMethodBuilder<") &&
         strstr (name, ".AsyncStateMachineBox<") != NULL && strstr (name, "ctor") == NULL;
}

static double
measure (const HwProfile *profile, guint32 metric)
{
  g_autofree guint8 *functions = g_malloc0 ((gsize) profile->n_functions + 1);
  g_autofree guint8 *locations = NULL;
  g_autofree guint8 *stacks = NULL;
  gint64 total = 0, resumed = 0;
  gboolean has_any = FALSE;

  for (guint32 i = 0; i < profile->n_functions; i++)
    has_any |= functions[i] = resumes (hw_profile_get_function_name (profile, i));
  if (!has_any)
    return 0;

  locations = g_malloc0 ((gsize) profile->n_locations + 1);
  for (guint32 i = 0; i < profile->n_locations; i++) {
    const HwLocation *row = &profile->locations[i];

    locations[i] = functions[row->function] || (row->caller != HW_NONE && locations[row->caller]);
  }
  stacks = g_malloc0 ((gsize) profile->n_stacks + 1);
  for (guint32 i = 0; i < profile->n_stacks; i++) {
    const HwStack *row = &profile->stacks[i];

    stacks[i] = locations[profile->frames[row->frame].location] ||
                (row->parent != HW_NONE && stacks[row->parent]);
  }
  for (guint32 i = 0; i < profile->n_samples; i++) {
    total += profile->samples.weights[metric][i];
    resumed += stacks[profile->samples.stack[i]] ? profile->samples.weights[metric][i] : 0;
  }
  return resumed >= NOTABLE_TIME ? hw_share (resumed, total) : 0;
}

static gboolean
has_weight (const HwProfile *profile, guint32 metric)
{
  for (guint32 i = 0; i < profile->n_samples; i++) {
    if (profile->samples.weights[metric][i] != 0)
      return TRUE;
  }
  return FALSE;
}

HwContinuations
hw_continuations_find (const HwProfile *profile)
{
  guint32 cpu = hw_profile_find_role (profile, HW_ROLE_CPU_TIME);
  guint32 await = hw_profile_find_role (profile, HW_ROLE_AWAIT_TIME);
  double share;

  if (cpu == HW_NONE || profile->info.origin != NULL ||
      (await != HW_NONE && has_weight (profile, await)) ||
      (share = measure (profile, cpu)) < NOTABLE)
    return (HwContinuations){ 0 };
  return (HwContinuations){ await == HW_NONE ? share : 0, await != HW_NONE };
}

char *
hw_continuations_dup_advice (HwContinuations self)
{
  g_autofree char *percent = hw_text_percent (self.share, HW_TEXT_PLAIN);

  if (self.is_mute)
    return g_strdup (_ (
        "The program’s runtime sent no “async” events. Build it with EventSourceSupport set to true, and record again."));
  if (self.share == 0)
    return NULL;
  return g_strdup_printf (
      _ ("%s of the CPU time came after an await, and is not under the methods that led to it. To see those, record again with --events=async."),
      percent);
}
