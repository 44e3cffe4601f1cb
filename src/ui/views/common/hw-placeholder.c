#include "config.h"

#include "ui/views/common/hw-placeholder.h"

#include "engine/base/hw-error.h"
#include "engine/query/hw-exact.h"

#include <glib/gi18n.h>

struct _HwPlaceholder {
  AdwBin parent_instance;

  GtkWidget *content;
  GtkWidget *status;
  GtkWidget *button;
};

G_DEFINE_FINAL_TYPE (HwPlaceholder, hw_placeholder, ADW_TYPE_BIN)

static void
hw_placeholder_class_init (HwPlaceholderClass *klass)
{
}

static void
hw_placeholder_init (HwPlaceholder *self)
{
  self->button = g_object_new (GTK_TYPE_BUTTON, "halign", GTK_ALIGN_CENTER, NULL);
  gtk_widget_add_css_class (self->button, "pill");
  self->status = g_object_new (ADW_TYPE_STATUS_PAGE, "child", self->button, "visible", FALSE, NULL);
  gtk_widget_add_css_class (self->status, "compact");
  gtk_widget_add_css_class (self->status, "view");
  gtk_widget_set_vexpand (GTK_WIDGET (self), TRUE);
}

HwPlaceholder *
hw_placeholder_new (GtkWidget *content)
{
  HwPlaceholder *self = g_object_new (HW_TYPE_PLACEHOLDER, NULL);
  GtkWidget *overlay = g_object_new (GTK_TYPE_OVERLAY, "child", content, NULL);

  self->content = content;
  gtk_overlay_add_overlay (GTK_OVERLAY (overlay), self->status);
  adw_bin_set_child (ADW_BIN (self), overlay);
  return self;
}

static void
cover (HwPlaceholder *self, gboolean covered)
{
  gtk_widget_set_visible (self->status, covered);
  gtk_widget_set_can_focus (self->content, !covered);
}

void
hw_placeholder_show (HwPlaceholder *self, const char *icon, const char *title,
                     const char *description, const char *button, const char *action)
{
  g_autofree char *markup = description ? g_markup_escape_text (description, -1) : NULL;

  g_object_set (self->status, "icon-name", icon, "title", title, "description", markup, NULL);
  gtk_widget_set_visible (self->button, button != NULL);
  if (button != NULL)
    g_object_set (self->button, "label", button, "action-name", action, NULL);
  cover (self, TRUE);
}

void
hw_placeholder_hide (HwPlaceholder *self)
{
  cover (self, FALSE);
}

gboolean
hw_placeholder_check (HwPlaceholder *self, HwAnalysis *analysis)
{
  const GError *error = hw_analysis_get_error (analysis);
  const HwCallTree *tree = hw_analysis_get_tree (analysis);
  const HwQuery *query = hw_analysis_get_query (analysis);
  GActionGroup *actions = hw_analysis_get_actions (analysis);

  if (g_error_matches (error, HW_ERROR, HW_ERROR_NOT_MEASURED))
    hw_placeholder_show (self, "dialog-information-symbolic", _ ("Not Measured"), error->message,
                         g_action_group_get_action_enabled (actions, "undo") ? _ ("Undo") : NULL,
                         "view.undo");
  else if (error != NULL)
    hw_placeholder_show (self, "dialog-warning-symbolic",
                         hw_analysis_is_comparison (analysis) ? _ ("Cannot Compare These Sessions")
                                                              : _ ("Cannot Show This View"),
                         error->message,
                         g_action_group_get_action_enabled (actions, "undo") ? _ ("Undo") : NULL,
                         "view.undo");
  else if (tree == NULL || tree->n_nodes > 1)
    cover (self, FALSE);
  else if (tree->profile->n_samples == 0 && hw_profile_is_exact (tree->profile))
    hw_placeholder_show (self, "hw-flame-symbolic", _ ("Nothing Counted"),
                         _ ("Counts appear with each snapshot while the program runs."), NULL,
                         NULL);
  else if (tree->profile->n_samples == 0 &&
           (tree->profile->info.complete || tree->profile->info.end != HW_END_UNKNOWN))
    hw_placeholder_show (
        self, "hw-flame-symbolic", _ ("No Samples"),
        _ ("The recording ended before any sample was taken. If the program ran only briefly, give it more work or choose a shorter interval."),
        NULL, NULL);
  else if (tree->profile->n_samples == 0)
    hw_placeholder_show (self, "hw-flame-symbolic", _ ("No Samples"),
                         _ ("Samples appear while the program is busy."), NULL, NULL);
  else if (hw_query_has_range (query) && hw_profile_is_exact (tree->profile))
    hw_placeholder_show (self, "edit-find-symbolic", _ ("No Snapshot Ends in This Range"),
                         _ ("Drag across the end of a bar in the timeline."), _ ("Clear Range"),
                         "view.clear-range");
  else if (hw_query_has_range (query))
    hw_placeholder_show (self, "edit-find-symbolic", _ ("No Samples in This Range"),
                         _ ("Drag across a busier part of the timeline."), _ ("Clear Range"),
                         "view.clear-range");
  else if (hw_analysis_is_filtered (analysis))
    hw_placeholder_show (self, "edit-find-symbolic", _ ("No Samples Left"),
                         _ ("The chosen threads and transforms leave nothing to show."),
                         _ ("Clear Filters"), "view.clear-filters");
  else if (hw_metric_get_role (tree->profile, &tree->metric) == HW_ROLE_LEAKED_BYTES)
    hw_placeholder_show (self, "object-select-symbolic", _ ("No Leaks"),
                         _ ("Every block was freed, or is suppressed on the Memory page."), NULL,
                         NULL);
  else
    hw_placeholder_show (self, "edit-find-symbolic", _ ("Nothing Measured"),
                         _ ("No sample has any weight in this metric."), NULL, NULL);
  return !gtk_widget_get_visible (self->status);
}
