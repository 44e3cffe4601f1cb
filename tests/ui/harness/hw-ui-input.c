/* Real pointer and key events, sent through the X server by xdotool. */

#include "ui/harness/hw-ui-test.h"

#include <gdk/x11/gdkx.h>

static Window
get_xid (gpointer native)
{
  return gdk_x11_surface_get_xid (gtk_native_get_surface (native));
}

void
hw_ui_xdotool (const char *first, ...)
{
  g_autoptr (GPtrArray) argv = g_ptr_array_new ();
  g_autoptr (GError) error = NULL;
  va_list arguments;
  int status;

  g_ptr_array_add (argv, (char *) "xdotool");
  va_start (arguments, first);
  for (const char *word = first; word != NULL; word = va_arg (arguments, const char *))
    g_ptr_array_add (argv, (char *) word);
  va_end (arguments);
  g_ptr_array_add (argv, NULL);

  gdk_display_sync (gdk_display_get_default ());
  /* With descriptors left open GLib need not fork, which is slow for a large process. */
  if (!g_spawn_sync (NULL, (char **) argv->pdata, NULL,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL, NULL, NULL,
                     &status, &error) ||
      !g_spawn_check_wait_status (status, &error))
    g_error ("xdotool %s failed: %s", first, error->message);
}

/* There is no window manager to do this. */
static void
bring_forward (gpointer widget)
{
  GtkWindow *window = GTK_WINDOW (gtk_widget_get_root (widget));
  Display *display = gdk_x11_display_get_xdisplay (gdk_display_get_default ());
  Window focus;
  int revert;

  hw_ui_wait_until (gdk_surface_get_mapped (gtk_native_get_surface (GTK_NATIVE (window))));
  hw_ui_settle (window);
  /* A window does not hear of losing the keyboard while one of its menus has a grab. */
  XGetInputFocus (display, &focus, &revert);
  if ((gtk_window_is_active (window) && focus != PointerRoot) ||
      !GTK_IS_WINDOW (gtk_widget_get_native (widget)))
    return;
  XRaiseWindow (display, get_xid (window));
  XSetInputFocus (display, get_xid (window), RevertToPointerRoot, CurrentTime);
  hw_ui_settle (window);
}

void
hw_ui_present (gpointer window)
{
  gtk_window_present (window);
  hw_ui_wait_until (gtk_widget_get_mapped (window));
  hw_ui_settle (window);
  /* With no window manager, newer GTK puts such a window to the left of the screen. */
  if (gtk_widget_get_direction (window) == GTK_TEXT_DIR_RTL)
    XMoveWindow (gdk_x11_display_get_xdisplay (gdk_display_get_default ()), get_xid (window), 0, 0);
  bring_forward (window);
}

GtkWindow *
hw_ui_show (gpointer child, int width, int height)
{
  GtkWindow *window = g_object_new (ADW_TYPE_WINDOW, "content", child, "default-width", width,
                                    "default-height", height, NULL);

  hw_ui_present (window);
  return window;
}

void
hw_ui_move (gpointer widget, double x, double y)
{
  GtkNative *native = gtk_widget_get_native (widget);
  char words[3][24];
  double left, top;

  bring_forward (widget);
  hw_ui_settle (widget);
  g_assert_true (gtk_widget_translate_coordinates (widget, GTK_WIDGET (native), x, y, &x, &y));
  gtk_native_get_surface_transform (native, &left, &top);
  g_snprintf (words[0], sizeof words[0], "%lu", get_xid (native));
  g_snprintf (words[1], sizeof words[1], "%d", (int) (left + x));
  g_snprintf (words[2], sizeof words[2], "%d", (int) (top + y));
  hw_ui_xdotool ("mousemove", "--window", words[0], words[1], words[2], NULL);
  hw_ui_settle (widget);
}

void
hw_ui_click_at (gpointer widget, double x, double y, int button, int count)
{
  g_autoptr (GtkWidget) held = g_object_ref (widget);
  g_autofree char *which = g_strdup_printf ("%d", button);
  g_autofree char *repeat = g_strdup_printf ("%d", count);

  hw_ui_move (held, x, y);
  hw_ui_xdotool ("click", "--repeat", repeat, "--delay", "1", which, NULL);
  hw_ui_settle (held);
}

void
hw_ui_allow_double_clicks (gboolean allow)
{
  g_object_set (gtk_settings_get_default (), "gtk-double-click-distance", allow ? 5 : 0, NULL);
  if (allow)
    g_object_set (gtk_settings_get_default (), "gtk-double-click-time", 60000, NULL);
}

static void
scroll_into_view (GtkWidget *widget)
{
  GtkWidget *viewport = gtk_widget_get_ancestor (widget, GTK_TYPE_VIEWPORT);
  graphene_rect_t area;

  if (viewport != NULL && gtk_widget_get_native (viewport) == gtk_widget_get_native (widget) &&
      gtk_widget_compute_bounds (widget, gtk_viewport_get_child (GTK_VIEWPORT (viewport)), &area)) {
    gtk_adjustment_clamp_page (gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (viewport)),
                               area.origin.x, area.origin.x + area.size.width);
    gtk_adjustment_clamp_page (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (viewport)),
                               area.origin.y, area.origin.y + area.size.height);
  }
}

void
hw_ui_click (gpointer widget)
{
  g_autoptr (GtkWidget) held = g_object_ref (widget);

  hw_ui_settle (held);
  scroll_into_view (held);
  hw_ui_click_at (held, gtk_widget_get_width (held) / 2.0, gtk_widget_get_height (held) / 2.0,
                  GDK_BUTTON_PRIMARY, 1);
}

void
hw_ui_click_label (gpointer root, const char *text)
{
  hw_ui_wait_until (hw_ui_find_label (root, text) != NULL);
  hw_ui_click (hw_ui_find_label (root, text));
}

void
hw_ui_drag (gpointer widget, double from_x, double from_y, double to_x, double to_y)
{
  hw_ui_move (widget, from_x, from_y);
  hw_ui_xdotool ("mousedown", "1", NULL);
  hw_ui_move (widget, (from_x + to_x) / 2, (from_y + to_y) / 2);
  hw_ui_move (widget, to_x, to_y);
  hw_ui_xdotool ("mouseup", "1", NULL);
  hw_ui_settle (widget);
}

static void
send_keys (gpointer widget, const char *command, const char *keys)
{
  g_autoptr (GtkWidget) held = g_object_ref (widget);

  bring_forward (held);
  hw_ui_xdotool (command, "--delay", "1", "--", keys, NULL);
  hw_ui_settle (held);
}

void
hw_ui_key (gpointer widget, const char *keys)
{
  send_keys (widget, "key", keys);
}

void
hw_ui_type (gpointer widget, const char *text)
{
  send_keys (widget, "type", text);
}
