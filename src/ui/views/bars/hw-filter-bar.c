#include "config.h"

#include "ui/views/bars/hw-filter-bar.h"

#include "engine/query/hw-text.h"
#include "engine/query/hw-wait-reasons.h"
#include "ui/analysis/hw-analysis-watch.h"
#include "ui/views/common/hw-style.h"

#include <glib/gi18n.h>

/* In characters. A short chip is never cut, since a width in characters could be more than it
 * needs. */
#define SHORT_CHIP 13
#define SHORTEST_CUT 10

struct _HwFilterBar {
  AdwBin parent_instance;

  HwAnalysis *analysis;
  GtkRevealer *revealer;
  GtkBox *chips;
  GtkWidget *buttons;
  gboolean is_stale; /* the chips are of an earlier query */
};

G_DEFINE_FINAL_TYPE (HwFilterBar, hw_filter_bar, ADW_TYPE_BIN)

/* Takes @text. */
static GtkActionable *
add_chip (HwFilterBar *self, char *text)
{
  g_autofree char *raw = text;
  g_autofree char *printable = hw_text_printable (raw);
  g_autofree char *tooltip = g_strdup_printf (_ ("Remove “%s”"), printable);
  GtkWidget *content = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *label = hw_label_new (printable, "numeric");
  GtkWidget *chip = g_object_new (GTK_TYPE_BUTTON, "child", content, "tooltip-text", tooltip, NULL);

  gtk_label_set_max_width_chars (GTK_LABEL (label), 40);
  if (g_utf8_strlen (printable, -1) > SHORT_CHIP)
    gtk_label_set_width_chars (GTK_LABEL (label), SHORTEST_CUT);
  else
    gtk_label_set_ellipsize (GTK_LABEL (label), PANGO_ELLIPSIZE_NONE);
  gtk_box_append (GTK_BOX (content), label);
  gtk_box_append (
      GTK_BOX (content),
      g_object_new (GTK_TYPE_IMAGE, "icon-name", "window-close-symbolic", "pixel-size", 12, NULL));
  gtk_widget_add_css_class (chip, "chip");
  hw_widget_set_label (chip, tooltip);

  if (gtk_widget_get_first_child (GTK_WIDGET (self->chips)) != NULL)
    gtk_box_append (self->chips, hw_label_new ("›", "dim-label"));
  gtk_box_append (self->chips, chip);
  return GTK_ACTIONABLE (chip);
}

static char *
dup_threads (const HwProfile *profile, const HwQuery *query)
{
  g_autofree guint8 *chosen = hw_query_dup_thread_mask (query, profile);
  guint32 last = 0;
  guint count = 0;

  for (guint32 i = 0; i < profile->n_threads; i++) {
    count += chosen[i] != 0;
    last = chosen[i] ? i : last;
  }
  if (query->threads->len == 0 && query->processes->len == 1)
    return hw_dup_process_title (profile, g_array_index (query->processes, guint32, 0));
  if (count == 1)
    return hw_dup_thread_title (profile, last);
  return hw_dup_thread_count (profile, chosen);
}

static char *
dup_reasons (const HwQuery *query)
{
  GString *text = g_string_new (NULL);

  for (HwWaitReason reason = 0; reason < HW_N_WAIT_REASONS; reason++) {
    if (hw_query_keeps_reason (query, reason))
      g_string_append_printf (text, "%s%s", text->len > 0 ? " + " : "",
                              hw_wait_reason_get_title (reason));
  }
  return g_string_free (text, FALSE);
}

/* On other pages, a bar that only said "Simplified" would take room and mean nothing. */
static gboolean
shows_stacks (HwFilterBar *self)
{
  static const char *const pages[] = { "flame", "tree", "functions", "locks", "changes", NULL };

  return g_strv_contains (pages, hw_analysis_get_choice (self->analysis, "page"));
}

static void
analysis_changed (GtkWidget *widget, HwParts changed)
{
  HwFilterBar *self = HW_FILTER_BAR (widget);
  const HwProfile *profile = hw_analysis_get_profile (self->analysis);
  const HwQuery *query = hw_analysis_get_query (self->analysis);
  gboolean filtered = hw_analysis_is_filtered (self->analysis);
  gboolean has_chips = filtered || (query->transforms->len > 0 && shows_stacks (self));

  gtk_revealer_set_reveal_child (self->revealer, has_chips);
  /* Only a new query may take a chip from under the pointer or the focus. */
  self->is_stale |= (changed & HW_PART_QUERY) != 0;
  if (!has_chips || profile == NULL || !self->is_stale)
    return;
  self->is_stale = FALSE;

  gtk_widget_set_visible (self->buttons, filtered);
  hw_box_remove_all (self->chips);
  if (hw_query_has_range (query))
    gtk_actionable_set_action_name (
        add_chip (self, hw_dup_query_range (query, profile->info.duration)), "view.clear-range");
  if (query->threads->len > 0 || query->processes->len > 0)
    gtk_actionable_set_action_name (add_chip (self, dup_threads (profile, query)),
                                    "view.clear-threads");
  if (query->reasons != 0)
    gtk_actionable_set_action_name (add_chip (self, dup_reasons (query)), "view.clear-reasons");
  if (query->type != NULL)
    gtk_actionable_set_action_name (add_chip (self, g_strdup_printf (_ ("Type: %s"), query->type)),
                                    "view.clear-type");
  for (guint i = 0; i < query->transforms->len; i++) {
    GtkActionable *chip =
        add_chip (self, hw_transform_dup_label (g_ptr_array_index (query->transforms, i)));

    gtk_actionable_set_action_target (chip, "u", i);
    gtk_actionable_set_action_name (chip, "view.remove-transform");
  }
}

static void
hw_filter_bar_class_init (HwFilterBarClass *klass)
{
}

static GtkWidget *
new_button (const char *label, const char *action)
{
  return g_object_new (GTK_TYPE_BUTTON, "label", label, "action-name", action, "has-frame", FALSE,
                       NULL);
}

static void
hw_filter_bar_init (HwFilterBar *self)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 3));

  self->chips = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
  gtk_box_append (box, g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->chips, "hexpand",
                                     TRUE, "hscrollbar-policy", GTK_POLICY_EXTERNAL,
                                     "vscrollbar-policy", GTK_POLICY_NEVER, NULL));
  self->buttons = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 3);
  gtk_box_append (box, self->buttons);
  gtk_box_append (GTK_BOX (self->buttons), new_button (_ ("Undo"), "view.undo"));
  gtk_box_append (GTK_BOX (self->buttons), new_button (_ ("Clear All"), "view.clear-filters"));
  gtk_widget_add_css_class (GTK_WIDGET (box), "filter-bar");
  self->revealer = g_object_new (GTK_TYPE_REVEALER, "child", box, NULL);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->revealer));
}

GtkWidget *
hw_filter_bar_new (HwAnalysis *analysis)
{
  HwFilterBar *self = g_object_new (HW_TYPE_FILTER_BAR, NULL);

  self->analysis = analysis;
  hw_analysis_watch (analysis, GTK_WIDGET (self), HW_PART_PROFILE | HW_PART_QUERY | HW_PART_OPTIONS,
                     analysis_changed);
  return GTK_WIDGET (self);
}
