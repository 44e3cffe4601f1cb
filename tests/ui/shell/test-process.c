/* The real hotwick program: its command line, and what is left when it is killed. */

#include "ui/shell/hw-shell-test.h"

#include "engine/formats/hw-formats.h"
#include "support/hw-test-profile.h"

#include <glib/gstdio.h>

/* Gives the variable GREETING, and the scratch folder as the working one. */
static GSubprocess *
start_hotwick (const char *first, const char *second, const char *third, const char *fourth)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (0);
  g_autoptr (GError) error = NULL;
  GSubprocess *process;

  g_subprocess_launcher_set_cwd (launcher, hw_test_scratch (""));
  g_subprocess_launcher_setenv (launcher, "GREETING", "hello", TRUE);
  /* Its settings must not reach the application that runs in this process. */
  g_subprocess_launcher_setenv (launcher, "GSETTINGS_BACKEND", "memory", TRUE);
  process = g_subprocess_launcher_spawn (launcher, &error, hw_test_built ("src/ui/hotwick"), first,
                                         second, third, fourth, NULL);
  g_assert_no_error (error);
  return process;
}

/* Returns the id of a window on screen with the title @pattern, or NULL. */
static const char *
find_window (const char *pattern)
{
  g_autoptr (HwTestRun) run = hw_test_run ("xdotool", "search", "--onlyvisible", "--name", pattern);

  return run->status == 0 ? g_intern_string (g_strchomp (run->out)) : NULL;
}

static void
press (const char *pattern, const char *keys)
{
  hw_ui_wait_until (find_window (pattern) != NULL);
  hw_ui_xdotool ("windowfocus", "--sync", find_window (pattern), "key", keys, NULL);
}

static gboolean
draft_has_names (void)
{
  g_autofree char *root = g_build_filename (g_get_user_state_dir (), "hotwick/unsaved", NULL);
  g_autoptr (GDir) folder = g_dir_open (root, 0, NULL);
  const char *name = folder != NULL ? g_dir_read_name (folder) : NULL;
  g_autofree char *path = g_build_filename (root, name, "doomed.hotwick", NULL);
  g_autoptr (HwProfile) profile = hw_formats_load (path, NULL, NULL, NULL, NULL);

  g_usleep (50 * G_TIME_SPAN_MILLISECOND);
  return profile != NULL && profile->n_samples > 0 &&
         hw_test_sum (profile, "cpu", "main;tick;grind$") > 0;
}

static void
test_kill (void)
{
  const char *file = hw_ticker_prepare ("ticks");
  g_autoptr (HwTestRun) copy =
      hw_test_run ("cp", hw_test_built ("tests/ui/shell/ticker"), hw_test_scratch ("doomed"));
  g_autoptr (GSubprocess) hotwick = start_hotwick ("--", "./doomed", "ticks", NULL);
  HwWindow *window;

  hw_ui_wait_until (draft_has_names () && find_window ("^doomed$") != NULL);
  window = hw_shell_launch ();
  g_assert_false (hw_ui_shows (window, "Unsaved Recordings"));

  g_subprocess_force_exit (hotwick);
  g_subprocess_wait (hotwick, NULL, NULL);
  g_assert_cmpint (g_subprocess_get_term_sig (hotwick), ==, SIGKILL);
  hw_ticker_assert_running (file);
  g_assert_no_errno (g_unlink (hw_test_scratch ("doomed")));
  hw_ui_key (window, "ctrl+q");
  hw_shell_wait_for_exit ();

  window = hw_shell_launch ();
  g_assert_true (hw_ui_shows (window, "Unsaved Recordings"));
  hw_ui_screenshot (window, "start-unsaved");
  hw_ui_click_label (window, "doomed");
  g_assert_true (hw_document_needs_saving (hw_shell_wait_for_document (window)));
  g_assert_cmpint (hw_shell_sum (window, "main;tick;grind$"), >, 0);
  g_assert_nonnull (hw_ui_find_label (window, "Dismiss"));
  hw_ui_screenshot (window, "recovered");

  hw_ticker_assert_running (file);
  g_unlink (file);
  hw_shell_reset ();
}

static void
test_surroundings (void)
{
  g_autoptr (GSubprocess) hotwick =
      start_hotwick ("--", "sh", "-c", "echo \"$GREETING\" > part; mv part said");
  g_autofree char *said = NULL;

  hw_ui_wait_until (g_file_get_contents (hw_test_scratch ("said"), &said, NULL, NULL));
  g_assert_cmpstr (said, ==, "hello\n");
  g_subprocess_force_exit (hotwick);
  g_subprocess_wait (hotwick, NULL, NULL);
}

static void
test_files (void)
{
  g_autoptr (GSubprocess) hotwick = NULL;

  g_file_set_contents (hw_test_scratch ("one.folded"), "main;a 1\n", -1, NULL);
  g_file_set_contents (hw_test_scratch ("two.folded"), "main;b 2\n", -1, NULL);
  hotwick = start_hotwick ("one.folded", hw_test_scratch ("two.folded"), NULL, NULL);
  hw_ui_wait_until (find_window ("^one.folded$") != NULL);
  press ("^two.folded$", "ctrl+q");
  hw_ui_wait_until (g_subprocess_get_identifier (hotwick) == NULL);
  g_assert_true (g_subprocess_wait_check (hotwick, NULL, NULL));
}

static void
test_usage (void)
{
  g_autoptr (HwTestRun) version = hw_test_run (hw_test_built ("src/ui/hotwick"), "--version");
  g_autoptr (HwTestRun) help = hw_test_run (hw_test_built ("src/ui/hotwick"), "--help");
  g_autoptr (HwTestRun) bare = hw_test_run (hw_test_built ("src/ui/hotwick"), "--");

  g_assert_true (g_regex_match_simple ("^hotwick \\d+\\.\\d+", version->out, 0, 0));
  hw_assert_contains (help->out, "-- PROGRAM");
  g_assert_cmpint (bare->status, ==, 2);
  hw_assert_contains (bare->err, "Name the program");
}

int
main (int argc, char **argv)
{
  hw_ui_test_init (&argc, &argv);
  g_test_add_func ("/process/kill", test_kill);
  g_test_add_func ("/process/files", test_files);
  g_test_add_func ("/process/surroundings", test_surroundings);
  g_test_add_func ("/process/usage", test_usage);
  return g_test_run ();
}
