/* The start page, and the dialogs that belong to no session. */

#include "ui/shell/hw-shell-test.h"

#include "ui/pages/hw-launch-form.h"
#include "ui/state/hw-settings.h"

static const char *
get_field (HwWindow *window, const char *id)
{
  return gtk_editable_get_text (hw_ui_find_id (window, id));
}

static void
assert_refused (HwWindow *window, const char *field, const char *message)
{
  hw_ui_key (window, "Return");
  hw_ui_wait_until (hw_ui_find_id (window, "problem") != NULL);
  g_assert_true (hw_ui_shows (hw_ui_find_id (window, "problem"), message));
  g_assert_true (gtk_widget_has_css_class (hw_ui_find_id (window, field), "error"));
  g_assert_null (hw_window_get_document (window));
}

static void
test_mistakes (void)
{
  HwWindow *window = hw_shell_launch ();

  hw_ui_screenshot (window, "start");
  assert_refused (window, "program", "Choose a program");

  hw_shell_fill (window, "program", "no-<b>such&program");
  g_assert_null (hw_ui_find_id (window, "problem"));
  assert_refused (window, "program", "no-<b>such&program");
  hw_ui_screenshot (window, "start-error");

  hw_shell_fill (window, "program", hw_ticker_prepare ("not-runnable"));
  assert_refused (window, "program", "not-runnable");

  hw_shell_fill (window, "arguments", "'open");
  assert_refused (window, "arguments", "never closed");
  g_assert_cmpuint (hw_shell_count_drafts (), ==, 0);
  hw_shell_reset ();
}

static gboolean
lies_within (GtkWidget *widget, GtkWidget *outer)
{
  graphene_rect_t area;

  return widget != NULL && gtk_widget_compute_bounds (widget, outer, &area) &&
         area.size.height > 0 && area.origin.y >= 0 &&
         area.origin.y + area.size.height <= (float) gtk_widget_get_height (outer);
}

/* However long the form is and wherever it is scrolled, Record and its refusal are in sight. */
static void
test_small (void)
{
  HwWindow *window = hw_shell_launch_small ();
  GtkWidget *form = hw_ui_find_type (window, HW_TYPE_LAUNCH_FORM);
  GtkWidget *viewport = gtk_widget_get_ancestor (form, GTK_TYPE_VIEWPORT);
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (viewport));

  adw_expander_row_set_expanded (hw_ui_find_id (window, "more"), TRUE);
  hw_ui_wait_until (gtk_adjustment_get_upper (scroll) > 1000);
  hw_shell_assert_small (window);
  g_assert_true (lies_within (hw_ui_find_id (window, "record_button"), GTK_WIDGET (window)));

  gtk_adjustment_set_value (scroll, gtk_adjustment_get_upper (scroll));
  hw_ui_key (window, "F5");
  hw_ui_wait_until (lies_within (hw_ui_find_id (window, "problem"), viewport));
  g_assert_true (lies_within (hw_ui_find_id (window, "program"), viewport));
  hw_ui_screenshot (window, "small-error");
  hw_shell_reset ();
}

static void
test_completion (void)
{
  HwWindow *window = hw_shell_launch ();

  hw_ui_type (window, "xdoto");
  hw_ui_wait_until (hw_ui_find_label (window, "xdotool") != NULL);
  hw_ui_key (window, "Down");
  hw_ui_screenshot (window, "start-completion");
  hw_ui_key (window, "Return");
  hw_ui_wait_until (g_str_equal (get_field (window, "program"), "xdotool"));
  g_assert_null (hw_window_get_document (window));

  hw_shell_fill (window, "program", "/usr/bi");
  hw_ui_wait_until (hw_ui_find_label (window, "/usr/bin/") != NULL &&
                    !hw_ui_shows (window, "/usr/lib/"));
  hw_ui_click_label (window, "/usr/bin/");
  hw_ui_wait_until (g_str_equal (get_field (window, "program"), "/usr/bin/"));
  hw_shell_reset ();
}

