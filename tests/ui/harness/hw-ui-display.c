/* The private X server and the surroundings of a window test. */

#include "ui/harness/hw-ui-test.h"

#include "ui/compat/hw-menu-tooltips.h"

#include <cairo-xlib.h>
#include <gdk/x11/gdkx.h>
#include <signal.h>
#include <sys/prctl.h>

#define PATIENCE (60 * G_TIME_SPAN_SECOND)
/* Longer than the gap between any redraws that repeat. */
#define QUIET (1500 * G_TIME_SPAN_MILLISECOND)

static void
need (const char *program)
{
  g_autofree char *path = g_find_program_in_path (program);

  if (path != NULL)
    return;
  if (g_strcmp0 (g_getenv ("CI"), "true") == 0)
    g_error ("%s is not installed", program);
  g_print ("1..0 # SKIP %s is not installed\n", program);
  exit (0);
}

/* The kernel forgets the signal if exec gives the server capabilities that the test gave up. */
static void
end_with_parent (gpointer unused)
{
  prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

static void
start_server (void)
{
  static const char *const argv[] = { "Xvfb",         "-displayfd", "1",   "-screen",  "0",
                                      "1440x1000x24", "-nolisten",  "tcp", "-noreset", NULL };
  g_autoptr (GError) error = NULL;
  char display[16] = ":";
  int out;

  g_spawn_async_with_pipes (NULL, (char **) argv, NULL,
                            G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                G_SPAWN_STDERR_TO_DEV_NULL,
                            end_with_parent, NULL, NULL, NULL, &out, NULL, &error);
  g_assert_no_error (error);

  /* The server prints its number once it is ready. */
  for (gsize i = 1; i < sizeof display - 1 && display[i - 1] != '\n'; i++)
    g_assert_cmpint (read (out, display + i, 1), ==, 1);
  g_setenv ("DISPLAY", g_strchomp (display), TRUE);
}

static void
isolate (void)
{
  static const char *const folders[] = { "HOME",           "XDG_CONFIG_HOME", "XDG_DATA_HOME",
                                         "XDG_STATE_HOME", "XDG_CACHE_HOME",  "XDG_RUNTIME_DIR" };
  static const char *const variables[][2] = {
    { "ADW_DISABLE_PORTAL", "1" }, { "DBUS_SESSION_BUS_ADDRESS", "disabled:" },
    { "GDK_BACKEND", "x11" },      { "GDK_DISABLE", "gl,vulkan" },
    { "GIO_USE_VFS", "local" },    { "GSETTINGS_BACKEND", "keyfile" },
    { "GSK_RENDERER", "cairo" },   { "GTK_A11Y", "none" },
    { "GTK_IM_MODULE", "simple" }, { "G_DEBUG", "fatal-warnings" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++) {
    const char *folder = hw_test_scratch (folders[i]);

    g_assert_cmpint (g_mkdir_with_parents (folder, 0700), ==, 0);
    g_setenv (folders[i], folder, TRUE);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (variables); i++)
    g_setenv (variables[i][0], variables[i][1], TRUE);
  if (gtk_check_version (4, 16, 0) != NULL)
    g_setenv ("GDK_DEBUG", "gl-disable", TRUE);
}

void
hw_ui_test_init (int *argc, char ***argv)
{
  need ("Xvfb");
  need ("xdotool");
  g_test_init (argc, argv, NULL);
  isolate ();
  start_server ();
  adw_init ();
  hw_menu_tooltips_install ();

  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE, "gtk-font-name",
                "Cantarell 11", "gtk-cursor-blink", FALSE, NULL);
  /* Two clicks in a row must not pass for a double click by chance. */
  hw_ui_allow_double_clicks (FALSE);
}

void
hw_ui_wait_step (gint64 since, const char *place, const char *condition)
{
  if (g_get_monotonic_time () - since > PATIENCE) {
    g_autofree char *text = hw_ui_get_text (NULL);

    g_printerr ("On screen:\n%s", text);
    g_error ("%s: gave up waiting until %s", place, condition);
  }
  if (!g_main_context_iteration (NULL, FALSE))
    g_usleep (5 * G_TIME_SPAN_MILLISECOND);
}

static void
set_flag (gboolean *flag)
{
  *flag = TRUE;
}

void
hw_ui_settle (gpointer widget)
{
  g_autoptr (GtkWidget) held = g_object_ref (widget);
  g_autoptr (GdkFrameClock) clock = NULL;
  gboolean painted = FALSE;
  gulong handler;

  gdk_display_sync (gdk_display_get_default ());
  for (int i = 0; i < 200 && g_main_context_iteration (NULL, FALSE); i++)
    continue;
  if (!g_set_object (&clock, gtk_widget_get_frame_clock (held)))
    return;

  handler = g_signal_connect_swapped (clock, "after-paint", G_CALLBACK (set_flag), &painted);
  gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  hw_ui_wait_until (painted || !gtk_widget_get_mapped (held));
  g_clear_signal_handler (&handler, clock);
}

static void
note_time (gint64 *time)
{
  *time = g_get_monotonic_time ();
}

void
hw_ui_wait_for_quiet (gpointer widget)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (widget);
  gint64 painted = g_get_monotonic_time ();
  gulong handler =
      g_signal_connect_swapped (clock, "after-paint", G_CALLBACK (note_time), &painted);

  hw_ui_wait_until (g_get_monotonic_time () - painted > QUIET);
  g_clear_signal_handler (&handler, clock);
}

void
hw_ui_screenshot (gpointer widget, const char *name)
{
  const char *folder = g_getenv ("HW_TEST_SCREENSHOTS");
  GtkNative *native = gtk_widget_get_native (widget);
  Display *display = gdk_x11_display_get_xdisplay (gdk_display_get_default ());
  g_autofree char *path = NULL;
  cairo_surface_t *screen, *part;
  graphene_rect_t bounds;
  double x, y;
  int left, top;
  Window child;

  if (folder == NULL)
    return;

  hw_ui_settle (widget);
  g_assert_true (gtk_widget_compute_bounds (widget, GTK_WIDGET (native), &bounds));
  gtk_native_get_surface_transform (native, &x, &y);
  XTranslateCoordinates (display, gdk_x11_surface_get_xid (gtk_native_get_surface (native)),
                         DefaultRootWindow (display), (int) (x + bounds.origin.x),
                         (int) (y + bounds.origin.y), &left, &top, &child);

  screen =
      cairo_xlib_surface_create (display, DefaultRootWindow (display), DefaultVisual (display, 0),
                                 DisplayWidth (display, 0), DisplayHeight (display, 0));
  part = cairo_surface_create_for_rectangle (screen, left, top, (int) bounds.size.width,
                                             (int) bounds.size.height);
  path = g_strdup_printf ("%s/%s.png", folder, name);
  g_assert_cmpint (cairo_surface_write_to_png (part, path), ==, CAIRO_STATUS_SUCCESS);
  cairo_surface_destroy (part);
  cairo_surface_destroy (screen);
}
