#include "dotnet/hw-test-target.h"

#include <unistd.h>

HwTestTarget
hw_test_target_start (const HwTestDotnet *self, const char *scenario, const char *const *prefix)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *temporary = g_strconcat ("TMPDIR=", hw_test_scratch (""), NULL);
  HwTestTarget target = { .setting = self->setting };
  g_auto (GStrv) argv = NULL;
  char byte;

  g_strv_builder_add (builder, HW_TEST_PROGRAM ("restrict"));
  if ((self->setting & HW_TEST_DENY_PERF) != 0)
    g_strv_builder_add (builder, "--deny-perf");
  if ((self->setting & HW_TEST_AS_USER) != 0 && geteuid () == 0)
    g_strv_builder_add (builder, "--nobody");
  g_strv_builder_add_many (builder, "env", temporary, NULL);
  g_strv_builder_addv (builder, (const char **) prefix);
  g_strv_builder_add_many (builder, self->launcher, self->assembly, scenario, NULL);
  argv = g_strv_builder_end (builder);

  target.process =
      g_subprocess_newv ((const char *const *) argv,
                         G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL);
  g_assert_cmpint (
      g_input_stream_read (g_subprocess_get_stdout_pipe (target.process), &byte, 1, NULL, NULL), ==,
      1);
  target.pid = g_ascii_strtoull (g_subprocess_get_identifier (target.process), NULL, 10);
  g_snprintf (target.option, sizeof target.option, "--pid=%u", target.pid);
  return target;
}

void
hw_test_target_finish (HwTestTarget *target)
{
  g_autoptr (GError) error = NULL;

  g_output_stream_close (g_subprocess_get_stdin_pipe (target->process), NULL, NULL);
  g_subprocess_wait_check (target->process, NULL, &error);
  g_assert_no_error (error);
  g_object_unref (target->process);
}