static void
test_presets (void)
{
  HwWindow *window = hw_shell_launch ();

  hw_shell_fill (window, "program", "my-server");
  hw_ui_click_label (window, "Options");
  hw_ui_click_label (window, "Child Processes");
  hw_ui_wait_until (!gtk_switch_get_active (hw_ui_find_id (window, "children")));
  hw_ui_screenshot (window, "start-options");

  hw_ui_click_label (window, "Presets");
  hw_ui_click_label (window, "Save Preset…");
  hw_ui_wait_until (hw_ui_shows (NULL, "A preset keeps"));
  hw_ui_type (hw_ui_find_label (NULL, "Save Preset"), "<i>load_test");
  hw_ui_screenshot (hw_ui_find_type (NULL, GTK_TYPE_WINDOW), "preset-name");
  hw_shell_answer ("A preset keeps", "Save");
  hw_shell_reset ();

  window = hw_shell_launch ();
  g_assert_cmpstr (get_field (window, "program"), ==, "");
  hw_ui_click_label (window, "Presets");
  hw_ui_click_label (window, "<i>load_test");
  hw_ui_wait_until (g_str_equal (get_field (window, "program"), "my-server"));
  hw_ui_wait_until (hw_ui_find_id (window, "children") != NULL);
  g_assert_false (gtk_switch_get_active (hw_ui_find_id (window, "children")));

  hw_ui_click_label (window, "Presets");
  hw_ui_click_label (window, "Load From File…");
  hw_shell_choose_file (hw_ticker_prepare ("<b>odd.json"));
  hw_shell_answer ("“<b>odd.json” is not a valid preset", "Close");
  g_assert_cmpstr (get_field (window, "program"), ==, "my-server");
  hw_shell_reset ();
}

static HwOptions *
read_form (HwWindow *window)
{
  HwOptions *options = hw_launch_form_read (hw_ui_find_type (window, HW_TYPE_LAUNCH_FORM));

  g_assert_nonnull (options);
  return options;
}

static void
test_choices (void)
{
  HwWindow *window = hw_shell_launch ();
  HwSetup *setup = hw_launch_form_get_setup (hw_ui_find_type (window, HW_TYPE_LAUNCH_FORM));
  const HwChoice *second = &hw_modes_list ()[1];
  guint n_modes = 0;
  g_autoptr (HwOptions) options = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *json = NULL;

  hw_shell_fill (window, "program", "my-server");
  hw_ui_click_label (window, "Measure");
  hw_ui_wait_until (hw_ui_find_type (window, GTK_TYPE_POPOVER) != NULL);
  hw_ui_wait_until (hw_ui_shows (hw_ui_find_type (window, GTK_TYPE_POPOVER), second->description));
  while (hw_modes_list ()[n_modes].name != NULL)
    n_modes++;
  g_assert_cmpuint (
      g_list_model_get_n_items (adw_combo_row_get_model (hw_ui_find_id (window, "mode"))), ==,
      n_modes);
  hw_ui_screenshot (window, "start-modes");
  hw_ui_click_label (hw_ui_find_type (window, GTK_TYPE_POPOVER), second->title);
  hw_ui_wait_until (hw_ui_find_type (window, GTK_TYPE_POPOVER) == NULL);
  g_assert_true (hw_ui_shows (window, second->description));

  /* A choice that is not the usual one unfolds the options. */
  g_object_set (setup, "events", "gc,jit", NULL);
  hw_ui_wait_until (hw_ui_shows (window, "JIT Compilation, Garbage Collections"));
  adw_expander_row_set_expanded (hw_ui_find_id (window, "events"), TRUE);
  hw_ui_wait_until (hw_ui_find_id (window, "events-classes") != NULL);
  gtk_widget_grab_focus (hw_ui_find_id (window, "events-classes"));
  hw_ui_key (window, "space");
  hw_ui_wait_until (hw_ui_shows (window, "Garbage Collections, Class Loading"));
  for (gsize i = 0; i < 3; i++)
    hw_ui_click_at (window, 20, 300, 5, 3);
  hw_ui_screenshot (window, "start-events");

  json = hw_setup_to_json (setup);
  g_assert_true (hw_setup_load_json (setup, "{ \"program\": \"a\" }", NULL));
  g_assert_true (hw_ui_shows (window, hw_modes_list ()->description));
  g_assert_true (hw_setup_load_json (setup, json, NULL));
  g_assert_false (hw_setup_load_json (setup, "{ \"program\": \"a\", \"mode\": \"x\" }", &error));
  hw_assert_contains (error->message, "There is no mode “x”");

  options = read_form (window);
  g_assert_cmpuint (options->modes, ==, second->flags);
  g_assert_cmpuint (options->events, ==, HW_EVENTS_JIT | HW_EVENTS_GC | HW_EVENTS_CLASSES);
  hw_shell_reset ();
}

