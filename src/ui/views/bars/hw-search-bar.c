#include "config.h"

#include "ui/views/bars/hw-search-bar.h"

#include "engine/query/hw-text.h"
#include "ui/analysis/hw-analysis-watch.h"
#include "ui/views/common/hw-style.h"

#include <glib/gi18n.h>

struct _HwSearchBar {
  AdwBin parent_instance;

  HwAnalysis *analysis;
  GtkSearchBar *bar;
  GtkEditable *entry;
  GtkLabel *result;
};

G_DEFINE_FINAL_TYPE (HwSearchBar, hw_search_bar, ADW_TYPE_BIN)

static char *
dup_result (HwSearchBar *self)
{
  const GError *error = hw_analysis_get_search_error (self->analysis);
  const HwMatches *matches = hw_analysis_get_matches (self->analysis);
  g_autofree char *count = NULL;
  g_autofree char *cost = NULL;

  if (error != NULL)
    return g_strdup (error->message);
  if (matches == NULL)
    return NULL;
  if (matches->n_nodes == 0)
    return g_strdup (_ ("No matches"));

  count = hw_text_count (matches->n_functions, HW_TEXT_LOCAL);
  cost = hw_dup_cost (&matches->tree->metric, matches->weight,
                      hw_call_tree_get (matches->tree, 0).total);
  /* Translators: such as "310 ms (12.5%) in 3 functions". */
  return g_strdup_printf (
      ngettext ("%s in %s function", "%s in %s functions", matches->n_functions), cost, count);
}

static void
analysis_changed (GtkWidget *widget, HwParts changed)
{
  HwSearchBar *self = HW_SEARCH_BAR (widget);
  gboolean invalid = hw_analysis_get_search_error (self->analysis) != NULL;
  gboolean open = hw_analysis_get_flag (self->analysis, "search");
  g_autofree char *result = dup_result (self);

  if (open != gtk_search_bar_get_search_mode (self->bar)) {
    g_autofree char *text = g_strdup (hw_analysis_get_choice (self->analysis, "search-text"));

    gtk_search_bar_set_search_mode (self->bar, open);
    if (open)
      gtk_editable_set_text (self->entry, text);
  }
  gtk_label_set_text (self->result, result ? result : "");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->result), invalid ? result : NULL);
  hw_widget_set_class (self->result, "error", invalid);
  hw_widget_set_class (self->entry, "error", invalid);
}

static void
text_changed (HwSearchBar *self)
{
  hw_analysis_set_option (self->analysis, "search-text",
                          g_variant_new_string (gtk_editable_get_text (self->entry)));
}

static void
mode_changed (HwSearchBar *self)
{
  hw_analysis_set_option (self->analysis, "search",
                          g_variant_new_boolean (gtk_search_bar_get_search_mode (self->bar)));
}

static void
next_match (GtkWidget *self)
{
  gtk_widget_activate_action (self, "view.next-match", NULL);
}

static void
previous_match (GtkWidget *self)
{
  gtk_widget_activate_action (self, "view.previous-match", NULL);
}

/* The entry's own use of the key is to erase the search. */
static gboolean
show_source (GtkWidget *self, GVariant *unused, gpointer data)
{
  gtk_widget_activate_action (self, "view.show-source", NULL);
  return TRUE;
}

static void
hw_search_bar_class_init (HwSearchBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               HW_VIEWS_RESOURCE ("bars/hw-search-bar.ui"));
  gtk_widget_class_bind_template_child (widget_class, HwSearchBar, bar);
  gtk_widget_class_bind_template_child (widget_class, HwSearchBar, entry);
  gtk_widget_class_bind_template_child (widget_class, HwSearchBar, result);
}

static void
hw_search_bar_init (HwSearchBar *self)
{
  GtkEventController *keys = gtk_shortcut_controller_new ();

  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys),
      gtk_shortcut_new (gtk_keyval_trigger_new (GDK_KEY_u, GDK_CONTROL_MASK),
                        gtk_callback_action_new (show_source, NULL, NULL)));
  gtk_widget_add_controller (GTK_WIDGET (self), keys);

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_search_bar_connect_entry (self->bar, self->entry);
  g_signal_connect_swapped (self->bar, "notify::search-mode-enabled", G_CALLBACK (mode_changed),
                            self);
  g_signal_connect_swapped (self->entry, "search-changed", G_CALLBACK (text_changed), self);
  g_signal_connect_swapped (self->entry, "activate", G_CALLBACK (next_match), self);
  g_signal_connect_swapped (self->entry, "next-match", G_CALLBACK (next_match), self);
  g_signal_connect_swapped (self->entry, "previous-match", G_CALLBACK (previous_match), self);
}

GtkWidget *
hw_search_bar_new (HwAnalysis *analysis)
{
  HwSearchBar *self = g_object_new (HW_TYPE_SEARCH_BAR, NULL);

  self->analysis = analysis;
  hw_analysis_watch (analysis, GTK_WIDGET (self), HW_PART_SEARCH | HW_PART_TREE, analysis_changed);
  return GTK_WIDGET (self);
}
