#include "ui/views/timeline/hw-timeline-view.h"

#include "ui/views/timeline/hw-timeline-canvas.h"

#define FEWEST_LANES 2
#define LIVE_LANES 6

struct _HwTimelineView {
  AdwBin parent_instance;

  HwAnalysis *analysis;
  HwTimelineCanvas *canvas;
  gboolean was_live;
};

G_DEFINE_FINAL_TYPE (HwTimelineView, hw_timeline_view, ADW_TYPE_BIN)

static guint lanes_changed_signal;

static void
pick (GtkWidget *widget, const char *action, GVariant *parameter)
{
  hw_timeline_canvas_pick (HW_TIMELINE_VIEW (widget)->canvas, FALSE);
}

static void
hide (GtkWidget *widget, const char *action, GVariant *parameter)
{
  HwTimelineView *self = HW_TIMELINE_VIEW (widget);
  const HwTimeline *timeline = hw_analysis_get_timeline (self->analysis);
  const HwLane *current = hw_timeline_canvas_get_current (self->canvas);
  g_autofree guint8 *was_hidden = NULL;
  g_autoptr (GArray) hidden = g_array_new (FALSE, FALSE, sizeof (guint32));
  gboolean idle_ones = g_str_equal (action, "lanes.hide-idle");
  gsize n_old;
  const guint32 *old = g_variant_get_fixed_array (
      hw_analysis_get_option (self->analysis, "hidden-threads"), &n_old, sizeof (guint32));

  if (timeline == NULL)
    return;
  was_hidden = g_malloc0 ((gsize) timeline->profile->n_threads + 1);
  for (gsize i = 0; i < n_old; i++)
    was_hidden[MIN (old[i], timeline->profile->n_threads)] = TRUE;
  for (guint32 i = 0; i < timeline->profile->n_threads; i++) {
    if (was_hidden[i] || (idle_ones ? timeline->thread_totals[i] == 0
                                    : current && hw_lane_has_thread (current, timeline, i)))
      g_array_append_val (hidden, i);
  }
  hw_analysis_set_option (self->analysis, "hidden-threads",
                          g_variant_new_fixed_array (G_VARIANT_TYPE_UINT32, hidden->data,
                                                     hidden->len, sizeof (guint32)));
}

static void
toggle_open (GtkWidget *widget, const char *action, GVariant *parameter)
{
  hw_timeline_canvas_toggle_open (HW_TIMELINE_VIEW (widget)->canvas);
}

static void
show_all (GtkWidget *widget, const char *action, GVariant *parameter)
{
  hw_analysis_set_option (HW_TIMELINE_VIEW (widget)->analysis, "hidden-threads",
                          g_variant_new_array (G_VARIANT_TYPE_UINT32, NULL, 0));
}

static void
zoom_to_range (GtkWidget *widget, const char *action, GVariant *parameter)
{
  hw_timeline_canvas_zoom_to_range (HW_TIMELINE_VIEW (widget)->canvas);
}

static void
zoom_out (GtkWidget *widget, const char *action, GVariant *parameter)
{
  HwCanvas *canvas = HW_CANVAS (HW_TIMELINE_VIEW (widget)->canvas);

  hw_canvas_move_to (canvas, hw_canvas_get_bounds (canvas), TRUE);
}

static void
menu_opening (HwTimelineView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GVariant *hidden = hw_analysis_get_option (self->analysis, "hidden-threads");
  gboolean has_lane = hw_timeline_canvas_get_current (self->canvas) != NULL;
  gint64 from;
  gint64 to;

  g_variant_get (hw_analysis_get_option (self->analysis, "time-zoom"), "(xx)", &from, &to);
  gtk_widget_action_set_enabled (widget, "lanes.pick", has_lane);
  gtk_widget_action_set_enabled (widget, "lanes.open", hw_timeline_canvas_can_open (self->canvas));
  gtk_widget_action_set_enabled (widget, "lanes.hide", has_lane);
  gtk_widget_action_set_enabled (widget, "lanes.show-all", g_variant_n_children (hidden) > 0);
  gtk_widget_action_set_enabled (widget, "lanes.zoom-out", from < to);
  gtk_widget_action_set_enabled (widget, "lanes.zoom-to-range",
                                 hw_query_has_range (hw_analysis_get_query (self->analysis)));
}

static void
lanes_changed (HwTimelineView *self)
{
  g_signal_emit (self, lanes_changed_signal, 0);
}

static void
hw_timeline_view_class_init (HwTimelineViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_install_action (widget_class, "lanes.pick", NULL, pick);
  gtk_widget_class_install_action (widget_class, "lanes.open", NULL, toggle_open);
  gtk_widget_class_install_action (widget_class, "lanes.hide", NULL, hide);
  gtk_widget_class_install_action (widget_class, "lanes.hide-idle", NULL, hide);
  gtk_widget_class_install_action (widget_class, "lanes.show-all", NULL, show_all);
  gtk_widget_class_install_action (widget_class, "lanes.zoom-to-range", NULL, zoom_to_range);
  gtk_widget_class_install_action (widget_class, "lanes.zoom-out", NULL, zoom_out);
  lanes_changed_signal = g_signal_new ("lanes-changed", HW_TYPE_TIMELINE_VIEW, G_SIGNAL_RUN_LAST, 0,
                                       NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
hw_timeline_view_init (HwTimelineView *self)
{
  gtk_widget_add_css_class (GTK_WIDGET (self), "view");
}

GtkWidget *
hw_timeline_view_new (HwAnalysis *analysis)
{
  HwTimelineView *self = g_object_new (HW_TYPE_TIMELINE_VIEW, NULL);

  self->analysis = analysis;
  self->was_live = hw_analysis_is_live (analysis);
  self->canvas = HW_TIMELINE_CANVAS (hw_timeline_canvas_new (analysis));
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy",
                                                   GTK_POLICY_NEVER, "child", self->canvas, NULL));
  g_signal_connect_swapped (self->canvas, "lanes-changed", G_CALLBACK (lanes_changed), self);
  g_signal_connect_swapped (self->canvas, "menu-opening", G_CALLBACK (menu_opening), self);
  return GTK_WIDGET (self);
}

int
hw_timeline_view_get_wanted_height (HwTimelineView *self, int room)
{
  HwTimelineGeometry geometry = hw_timeline_canvas_get_geometry (self->canvas);
  const GArray *lanes = hw_timeline_canvas_get_lanes (self->canvas);
  int n_lanes = (int) MAX (lanes->len, FEWEST_LANES);
  /* Large counters get room of their own. */
  int extra = MIN ((int) (hw_lanes_get_height (lanes) - lanes->len) * geometry.lane, room);
  int n_fitting = MAX ((room - geometry.ruler) / geometry.lane, FEWEST_LANES);

  if (self->was_live)
    n_fitting = MIN (n_fitting, LIVE_LANES);
  /* A lane cut in half shows that there are more. */
  if (self->was_live || n_lanes > n_fitting + 1)
    return geometry.ruler + extra + n_fitting * geometry.lane + geometry.lane / 2;
  return geometry.ruler + extra + n_lanes * geometry.lane + 2;
}