static void
test_mode_options (void)
{
  static const char *const cases[][3] = {
    { "calls", "Fold Recursion", "Kernel Frames" },
    { "alloc", "Allocation Interval", "Fold Recursion" },
    { "coverage", "Modules to Cover", "Sampling Interval" },
    { "wall", "Runtime Sampler", "Kernel Frames" },
    { "cpu", "Loading", "Modules to Cover" },
  };
  HwWindow *window = hw_shell_launch ();
  HwSetup *setup = hw_launch_form_get_setup (hw_ui_find_type (window, HW_TYPE_LAUNCH_FORM));

  hw_ui_click_label (window, "Options");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_object_set (setup, "mode", cases[i][0], NULL);
    hw_ui_wait_until (hw_ui_find_label (window, cases[i][1]) != NULL);
    g_assert_null (hw_ui_find_label (window, cases[i][2]));
  }
  for (gsize i = 0; i < 3; i++)
    hw_ui_click_at (window, 20, 300, 5, 3);
  hw_ui_screenshot (window, "start-cpu-options");

  g_object_set (setup, "mode", "wall", NULL);
  hw_ui_screenshot (window, "start-wall-options");

  /* A mode that the whole system cannot have is still there afterwards. */
  g_object_set (setup, "mode", "alloc", NULL);
  hw_ui_screenshot (window, "start-alloc-options");
  g_object_set (setup, "target", "system", NULL);
  g_assert_true (hw_ui_shows (hw_ui_find_id (window, "mode"), "CPU Time"));
  g_object_set (setup, "target", "program", NULL);
  g_assert_true (hw_ui_shows (hw_ui_find_id (window, "mode"), "Allocations"));
  hw_shell_reset ();
}

static void
close_dialog (const char *text, const char *screenshot)
{
  hw_ui_wait_until (hw_ui_shows (NULL, text));
  hw_ui_screenshot (hw_ui_find_type (NULL, GTK_TYPE_WINDOW), screenshot);
  hw_ui_key (hw_ui_find_type (NULL, GTK_TYPE_WINDOW), "Escape");
  hw_ui_wait_until (!hw_ui_shows (NULL, text));
}

static void
test_dialogs (void)
{
  HwWindow *window = hw_shell_launch ();
  AdwStyleManager *style = adw_style_manager_get_default ();

  g_assert_true (gtk_icon_theme_has_icon (
      gtk_icon_theme_get_for_display (gdk_display_get_default ()), "org.hotwick.Hotwick-symbolic"));
  hw_shell_use_menu (window, "About Hotwick", NULL);
  close_dialog ("Legal", "about");
  hw_shell_use_menu (window, "Keyboard Shortcuts", NULL);
  close_dialog ("Pause or Resume", "shortcuts");

  hw_ui_key (window, "ctrl+comma");
  hw_ui_click_label (NULL, "Style");
  hw_ui_click_label (NULL, "Dark");
  hw_ui_wait_until (adw_style_manager_get_color_scheme (style) == ADW_COLOR_SCHEME_FORCE_DARK);
  g_settings_reset (hw_settings_get (), "style");
  hw_ui_click_label (NULL, "Keep History");
  hw_ui_wait_until (!g_settings_get_boolean (hw_settings_get (), "keep-history"));
  close_dialog ("Keep History", "preferences");

  hw_settings_add_recent ("/secret.hotwick");
  g_assert_false (hw_ui_shows (window, "secret"));
  g_settings_reset (hw_settings_get (), "keep-history");
  hw_shell_reset ();
}

int
main (int argc, char **argv)
{
  hw_ui_test_init (&argc, &argv);
  g_test_add_func ("/start/mistakes", test_mistakes);
  g_test_add_func ("/start/completion", test_completion);
  g_test_add_func ("/start/presets", test_presets);
  g_test_add_func ("/start/choices", test_choices);
  g_test_add_func ("/start/mode-options", test_mode_options);
  g_test_add_func ("/start/dialogs", test_dialogs);
  g_test_add_func ("/start/small", test_small);
  return g_test_run ();
}
