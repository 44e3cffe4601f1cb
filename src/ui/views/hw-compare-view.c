#include "config.h"

#include "ui/views/hw-compare-view.h"

#include "engine/query/hw-text.h"
#include "ui/analysis/hw-analysis-watch.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/hw-analysis-view.h"

#include <glib/gi18n.h>
#include <math.h>

struct _HwCompareView {
  AdwBin parent_instance;

  HwAnalysis *analysis; /* belongs to the analysis view inside */
  GtkBox *box;
  GtkLabel *before_title;
  GtkLabel *before_total;
  GtkLabel *after_title;
  GtkLabel *after_total;
  GtkLabel *change_title;
  GtkLabel *change_total;
  GtkWidget *doubts_box;
  GtkLabel *doubts;
};

G_DEFINE_FINAL_TYPE (HwCompareView, hw_compare_view, ADW_TYPE_BIN)

static char *
dup_verdict (const HwDiff *diff, gboolean is_doubtful)
{
  g_autofree char *growth = NULL;

  if (is_doubtful)
    return g_strdup (_ ("Cannot be judged"));
  if (diff->before_total == diff->after_total)
    return g_strdup (_ ("No change"));
  if (!isfinite (hw_diff_get_growth (diff)))
    return g_strdup (_ ("From nothing"));

  growth = hw_text_percent (hw_diff_get_growth (diff), HW_TEXT_LOCAL | HW_TEXT_SIGNED);
  if (diff->total_is_noise)
    return g_strdup_printf (_ ("%s, within sampling noise"), growth);
  return g_steal_pointer (&growth);
}

static void
show_total (GtkLabel *label, const HwDiff *diff, gint64 weight, HwTextFlags flags)
{
  hw_label_take_text (label,
                      diff ? hw_text_weight (&diff->tree->metric, weight, flags) : g_strdup ("–"));
}

static void
analysis_changed (GtkWidget *widget, HwParts changed)
{
  HwCompareView *self = HW_COMPARE_VIEW (widget);
  const HwDiff *diff = hw_analysis_get_diff (self->analysis);
  gint64 before = diff ? diff->before_total : 0;
  gint64 after = diff ? diff->after_total : 0;
  g_auto (GStrv) doubts = diff ? hw_doubts_list (diff->doubts, INFINITY) : NULL;
  gboolean is_doubtful = doubts != NULL && doubts[0] != NULL;
  gboolean is_real = diff != NULL && !diff->total_is_noise && !is_doubtful;

  gtk_widget_set_visible (self->doubts_box, is_doubtful);
  hw_label_take_text (self->doubts, is_doubtful ? g_strjoinv ("\n", doubts) : NULL);
  show_total (self->before_total, diff, before, HW_TEXT_LOCAL);
  show_total (self->after_total, diff, after, HW_TEXT_LOCAL);
  show_total (self->change_total, diff, after - before, HW_TEXT_LOCAL | HW_TEXT_SIGNED);
  hw_label_take_text (self->change_title, diff ? dup_verdict (diff, is_doubtful) : NULL);
  hw_widget_set_class (self->change_total, "error", is_real && after > before);
  hw_widget_set_class (self->change_total, "accent", is_real && after < before);
}

static void
hw_compare_view_class_init (HwCompareViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               HW_VIEWS_RESOURCE ("hw-compare-view.ui"));
  gtk_widget_class_bind_template_child (widget_class, HwCompareView, box);
  gtk_widget_class_bind_template_child (widget_class, HwCompareView, before_title);
  gtk_widget_class_bind_template_child (widget_class, HwCompareView, before_total);
  gtk_widget_class_bind_template_child (widget_class, HwCompareView, after_title);
  gtk_widget_class_bind_template_child (widget_class, HwCompareView, after_total);
  gtk_widget_class_bind_template_child (widget_class, HwCompareView, change_title);
  gtk_widget_class_bind_template_child (widget_class, HwCompareView, change_total);
  gtk_widget_class_bind_template_child (widget_class, HwCompareView, doubts_box);
  gtk_widget_class_bind_template_child (widget_class, HwCompareView, doubts);
}

static void
hw_compare_view_init (HwCompareView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
hw_compare_view_new (HwProfile *before, const char *before_title, HwProfile *after,
                     const char *after_title)
{
  HwCompareView *self = g_object_new (HW_TYPE_COMPARE_VIEW, NULL);
  g_autoptr (HwAnalysis) analysis = hw_analysis_new_comparison (before);

  self->analysis = analysis;
  hw_analysis_set_profile (analysis, after);
  hw_label_take_text (self->before_title, hw_text_printable (before_title));
  hw_label_take_text (self->after_title, hw_text_printable (after_title));
  gtk_box_append (self->box, hw_analysis_view_new (analysis));
  gtk_widget_insert_action_group (GTK_WIDGET (self), "view", hw_analysis_get_actions (analysis));
  hw_analysis_watch (analysis, GTK_WIDGET (self), HW_PART_TREE, analysis_changed);
  return GTK_WIDGET (self);
}

HwAnalysis *
hw_compare_view_get_analysis (HwCompareView *self)
{
  return self->analysis;
}

gboolean
hw_compare_view_get_busy (HwCompareView *self)
{
  return hw_analysis_get_busy (self->analysis);
}
