/* Go programs, as the go on PATH builds them: their names, lines and stacks under every sampler. */

#include "engine/symbols/native/hw-go-file.h"
#include "record/hw-test-record.h"

#define FROM_MAIN "^runtime.goexit;runtime.main;main.main;"

typedef enum {
  STATIC,
  STRIPPED,
  CGO,
  STATIC_CGO,
  WITH_LOADER,
  N_BUILDS
} Build;

static const struct {
  const char *name, *cgo, *flags;
} builds[] = {
  [STATIC] = { "static", "CGO_ENABLED=0", "-ldflags=" },
  [STRIPPED] = { "stripped", "CGO_ENABLED=0", "-ldflags=-s -w" },
  [CGO] = { "cgo", "CGO_ENABLED=1", "-ldflags=-buildid=" },
  [STATIC_CGO] = { "static-cgo", "CGO_ENABLED=1", "-ldflags=-w -extldflags -static" },
  /* As -buildmode=pie links it, without building the standard library anew. */
  [WITH_LOADER] = { "with-loader", "CGO_ENABLED=0",
                    "-ldflags=-s -w -I /lib64/ld-linux-x86-64.so.2" },
};

typedef struct {
  Build build;
  HwTestSetting setting;
} Case;

static const char *
get_source (const char *name)
{
  return g_test_get_filename (G_TEST_DIST, "record", "programs", "go", name, NULL);
}

/* Returns NULL if the test is to be skipped. */
static const char *
get_program (Build build)
{
  static const char *programs[N_BUILDS];
  g_autofree char *cache = g_strconcat ("GOCACHE=", hw_test_scratch ("go-cache"), NULL);
  g_autoptr (HwTestRun) run = NULL;

  if (programs[build] != NULL || !hw_test_need_program ("go"))
    return programs[build];

  programs[build] = hw_test_scratch (builds[build].name);
  run = hw_test_run ("env", "-C", get_source (""), cache, builds[build].cgo, "CC=gcc",
                     "GOFLAGS=", "GOPROXY=off", "go", "build", "-buildvcs=false",
                     builds[build].flags, "-o", programs[build], ".");
  g_assert_cmpstr (run->err, ==, "");
  return programs[build];
}

static HwTestRecording *
record (const Case *test, const char *scene)
{
  const char *program = get_program (test->build);
  HwTestRecording *recording;

  if (program == NULL)
    return NULL;
  recording = hw_test_record (test->setting, "--", program, scene);
  hw_test_assert_recorded (recording, 0);
  return recording;
}

static guint32
find_line (const char *comment)
{
  g_autofree char *text = NULL;
  guint32 line = 1;

  g_assert_true (g_file_get_contents (get_source ("main.go"), &text, NULL, NULL));
  for (const char *end = strstr (text, comment); end > text; end--)
    line += *end == '\n';
  return line;
}

static const HwFunction *
find_function (const HwProfile *profile, const char *name)
{
  const HwFunction *found = NULL;

  for (guint32 i = 0; i < profile->n_functions; i++) {
    if (g_str_equal (profile->strings[profile->functions[i].name], name)) {
      g_assert_null (found);
      found = &profile->functions[i];
    }
  }
  g_assert_nonnull (found);
  return found;
}

static void
assert_hot_line (const HwProfile *profile)
{
  const HwFunction *mix = find_function (profile, "main.mix");
  guint32 hot_line = find_line ("the hot line"), call_line = find_line ("the inlined call");

  for (guint32 i = 0; i < profile->n_locations; i++) {
    const HwLocation *location = &profile->locations[i];

    if (&profile->functions[location->function] != mix)
      continue;
    g_assert_cmpuint (location->line, ==, hot_line);
    g_assert_true (
        g_str_has_suffix (profile->strings[profile->files[location->file].path], "/go/main.go"));
    g_assert_cmpuint (location->caller, !=, HW_NONE);
    g_assert_cmpuint (profile->locations[location->caller].line, ==, call_line);
  }
  g_assert_cmpfloat (hw_test_share (profile, "samples", ";main.spin;main.mix$"), >, 30);
}

