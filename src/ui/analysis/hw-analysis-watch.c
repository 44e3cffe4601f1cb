#include "ui/analysis/hw-analysis-watch.h"

typedef struct {
  HwAnalysis *analysis;
  GtkWidget *widget;
  HwWatchFunc func;
  HwParts parts;
  HwParts missed;
  gboolean mapped;
} Watch;

static void
changed (Watch *watch, guint parts)
{
  HwParts due = watch->missed | (parts & watch->parts);

  watch->missed = watch->mapped ? 0 : due;
  if (watch->mapped && due != 0)
    watch->func (watch->widget, due);
}

static void
set_mapped (Watch *watch, gboolean mapped)
{
  if (watch->mapped == mapped)
    return;
  watch->mapped = mapped;
  if (mapped)
    hw_analysis_hold (watch->analysis, watch->parts);
  else
    hw_analysis_release (watch->analysis, watch->parts);
}

static void
mapped (Watch *watch)
{
  set_mapped (watch, TRUE);
  changed (watch, 0);
}

static void
unmapped (Watch *watch)
{
  set_mapped (watch, FALSE);
}

static void
watch_free (gpointer data)
{
  Watch *watch = data;

  if (watch->analysis != NULL) {
    set_mapped (watch, FALSE);
    g_signal_handlers_disconnect_by_data (watch->analysis, watch);
    g_clear_weak_pointer (&watch->analysis);
  }
  g_free (watch);
}

void
hw_analysis_watch (HwAnalysis *self, GtkWidget *widget, HwParts parts, HwWatchFunc func)
{
  Watch *watch;

  g_return_if_fail (g_object_get_data (G_OBJECT (widget), "hw-watch") == NULL);

  watch = g_new (Watch, 1);
  *watch = (Watch){ NULL, widget, func, parts, parts };
  g_set_weak_pointer (&watch->analysis, self);
  g_object_set_data_full (G_OBJECT (widget), "hw-watch", watch, watch_free);
  g_signal_connect_swapped (self, "changed", G_CALLBACK (changed), watch);
  g_signal_connect_swapped (widget, "map", G_CALLBACK (mapped), watch);
  g_signal_connect_swapped (widget, "unmap", G_CALLBACK (unmapped), watch);
}
