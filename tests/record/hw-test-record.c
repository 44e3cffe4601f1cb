#include "record/hw-test-record.h"

#include "engine/formats/hw-formats.h"

#include <glib/gstdio.h>
#include <unistd.h>

/* The build tree may be inside a folder that is closed to other users, so they get a copy of what a
 * recording needs, laid out alike. */
static const char *
get_public_tree (void)
{
  static const char *tree;
  static const char script[] =
      "mkdir \"$2\"; cd \"$1\"; find src/engine/base src/engine/sources src/agent src/launch src/cli"
      " tests/record/programs -maxdepth 1 -type f ! -name '*.a' -exec cp --parents -t \"$2\" {} +;"
      " find src/agent -mindepth 2 -name '*.so' -exec cp -P --parents -t \"$2\" {} +; chmod -R a+rX \"$2\"";

  if (tree == NULL) {
    g_autoptr (HwTestRun) run =
        hw_test_run ("sh", "-ec", script, "sh", hw_test_built (""), hw_test_scratch ("public"));

    g_assert_cmpstr (run->err, ==, "");
    g_assert_cmpint (run->status, ==, 0);
    tree = hw_test_scratch ("public");
  }
  return tree;
}

static void
add_argument (GStrvBuilder *builder, const char *argument, gboolean public)
{
  g_autoptr (GString) text = g_string_new (argument);

  if (public)
    g_string_replace (text, hw_test_built (""), get_public_tree (), 0);
  g_strv_builder_add (builder, text->str);
}

/* Returns the command that runs @program and @arguments in @setting. */
static GStrv
restrict_command (HwTestSetting setting, const char *const *program, const char *const *arguments)
{
  gboolean change_user = (setting & HW_TEST_AS_USER) != 0 && geteuid () == 0;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add (builder, hw_test_built ("tests/record/programs/restrict"));
  if ((setting & HW_TEST_DENY_PERF) != 0)
    g_strv_builder_add (builder, "--deny-perf");
  if ((setting & HW_TEST_DENY_TRACE) != 0)
    g_strv_builder_add (builder, "--deny-trace");
  if ((setting & HW_TEST_DENY_DEBUGGING) != 0)
    g_strv_builder_add_many (builder, "--deny-trace", "--deny-memory-file", NULL);
  if ((setting & HW_TEST_NO_LOCKED_MEMORY) != 0)
    g_strv_builder_add (builder, "--no-locked-memory");
  if (change_user)
    g_strv_builder_add (builder, "--nobody");
  for (gsize i = 0; program[i] != NULL; i++)
    add_argument (builder, program[i], change_user);
  for (gsize i = 0; arguments[i] != NULL; i++)
    add_argument (builder, arguments[i], change_user);
  return g_strv_builder_end (builder);
}

static GStrv
record_command (HwTestSetting setting, const char *path, const char *const *arguments)
{
  const char *const cli[] = { hw_test_built ("src/cli/hotwick-cli"), "record", "-o", path, NULL };

  return restrict_command (setting, cli, arguments);
}

const char *
hw_test_new_session_path (void)
{
  static guint n_recordings;
  g_autofree char *name = g_strdup_printf ("recording-%u.hotwick", n_recordings++);

  return hw_test_scratch (name);
}

HwTestRecording *
hw_test_recordv (HwTestSetting setting, const char *const *arguments)
{
  HwTestRecording *self = g_new0 (HwTestRecording, 1);
  g_auto (GStrv) argv = NULL;

  self->path = hw_test_new_session_path ();
  argv = record_command (setting, self->path, arguments);
  self->run = hw_test_runv ((const char *const *) argv);
  self->profile = hw_test_open_session (self->path);
  return self;
}

GSubprocess *
hw_test_start_recorderv (HwTestSetting setting, const char *path, const char *const *arguments)
{
  g_auto (GStrv) argv = record_command (setting, path, arguments);
  GSubprocess *recorder =
      g_subprocess_newv ((const char *const *) argv, G_SUBPROCESS_FLAGS_NONE, NULL);

  for (;;) {
    gboolean is_running = g_subprocess_get_identifier (recorder) != NULL;

    if (g_file_test (path, G_FILE_TEST_EXISTS))
      return recorder;
    g_assert_true (is_running);
    g_usleep (1000);
  }
}

GSubprocess *
hw_test_start_targetv (HwTestSetting setting, const char *const *command)
{
  g_auto (GStrv) argv = restrict_command (setting, command, (const char *const[]){ NULL });

  return g_subprocess_newv ((const char *const *) argv,
                            G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL);
}

