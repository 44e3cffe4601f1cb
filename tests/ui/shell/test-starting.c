/* Ways to say what to start: an installed application, a whole command, and a file for its input.
 */

#include "ui/shell/hw-shell-test.h"

#include "engine/linux/hw-rights.h"
#include "ui/pages/hw-launch-form.h"
#include "ui/state/hw-settings.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/prctl.h>

static void
install (const char *id, const char *lines)
{
  g_autofree char *name = g_strdup_printf ("XDG_DATA_HOME/applications/%s.desktop", id);
  g_autofree char *text = g_strconcat ("[Desktop Entry]\nType=Application\n", lines, NULL);

  g_assert_no_errno (g_mkdir_with_parents (hw_test_scratch ("XDG_DATA_HOME/applications"), 0700));
  hw_test_scratch_write (name, text);
}

/* Like a browser, the second is a script that becomes the real program. */
static void
install_applications (void)
{
  const char *script = hw_test_scratch ("start-browser");
  g_autofree char *painter =
      g_strdup_printf ("Name=Paint <b>Pot_s\nIcon=applications-graphics\nPath=%s\n"
                       "Exec=env SHADE=50%%%% \"%s\" \"wet paint\" %%U\n",
                       hw_test_scratch (""), hw_test_built ("tests/ui/shell/lone-application"));
  g_autofree char *browser = g_strdup_printf ("Name=Quillfox\nExec=\"%s\" %%u\n", script);
  g_autofree char *text =
      g_strdup_printf ("#!/bin/sh\nexec '%s' \"$@\"\n", hw_test_scratch ("quillfox-bin"));

  install ("org.hotwick.TestPainter", painter);
  install ("quillfox", browser);
  install ("unlisted", "Name=Paint Service\nNoDisplay=true\nExec=true\n");
  g_assert_true (g_file_set_contents_full (script, text, -1, 0, 0700, NULL));
  g_assert_no_errno (symlink (hw_test_built ("tests/ui/shell/lone-application"),
                              hw_test_scratch ("quillfox-bin")));
}

static void
end_with_parent (gpointer unused)
{
  prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

static GSubprocess *
spawn (GSubprocessFlags flags, const char *const *command)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (flags);
  g_autoptr (GError) error = NULL;
  GSubprocess *process;

  g_subprocess_launcher_set_child_setup (launcher, end_with_parent, NULL, NULL);
  process = g_subprocess_launcher_spawnv (launcher, command, &error);
  g_assert_no_error (error);
  return process;
}

/* It has no services to start. */
static GSubprocess *
start_bus (void)
{
  const char *configuration = hw_test_scratch_write (
      "bus.conf", "<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>"
                  "<policy context='default'><allow send_destination='*'/>"
                  "<allow receive_sender='*'/><allow own='*'/></policy></busconfig>");
  GSubprocess *bus = spawn (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE,
                            (const char *const[]){ "dbus-daemon", "--print-address", "--nofork",
                                                   "--config-file", configuration, NULL });
  g_autoptr (GDataInputStream) lines = g_data_input_stream_new (g_subprocess_get_stdout_pipe (bus));
  g_autofree char *address = g_data_input_stream_read_line (lines, NULL, NULL, NULL);

  g_assert_nonnull (address);
  g_setenv ("DBUS_SESSION_BUS_ADDRESS", address, TRUE);
  return bus;
}

/* An application keeps its place on the bus, so one serves all the tests. */
static HwWindow *
open_window (void)
{
  HwWindow *window;

  if (g_application_get_default () == NULL)
    return hw_shell_launch ();
  hw_settings_clear_history ();
  window = hw_window_new (GTK_APPLICATION (g_application_get_default ()));
  hw_ui_present (window);
  return window;
}

static gboolean
painter_is_running (void)
{
  g_autoptr (GVariant) owner = g_dbus_connection_call_sync (
      g_application_get_dbus_connection (g_application_get_default ()), "org.freedesktop.DBus", "/",
      "org.freedesktop.DBus", "GetNameOwner", g_variant_new ("(s)", "org.hotwick.TestPainter"),
      NULL, G_DBUS_CALL_FLAGS_NONE, -1, NULL, NULL);

  return owner != NULL;
}

static void
choose (HwWindow *window, const char *search, const char *name)
{
  GtkWidget *button = hw_ui_find_id (window, "application_button");

  hw_ui_click (button);
  hw_ui_wait_until (hw_ui_find_label (button, name) != NULL);
  g_assert_false (hw_ui_shows (button, "Paint Service"));
  hw_ui_screenshot (window, "applications");
  hw_ui_type (window, search);
  hw_ui_key (window, "Return");
  hw_ui_wait_until (hw_ui_find_label (button, name) == NULL);
}

/* @expected has the folder, environment, program, arguments and input, parted by "|". */
static gboolean
has_fields (HwWindow *window, const char *expected)
{
  char *fields[6] = { NULL };
  g_autofree char *joined = NULL;

  g_object_get (hw_launch_form_get_setup (hw_ui_find_id (window, "form")), "folder", &fields[0],
                "environment", &fields[1], "program", &fields[2], "arguments", &fields[3], "input",
                &fields[4], NULL);
  joined = g_strjoinv ("|", fields);
  for (gsize i = 0; fields[i] != NULL; i++)
    g_free (fields[i]);
  return g_pattern_match_simple (expected, joined);
}

