#include "ui/views/common/hw-canvas.h"

#include "ui/views/common/hw-menu.h"
#include "ui/views/common/hw-style.h"

#include <adwaita.h>
#include <math.h>

#define ZOOM_MILLISECONDS 220
#define WHEEL_ZOOM 1.3
#define KEY_ZOOM 2.0
#define PIXELS_PER_NOTCH 40.0

typedef struct {
  HwViewport bounds;
  double shortest;
  HwViewport origin; /* of the animation */
  HwViewport viewport;
  HwViewport target;
  AdwAnimation *animation;
  double gutter;
  int width;

  GtkAdjustment *hadjustment; /* unused, but GtkScrollable has one */
  GtkAdjustment *vadjustment;
  double content_height;
  gboolean allocating;
  guint resize_idle;
  double offset;
  HwViewport home; /* what stays in view until the user scrolls; empty for nothing */
  gboolean from_bottom;
  gboolean configuring;

  gboolean hovered;
  double pointer_x;
  double pointer_y;
  gboolean dragged;
  HwViewport grabbed;
  double grabbed_value;
} HwCanvasPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (HwCanvas, hw_canvas, GTK_TYPE_WIDGET,
                                  G_ADD_PRIVATE (HwCanvas)
                                      G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

#define PRIVATE(self) ((HwCanvasPrivate *) hw_canvas_get_instance_private (HW_CANVAS (self)))

enum {
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

static double
get_overflow (HwCanvas *self)
{
  return fmax (PRIVATE (self)->content_height - gtk_widget_get_height (GTK_WIDGET (self)), 0);
}

static double
get_axis_width (HwCanvas *self)
{
  return fmax (gtk_widget_get_width (GTK_WIDGET (self)) - PRIVATE (self)->gutter, 1);
}

static void
configure_scrolling (HwCanvas *self)
{
  HwCanvasPrivate *priv = PRIVATE (self);
  double page = gtk_widget_get_height (GTK_WIDGET (self));
  double overflow = get_overflow (self);

  if (priv->home.end > priv->home.start)
    priv->offset = fmin (priv->home.end - page, priv->home.start);
  priv->offset = CLAMP (priv->offset, 0, overflow);
  if (priv->vadjustment != NULL) {
    priv->configuring = TRUE;
    gtk_adjustment_configure (priv->vadjustment,
                              priv->from_bottom ? overflow - priv->offset : priv->offset, 0,
                              page + overflow, page * 0.1, page * 0.9, page);
    priv->configuring = FALSE;
  }
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
scrolled (HwCanvas *self, GtkAdjustment *adjustment)
{
  HwCanvasPrivate *priv = PRIVATE (self);
  double value = gtk_adjustment_get_value (adjustment);

  if (!priv->configuring) {
    priv->offset = round (priv->from_bottom ? get_overflow (self) - value : value);
    hw_canvas_leave_home (self);
  }
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
animate_step (double progress, gpointer data)
{
  HwCanvasPrivate *priv = PRIVATE (data);

  priv->viewport = hw_viewport_interpolate (priv->origin, priv->target, progress);
  gtk_widget_queue_draw (data);
}

void
hw_canvas_set_axis (HwCanvas *self, HwViewport bounds, double shortest, HwViewport viewport,
                    gboolean animate)
{
  HwCanvasPrivate *priv = PRIVATE (self);

  priv->bounds = bounds;
  priv->shortest = shortest;
  priv->target = hw_viewport_clamp (viewport, bounds);
  if (animate) {
    /* An AdwAnimation ends at once if the user has turned animations off. */
    priv->origin = priv->viewport;
    adw_animation_reset (priv->animation);
    adw_animation_play (priv->animation);
  } else if (adw_animation_get_state (priv->animation) != ADW_ANIMATION_PLAYING) {
    priv->viewport = priv->target;
  }
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
hw_canvas_move_to (HwCanvas *self, HwViewport viewport, gboolean animate)
{
  hw_canvas_set_axis (self, PRIVATE (self)->bounds, PRIVATE (self)->shortest, viewport, animate);
  HW_CANVAS_GET_CLASS (self)->moved (self);
}

static void
zoom_at (HwCanvas *self, HwViewport from, double x, double factor, gboolean animate)
{
  HwCanvasPrivate *priv = PRIVATE (self);
  double anchor = CLAMP ((x - priv->gutter) / get_axis_width (self), 0, 1);

  hw_canvas_move_to (self, hw_viewport_zoom (from, priv->bounds, anchor, factor, priv->shortest),
                     animate);
}

static void
pan_by (HwCanvas *self, HwViewport from, double pixels)
{
  hw_canvas_move_to (
      self, hw_viewport_pan (from, PRIVATE (self)->bounds, pixels / get_axis_width (self)), FALSE);
}

static gboolean
wheel_turned (HwCanvas *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  HwCanvasPrivate *priv = PRIVATE (self);
  GdkModifierType modifiers =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  gboolean notched = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL;
  double pixels = notched ? PIXELS_PER_NOTCH : 1;

  if ((modifiers & GDK_SHIFT_MASK) || fabs (dx) > fabs (dy))
    pan_by (self, priv->target, (dx + dy) * pixels * 2);
  else if ((modifiers & GDK_CONTROL_MASK) || get_overflow (self) == 0)
    zoom_at (self, priv->target, priv->pointer_x, pow (WHEEL_ZOOM, -dy * pixels / PIXELS_PER_NOTCH),
             FALSE);
  else
    return FALSE;
  return TRUE;
}

static void
grab (HwCanvas *self)
{
  HwCanvasPrivate *priv = PRIVATE (self);

  priv->grabbed = priv->target;
  priv->grabbed_value = priv->offset;
  priv->dragged = FALSE;
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
pinched (HwCanvas *self, double scale, GtkGesture *gesture)
{
  double x = 0;
  double y = 0;

  gtk_gesture_get_bounding_box_center (gesture, &x, &y);
  zoom_at (self, PRIVATE (self)->grabbed, x, scale, FALSE);
}

static void
dragged (HwCanvas *self, double dx, double dy, GtkGestureDrag *gesture)
{
  HwCanvasPrivate *priv = PRIVATE (self);
  HwCanvasClass *klass = HW_CANVAS_GET_CLASS (self);
  guint button = gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture));
  gboolean is_first = !priv->dragged;
  double x = 0;

  if (button == GDK_BUTTON_SECONDARY || (is_first && hypot (dx, dy) < 4))
    return;
  priv->dragged = TRUE;
  gtk_gesture_drag_get_start_point (gesture, &x, NULL);
  if (button == GDK_BUTTON_PRIMARY && klass->drag != NULL &&
      klass->drag (self, x, x + dx, is_first))
    return;

  hw_canvas_leave_home (self);
  priv->offset = round (priv->grabbed_value + (priv->from_bottom ? dy : -dy));
  configure_scrolling (self);
  pan_by (self, priv->grabbed, -dx);
}

static void
pressed (HwCanvas *self, int n_clicks, double x, double y, GtkEventController *gesture)
{
  GdkEvent *event = gtk_event_controller_get_current_event (gesture);

  if (event != NULL && gdk_event_triggers_context_menu (event)) {
    gtk_gesture_set_state (GTK_GESTURE (gesture), GTK_EVENT_SEQUENCE_CLAIMED);
    gtk_widget_grab_focus (GTK_WIDGET (self));
    HW_CANVAS_GET_CLASS (self)->show_menu (self, x, y);
    gtk_event_controller_reset (gesture);
  }
}

static void
released (HwCanvas *self, int n_clicks, double x, double y, GtkEventController *gesture)
{
  if (!PRIVATE (self)->dragged &&
      gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture)) == GDK_BUTTON_PRIMARY)
    HW_CANVAS_GET_CLASS (self)->click (self, x, y, n_clicks,
                                       gtk_event_controller_get_current_event_state (gesture));
}

static void
pointer_moved (HwCanvas *self, double x, double y)
{
  HwCanvasPrivate *priv = PRIVATE (self);

  /* GTK repeats the last position after a layout, which would make this draw for ever. */
  if (priv->hovered && priv->pointer_x == x && priv->pointer_y == y)
    return;
  priv->hovered = TRUE;
  priv->pointer_x = x;
  priv->pointer_y = y;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
pointer_left (HwCanvas *self)
{
  PRIVATE (self)->hovered = FALSE;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static gboolean
key_pressed (HwCanvas *self, guint keyval, guint keycode, GdkModifierType modifiers)
{
  HwCanvasPrivate *priv = PRIVATE (self);
  double middle = priv->gutter + get_axis_width (self) / 2;

  if (modifiers & GDK_ALT_MASK)
    return FALSE;
  if (HW_CANVAS_GET_CLASS (self)->key (self, keyval, modifiers))
    return TRUE;

  if (keyval == GDK_KEY_plus || keyval == GDK_KEY_equal || keyval == GDK_KEY_KP_Add)
    zoom_at (self, priv->target, middle, KEY_ZOOM, TRUE);
  else if (keyval == GDK_KEY_minus || keyval == GDK_KEY_KP_Subtract)
    zoom_at (self, priv->target, middle, 1 / KEY_ZOOM, TRUE);
  else if (keyval == GDK_KEY_0 || keyval == GDK_KEY_KP_0)
    hw_canvas_move_to (self, priv->bounds, TRUE);
  else if (keyval == GDK_KEY_Left || keyval == GDK_KEY_Right)
    pan_by (self, priv->target, get_axis_width (self) * (keyval == GDK_KEY_Left ? -0.1 : 0.1));
  else if (keyval == GDK_KEY_Menu || (keyval == GDK_KEY_F10 && (modifiers & GDK_SHIFT_MASK)))
    HW_CANVAS_GET_CLASS (self)->show_menu (self, -1, -1);
  else
    return FALSE;
  return TRUE;
}

static gboolean
hw_canvas_query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  g_autofree char *markup = NULL;

  /* A tooltip would lie over the menu. */
  if (!keyboard && !hw_menu_is_open (widget))
    markup = HW_CANVAS_GET_CLASS (widget)->describe (HW_CANVAS (widget), x, y);
  if (markup == NULL)
    return FALSE;

  hw_tooltip_show_names (tooltip, markup, TRUE);
  /* A tooltip stays put while the pointer is in its area, so a small area makes it follow. */
  gtk_tooltip_set_tip_area (tooltip, &(GdkRectangle){ x - 12, y - 8, 24, 20 });
  return TRUE;
}

/* gtk_snapshot_append_cairo() would record each operation and then play it, at twice the cost. */
static void
hw_canvas_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  int scale = gtk_widget_get_scale_factor (widget);
  int width = gtk_widget_get_width (widget);
  int height = gtk_widget_get_height (widget);
  cairo_surface_t *image =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, width * scale, height * scale);
  gsize stride = cairo_image_surface_get_stride (image);
  g_autoptr (GdkTexture) texture = NULL;
  g_autoptr (GBytes) bytes = NULL;
  cairo_t *cr;

  if (cairo_image_surface_get_data (image) == NULL) {
    cairo_surface_destroy (image);
    return;
  }

  cairo_surface_set_device_scale (image, scale, scale);
  cr = cairo_create (image);
  HW_CANVAS_GET_CLASS (widget)->draw (HW_CANVAS (widget), cr);
  cairo_destroy (cr);
  cairo_surface_flush (image);

  /* Without a GPU, GTK would convert each pixel of a texture, which takes longer than drawing. */
  if (GSK_IS_CAIRO_RENDERER (gtk_native_get_renderer (gtk_widget_get_native (widget)))) {
    cr = gtk_snapshot_append_cairo (snapshot, &GRAPHENE_RECT_INIT (0, 0, width, height));
    cairo_set_source_surface (cr, image, 0, 0);
    cairo_paint (cr);
    cairo_destroy (cr);
    cairo_surface_destroy (image);
    return;
  }

  bytes = g_bytes_new_with_free_func (cairo_image_surface_get_data (image), stride * height * scale,
                                      (GDestroyNotify) cairo_surface_destroy, image);
  texture =
      gdk_memory_texture_new (width * scale, height * scale, GDK_MEMORY_DEFAULT, bytes, stride);
  gtk_snapshot_append_texture (snapshot, texture, &GRAPHENE_RECT_INIT (0, 0, width, height));
}

/* A scrolled window guesses from this whether to show its bar. If it finds the guess wrong, it asks
 * for a resize in the middle of a layout, which can leave the whole window undrawn. */
static void
hw_canvas_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                   int *natural, int *minimum_baseline, int *natural_baseline)
{
  if (orientation == GTK_ORIENTATION_VERTICAL)
    *natural = (int) fmin (ceil (PRIVATE (widget)->content_height), G_MAXINT / 2.0);
}