static void
assert_whole (const HwProfile *profile)
{
  gint64 n_samples = hw_test_sum (profile, "samples", "");

  g_assert_cmpint (hw_test_sum (profile, "samples", "^\\[truncated\\]"), <=,
                   MAX (n_samples / 100, 2));
}

/* Every sample that matches @part has all of @whole, and there are some. */
static void
assert_stacks (const HwProfile *profile, const char *part, const char *whole)
{
  gint64 n_samples = hw_test_sum (profile, "samples", part);

  for (guint32 i = 0; i < profile->n_samples; i++) {
    g_autofree char *path = hw_test_stack_to_path (profile, profile->samples.stack[i]);

    if (g_regex_match_simple (part, path, 0, 0) && !g_regex_match_simple (whole, path, 0, 0))
      g_test_message ("Not whole: %s", path);
  }
  g_assert_cmpint (n_samples, >, 0);
  g_assert_cmpint (hw_test_sum (profile, "samples", whole), >=,
                   n_samples - MAX (n_samples / 100, 1));
}

static void
test_split (gconstpointer test)
{
  static const char *const names[] = { "sixty", "thirty", "ten" };
  g_autoptr (HwTestRecording) recording = record (test, "split");
  double used[3], found[3], all_used = 0, all_found = 0;
  char *next = recording != NULL ? recording->run->out : NULL;

  if (recording == NULL)
    return;

  for (gsize i = 0; i < 3; i++) {
    g_autofree char *pattern =
        g_strdup_printf (FROM_MAIN "main.split;main.%s;main.repeat", names[i]);

    all_used += used[i] = g_ascii_strtod (next, &next);
    all_found += found[i] = (double) hw_test_sum (recording->profile, "cpu", pattern);
  }
  for (gsize i = 0; i < 3; i++)
    g_assert_cmpfloat_with_epsilon (100 * found[i] / all_found, 100 * used[i] / all_used, 4);
  g_assert_cmpfloat (all_found, >, all_used / 2);
  assert_whole (recording->profile);
  assert_hot_line (recording->profile);
}

static void
test_runtime (gconstpointer test)
{
  g_autoptr (HwTestRecording) recording = record (test, "runtime");

  if (recording == NULL)
    return;
  assert_stacks (recording->profile, "^(?!.*;runtime.gc).*time.now;.*clock_gettime",
                 FROM_MAIN "main.useRuntime;main.repeat;main.askTime;time.Now;.*clock_gettime");
  assert_stacks (recording->profile, "runtime.systemstack;",
                 "^runtime.goexit;.*runtime.systemstack;");
  assert_whole (recording->profile);
}

static void
test_c_code (gconstpointer test)
{
  g_autoptr (HwTestRecording) recording = record (test, "cross");
  const HwProfile *profile = recording != NULL ? recording->profile : NULL;

  if (recording == NULL)
    return;
  assert_stacks (profile, "asmcgocall;count_in_c$",
                 FROM_MAIN ".*;main.callC;.*;runtime.cgocall;runtime.asmcgocall;count_in_c$");
  assert_stacks (profile, "main.calledBack;",
                 "^runtime.goexit;.*;main.callBack;.*;call_back;calledBack;.*;main.calledBack;");
  assert_stacks (profile, "call_back;count_in_c$",
                 "^runtime.goexit;.*;main.callBack;.*;call_back;count_in_c$");
  assert_whole (profile);
}

static void
test_own_code (gconstpointer test)
{
  static const char *const own[] = { "main.spin", "main.mix", "example.com/scenes/shop.Each[...]" };
  static const char *const others[] = { "runtime.main", "sort.Search", "example.com/fetched.Call" };
  g_autoptr (HwTestRecording) recording = record (test, "libraries");

  for (gsize i = 0; recording != NULL && i < G_N_ELEMENTS (own); i++) {
    g_assert_cmpint (find_function (recording->profile, own[i])->kind, ==, HW_CODE_GO);
    g_assert_cmpint (find_function (recording->profile, others[i])->kind, ==, HW_CODE_GO_LIBRARY);
  }
}

