#include "config.h"

#include "ui/views/bars/hw-status-bar.h"

#include "engine/query/hw-exact.h"
#include "engine/query/hw-text.h"
#include "ui/analysis/hw-analysis-watch.h"
#include "ui/views/common/hw-style.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_CRUMBS 4
#define NOTABLE 0.01 /* of the weight */
#define CRUMB_CHARS 28
#define SPINNER_DELAY_MILLISECONDS 400

struct _HwStatusBar {
  GtkBox parent_instance;

  HwAnalysis *analysis;
  GtkBox *crumbs;
  GtkSpinner *spinner;
  GtkWidget *warning;
  GtkLabel *quality;
  guint spinner_timeout;
};

G_DEFINE_FINAL_TYPE (HwStatusBar, hw_status_bar, GTK_TYPE_BOX)

static void
crumb_clicked (HwStatusBar *self, GObject *button)
{
  guint32 depth = GPOINTER_TO_UINT (g_object_get_data (button, "hw-depth"));
  const HwCallTree *tree = hw_analysis_get_tree (self->analysis);
  guint32 node = hw_analysis_get_zoom (self->analysis);

  while (hw_call_tree_get (tree, node).depth > depth)
    node = hw_call_tree_get (tree, node).parent;
  hw_analysis_set_zoom (self->analysis, node);
}

static void
prepend_crumb (HwStatusBar *self, const HwCallTree *tree, guint32 node, gboolean after_gap)
{
  g_autofree char *name = hw_dup_label (tree->profile, hw_call_tree_get (tree, node).item);
  g_autofree char *text = hw_text_fit (name, CRUMB_CHARS);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "child", hw_label_new (text, NULL),
                                    "has-frame", FALSE, "tooltip-text", name, NULL);

  g_object_set_data (G_OBJECT (button), "hw-depth",
                     GUINT_TO_POINTER (hw_call_tree_get (tree, node).depth));
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (crumb_clicked), self);
  gtk_box_prepend (self->crumbs, button);
  if (node != 0) {
    GtkWidget *arrow = gtk_label_new (after_gap ? "› … ›" : "›");

    gtk_widget_add_css_class (arrow, "dim-label");
    gtk_box_prepend (self->crumbs, arrow);
  }
}

static void
update_crumbs (HwStatusBar *self)
{
  const HwCallTree *tree = hw_analysis_get_tree (self->analysis);
  g_autoptr (GString) content = g_string_new (NULL);
  guint32 nodes[MAX_CRUMBS];
  guint n_nodes = 0;

  if (tree == NULL || hw_analysis_get_flag (self->analysis, "by-time") ||
      !g_str_equal (hw_analysis_get_choice (self->analysis, "page"), "flame")) {
    gtk_widget_set_visible (GTK_WIDGET (self->crumbs), FALSE);
    return;
  }

  gtk_widget_set_visible (GTK_WIDGET (self->crumbs), TRUE);
  for (guint32 node = hw_analysis_get_zoom (self->analysis); node != 0 && n_nodes < MAX_CRUMBS;
       node = hw_call_tree_get (tree, node).parent) {
    nodes[n_nodes++] = node;
    g_string_append_printf (content, "%u %s\n", hw_call_tree_get (tree, node).depth,
                            hw_call_tree_get_name (tree, node));
  }
  if (!hw_widget_content_changed (self->crumbs, content->str))
    return;

  hw_box_remove_all (self->crumbs);
  for (guint i = 0; i < n_nodes; i++)
    prepend_crumb (self, tree, nodes[i],
                   i + 1 == n_nodes && hw_call_tree_get (tree, nodes[i]).depth > 1);
  prepend_crumb (self, tree, 0, FALSE);
}

static char *
dup_quality (const HwSummary *summary)
{
  g_autofree char *samples = hw_text_count (summary->n_samples, HW_TEXT_LOCAL);
  g_autofree char *rate = hw_text_count (llround (summary->rate), HW_TEXT_LOCAL);
  g_autofree char *lost = hw_text_count (summary->lost_samples, HW_TEXT_LOCAL);
  g_autofree char *complete = hw_text_percent (summary->whole_share, HW_TEXT_LOCAL);
  GString *text = g_string_new (NULL);

  if (summary->rate > 0)
    g_string_printf (text, _ ("%s Hz"), rate);
  else
    g_string_printf (text, ngettext ("%s sample", "%s samples", summary->n_samples), samples);

  /* Another profiler's file does not say what it cut off or lost. */
  if (summary->n_samples > 0 && summary->profile->info.origin == NULL) {
    g_string_append (text, " · ");
    g_string_append_printf (text, _ ("%s of stacks complete"), complete);
  }
  if (hw_share (summary->unsampled, summary->total) >= NOTABLE) {
    g_autofree char *share =
        hw_text_percent (hw_share (summary->unsampled, summary->total), HW_TEXT_LOCAL);

    g_string_append (text, " · ");
    g_string_append_printf (text, _ ("%s unsampled"), share);
  }
  if (summary->profile->info.origin == NULL || summary->lost_samples > 0) {
    g_string_append (text, " · ");
    g_string_append_printf (text, ngettext ("%s lost", "%s lost", summary->lost_samples), lost);
  }
  return g_string_free (text, FALSE);
}

