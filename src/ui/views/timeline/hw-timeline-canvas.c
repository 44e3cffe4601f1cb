#include "config.h"

#include "ui/views/timeline/hw-timeline-canvas.h"

#include "ui/analysis/hw-analysis-watch.h"
#include "ui/views/common/hw-menu.h"
#include "ui/views/common/hw-time-zoom.h"
#include "ui/views/frames/hw-frame-choice.h"
#include "ui/views/timeline/hw-mark-lanes.h"
#include "ui/views/timeline/hw-timeline-text.h"

#include <glib/gi18n.h>
#include <math.h>

#define GUTTER_IN_LINES 17
#define EDGE_REACH 5 /* how near an edge of the range a drag takes hold of it */
#define KEY_STEPS 40 /* across the width */

struct _HwTimelineCanvas {
  HwCanvas parent_instance;

  HwAnalysis *analysis;
  HwLabels *labels;
  GArray *lanes;
  char *corner;
  gboolean is_held; /* the lanes and the axis are behind, because the pointer is on them */
  HwLane current;   /* kept by value, since lanes change place as a recording grows */
  gint64 anchor;    /* the end of the range that a drag leaves where it is */
  HwQuery *moved;   /* what the gesture under way last set */
};

G_DEFINE_FINAL_TYPE (HwTimelineCanvas, hw_timeline_canvas, HW_TYPE_CANVAS)

static guint lanes_changed_signal;
static guint menu_opening_signal;

static const HwTimeline *
get_timeline (HwTimelineCanvas *self)
{
  return hw_analysis_get_timeline (self->analysis);
}

static const HwQuery *
get_query (HwTimelineCanvas *self)
{
  return hw_analysis_get_query (self->analysis);
}

HwTimelineGeometry
hw_timeline_canvas_get_geometry (HwTimelineCanvas *self)
{
  int line = hw_labels_prepare (self->labels);
  int width = gtk_widget_get_width (GTK_WIDGET (self));

  return (HwTimelineGeometry){
    .width = width,
    .height = gtk_widget_get_height (GTK_WIDGET (self)),
    .gutter = MIN (GUTTER_IN_LINES * line, width / 3),
    .ruler = line + 6,
    .lane = line + 8,
    .offset = hw_canvas_get_offset (HW_CANVAS (self)),
  };
}

static gint64
get_time (HwTimelineCanvas *self, double x)
{
  HwTimelineGeometry geometry = hw_timeline_canvas_get_geometry (self);

  return (gint64) hw_viewport_from_x (hw_canvas_get_viewport (HW_CANVAS (self)),
                                      geometry.width - geometry.gutter,
                                      CLAMP (x, geometry.gutter, geometry.width) - geometry.gutter);
}

static double
get_pixel (HwTimelineCanvas *self)
{
  HwTimelineGeometry geometry = hw_timeline_canvas_get_geometry (self);

  return hw_viewport_get_length (hw_canvas_get_viewport (HW_CANVAS (self))) /
         MAX (geometry.width - geometry.gutter, 1);
}

static const HwLane *
find_lane (HwTimelineCanvas *self, double y)
{
  HwTimelineGeometry geometry = hw_timeline_canvas_get_geometry (self);
  guint index = hw_lanes_find (self->lanes, (y - geometry.ruler + geometry.offset) / geometry.lane);

  if (y < geometry.ruler || index >= self->lanes->len)
    return NULL;
  return &g_array_index (self->lanes, HwLane, index);
}

static guint
find_current (HwTimelineCanvas *self)
{
  for (guint i = 0; i < self->lanes->len; i++) {
    const HwLane *lane = &g_array_index (self->lanes, HwLane, i);

    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an array with rows has data. */
    if (lane->kind == self->current.kind && lane->row == self->current.row)
      return i;
  }
  return HW_NONE;
}