static void
resize_later (gpointer widget)
{
  PRIVATE (widget)->resize_idle = 0;
  HW_CANVAS_GET_CLASS (widget)->resized (widget);
}

static void
hw_canvas_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  if (width != PRIVATE (widget)->width) {
    PRIVATE (widget)->width = width;
    PRIVATE (widget)->allocating = TRUE;
    HW_CANVAS_GET_CLASS (widget)->resized (HW_CANVAS (widget));
    PRIVATE (widget)->allocating = FALSE;
  }
  configure_scrolling (HW_CANVAS (widget));
}

static void
hw_canvas_system_setting_changed (GtkWidget *widget, GtkSystemSetting setting)
{
  GTK_WIDGET_CLASS (hw_canvas_parent_class)->system_setting_changed (widget, setting);
  PRIVATE (widget)->width = 0;
  gtk_widget_queue_allocate (widget);
}

static void
hw_canvas_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_HADJUSTMENT)
    g_value_set_object (value, PRIVATE (object)->hadjustment);
  else if (id == PROP_VADJUSTMENT)
    g_value_set_object (value, PRIVATE (object)->vadjustment);
  else
    g_value_set_enum (value, GTK_SCROLL_NATURAL);
}

static void
set_vadjustment (HwCanvas *self, GtkAdjustment *adjustment)
{
  HwCanvasPrivate *priv = PRIVATE (self);

  if (priv->vadjustment != NULL)
    g_signal_handlers_disconnect_by_data (priv->vadjustment, self);
  g_set_object (&priv->vadjustment, adjustment);
  if (adjustment != NULL)
    g_signal_connect_swapped (adjustment, "value-changed", G_CALLBACK (scrolled), self);
}

