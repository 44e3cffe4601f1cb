/* A terminal gets rows that fit and numbers with separators. A pipe gets everything as it is. */

#include "support/hw-test-run.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CLI hw_test_built ("src/cli/hotwick-cli")
#define WIDTH 80

static char *
print_to_terminal (const char *path, const char *option, const char *other)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autoptr (GSubprocess) child = NULL;
  GString *text = g_string_new (NULL);
  int terminal = posix_openpt (O_RDWR | O_NOCTTY | O_CLOEXEC);
  char buffer[512];

  g_assert_no_errno (unlockpt (terminal));
  g_assert_no_errno (ioctl (terminal, TIOCSWINSZ, &(struct winsize){ 24, WIDTH }));
  g_subprocess_launcher_take_stdout_fd (launcher,
                                        open (ptsname (terminal), O_WRONLY | O_NOCTTY | O_CLOEXEC));
  child = g_subprocess_launcher_spawn (launcher, NULL, CLI, "report", path, option, other, NULL);
  g_clear_object (&launcher);
  for (gssize length; (length = read (terminal, buffer, sizeof buffer)) > 0;)
    g_string_append_len (text, buffer, length);
  g_assert_true (g_subprocess_wait_check (child, NULL, NULL));
  close (terminal);
  return g_string_free (text, FALSE);
}

static void
test_rows (void)
{
  static const char *const views[] = { "--view=flat", "--view=tree", "--view=callers" };
  g_autofree char *filler = g_strnfill (1500, 'T');
  g_autofree char *name = g_strdup_printf ("shop::Index<%s>::find(int) const", filler);
  g_autofree char *stacks = g_strdup_printf ("main;%s 1234567\n", name);
  const char *path = hw_test_scratch_write ("long.folded", stacks);
  g_autofree char *json = print_to_terminal (path, "--json", NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (views); i++) {
    g_autofree char *shown = print_to_terminal (path, views[i], NULL);
    g_auto (GStrv) rows = g_strsplit (shown, "\r\n", -1);
    g_autoptr (HwTestRun) piped = hw_test_run (CLI, "report", path, views[i]);

    for (gsize row = 0; rows[row] != NULL; row++)
      g_assert_cmpint (g_utf8_strlen (rows[row], -1), <=, WIDTH);
    hw_assert_contains (shown, "shop::Index::find");
    hw_assert_contains (shown, "1,234,567 ");
    hw_assert_contains (piped->out, name);
    hw_assert_contains (piped->out, "1234567 ");
  }
  hw_assert_contains (json, name);
  hw_assert_contains (json, "1234567");
}

static void
test_call_targets (void)
{
  g_autofree char *filler = g_strnfill (300, 'T');
  g_autofree char *source =
      g_strdup_printf ("#include <stdlib.h>\nint %s (void) { return !malloc (1); }\n"
                       "int main (void) { return %s (); }\n",
                       filler, filler);
  const char *session = hw_test_scratch ("calls.hotwick");
  g_autoptr (HwTestRun) run = hw_test_run (
      "sh", "-c",
      "cc -Wl,--build-id \"$1\" -o \"$1.bin\" && \"$0\" record --mode=alloc -o \"$2\" -- \"$1.bin\"",
      CLI, hw_test_scratch_write ("calls.c", source), session);
  g_autofree char *shown = NULL;

  g_assert_cmpint (run->status, ==, 0);
  shown = print_to_terminal (session, "--view=disassembly", "--function=main");
  hw_assert_contains (shown, " <TTT");
  g_assert_false (g_regex_match_simple ("T{80}", shown, 0, 0));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/terminal/rows", test_rows);
  g_test_add_func ("/terminal/call-targets", test_call_targets);
  return g_test_run ();
}