static void
expose_selection (HwTimelineCanvas *self)
{
  gboolean has_lane = find_current (self) != HW_NONE;
  const HwQuery *query = get_query (self);
  g_autofree char *name = has_lane ? hw_lane_dup_title (&self->current, get_timeline (self)) : NULL;
  g_autoptr (GString) value = g_string_new (NULL);
  g_autofree char *range = NULL;

  if (has_lane) {
    g_autofree char *total = hw_lane_dup_value (&self->current, get_timeline (self), query);

    g_string_printf (value, "%s, ", total);
    if (hw_lane_can_open (&self->current))
      g_string_append_printf (value, "%s, ",
                              g_array_index (self->lanes, HwLane, find_current (self)).is_open
                                  ? C_ ("lane", "open")
                                  : C_ ("lane", "closed"));
  }
  if (hw_query_has_range (query))
    range = hw_dup_query_range (query, (gint64) hw_canvas_get_bounds (HW_CANVAS (self)).end);
  g_string_append (value, range ? range : _ ("No range selected"));
  hw_canvas_expose_selection (HW_CANVAS (self), name ? name : _ ("Timeline"), value->str);
}

static void
set_current (HwTimelineCanvas *self, const HwLane *lane)
{
  self->current = lane ? *lane : (HwLane){ .row = HW_NONE };
  expose_selection (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
hw_timeline_canvas_draw (HwCanvas *canvas, cairo_t *cr)
{
  HwTimelineCanvas *self = HW_TIMELINE_CANVAS (canvas);
  HwTimelineScene scene = {
    .timeline = get_timeline (self),
    .lanes = self->lanes,
    .query = get_query (self),
    .viewport = hw_canvas_get_viewport (canvas),
    .geometry = hw_timeline_canvas_get_geometry (self),
    .palette = hw_palette_of (GTK_WIDGET (self)),
    .labels = self->labels,
    .scheme = hw_style_get_scheme (self->analysis),
    .corner = self->corner,
    .focused_lane =
        gtk_widget_has_visible_focus (GTK_WIDGET (self)) ? find_current (self) : HW_NONE,
  };
  double y;

  if (!hw_canvas_get_pointer (canvas, &scene.pointer_x, &y))
    scene.pointer_x = -1;
  if (scene.timeline != NULL)
    hw_timeline_paint (cr, &scene);
}

static void
update_size (HwCanvas *canvas)
{
  HwTimelineCanvas *self = HW_TIMELINE_CANVAS (canvas);
  HwTimelineGeometry geometry = hw_timeline_canvas_get_geometry (self);

  hw_canvas_set_gutter (canvas, geometry.gutter);
  hw_canvas_set_content (
      canvas, geometry.ruler + (double) hw_lanes_get_height (self->lanes) * geometry.lane, FALSE);
}

static void
hw_timeline_canvas_moved (HwCanvas *canvas)
{
  hw_time_zoom_share (canvas, HW_TIMELINE_CANVAS (canvas)->analysis);
}

static const guint32 *
get_rows (HwTimelineCanvas *self, const char *option, gsize *length)
{
  return g_variant_get_fixed_array (hw_analysis_get_option (self->analysis, option), length,
                                    sizeof (guint32));
}

static void
update_corner (HwTimelineCanvas *self, const HwProfile *profile, gsize n_hidden)
{
  g_autofree char *count = hw_dup_thread_count (profile, NULL);

  g_free (self->corner);
  /* Translators: as in "12 threads, 3 hidden". */
  self->corner = n_hidden > 0
                     ? g_strdup_printf (ngettext ("%s, %u hidden", "%s, %u hidden", n_hidden),
                                        count, (guint) MIN (n_hidden, profile->n_threads))
                     : g_steal_pointer (&count);
}

/* With @holds, nothing that is shown moves. */
static void
update_lanes (HwTimelineCanvas *self, const HwTimeline *timeline, gboolean holds)
{
  HwLaneChoices choices = { hw_analysis_get_choice (self->analysis, "lane-order") };
  guint old_height = hw_lanes_get_height (self->lanes);
  g_autoptr (GArray) lanes = NULL;

  choices.hidden = get_rows (self, "hidden-threads", &choices.n_hidden);
  choices.open = get_rows (self, "open-lanes", &choices.n_open);
  lanes = hw_lanes_new (timeline, &choices);
  self->is_held = holds;
  if (!holds) {
    g_array_set_size (self->lanes, 0);
    g_array_append_vals (self->lanes, lanes->data, lanes->len);
    hw_time_zoom_follow (HW_CANVAS (self), self->analysis, timeline);
  } else {
    hw_lanes_extend (self->lanes, lanes);
  }
  update_corner (self, timeline->profile, choices.n_hidden);
  if (hw_lanes_get_height (self->lanes) != old_height)
    g_signal_emit (self, lanes_changed_signal, 0);
}

static void
analysis_changed (GtkWidget *widget, HwParts changed)
{
  HwTimelineCanvas *self = HW_TIMELINE_CANVAS (widget);
  double x, y;
  gboolean holds = hw_analysis_is_live (self->analysis) && self->lanes->len > 0 &&
                   (changed & HW_PART_OPTIONS) == 0 &&
                   hw_canvas_get_pointer (HW_CANVAS (self), &x, &y);

  if (get_timeline (self) == NULL)
    g_array_set_size (self->lanes, 0);
  else if (changed & (HW_PART_TIMELINE | HW_PART_OPTIONS))
    update_lanes (self, get_timeline (self), holds);
  update_size (HW_CANVAS (self));
  expose_selection (self);
}

static void
pointer_left (HwTimelineCanvas *self)
{
  if (self->is_held && gtk_widget_get_mapped (GTK_WIDGET (self)))
    analysis_changed (GTK_WIDGET (self), HW_PART_OPTIONS);
}

static void
end_gesture (HwTimelineCanvas *self)
{
  g_clear_pointer (&self->moved, hw_query_free);
}

/* Changes that follow each other in one gesture are undone together. */
static void
set_range (HwTimelineCanvas *self, gint64 a, gint64 b)
{
  HwQuery *query = hw_query_copy (get_query (self));
  gboolean continues = self->moved != NULL && hw_query_equal (self->moved, query);

  query->from = MIN (a, b);
  query->to = MAX (MAX (a, b), query->from + 1);
  end_gesture (self);
  if (continues || !hw_query_equal (query, get_query (self)))
    self->moved = hw_query_copy (query);
  if (continues)
    hw_analysis_amend_query (self->analysis, query);
  else
    hw_analysis_set_query (self->analysis, query);
}

static gboolean
hw_timeline_canvas_drag (HwCanvas *canvas, double start_x, double x, gboolean is_first)
{
  HwTimelineCanvas *self = HW_TIMELINE_CANVAS (canvas);
  const HwQuery *query = get_query (self);
  HwViewport bounds = hw_canvas_get_bounds (canvas);

  if (get_timeline (self) == NULL)
    return FALSE;

  if (is_first) {
    double start = (double) get_time (self, start_x);
    double reach = EDGE_REACH * get_pixel (self);

    end_gesture (self);
    self->anchor = (gint64) start;
    if (fabs (start - (double) query->to) <= reach)
      self->anchor = MAX (query->from, (gint64) bounds.start);
    else if (fabs (start - (double) query->from) <= reach)
      self->anchor = MIN (query->to, (gint64) bounds.end);
  }
  set_range (self, self->anchor, get_time (self, x));
  return TRUE;
}

static gboolean
is_on_frames (HwTimelineCanvas *self)
{
  return self->current.kind == HW_LANE_FRAMES && find_current (self) != HW_NONE;
}

/* @frame may be NULL. */
static gboolean
choose_frame (HwTimelineCanvas *self, const HwSpan *frame)
{
  if (frame != NULL)
    hw_frame_choose (self->analysis, frame);
  return frame != NULL;
}

static gboolean
choose_frame_at (HwTimelineCanvas *self, gint64 time)
{
  gint64 reach = (gint64) (2 * get_pixel (self));

  return is_on_frames (self) &&
         choose_frame (self, hw_frames_lane_find (&self->current, get_timeline (self), time - reach,
                                                  time + reach + 1));
}

static void
hw_timeline_canvas_click (HwCanvas *canvas, double x, double y, int n_clicks,
                          GdkModifierType modifiers)
{
  HwTimelineCanvas *self = HW_TIMELINE_CANVAS (canvas);
  const HwQuery *query = get_query (self);
  gint64 time = get_time (self, x);

  set_current (self, find_lane (self, y));
  if (x < hw_timeline_canvas_get_geometry (self).gutter && hw_timeline_canvas_can_open (self) &&
      (hw_lane_is_counter (&self->current) || x < hw_lane_get_indent (&self->current)))
    hw_timeline_canvas_toggle_open (self);
  else if (x < hw_timeline_canvas_get_geometry (self).gutter)
    hw_timeline_canvas_pick (self, (modifiers & GDK_CONTROL_MASK) != 0);
  else if (n_clicks == 1 && choose_frame_at (self, time))
    return;
  else if (time < query->from || time >= query->to)
    gtk_widget_activate_action (GTK_WIDGET (self), "view.clear-range", NULL);
  else if (n_clicks == 2)
    hw_timeline_canvas_zoom_to_range (self);
}

static char *
hw_timeline_canvas_describe (HwCanvas *canvas, double x, double y)
{
  HwTimelineCanvas *self = HW_TIMELINE_CANVAS (canvas);
  const HwLane *lane = find_lane (self, y);
  g_autofree char *title = NULL;
  g_autofree char *value = NULL;

  if (lane == NULL)
    return g_markup_escape_text (_ ("Drag to select a range. Hold Ctrl and scroll to zoom."), -1);
  if (x >= hw_timeline_canvas_get_geometry (self).gutter)
    return hw_lane_dup_moment (lane, get_timeline (self), get_time (self, x),
                               (gint64) (2 * get_pixel (self)));

  title = hw_lane_dup_title (lane, get_timeline (self));
  value = hw_lane_dup_value (lane, get_timeline (self), get_query (self));
  if (lane->kind == HW_LANE_EVENTS)
    return g_markup_printf_escaped (_ ("<b>%s</b>\nEvents: %s"), title, value);
  if (lane->kind == HW_LANE_FRAMES)
    return g_markup_printf_escaped (_ ("<b>%s</b>\n%s\nSpace selects the next slow frame"), title,
                                    value);
  if (hw_lane_is_counter (lane))
    return g_markup_printf_escaped ("<b>%s</b>\n%s\n%s", title, value,
                                    lane->is_open ? _ ("Click to shrink") : _ ("Click to enlarge"));
  return g_markup_printf_escaped (_ ("<b>%s</b>\nTotal: %s\nClick to pick; Ctrl+click to add"),
                                  title, value);
}

static void
hw_timeline_canvas_show_menu (HwCanvas *canvas, double x, double y)
{
  HwTimelineCanvas *self = HW_TIMELINE_CANVAS (canvas);
  HwTimelineGeometry geometry = hw_timeline_canvas_get_geometry (self);

  if (x >= 0)
    set_current (self, find_lane (self, y));
  g_signal_emit (self, menu_opening_signal, 0);
  hw_menu_popup (GTK_WIDGET (self), "lane_menu", x < 0 ? geometry.gutter : x,
                 x < 0 ? geometry.ruler : y);
}

static void
step_lane (HwTimelineCanvas *self, int step)
{
  HwTimelineGeometry geometry = hw_timeline_canvas_get_geometry (self);
  guint current = find_current (self);
  gint64 index = current == HW_NONE ? 0 : (gint64) current + step;

  if (self->lanes->len == 0)
    return;
  index = CLAMP (index, 0, self->lanes->len - 1);
  set_current (self, &g_array_index (self->lanes, HwLane, index));
  hw_canvas_scroll_to (HW_CANVAS (self), (double) self->current.top * geometry.lane,
                       geometry.ruler +
                           (double) (self->current.top + self->current.height) * geometry.lane);
}

/* Moves the range, or with @resize only its end. The first resize starts one. */
static void
step_range (HwTimelineCanvas *self, int direction, gboolean resize)
{
  HwViewport view = hw_canvas_get_target (HW_CANVAS (self));
  HwViewport bounds = hw_canvas_get_bounds (HW_CANVAS (self));
  double step = hw_viewport_get_length (view) / KEY_STEPS;
  HwViewport range = { view.start, view.start };

  if (hw_query_has_range (get_query (self)))
    range = (HwViewport){ fmax ((double) get_query (self)->from, bounds.start),
                          fmin ((double) get_query (self)->to, bounds.end) };

  if (resize)
    range.end = fmin (fmax (range.end + direction * step, range.start + step), bounds.end);
  else
    range = hw_viewport_clamp (
        (HwViewport){ range.start + direction * step, range.end + direction * step }, bounds);
  set_range (self, (gint64) range.start, (gint64) range.end);
  hw_canvas_move_to (HW_CANVAS (self), hw_viewport_reveal (view, range), FALSE);
}

static gboolean
hw_timeline_canvas_key (HwCanvas *canvas, guint keyval, GdkModifierType modifiers)
{
  HwTimelineCanvas *self = HW_TIMELINE_CANVAS (canvas);
  gboolean has_range = hw_query_has_range (get_query (self));
  gboolean shift = (modifiers & GDK_SHIFT_MASK) != 0;

  if ((keyval == GDK_KEY_Left || keyval == GDK_KEY_Right) && (shift || has_range) &&
      get_timeline (self) != NULL)
    step_range (self, keyval == GDK_KEY_Left ? -1 : 1, shift);
  else if (keyval == GDK_KEY_Up || keyval == GDK_KEY_Down)
    step_lane (self, keyval == GDK_KEY_Up ? -1 : 1);
  else if (keyval == GDK_KEY_Home || keyval == GDK_KEY_End)
    step_lane (self, keyval == GDK_KEY_Home ? -G_MAXINT : G_MAXINT);
  else if (keyval == GDK_KEY_space && is_on_frames (self))
    choose_frame (self, hw_frames_lane_find_slow (&self->current, get_timeline (self),
                                                  get_query (self)->from));
  else if (hw_timeline_canvas_can_open (self) &&
           (keyval == GDK_KEY_asterisk || keyval == GDK_KEY_KP_Multiply ||
            (keyval == GDK_KEY_space && hw_lane_is_counter (&self->current))))
    hw_timeline_canvas_toggle_open (self);
  else if (keyval == GDK_KEY_space)
    hw_timeline_canvas_pick (self, (modifiers & GDK_CONTROL_MASK) != 0);
  else if (keyval == GDK_KEY_Return || keyval == GDK_KEY_KP_Enter)
    hw_timeline_canvas_zoom_to_range (self);
  else if (keyval == GDK_KEY_Escape && has_range)
    gtk_widget_activate_action (GTK_WIDGET (self), "view.clear-range", NULL);
  else
    return FALSE;
  return TRUE;
}

static void
focus_changed (HwTimelineCanvas *self)
{
  end_gesture (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
hw_timeline_canvas_finalize (GObject *object)
{
  end_gesture (HW_TIMELINE_CANVAS (object));
  hw_labels_free (HW_TIMELINE_CANVAS (object)->labels);
  g_array_unref (HW_TIMELINE_CANVAS (object)->lanes);
  g_free (HW_TIMELINE_CANVAS (object)->corner);
  G_OBJECT_CLASS (hw_timeline_canvas_parent_class)->finalize (object);
}

static void
hw_timeline_canvas_class_init (HwTimelineCanvasClass *klass)
{
  HwCanvasClass *canvas_class = HW_CANVAS_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hw_timeline_canvas_finalize;
  canvas_class->draw = hw_timeline_canvas_draw;
  canvas_class->resized = update_size;
  canvas_class->moved = hw_timeline_canvas_moved;
  canvas_class->click = hw_timeline_canvas_click;
  canvas_class->describe = hw_timeline_canvas_describe;
  canvas_class->show_menu = hw_timeline_canvas_show_menu;
  canvas_class->key = hw_timeline_canvas_key;
  canvas_class->drag = hw_timeline_canvas_drag;
  lanes_changed_signal = g_signal_new ("lanes-changed", HW_TYPE_TIMELINE_CANVAS, G_SIGNAL_RUN_LAST,
                                       0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  menu_opening_signal = g_signal_new ("menu-opening", HW_TYPE_TIMELINE_CANVAS, G_SIGNAL_RUN_LAST, 0,
                                      NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
hw_timeline_canvas_init (HwTimelineCanvas *self)
{
  GtkEventController *motion = gtk_event_controller_motion_new ();

  g_signal_connect_swapped (motion, "leave", G_CALLBACK (pointer_left), self);
  gtk_widget_add_controller (GTK_WIDGET (self), motion);
  self->labels = hw_labels_new (gtk_widget_get_pango_context (GTK_WIDGET (self)));
  self->lanes = g_array_new (FALSE, FALSE, sizeof (HwLane));
  self->current.row = HW_NONE;
  gtk_accessible_update_property (
      GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
      _ ("Timeline. Up and Down choose a lane, Space picks it, and an asterisk opens it. Shift with Left and Right selects a range."),
      -1);
  g_signal_connect (self, "notify::has-focus", G_CALLBACK (focus_changed), NULL);
}

GtkWidget *
hw_timeline_canvas_new (HwAnalysis *analysis)
{
  HwTimelineCanvas *self = g_object_new (HW_TYPE_TIMELINE_CANVAS, NULL);

  self->analysis = analysis;
  hw_analysis_watch (analysis, GTK_WIDGET (self),
                     HW_PART_TIMELINE | HW_PART_FRAMES | HW_PART_QUERY | HW_PART_OPTIONS |
                         HW_PART_STYLE,
                     analysis_changed);
  return GTK_WIDGET (self);
}

const GArray *
hw_timeline_canvas_get_lanes (HwTimelineCanvas *self)
{
  return self->lanes;
}

const HwLane *
hw_timeline_canvas_get_current (HwTimelineCanvas *self)
{
  return self->current.kind >= HW_LANE_PROCESS && find_current (self) != HW_NONE ? &self->current
                                                                                 : NULL;
}

void
hw_timeline_canvas_pick (HwTimelineCanvas *self, gboolean toggle)
{
  if (hw_timeline_canvas_get_current (self) != NULL)
    hw_analysis_set_query (self->analysis, hw_lane_pick (&self->current, get_timeline (self),
                                                         get_query (self), toggle));
}

gboolean
hw_timeline_canvas_can_open (HwTimelineCanvas *self)
{
  return hw_lane_can_open (&self->current) && find_current (self) != HW_NONE;
}

void
hw_timeline_canvas_toggle_open (HwTimelineCanvas *self)
{
  g_autoptr (GArray) open = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 id = hw_lane_get_id (&self->current);
  gsize n_old;
  const guint32 *old = get_rows (self, "open-lanes", &n_old);

  for (gsize i = 0; i < n_old; i++) {
    if (old[i] != id)
      g_array_append_val (open, old[i]);
  }
  if (open->len == n_old)
    g_array_append_val (open, id);
  hw_analysis_set_option (
      self->analysis, "open-lanes",
      g_variant_new_fixed_array (G_VARIANT_TYPE_UINT32, open->data, open->len, sizeof (guint32)));
}

void
hw_timeline_canvas_zoom_to_range (HwTimelineCanvas *self)
{
  HwViewport range = { (double) get_query (self)->from, (double) get_query (self)->to };

  /* A margin keeps the edges within reach. */
  hw_canvas_move_to (HW_CANVAS (self),
                     hw_viewport_zoom (range, hw_canvas_get_bounds (HW_CANVAS (self)), 0.5, 0.9,
                                       HW_SHORTEST_TIME_ZOOM),
                     TRUE);
}
