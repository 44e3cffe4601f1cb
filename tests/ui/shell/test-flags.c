/* One button records again with the flags that give a runtime's names. */

#include "ui/shell/hw-shell-test.h"

#include <glib/gstdio.h>

static void
test_java (void)
{
  const char *jar = hw_test_build_jar ("Primes");
  g_autofree char *map = NULL;
  HwWindow *window;

  if (jar == NULL)
    return;
  g_setenv ("JAVA_TOOL_OPTIONS", "-Dkept=1", TRUE);
  window = hw_shell_launch_small ();
  hw_shell_fill (window, "program", jar);
  hw_ui_key (window, "Return");
  hw_shell_wait_for_end (window);
  hw_ui_wait_until (hw_ui_shows (window, "Java has to be started with flags"));
  hw_ui_screenshot (window, "flags-offered");
  hw_shell_assert_small (window);

  hw_ui_click_label (window, "Record With Names");
  hw_ui_wait_until (hw_shell_sum (window, "Primes.count") > 0);
  map =
      g_strdup_printf ("/tmp/perf-%u.map",
                       hw_document_get_profile (hw_shell_wait_for_end (window))->processes[0].pid);
  g_assert_no_errno (g_remove (map));
  hw_assert_contains (
      hw_session_get_options (hw_window_get_document (window)->session)->environment[0],
      "JAVA_TOOL_OPTIONS=-Dkept=1 -XX:");
  hw_ui_wait_until (!hw_ui_shows (window, "has to be started with flags"));
  hw_ui_screenshot (window, "flags-given");
  hw_shell_reset ();
}

int
main (int argc, char **argv)
{
  hw_ui_test_init (&argc, &argv);
  g_test_add_func ("/flags/java", test_java);
  return g_test_run ();
}