static void
test_application (void)
{
  const char *file = hw_test_scratch_write ("wet paint", "");
  HwWindow *window = open_window ();

  choose (window, "paint", "Paint <b>Pot_s");
  hw_ui_wait_until (has_fields (window, "/*|SHADE=50%|*/lone-application|'wet paint'|"));
  hw_ui_key (window, "F5");
  hw_ui_wait_until (hw_shell_sum (window, "g_application_run;.*;paint$") > 0);
  g_unlink (file);
  hw_shell_wait_for_end (window);
  g_assert_false (hw_ui_shows (window, "handed over"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
assert_attaches (HwWindow *window, GSubprocess *copy)
{
  g_autofree char *pid = NULL;

  hw_ui_click_label (NULL, "Attach");
  hw_ui_wait_until (hw_shell_sum (window, "paint$") > 0);
  pid = g_strdup_printf ("%u", hw_session_get_pid (hw_window_get_document (window)->session));
  g_assert_cmpstr (pid, ==, g_subprocess_get_identifier (copy));
}

static void
test_handover (void)
{
  const char *file = hw_test_scratch_write ("wet paint", "");
  g_autoptr (GSubprocess) copy =
      spawn (0, (const char *const[]){ hw_test_scratch ("quillfox-bin"), file, NULL });
  HwWindow *window = open_window ();

  /* This one's name is on the bus, so it is noticed before it starts. */
  hw_ui_wait_until (painter_is_running ());
  choose (window, "paint", "Paint <b>Pot_s");
  hw_ui_key (window, "F5");
  hw_ui_wait_until (hw_ui_shows (NULL, "“Paint <b>Pot_s” Is Already Running"));
  hw_ui_screenshot (window, "already-running");
  g_assert_null (hw_window_get_document (window));
  if (hw_rights_allow_perf ())
    assert_attaches (window, copy);
  gtk_window_destroy (GTK_WINDOW (window));

  window = open_window ();
  choose (window, "quillfox", "Quillfox");
  hw_shell_fill (window, "arguments", "page");
  hw_ui_key (window, "F5");
  hw_ui_wait_until (hw_ui_shows (window, "seems to have handed over to a copy"));
  hw_ui_screenshot (window, "handed-over");
  if (hw_rights_allow_perf ())
    assert_attaches (window, copy);
  gtk_window_destroy (GTK_WINDOW (window));

  g_unlink (file);
  g_assert_true (g_subprocess_wait_check (copy, NULL, NULL));
}

static void
paste (HwWindow *window, const char *text)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (window)), text);
  gtk_widget_grab_focus (hw_ui_find_id (window, "program"));
  hw_ui_key (window, "ctrl+a");
  hw_ui_key (window, "ctrl+v");
}

static void
test_pasted (void)
{
  const char *spaced = hw_test_scratch_write ("a program", "");
  g_autofree char *whole = g_strdup_printf ("||%s||", spaced);
  HwWindow *window = open_window ();

  paste (window, spaced);
  hw_ui_wait_until (has_fields (window, whole));
  hw_ui_settle (window);
  g_assert_true (has_fields (window, whole));

  paste (window, "$ cd ~/src && LEVEL='a b' ./server --name \"x y\" \\\n  -v <in.txt\n");
  hw_ui_wait_until (has_fields (window, "~/src|LEVEL='a b'|./server|--name \"x y\" -v|in.txt"));
  hw_ui_screenshot (window, "pasted");
  paste (window, "sort big | uniq");
  hw_ui_wait_until (has_fields (window, "~/src|LEVEL='a b'|sh|-c 'sort big | uniq'|"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_input_file (gconstpointer in_terminal)
{
  g_autofree char *line = g_strdup_printf ("cd '%s' && '%s' < limits", hw_test_scratch (""),
                                           hw_test_built ("tests/ui/shell/adder"));
  HwWindow *window = open_window ();

  g_settings_set_boolean (hw_settings_get (), "terminal", GPOINTER_TO_INT (in_terminal));
  g_unlink (hw_test_scratch ("limits"));
  gtk_editable_set_text (hw_ui_find_id (window, "program"), line);
  hw_ui_key (window, "F5");
  hw_ui_wait_until (hw_ui_shows (window, "There is no file “limits”"));

  hw_test_scratch_write ("limits", "5\n101\n");
  hw_ui_key (window, "F5");
  hw_shell_wait_for_end (window);
  gtk_widget_activate_action (GTK_WIDGET (window), "win.show-output", NULL);
  hw_ui_wait_until (hw_shell_shows_output (
      window, "Reading from a file\nLimit? Sum: 10\nLimit? Sum: 5050\nLimit? Done\n"));
  g_settings_reset (hw_settings_get (), "terminal");
  gtk_window_destroy (GTK_WINDOW (window));
}

int
main (int argc, char **argv)
{
  g_autoptr (GSubprocess) bus = NULL;
  int status;

  hw_ui_test_init (&argc, &argv);
  bus = start_bus ();
  install_applications ();
  g_test_add_func ("/starting/application", test_application);
  g_test_add_func ("/starting/handover", test_handover);
  g_test_add_func ("/starting/pasted", test_pasted);
  g_test_add_data_func ("/starting/input-file", GINT_TO_POINTER (TRUE), test_input_file);
  g_test_add_data_func ("/starting/input-file-as-text", GINT_TO_POINTER (FALSE), test_input_file);
  status = g_test_run ();
  hw_shell_reset ();
  return status;
}
