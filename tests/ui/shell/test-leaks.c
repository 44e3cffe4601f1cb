/* Opens and closes many sessions. It is the one window test that runs under LeakSanitizer. */

#include "ui/shell/hw-shell-test.h"

#include "ui/views/flame/hw-flame-graph.h"

#include <link.h>

static gpointer volatile glib_data;

/* GLib abandons its first table of quarks on purpose. A copy of its variables keeps that in sight.
 */
static int
copy_glib_data (struct dl_phdr_info *library, size_t size, void *unused)
{
  for (int i = 0; strstr (library->dlpi_name, "libglib-2.0") && i < library->dlpi_phnum; i++) {
    const ElfW (Phdr) *segment = &library->dlpi_phdr[i];

    if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W) != 0)
      glib_data = g_memdup2 ((void *) (library->dlpi_addr + segment->p_vaddr), segment->p_memsz);
  }
  return 0;
}

/* The sanitizer finds what is lost, and the weak pointers what a forgotten reference keeps. */
static void
test_many_sessions (void)
{
  const char *paths[] = { hw_test_scratch ("many.hotwick"), hw_test_scratch ("many.folded") };
  g_autoptr (GFile) fixture =
      g_file_new_for_path (g_test_get_filename (G_TEST_DIST, "store", "format-1.hotwick", NULL));
  g_autoptr (GFile) copy = g_file_new_for_path (paths[0]);
  HwWindow *window = hw_shell_launch_small ();

  g_assert_true (g_file_copy (fixture, copy, G_FILE_COPY_NONE, NULL, NULL, NULL, NULL));
  hw_test_scratch_write ("many.folded", "main;parse 30\nmain;draw 60\n");
  for (int i = 0; i < 100; i++) {
    gpointer analysis, graph;

    hw_window_open (window, paths[i % 10 == 9]);
    analysis = hw_shell_wait_for_document (window)->analysis;
    hw_ui_wait_until ((graph = hw_ui_find_type (window, HW_TYPE_FLAME_GRAPH)) != NULL);
    g_object_add_weak_pointer (analysis, &analysis);
    g_object_add_weak_pointer (graph, &graph);
    gtk_widget_activate_action (GTK_WIDGET (window), "win.close", NULL);
    hw_ui_wait_until (analysis == NULL && graph == NULL);
  }
  hw_shell_reset ();
}

int
main (int argc, char **argv)
{
  dl_iterate_phdr (copy_glib_data, NULL);
  hw_ui_test_init (&argc, &argv);
  g_test_add_func ("/leaks/many-sessions", test_many_sessions);
  return g_test_run ();
}
