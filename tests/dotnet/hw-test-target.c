#include "dotnet/hw-test-target.h"

#include "engine/linux/hw-procfs.h"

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

guint
hw_test_target_count (const HwTestTarget *target, const char *name, const char *part)
{
  g_autofree char *text = hw_procfs_read (target->pid, name, NULL);
  guint count = 0;

  for (const char *at = text; at != NULL && (at = strstr (at, part)) != NULL; at++)
    count++;
  return count;
}

static guint
count_entries (const HwTestTarget *target, const char *name)
{
  g_autofree char *path = g_strdup_printf ("/proc/%u/%s", target->pid, name);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  guint count = 0;

  while (g_dir_read_name (folder) != NULL)
    count++;
  return count;
}

static gint64
get_memory (const HwTestTarget *target, const char *key)
{
  g_autofree char *status = hw_procfs_read (target->pid, "status", NULL);

  return g_ascii_strtoll (strstr (status, key) + strlen (key), NULL, 10) * 1024;
}

/* The program opens and maps files as it goes, so the lowest of some readings counts. */
HwTestLevel
hw_test_target_measure (const HwTestTarget *target)
{
  HwTestLevel level = { G_MAXINT64, G_MAXINT64, G_MAXINT64, G_MAXINT64 };

  for (int i = 0; i < 50; i++, g_usleep (2000)) {
    HwTestLevel now = { count_entries (target, "task"), count_entries (target, "fd"),
                        get_memory (target, "RssAnon:"),
                        hw_test_target_count (target, "maps", "\n") };

    level =
        (HwTestLevel){ MIN (level.threads, now.threads), MIN (level.descriptors, now.descriptors),
                       MIN (level.resident, now.resident), MIN (level.mappings, now.mappings) };
  }
  g_test_message ("%d threads, %d descriptors, %.1f MiB, %d mappings", (int) level.threads,
                  (int) level.descriptors, (double) level.resident / (1 << 20),
                  (int) level.mappings);
  return level;
}