/* It would hang if one of the runtime's signals were lost. Nor do they take the loop's time. */
static void
test_preemption (gconstpointer test)
{
  g_autoptr (HwTestRecording) recording = record (test, "preempt");

  if (recording == NULL)
    return;
  assert_stacks (recording->profile, "main.waitFor", "^runtime.goexit;.*main.waitFor");
  g_assert_cmpfloat (hw_test_share (recording->profile, "samples", "([sS]igtramp|asyncPreempt)$"),
                     <, 15);
}

static void
test_threads (gconstpointer test)
{
  g_autoptr (HwTestRecording) recording = record (test, "threads");

  if (recording == NULL)
    return;
  assert_stacks (recording->profile, "main.spin", "^runtime.goexit;main.useThreads.*;main.spin");
  g_assert_cmpint (hw_test_sum (recording->profile, "cpu", "main.spin"), >, 8 * 80000000 / 2);
}

static void
test_exec (gconstpointer test)
{
  g_autoptr (HwTestRecording) recording = record (test, "others");

  if (recording == NULL)
    return;
  assert_stacks (recording->profile, "main.ten", FROM_MAIN "main.startOthers;main.ten");
  assert_stacks (recording->profile, "main.thirty", FROM_MAIN "main.brief;main.thirty");
  g_assert_cmpint (hw_test_sum (recording->profile, "cpu", ""), >=, 700000000);
  g_assert_cmpuint (recording->profile->n_processes, >=, 3);
}

static void
test_go_run (gconstpointer test)
{
  g_autofree char *cache = g_strconcat ("GOCACHE=", hw_test_scratch ("go-cache"), NULL);
  const char *path = hw_test_new_session_path ();
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwTestRun) run = NULL;

  if (!hw_test_need_program ("go"))
    return;
  run = hw_test_run ("env", "-C", get_source (""), cache, "CGO_ENABLED=0",
                     "GOFLAGS=-buildvcs=false", "GOPROXY=off", HW_TEST_PROGRAM ("restrict"),
                     "--deny-perf", hw_test_built ("src/cli/hotwick-cli"), "record", "-o", path,
                     "--", "go", "run", ".", "brief");
  g_assert_cmpint (run->status, ==, 0);
  profile = hw_test_open_session (path);
  assert_stacks (profile, "main.thirty", FROM_MAIN "main.brief;main.thirty");
}

/* Overwrites the 4 bytes at @offset in the record of the function @name. */
static void
damage (const HwGoTable *table, const char *name, gsize offset)
{
  guint8 *bytes = (guint8 *) table->functions.bytes;
  HwGoFunction function;
  guint32 record;

  for (guint64 i = 0; hw_go_table_get_function (table, i, &function); i++) {
    if (g_strcmp0 (hw_go_table_get_name (table, function.name), name) == 0) {
      memcpy (&record, bytes + 8 * i + 4, sizeof record);
      memset (bytes + record + offset, 0x7f, 4);
      return;
    }
  }
  g_assert_not_reached ();
}

/* The runtime itself reads names and lines only to print them. */
static void
test_damage (gconstpointer data)
{
  const Case *test = data;
  const char *program = get_program (test->build), *damaged = hw_test_scratch ("damaged");
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (HwElf) elf = NULL;
  g_autofree HwGoFile *file = NULL;

  if (program == NULL)
    return;

  elf = hw_elf_new (hw_image_open (program, -1, NULL), NULL);
  file = hw_go_file_new (elf);
  damage (&file->table, "main.thirty", 4);
  damage (&file->table, "main.repeat", 24);
  g_assert_true (g_file_set_contents_full (damaged, (const char *) elf->image->data,
                                           (gssize) elf->image->size, 0, 0755, NULL));
  recording = hw_test_record (test->setting, "--", damaged, "brief");
  hw_test_assert_recorded (recording, 0);
  assert_stacks (recording->profile, "main.spin",
                 FROM_MAIN "main.brief;damaged\\+0x\\w+;main.repeat;main.spin");
  assert_hot_line (recording->profile);
}

