#include "config.h"

#include "engine/query/hw-measured.h"

#include "engine/base/hw-error.h"

#include <glib/gi18n.h>

gboolean
hw_metric_is_native_only (const HwProfile *profile, const HwMetric *metric)
{
  HwMetricRole role = hw_metric_get_role (profile, metric);

  return role == HW_ROLE_LEAKED_BYTES || role == HW_ROLE_SUPPRESSED_BYTES ||
         role == HW_ROLE_PEAK_BYTES || role == HW_ROLE_TEMPORARY || role == HW_ROLE_MAPPED_BYTES;
}

guint8 *
hw_measured_dup_managed (const HwProfile *profile)
{
  guint8 *managed = g_malloc0 ((gsize) profile->n_processes + 1);

  for (guint32 i = 0; profile->samples.type != NULL && i < profile->n_samples; i++)
    managed[profile->threads[profile->samples.thread[i]].process] |= profile->samples.type[i] != 0;
  return managed;
}

static gboolean
has_weight (const HwProfile *profile, guint32 metric)
{
  for (guint32 i = 0; metric != HW_NONE && i < profile->n_samples; i++) {
    if (profile->samples.weights[metric][i] != 0)
      return TRUE;
  }
  return FALSE;
}

/* A process with no samples, such as one that only forks, counts as neither kind. */
static HwExtent
find_native_extent (const HwProfile *profile, const guint8 *threads)
{
  g_autofree guint8 *managed = hw_measured_dup_managed (profile);
  gboolean has_managed = FALSE, has_native = FALSE;

  for (guint32 i = 0; i < profile->n_threads; i++)
    has_managed |= (threads == NULL || threads[i]) && managed[profile->threads[i].process];
  for (guint32 i = 0; i < profile->n_samples && !has_native; i++) {
    guint32 thread = profile->samples.thread[i];

    has_native = (threads == NULL || threads[thread]) && !managed[profile->threads[thread].process];
  }
  if (!has_native)
    return HW_MEASURED_NOT;
  return has_managed ? HW_MEASURED_PARTLY : HW_MEASURED_WHOLLY;
}

/* The warning is one that explains it, since a program that allocates nothing has none. */
static gboolean
has_hidden_allocator (const HwProfile *profile)
{
  gboolean has_warning = FALSE;

  for (guint32 i = 0; i < profile->n_messages; i++)
    has_warning |= profile->messages[i].level == HW_MESSAGE_WARNING;
  return has_warning && profile->info.origin == NULL && profile->info.complete &&
         !has_weight (profile, hw_profile_find_role (profile, HW_ROLE_ALLOCATIONS));
}

HwMeasured
hw_measured_find (const HwProfile *profile, guint32 metric, const guint8 *threads)
{
  HwMetricRole role =
      metric != HW_NONE ? hw_metric_get_role (profile, &profile->metrics[metric]) : HW_ROLE_COST;
  gboolean is_native_only =
      metric != HW_NONE && hw_metric_is_native_only (profile, &profile->metrics[metric]);
  HwExtent extent = is_native_only && profile->samples.type != NULL
                        ? find_native_extent (profile, threads)
                        : HW_MEASURED_WHOLLY;

  if (extent != HW_MEASURED_WHOLLY)
    return (HwMeasured){
      extent,
      _ ("In .NET and Mono, --mode=alloc sees objects being made, but not how long they live. To find a leak, take heap snapshots with --mode=heap.")
    };
  if ((is_native_only || role == HW_ROLE_ALLOCATED_BYTES || role == HW_ROLE_ALLOCATIONS) &&
      !has_weight (profile, metric) && (role != HW_ROLE_MAPPED_BYTES || profile->n_samples == 0) &&
      has_hidden_allocator (profile))
    return (HwMeasured){ HW_MEASURED_NOT,
                         _ ("No allocation was seen, for the reason that the warnings give.") };
  if (role == HW_ROLE_PEAK_BYTES && !profile->info.complete && !has_weight (profile, metric))
    return (HwMeasured){ HW_MEASURED_NOT,
                         _ ("The peak is known only once a process or the recording has ended.") };
  return (HwMeasured){ HW_MEASURED_WHOLLY };
}

guint8 *
hw_measured_dup_threads (const HwProfile *profile, guint32 metric)
{
  HwExtent extent = hw_measured_find (profile, metric, NULL).extent;
  g_autofree guint8 *managed =
      extent == HW_MEASURED_PARTLY ? hw_measured_dup_managed (profile) : NULL;
  guint8 *threads = g_malloc0 ((gsize) profile->n_threads + 1);

  for (guint32 i = 0; i < profile->n_threads; i++)
    threads[i] =
        managed != NULL ? !managed[profile->threads[i].process] : extent == HW_MEASURED_WHOLLY;
  return threads;
}

HwMeasured
hw_measured_find_chosen (const HwQuery *query, const HwProfile *profile)
{
  g_autofree guint8 *threads = hw_query_dup_thread_mask (query, profile);

  return hw_measured_find (profile, hw_query_get_metric (query, profile), threads);
}

gboolean
hw_measured_check (const HwQuery *query, const HwProfile *profile, GError **error)
{
  HwMeasured measured = hw_measured_find_chosen (query, profile);

  if (measured.extent != HW_MEASURED_NOT)
    return TRUE;

  g_set_error (error, HW_ERROR, HW_ERROR_NOT_MEASURED,
               /* Translators: a metric such as "Bytes leaked", and a sentence with the reason. */
               _ ("%s: not measured. %s"),
               hw_text_metric_title (
                   profile->strings[profile->metrics[hw_query_get_metric (query, profile)].name]),
               measured.reason);
  return FALSE;
}

char *
hw_measured_dup_total (const HwProfile *profile, const HwMetric *metric, HwExtent extent,
                       gint64 total, HwTextFlags flags)
{
  g_autofree char *amount = hw_text_weight (metric, total, flags);
  HwMetricRole role = hw_metric_get_role (profile, metric);

  if (extent == HW_MEASURED_NOT)
    return g_strdup (_ ("Not measured"));
  if (extent == HW_MEASURED_PARTLY)
    return g_strdup_printf (_ ("%s in native processes; not measured in managed ones"), amount);
  if (profile->info.is_estimate && role != HW_ROLE_MAPPED_BYTES &&
      (role == HW_ROLE_ALLOCATED_BYTES || role == HW_ROLE_ALLOCATIONS ||
       hw_metric_is_native_only (profile, metric)))
    return g_strdup_printf (_ ("%s (estimate)"), amount);
  return g_steal_pointer (&amount);
}
