/* Finds the endpoint of an ASP.NET Core service that burns and the one that awaits, by taking the
 * Summary's offer to record again. */

#include "ui/shell/hw-shell-test.h"

#include "support/hw-test-managed.h"
#include "ui/shell/hw-window-private.h"

#define OFFER "Record With Async"

/* Returns the new name of the handler that @source maps to @path. */
static char *
name_handler (const char *source, const char *path)
{
  g_autofree char *call = g_strdup_printf ("MapGet(\"%s\"", path);
  g_autofree char *text = NULL;
  guint line = 1;

  g_assert_true (g_file_get_contents (source, &text, NULL, NULL));
  for (const char *at = strstr (text, call); at > text; at--)
    line += *at == '\n';
  return g_strdup_printf ("Web.Serve (lambda, line %u)", line);
}

static gboolean
is_first_handler (HwWindow *window, const char *name)
{
  gpointer table = hw_ui_find_type (window, GTK_TYPE_COLUMN_VIEW);
  g_autofree char *text = table != NULL ? hw_ui_get_text (table) : NULL;
  const char *first = text != NULL ? strstr (text, "Web.Serve (lambda") : NULL;

  return first != NULL && g_str_has_prefix (first, name);
}

static void
test_endpoints (void)
{
  g_autofree char *source = g_test_build_filename (G_TEST_DIST, "dotnet", "Service.cs", NULL);
  const char *assembly = hw_test_compile_web (HW_TEST_RUNTIME_DOTNET10, source);
  g_autofree char *burn = name_handler (source, "/burn");
  g_autofree char *slow = name_handler (source, "/slow");
  g_autofree char *arguments = NULL;
  HwWindow *window;

  if (assembly == NULL)
    return;

  window = hw_shell_launch ();
  arguments = g_shell_quote (assembly);
  gtk_editable_set_text (hw_ui_find_id (window, "program"),
                         hw_test_need_runtime (HW_TEST_RUNTIME_DOTNET10));
  gtk_editable_set_text (hw_ui_find_id (window, "arguments"), arguments);
  hw_ui_key (window, "F5");
  hw_shell_wait_for_end (window);
  g_assert_cmpint (hw_shell_sum (window, "Web.Serve;.*Figures.Compute"), ==, 0);

  hw_ui_click_label (window, "Summary");
  hw_ui_wait_until (hw_ui_shows (window, "came after an await"));
  hw_ui_screenshot (window, "async-offer");
  hw_ui_click_label (window, OFFER);
  hw_ui_wait_until (window->previous != NULL);
  hw_shell_wait_for_end (window);
  hw_ui_click_label (window, "Summary");
  hw_ui_wait_until (hw_ui_shows (window, "Exited with status 0") && !hw_ui_shows (window, OFFER));

  hw_ui_click_label (window, "Functions");
  g_assert_true (gtk_widget_activate_action (GTK_WIDGET (window->view), "view.own-code", NULL));
  hw_ui_click_label (window, "Total");
  hw_ui_wait_until (is_first_handler (window, burn));
  hw_ui_screenshot (window, "async-cpu");

  hw_ui_click_label (window, "CPU time");
  hw_ui_click_label (NULL, "Await time");
  hw_ui_wait_until (hw_ui_shows (window, "Repo.LoadAsync") && !hw_ui_shows (window, "Compute"));
  hw_ui_screenshot (window, "async-await");
  hw_ui_wait_until (is_first_handler (window, slow));
  hw_ui_click_label (window, "Flame Graph");
  hw_ui_screenshot (window, "async-flame");
  hw_shell_reset ();
}

int
main (int argc, char **argv)
{
  hw_ui_test_init (&argc, &argv);
  g_test_add_func ("/async/endpoints", test_endpoints);
  return g_test_run ();
}