static void
hw_canvas_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == PROP_HADJUSTMENT)
    g_set_object (&PRIVATE (object)->hadjustment, g_value_get_object (value));
  else if (id == PROP_VADJUSTMENT)
    set_vadjustment (HW_CANVAS (object), g_value_get_object (value));
}

static void
hw_canvas_dispose (GObject *object)
{
  g_clear_handle_id (&PRIVATE (object)->resize_idle, g_source_remove);
  set_vadjustment (HW_CANVAS (object), NULL);
  g_clear_object (&PRIVATE (object)->hadjustment);
  g_clear_object (&PRIVATE (object)->animation);
  G_OBJECT_CLASS (hw_canvas_parent_class)->dispose (object);
}

static void
hw_canvas_class_init (HwCanvasClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = hw_canvas_get_property;
  object_class->set_property = hw_canvas_set_property;
  object_class->dispose = hw_canvas_dispose;
  widget_class->snapshot = hw_canvas_snapshot;
  widget_class->measure = hw_canvas_measure;
  widget_class->size_allocate = hw_canvas_size_allocate;
  widget_class->query_tooltip = hw_canvas_query_tooltip;
  widget_class->system_setting_changed = hw_canvas_system_setting_changed;

  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  gtk_widget_class_set_css_name (widget_class, "canvas");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
listen (HwCanvas *self, gpointer controller, const char *signal, GCallback callback,
        const char *other_signal, GCallback other_callback)
{
  g_signal_connect_swapped (controller, signal, callback, self);
  if (other_signal != NULL)
    g_signal_connect_swapped (controller, other_signal, other_callback, self);
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
}

static void
hw_canvas_init (HwCanvas *self)
{
  HwCanvasPrivate *priv = PRIVATE (self);
  GtkWidget *widget = GTK_WIDGET (self);

  priv->bounds = priv->viewport = priv->target = (HwViewport){ 0, 1 };
  priv->animation =
      adw_timed_animation_new (widget, 0, 1, ZOOM_MILLISECONDS,
                               adw_callback_animation_target_new (animate_step, self, NULL));
  gtk_widget_set_focusable (widget, TRUE);
  gtk_widget_set_has_tooltip (widget, TRUE);

  listen (self, g_object_new (GTK_TYPE_GESTURE_DRAG, "button", 0, NULL), "drag-begin",
          G_CALLBACK (grab), "drag-update", G_CALLBACK (dragged));
  listen (self, g_object_new (GTK_TYPE_GESTURE_CLICK, "button", 0, NULL), "pressed",
          G_CALLBACK (pressed), "released", G_CALLBACK (released));
  listen (self, gtk_gesture_zoom_new (), "begin", G_CALLBACK (grab), "scale-changed",
          G_CALLBACK (pinched));
  listen (self, gtk_event_controller_motion_new (), "motion", G_CALLBACK (pointer_moved), "leave",
          G_CALLBACK (pointer_left));
  listen (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES), "scroll",
          G_CALLBACK (wheel_turned), NULL, NULL);
  listen (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (key_pressed), NULL,
          NULL);
}