char *
hw_test_read_line (GSubprocess *target)
{
  GString *line = g_string_new (NULL);

  for (;;) {
    char byte;

    g_assert_cmpint (
        g_input_stream_read (g_subprocess_get_stdout_pipe (target), &byte, 1, NULL, NULL), ==, 1);
    if (byte == '\n')
      return g_string_free (line, FALSE);
    g_string_append_c (line, byte);
  }
}

gboolean
hw_test_need_kernel_sampler (HwTestSetting setting, const char *option)
{
  g_autoptr (HwTestRecording) recording = hw_test_record (setting, option, "--", "true");

  if (recording->run->status == 0)
    return TRUE;
  hw_assert_contains (recording->run->err, "is not allowed");
  hw_test_missing ("Permission for the kernel sampler");
  return FALSE;
}

void
hw_test_recording_free (HwTestRecording *self)
{
  g_clear_pointer (&self->profile, hw_profile_unref);
  hw_test_run_free (self->run);
  g_free (self);
}

gboolean
hw_test_need_32_bit (void)
{
  if (g_file_test (HW_TEST_SCENARIO_32, G_FILE_TEST_EXISTS))
    return TRUE;
  hw_test_missing ("A toolchain for 32-bit code");
  return FALSE;
}

const char *
hw_test_build_go (const char *name)
{
  g_autofree char *cache = g_strconcat ("GOCACHE=", hw_test_scratch ("go-cache"), NULL);
  g_autofree char *source = g_strconcat (name, ".go", NULL);
  const char *program = hw_test_scratch (name);
  g_autoptr (HwTestRun) build = NULL;

  if (!hw_test_need_program ("go"))
    return NULL;
  build = hw_test_run ("env", cache, "go", "build", "-o", program,
                       g_test_get_filename (G_TEST_DIST, "record", "programs", source, NULL));
  g_assert_cmpstr (build->err, ==, "");
  return program;
}

HwProfile *
hw_test_open_session (const char *path)
{
  g_autoptr (GError) error = NULL;
  HwProfile *profile;

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return NULL;
  profile = hw_formats_load (path, NULL, NULL, NULL, &error);
  g_assert_no_error (error);
  return profile;
}

double
hw_test_share (const HwProfile *profile, const char *metric, const char *pattern)
{
  gint64 total = hw_test_sum (profile, metric, "");

  g_assert_cmpint (total, >, 0);
  return 100.0 * (double) hw_test_sum (profile, metric, pattern) / (double) total;
}

double
hw_test_share_of_seen (const HwProfile *profile, const char *pattern)
{
  double unseen = hw_test_share (profile, "cpu", "^\\[(unsampled|kernel, not sampled)\\]$");

  g_assert_cmpfloat (unseen, <, 50);
  return 100 * hw_test_share (profile, "cpu", pattern) / (100 - unseen);
}

char *
hw_test_get_warnings (const HwProfile *profile)
{
  GString *text = g_string_new (NULL);

  for (guint32 i = 0; i < profile->n_messages; i++) {
    if (profile->messages[i].level == HW_MESSAGE_WARNING)
      g_string_append_printf (text, "%s\n", profile->strings[profile->messages[i].text]);
  }
  return g_string_free (text, FALSE);
}

void
hw_test_assert_recorded (const HwTestRecording *self, int status)
{
  if (self->run->status != status || self->profile == NULL)
    g_printerr ("%s%s", self->run->out, self->run->err);
  g_assert_cmpint (self->run->status, ==, status);
  g_assert_nonnull (self->profile);
}

void
hw_test_add_for_each_clock (const char *path, GTestDataFunc test)
{
  g_autofree char *best = g_strconcat (path, "/best-clock", NULL);
  g_autofree char *timer = g_strconcat (path, "/timer", NULL);

  g_test_add_data_func (best, GINT_TO_POINTER (HW_TEST_AS_USER), test);
  g_test_add_data_func (timer, GINT_TO_POINTER (HW_TEST_AS_MOST_USERS), test);
}

HwTestRecording *
hw_test_record_attachedv (const char *const *command, char **printed)
{
  g_autoptr (GSubprocess) target = hw_test_start_targetv (HW_TEST_AS_MOST_USERS, command);
  g_autofree char *option = g_strconcat ("--pid=", g_subprocess_get_identifier (target), NULL);
  HwTestRecording *recording;

  g_free (hw_test_read_line (target));
  recording = hw_test_record (HW_TEST_AS_MOST_USERS, option);
  hw_test_assert_recorded (recording, 0);
  *printed = hw_test_read_line (target);
  return recording;
}
