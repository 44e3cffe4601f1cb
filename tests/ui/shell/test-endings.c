/* Recordings that do not end smoothly: names are slow to come, or the supervisor is lost. */

#include "ui/shell/hw-shell-test.h"

#include <dlfcn.h>
#include <elfutils/libdw.h>
#include <glib/gstdio.h>
#include <signal.h>

static GMutex slow_disk;

/* Stands in front of libdw's, so that debug information takes as long to read as a test wants. */
Dwarf *
dwarf_begin_elf (Elf *elf, Dwarf_Cmd cmd, Elf_Scn *scngrp)
{
  __typeof__ (dwarf_begin_elf) *real = dlsym (RTLD_NEXT, "dwarf_begin_elf");

  g_mutex_lock (&slow_disk);
  g_mutex_unlock (&slow_disk);
  return real (elf, cmd, scngrp);
}

static void
test_skip_naming (void)
{
  HwWindow *window = hw_shell_launch ();
  GtkWidget *banner = hw_ui_find_id (window, "naming_banner");
  const char *file;

  g_mutex_lock (&slow_disk);
  file = hw_ticker_record (window, "slow names");
  g_assert_no_errno (g_unlink (file));
  hw_ui_wait_until (hw_ui_shows (banner, "Looking up function names"));
  hw_ui_settle (window);
  hw_ui_screenshot (window, "naming");

  hw_ui_click_label (banner, "Skip");
  hw_shell_wait_for_end (window);
  hw_ui_wait_until (!hw_ui_shows (banner, "Looking up function names"));
  g_assert_true (hw_document_get_profile (hw_window_get_document (window))->info.complete);
  g_assert_cmpint (hw_shell_sum (window, "grind$"), >, 0);
  g_mutex_unlock (&slow_disk);
  hw_shell_reset ();
}

/* Fails unless the parent of @pid is a supervisor. */
static int
get_supervisor (int pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/stat", pid);
  g_autofree char *stat = NULL, *link = NULL, *program = NULL;
  int parent;

  g_assert_true (g_file_get_contents (path, &stat, NULL, NULL));
  parent = (int) g_ascii_strtoll (strrchr (stat, ')') + strlen (") S "), NULL, 10);
  link = g_strdup_printf ("/proc/%d/exe", parent);
  program = g_file_read_link (link, NULL);
  hw_assert_contains (program, "hotwick-supervisor");
  return parent;
}

static void
test_deregister_failed (void)
{
  HwWindow *window = hw_shell_launch ();
  GtkWidget *banner = hw_ui_find_id (window, "problem_banner");
  const char *file = hw_ticker_record (window, "orphaned");

  g_assert_no_errno (kill (get_supervisor (hw_ticker_get_pid (file)), SIGKILL));
  hw_shell_wait_for_end (window);
  g_unlink (file);
  hw_ui_wait_until (hw_ui_shows (banner, "supervisor process was killed"));
  hw_ui_screenshot (window, "deregister-failed");

  /* What was recorded is kept. */
  g_assert_cmpint (hw_shell_sum (window, "grind$"), >, 0);
  g_assert_cmpuint (hw_shell_count_drafts (), ==, 1);
  hw_shell_reset ();
}

int
main (int argc, char **argv)
{
  hw_ui_test_init (&argc, &argv);
  g_test_add_func ("/endings/skip-naming", test_skip_naming);
  g_test_add_func ("/endings/deregister-failed", test_deregister_failed);
  return g_test_run ();
}