HwViewport
hw_canvas_get_bounds (HwCanvas *self)
{
  return PRIVATE (self)->bounds;
}

HwViewport
hw_canvas_get_viewport (HwCanvas *self)
{
  return PRIVATE (self)->viewport;
}

HwViewport
hw_canvas_get_target (HwCanvas *self)
{
  return PRIVATE (self)->target;
}

void
hw_canvas_set_gutter (HwCanvas *self, double width)
{
  PRIVATE (self)->gutter = width;
}

void
hw_canvas_set_content (HwCanvas *self, double height, gboolean from_bottom)
{
  HwCanvasPrivate *priv = PRIVATE (self);

  /* During a layout the height must stay as it was measured: see hw_canvas_measure(). */
  if (height != priv->content_height && !priv->allocating) {
    priv->content_height = height;
    gtk_widget_queue_resize (GTK_WIDGET (self));
  } else if (height != priv->content_height && priv->resize_idle == 0) {
    priv->resize_idle = g_idle_add_once (resize_later, self);
  }
  priv->from_bottom = from_bottom;
  configure_scrolling (self);
}

double
hw_canvas_get_offset (HwCanvas *self)
{
  return PRIVATE (self)->offset;
}

void
hw_canvas_scroll_to (HwCanvas *self, double start, double end)
{
  HwCanvasPrivate *priv = PRIVATE (self);
  int height = gtk_widget_get_height (GTK_WIDGET (self));

  if (height == 0)
    return;
  hw_canvas_leave_home (self);
  priv->offset = fmin (fmax (priv->offset, end - height), start);
  configure_scrolling (self);
}

void
hw_canvas_set_home (HwCanvas *self, double start, double end)
{
  PRIVATE (self)->home = (HwViewport){ start, end };
  configure_scrolling (self);
}

void
hw_canvas_leave_home (HwCanvas *self)
{
  PRIVATE (self)->home = (HwViewport){ 0, 0 };
}

gboolean
hw_canvas_is_at_home (HwCanvas *self)
{
  return PRIVATE (self)->home.end > PRIVATE (self)->home.start;
}

gboolean
hw_canvas_get_pointer (HwCanvas *self, double *x, double *y)
{
  *x = PRIVATE (self)->pointer_x;
  *y = PRIVATE (self)->pointer_y;
  return PRIVATE (self)->hovered;
}

void
hw_canvas_expose_selection (HwCanvas *self, const char *name, const char *value)
{
  /* Screen readers say the name again when it changes, but read a description only on request. */
  g_autofree char *label = g_strdup_printf ("%s: %s", name, value);

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  GTK_ACCESSIBLE_PROPERTY_VALUE_TEXT, value, -1);
}