/* Takes @quality. */
static char *
add_missing (char *quality, const HwInfo *info)
{
  g_autofree char *taken = quality;
  GString *text = g_string_new (taken);

  if (info->n_unrecorded > 0) {
    g_string_append (text, text->len > 0 ? " · " : "");
    g_string_append_printf (
        text, ngettext ("%u process not recorded", "%u processes not recorded", info->n_unrecorded),
        info->n_unrecorded);
  }
  return g_string_free (text, FALSE);
}

static void
update_quality (HwStatusBar *self)
{
  const HwSummary *summary = hw_analysis_get_summary (self->analysis);
  const HwDiff *diff = hw_analysis_get_diff (self->analysis);
  g_autofree char *warnings = summary ? g_strjoinv ("\n\n", summary->warnings) : NULL;

  if (diff != NULL && !diff->knows_noise &&
      !hw_profile_is_exact (hw_analysis_get_profile (self->analysis)))
    gtk_label_set_text (self->quality, _ ("Noise is unknown, as a profile does not count samples"));
  else if (summary == NULL)
    gtk_label_set_text (self->quality, "");
  else
    hw_label_take_text (self->quality,
                        add_missing (summary->exact ? hw_summary_dup_counts (summary, HW_TEXT_LOCAL)
                                                    : dup_quality (summary),
                                     &summary->profile->info));
  gtk_widget_set_visible (GTK_WIDGET (self->quality), TRUE);
  gtk_widget_set_visible (self->warning, warnings != NULL && *warnings != '\0');
  gtk_widget_set_tooltip_text (self->warning, warnings);
}

static void
analysis_changed (GtkWidget *widget, HwParts changed)
{
  update_crumbs (HW_STATUS_BAR (widget));
  if (changed & (HW_PART_SUMMARY | HW_PART_TREE))
    update_quality (HW_STATUS_BAR (widget));
}

static void
start_spinner (gpointer data)
{
  HwStatusBar *self = data;

  self->spinner_timeout = 0;
  gtk_spinner_start (self->spinner);
}

static void
busy_changed (HwStatusBar *self)
{
  g_clear_handle_id (&self->spinner_timeout, g_source_remove);
  if (hw_analysis_get_busy (self->analysis))
    self->spinner_timeout = g_timeout_add_once (SPINNER_DELAY_MILLISECONDS, start_spinner, self);
  else
    gtk_spinner_stop (self->spinner);
}

static void
hw_status_bar_dispose (GObject *object)
{
  HwStatusBar *self = HW_STATUS_BAR (object);

  g_clear_handle_id (&self->spinner_timeout, g_source_remove);
  G_OBJECT_CLASS (hw_status_bar_parent_class)->dispose (object);
}

static void
hw_status_bar_class_init (HwStatusBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hw_status_bar_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HW_VIEWS_RESOURCE ("bars/hw-status-bar.ui"));
  gtk_widget_class_bind_template_child (widget_class, HwStatusBar, crumbs);
  gtk_widget_class_bind_template_child (widget_class, HwStatusBar, spinner);
  gtk_widget_class_bind_template_child (widget_class, HwStatusBar, warning);
  gtk_widget_class_bind_template_child (widget_class, HwStatusBar, quality);
}

static void
hw_status_bar_init (HwStatusBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
hw_status_bar_new (HwAnalysis *analysis)
{
  HwStatusBar *self = g_object_new (HW_TYPE_STATUS_BAR, NULL);

  self->analysis = analysis;
  hw_analysis_watch (analysis, GTK_WIDGET (self),
                     HW_PART_TREE | HW_PART_ZOOM | HW_PART_OPTIONS |
                         (hw_analysis_is_comparison (analysis) ? 0 : HW_PART_SUMMARY),
                     analysis_changed);
  g_signal_connect_object (analysis, "notify::busy", G_CALLBACK (busy_changed), self,
                           G_CONNECT_SWAPPED);
  busy_changed (self);
  return GTK_WIDGET (self);
}
