#include "config.h"

#include "ui/views/bars/hw-wait-bar.h"

#include "engine/query/hw-text.h"
#include "engine/query/hw-wait-reasons.h"
#include "ui/analysis/hw-analysis-watch.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/common/hw-swatch.h"

#include <glib/gi18n.h>

/* A reason with a smaller share takes no room, unless it is chosen. */
#define LEAST_SHARE 0.0005

typedef struct {
  GtkWidget *button;
  GtkWidget *swatch;
  GtkWidget *share;
} Reason;

struct _HwWaitBar {
  AdwBin parent_instance;

  HwAnalysis *analysis;
  GtkWidget *box;
  Reason reasons[HW_N_WAIT_REASONS];
  GtkWidget *idle;
  GtkWidget *idle_button;
};

G_DEFINE_FINAL_TYPE (HwWaitBar, hw_wait_bar, ADW_TYPE_BIN)

static void
update_reason (HwWaitBar *self, const HwWaitTotals *waits, HwWaitReason which)
{
  const Reason *reason = &self->reasons[which];
  double share = hw_share (waits->totals[which], waits->total);
  g_autofree char *cost =
      hw_dup_cost (&(HwMetric){ .unit = HW_UNIT_NANOSECONDS }, waits->totals[which], waits->total);
  g_autofree char *fact =
      g_strdup_printf (C_ ("fact", "%s: %s"), hw_wait_reason_get_title (which), cost);

  gtk_widget_set_visible (reason->button,
                          share >= LEAST_SHARE ||
                              (hw_analysis_get_query (self->analysis)->reasons >> which & 1) != 0);
  hw_swatch_set_colour (HW_SWATCH (reason->swatch),
                        hw_colour_for_wait (which, hw_palette_of (GTK_WIDGET (self)).dark));
  hw_label_take_text (GTK_LABEL (reason->share), hw_text_percent (share, HW_TEXT_LOCAL));
  if (hw_widget_content_changed (reason->button, fact)) {
    gtk_widget_set_tooltip_text (reason->button, fact);
    hw_widget_set_label (reason->button, fact);
  }
}

static void
update_idle (HwWaitBar *self, guint32 n_idle)
{
  gboolean are_hidden = hw_analysis_get_query (self->analysis)->hide_idle;
  const char *action = are_hidden ? _ ("Show") : _ ("Leave Out");

  hw_label_take_text (
      GTK_LABEL (self->idle),
      n_idle == 0
          ? NULL
          : g_strdup_printf (are_hidden ? ngettext ("%u idle thread left out",
                                                    "%u idle threads left out", n_idle)
                                        : ngettext ("%u idle thread", "%u idle threads", n_idle),
                             n_idle));
  gtk_widget_set_visible (self->idle_button, n_idle > 0);
  if (hw_widget_content_changed (self->idle_button, action)) {
    gtk_button_set_label (GTK_BUTTON (self->idle_button), action);
    gtk_widget_set_tooltip_text (self->idle_button, are_hidden ? _ ("Show Idle Threads")
                                                               : _ ("Leave Out Idle Threads"));
  }
}

static void
analysis_changed (GtkWidget *widget, HwParts changed)
{
  HwWaitBar *self = HW_WAIT_BAR (widget);
  const HwWaitTotals *waits = hw_analysis_get_waits (self->analysis);
  const HwQuery *query = hw_analysis_get_query (self->analysis);
  gboolean applies =
      waits != NULL && hw_profile_has_reasons (waits->profile) &&
      (query->reasons != 0 || hw_query_get_metric (query, waits->profile) ==
                                  hw_profile_find_role (waits->profile, HW_ROLE_WALL_TIME));

  gtk_widget_set_visible (self->box, applies);
  if (!applies)
    return;
  for (HwWaitReason reason = 0; reason < HW_N_WAIT_REASONS; reason++)
    update_reason (self, waits, reason);
  update_idle (self, waits->n_idle);
}

static void
hw_wait_bar_class_init (HwWaitBarClass *klass)
{
}

static GtkWidget *
new_reason (Reason *reason, HwWaitReason which)
{
  g_autofree char *action = g_strconcat ("view.wait-", hw_wait_reason_get_name (which), NULL);
  GtkBox *content = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 5));

  reason->swatch = hw_swatch_new ();
  reason->share = g_object_new (GTK_TYPE_LABEL, "css-classes",
                                (const char *[]){ "dim-label", "numeric", NULL }, NULL);
  gtk_box_append (content, reason->swatch);
  gtk_box_append (content, gtk_label_new (hw_wait_reason_get_title (which)));
  gtk_box_append (content, reason->share);
  reason->button = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "name", action + strlen ("view."), "child",
                                 content, "action-name", action, "has-frame", FALSE, NULL);
  return reason->button;
}

static void
hw_wait_bar_init (HwWaitBar *self)
{
  GtkBox *reasons =
      g_object_new (GTK_TYPE_BOX, "spacing", 2, "accessible-role", GTK_ACCESSIBLE_ROLE_GROUP, NULL);

  hw_widget_set_label (reasons, _ ("Reasons for Waiting"));
  for (HwWaitReason reason = 0; reason < HW_N_WAIT_REASONS; reason++)
    gtk_box_append (reasons, new_reason (&self->reasons[reason], reason));

  self->idle = hw_label_new (NULL, "dim-label");
  self->idle_button =
      g_object_new (GTK_TYPE_BUTTON, "name", "idle_button", "action-name", "view.hide-idle", NULL);
  self->box = g_object_new (GTK_TYPE_BOX, "spacing", 6, "visible", FALSE, NULL);
  gtk_widget_add_css_class (self->box, "wait-bar");
  gtk_box_append (GTK_BOX (self->box),
                  g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", reasons, "hexpand", TRUE,
                                "hscrollbar-policy", GTK_POLICY_EXTERNAL, "vscrollbar-policy",
                                GTK_POLICY_NEVER, NULL));
  gtk_box_append (GTK_BOX (self->box), self->idle);
  gtk_box_append (GTK_BOX (self->box), self->idle_button);
  adw_bin_set_child (ADW_BIN (self), self->box);
}

GtkWidget *
hw_wait_bar_new (HwAnalysis *analysis)
{
  HwWaitBar *self = g_object_new (HW_TYPE_WAIT_BAR, NULL);

  self->analysis = analysis;
  hw_analysis_watch (analysis, GTK_WIDGET (self), HW_PART_WAITS | HW_PART_QUERY | HW_PART_STYLE,
                     analysis_changed);
  return GTK_WIDGET (self);
}
