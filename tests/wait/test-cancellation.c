/* A blocking call is the innermost frame, though libc makes it through helpers with no names. */

#include "record/hw-test-record.h"

#define LEAST_WAIT G_GINT64_CONSTANT (100000000)

static const char *
build_program (void)
{
  static const char script[] =
      "gcc -O2 -DLIBRARY -fno-toplevel-reorder -shared -fPIC -s -o \"$1\" \"$2\" && "
      "gcc -O2 -o \"$0\" \"$2\" \"$1\"";
  const char *program = hw_test_scratch ("cancellation");
  g_autoptr (HwTestRun) build =
      hw_test_run ("sh", "-c", script, program, hw_test_scratch ("libc-2.41.so"),
                   g_test_get_filename (G_TEST_DIST, "wait", "cancellation.c", NULL));

  g_assert_cmpstr (build->err, ==, "");
  return program;
}

static void
assert_folded (const HwProfile *profile)
{
  g_assert_cmpint (hw_test_sum (profile, "samples", ";main;model_random$"), >, 0);
  g_assert_cmpint (hw_test_sum (profile, "samples", "libc-2.41.so\\+0x"), ==, 0);
}

static void
test_agent (gconstpointer setting)
{
  static const char *const waits[] = { ";main;model_poll$", ";main;model_sleep$", ";main;poll$",
                                       ";main;clock_nanosleep$" };
  g_autoptr (HwTestRecording) recording =
      hw_test_record (GPOINTER_TO_INT (setting), "--mode=wall", "--", build_program ());

  hw_test_assert_recorded (recording, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (waits); i++)
    g_assert_cmpint (hw_test_sum (recording->profile, "wall", waits[i]), >, LEAST_WAIT);
  assert_folded (recording->profile);
}

/* The kernel sampler's stacks are built by the same code. */
static void
test_ptrace (void)
{
  g_autoptr (GSubprocess) target = hw_test_start_target (HW_TEST_PLAIN, build_program (), "stay");
  g_autofree char *pid = hw_test_read_line (target);
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_PLAIN, "--sampler=ptrace", "--duration=0.5", "--pid", pid);

  g_assert_true (g_output_stream_close (g_subprocess_get_stdin_pipe (target), NULL, NULL));
  g_assert_true (g_subprocess_wait_check (target, NULL, NULL));
  hw_test_assert_recorded (recording, 0);
  assert_folded (recording->profile);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_add_for_each_clock ("/cancellation/agent", test_agent);
  g_test_add_func ("/cancellation/ptrace", test_ptrace);
  return g_test_run ();
}
