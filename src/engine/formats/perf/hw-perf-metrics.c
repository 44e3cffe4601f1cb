#include "engine/formats/perf/hw-perf-metrics.h"

/* Each kind of core in a hybrid processor counts an event apart, as "cpu_atom/cycles/P". Returns a
 * new name without the kind, "cycles:P". A raw code means something else on each, and keeps it. */
static char *
name_metric (const char *event)
{
  static const char *const cores[] = { "cpu_core/", "cpu_atom/", "cpu_lowpower/", "armv7_",
                                       "armv8_",    "armv9_",    "apple_" };

  for (gsize i = 0; i < G_N_ELEMENTS (cores); i++) {
    g_auto (GStrv) parts = g_str_has_prefix (event, cores[i]) ? g_strsplit (event, "/", 3) : NULL;

    if (parts == NULL || g_strv_length (parts) < 3 || g_str_has_prefix (parts[1], "event=") ||
        g_str_has_prefix (parts[1], "config=") ||
        (parts[1][0] == 'r' && g_ascii_isdigit (parts[1][1])))
      continue;
    return g_strconcat (parts[1], parts[2][0] != '\0' && parts[2][0] != ':' ? ":" : "", parts[2],
                        NULL);
  }
  return g_strdup (event);
}

guint32
hw_perf_metrics_intern (HwPerfMetrics *self, const char *event, gboolean has_period)
{
  gboolean is_clock =
      g_str_has_prefix (event, "cpu-clock") || g_str_has_prefix (event, "task-clock");
  g_autofree char *name = name_metric (event);

  return hw_import_metric (self->import, name,
                           is_clock && has_period ? HW_UNIT_NANOSECONDS : HW_UNIT_COUNT);
}

void
hw_perf_metrics_weigh (HwPerfMetrics *self, guint32 sample, guint32 metric, gint64 period)
{
  hw_import_weigh (self->import, sample, metric, (HwDecimal){ period });
  if (metric != HW_NONE)
    self->n_samples[metric]++;
}

void
hw_perf_metrics_finish (HwPerfMetrics *self)
{
  HwBuilder *builder = hw_import_get_builder (self->import);
  guint32 n_metrics = hw_builder_count (builder, HW_TABLE_METRICS), busiest = 0;

  for (guint32 i = 0; i < n_metrics; i++)
    busiest = self->n_samples[i] > self->n_samples[busiest] ? i : busiest;
  hw_import_prefer_metric (self->import, busiest);

  if (n_metrics == HW_MAX_METRICS ||
      hw_import_metric (self->import, "samples", HW_UNIT_COUNT) != n_metrics)
    return;
  for (guint32 i = 0; i < hw_builder_count_samples (builder); i++)
    hw_import_weigh (self->import, i, n_metrics, (HwDecimal){ 1 });
}