static void
assert_attaches (HwTestSetting setting, const char *sampler, const char *pid, const char *pattern)
{
  const char *path = hw_test_new_session_path ();
  g_autoptr (GSubprocess) recorder = hw_test_start_recorder (setting, path, sampler, "--pid", pid);
  g_autoptr (HwProfile) profile = NULL;

  do {
    g_usleep (200000);
    g_clear_pointer (&profile, hw_profile_unref);
    profile = hw_test_open_session (path);
  } while (profile->n_samples < 100);
  g_subprocess_send_signal (recorder, SIGTERM);
  g_assert_true (g_subprocess_wait_check (recorder, NULL, NULL));

  hw_profile_unref (profile);
  profile = hw_test_open_session (path);
  assert_stacks (profile, "time.now", pattern);
  assert_whole (profile);
}

static void
test_attach (gconstpointer data)
{
  static const char pattern[] = FROM_MAIN "main.serve;main.repeat;main.askTime;time.Now;.*time.now";
  const char *program = get_program (((const Case *) data)->build);
  g_autoptr (HwTestRecording) denied = NULL;
  g_autoptr (GSubprocess) target = NULL;
  g_autofree char *pid = NULL;

  if (program == NULL)
    return;

  target = hw_test_start_target (HW_TEST_AS_USER, program, "serve");
  g_free (hw_test_read_line (target));
  pid = g_strdup (g_subprocess_get_identifier (target));
  denied = hw_test_record (HW_TEST_AS_MOST_USERS | HW_TEST_DENY_TRACE, "--pid", pid);
  g_assert_cmpint (denied->run->status, ==, 125);
  hw_assert_contains (denied->run->err, "ptrace cannot stand in");

  assert_attaches (HW_TEST_AS_MOST_USERS, "--sampler=ptrace", pid, pattern);
  if (hw_test_need_kernel_sampler (HW_TEST_AS_USER, "--loading"))
    assert_attaches (HW_TEST_AS_USER | HW_TEST_DENY_TRACE, "--sampler=auto", pid, pattern);
  g_assert_true (g_output_stream_close (g_subprocess_get_stdin_pipe (target), NULL, NULL));
  g_assert_true (g_subprocess_wait_check (target, NULL, NULL));
}

static void
add (const char *name, GTestDataFunc test, Build build, HwTestSetting setting)
{
  g_autofree char *path =
      g_strdup_printf ("/go/%s/%s/%s", name, builds[build].name,
                       (setting & HW_TEST_DENY_PERF) != 0 ? "timer" : "best-clock");

  g_test_add_data_func_full (path, g_memdup2 (&(Case){ build, setting }, sizeof (Case)), test,
                             g_free);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (Build build = STATIC; build <= CGO; build++) {
    add ("split", test_split, build, HW_TEST_AS_USER);
    add ("split", test_split, build, HW_TEST_AS_MOST_USERS);
  }
  add ("runtime", test_runtime, STRIPPED, HW_TEST_AS_USER);
  add ("runtime", test_runtime, STRIPPED, HW_TEST_AS_MOST_USERS);
  add ("runtime", test_runtime, CGO, HW_TEST_AS_USER);
  add ("c-code", test_c_code, CGO, HW_TEST_AS_USER);
  add ("c-code", test_c_code, STATIC_CGO, HW_TEST_AS_USER);
  add ("own-code", test_own_code, STRIPPED, HW_TEST_AS_USER);
  add ("preemption", test_preemption, STRIPPED, HW_TEST_AS_MOST_USERS);
  add ("preemption", test_preemption, CGO, HW_TEST_AS_MOST_USERS);
  add ("threads", test_threads, WITH_LOADER, HW_TEST_AS_MOST_USERS);
  add ("exec", test_exec, STRIPPED, HW_TEST_AS_MOST_USERS);
  add ("go-run", test_go_run, STATIC, HW_TEST_DENY_PERF);
  add ("damage", test_damage, STRIPPED, HW_TEST_AS_USER);
  add ("attach", test_attach, STRIPPED, HW_TEST_AS_USER);
  return g_test_run ();
}
