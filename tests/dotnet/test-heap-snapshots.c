/* Takes snapshots of a heap that is known, in Leaks.cs, on each runtime. */

#include "dotnet/hw-test-target.h"
#include "engine/sources/agent/hw-agent-reader.h"

#include <json-glib/json-glib.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#define CLI hw_test_built ("src/cli/hotwick-cli")
#define N_LEAKS 4000
#define N_LINKS 400000
#define CHAIN "chain=" G_STRINGIFY (N_LINKS)
#define MIB (1024 * 1024)
/* GC.GetTotalMemory() counts all of it, though a collection has emptied it. */
#define MONO_NURSERY (4 * MIB)

/* The program, or a recorder that has started it. */
typedef struct {
  GSubprocess *process;
  const char *path;
  gint64 live_bytes; /* as the runtime last said */
  guint32 pid;
} Leaks;

static gboolean
compile (HwTestRuntime runtime, HwTestDotnet *self)
{
  static const char *const for_dotnet[] = { "-define:DOTNET", NULL };

  *self = (HwTestDotnet){ runtime, HW_TEST_AS_MOST_USERS };
  self->assembly = hw_test_compile_csharp (
      runtime, g_test_get_filename (G_TEST_DIST, "dotnet", "Leaks.cs", NULL),
      runtime != HW_TEST_RUNTIME_MONO ? for_dotnet : NULL);
  self->launcher = self->assembly != NULL ? hw_test_need_runtime (runtime) : NULL;
  return self->assembly != NULL;
}

static void
hear (Leaks *self)
{
  g_autofree char *line = hw_test_read_line (self->process);
  char *rest;

  self->live_bytes = g_ascii_strtoll (line, &rest, 10);
  self->pid = g_ascii_strtoull (rest, NULL, 10);
}

static void
obey (Leaks *self, const char *line)
{
  g_assert_true (g_output_stream_printf (g_subprocess_get_stdin_pipe (self->process), NULL, NULL,
                                         NULL, "%s\n", line));
  hear (self);
}

static Leaks
start_recorded (const HwTestDotnet *self, const char *option, const char *command)
{
  Leaks leaks = { .path = hw_test_new_session_path () };

  leaks.process = hw_test_start_target (self->setting, CLI, "record", "--mode=heap", option, "-o",
                                        leaks.path, "--", self->launcher, self->assembly, command);
  hear (&leaks);
  return leaks;
}

static void
wait_for_snapshots (GSubprocess *recorder, const char *path, guint count)
{
  for (gint64 start = g_get_monotonic_time ();; g_usleep (100000)) {
    g_autoptr (HwProfile) profile = hw_test_open_session (path);

    if (profile != NULL && profile->n_heap_snapshots >= count)
      return;
    g_assert_nonnull (g_subprocess_get_identifier (recorder));
    g_assert_cmpint (g_get_monotonic_time () - start, <, 2 * G_TIME_SPAN_MINUTE);
  }
}

static HwProfile *
finish (Leaks *self, int status)
{
  g_output_stream_close (g_subprocess_get_stdin_pipe (self->process), NULL, NULL);
  g_subprocess_wait (self->process, NULL, NULL);
  g_assert_cmpint (g_subprocess_get_exit_status (self->process), ==, status);
  g_object_unref (self->process);
  return self->path != NULL ? hw_test_open_session (self->path) : NULL;
}

static JsonObject *
report (const char *path, const char *option)
{
  g_autoptr (HwTestRun) run = hw_test_run (CLI, "report", path, "--view=heap", "--json", option);
  g_autoptr (JsonNode) node = json_from_string (run->out, NULL);

  g_assert_cmpint (run->status, ==, 0);
  return json_node_dup_object (node);
}

static guint
count_objects (const HwProfile *profile, guint32 row, const char *type)
{
  const HwHeapSnapshot *snapshot = &profile->heap_snapshots[row];
  guint count = 0;

  g_assert_cmpuint (row, <, profile->n_heap_snapshots);
  for (guint32 i = 0; i < snapshot->n_objects; i++)
    count += g_str_equal (profile->strings[profile->heap_objects[snapshot->first_object + i].type],
                          type);
  return count;
}

/* Checks the first step of the path that holds most of @type. */
static void
assert_held (const char *path, const char *type, const char *root)
{
  g_autofree char *option = g_strconcat ("--type=", type, NULL);
  g_autoptr (JsonObject) result = report (path, option);
  JsonObject *largest =
      json_array_get_object_element (json_object_get_array_member (result, "paths"), 0);

  hw_assert_contains (
      json_array_get_string_element (json_object_get_array_member (largest, "steps"), 0), root);
}

static void
assert_leaks_found (const HwTestDotnet *self, const char *path, gint64 live_bytes)
{
  g_autoptr (HwTestRun) screen = hw_test_run (CLI, "report", path, "--view=heap", "--limit=8");
  g_autoptr (JsonObject) result = report (path, NULL);
  gint64 total = json_object_get_int_member (result, "total");

  hw_assert_contains (screen->out, "  Widget\n");
  hw_assert_contains (screen->out, "  Session\n");
  assert_held (path, "Session", "Leak.Cache");
  assert_held (path, "Widget", "Leak.Tick");
  g_assert_false (json_object_get_boolean_member (result, "partial"));

  if (self->runtime == HW_TEST_RUNTIME_MONO)
    live_bytes -= MONO_NURSERY;
  g_test_message ("%ld bytes, and the runtime says %ld", (long) total, (long) live_bytes);
  g_assert_cmpint (ABS (total - live_bytes), <, live_bytes / 50);
}

static void
assert_no_contents (const HwProfile *profile)
{
  for (guint32 i = 0; i < profile->n_strings; i++)
    g_assert_null (strstr (profile->strings[i], "qqqq"));
}

/* One snapshot is asked for, and the other comes with the exit. */
static void
test_started (gconstpointer runtime)
{
  g_autoptr (HwProfile) profile = NULL;
  HwTestDotnet self;
  Leaks leaks;

  if (!compile (GPOINTER_TO_INT (runtime), &self))
    return;
  leaks = start_recorded (&self, "--events=gc", "grow");
  g_subprocess_send_signal (leaks.process, SIGUSR1);
  wait_for_snapshots (leaks.process, leaks.path, 1);
  assert_held (leaks.path, "Local",
               self.runtime == HW_TEST_RUNTIME_MONO ? "stack" : "Program.Main");
  obey (&leaks, "background");
  obey (&leaks, "grow");
  profile = finish (&leaks, 0);

  g_assert_cmpuint (profile->n_heap_snapshots, ==, 2);
  g_assert_cmpuint (count_objects (profile, 0, "Session"), ==, N_LEAKS);
  g_assert_cmpuint (count_objects (profile, 1, "Widget"), ==, 2 * N_LEAKS);
  g_assert_cmpuint (count_objects (profile, 1, "Forgotten"), ==, 0);
  g_assert_cmpint (profile->heap_snapshots[1].pause, >, 0);
  assert_leaks_found (&self, leaks.path, leaks.live_bytes);
  assert_held (leaks.path, "Decoy", "Before.Cache");
  assert_held (leaks.path, "Setting", "Leak.Current");
  assert_held (leaks.path, "Boxed", "Leak.Structure");
  assert_held (leaks.path, "Handled", "andle");
  assert_held (leaks.path, "Attached",
               self.runtime == HW_TEST_RUNTIME_MONO ? "ConditionalWeakTable" : "Leak.Current");
  assert_no_contents (profile);
}

/* As Ctrl+C does to a program that has no handler of its own. */
static void
test_interrupted (gconstpointer runtime)
{
  g_autoptr (HwProfile) profile = NULL;
  HwTestDotnet self;
  Leaks leaks;

  if (!compile (GPOINTER_TO_INT (runtime), &self))
    return;
  leaks = start_recorded (&self, "--events=none", "no-handler");
  obey (&leaks, "grow");
  g_assert_cmpuint (leaks.pid, >, 1);
  g_assert_no_errno (kill ((pid_t) leaks.pid, SIGINT));
  g_subprocess_wait (leaks.process, NULL, NULL);
  g_object_unref (leaks.process);

  profile = hw_test_open_session (leaks.path);
  g_assert_cmpint (profile->info.end, ==, HW_END_SIGNALED);
  g_assert_cmpint (profile->info.exit_status, ==, 128 + SIGINT);
  g_assert_cmpuint (profile->n_heap_snapshots, ==, 1);
  g_assert_cmpuint (profile->heap_snapshots[0].partial, ==, 0);
  g_assert_cmpuint (count_objects (profile, 0, "Session"), ==, N_LEAKS);
}

/* The runtime's own report of the heap crashes within a few of these snapshots. */
static void
test_unloading (gconstpointer runtime)
{
  g_autoptr (HwProfile) profile = NULL;
  g_autofree char *warnings = NULL;
  HwTestDotnet self;
  Leaks leaks;

  if (!compile (GPOINTER_TO_INT (runtime), &self))
    return;
  leaks = start_recorded (&self, "--events=none", "grow");
  obey (&leaks, "plug-ins");
  for (guint i = 1; i <= 5; i++) {
    g_subprocess_send_signal (leaks.process, SIGUSR1);
    wait_for_snapshots (leaks.process, leaks.path, i);
  }
  profile = finish (&leaks, 0);
  warnings = hw_test_get_warnings (profile);
  hw_assert_contains (warnings, "assemblies that can be unloaded");
  g_assert_cmpuint (count_objects (profile, 5, "Session"), ==, N_LEAKS);
  g_assert_cmpuint (count_objects (profile, 5, "Forgotten"), ==, 0);
  assert_held (leaks.path, "Widget", "Leak.Tick");
}

static HwTestRecording *
attach (const HwTestDotnet *self, const Leaks *leaks, const char *option)
{
  g_autofree char *pid = g_strdup_printf ("--pid=%u", leaks->pid);
  HwTestRecording *recording =
      hw_test_record (self->setting, "--mode=heap", pid, "--duration=0.001", option);

  hw_test_assert_recorded (recording, 0);
  return recording;
}

static void
test_attached (gconstpointer runtime)
{
  g_autoptr (HwTestRecording) refused = NULL;
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (GSubprocess) recorder = NULL;
  g_autofree char *pid = NULL;
  const char *path = hw_test_new_session_path ();
  HwTestDotnet self;
  Leaks leaks;

  if (!compile (GPOINTER_TO_INT (runtime), &self))
    return;
  leaks = (Leaks){ hw_test_start_target (self.setting, self.launcher, self.assembly, "grow") };
  hear (&leaks);

  refused = attach (&self, &leaks, "--heap-limit=8");
  hw_assert_contains (refused->run->err, "the limit is 8 MiB, so the program was not paused");
  g_assert_cmpuint (refused->profile->n_heap_snapshots, ==, 0);
  g_assert_cmpuint (hw_test_count_spans (refused->profile, "gc", "Generation 2", NULL), ==, 0);

  /* The collector works in the background as before, even while we are there. */
  pid = g_strdup_printf ("--pid=%u", leaks.pid);
  recorder = hw_test_start_recorder (self.setting, path, "--mode=heap", pid);
  g_subprocess_send_signal (recorder, SIGUSR1);
  wait_for_snapshots (recorder, path, 1);
  obey (&leaks, "background");
  g_subprocess_send_signal (recorder, SIGINT);
  g_assert_true (g_subprocess_wait_check (recorder, NULL, NULL));

  profile = hw_test_open_session (path);
  g_assert_cmpuint (profile->n_heap_snapshots, ==, 2);
  g_assert_cmpuint (count_objects (profile, 1, "Session"), ==, N_LEAKS);
  assert_leaks_found (&self, path, leaks.live_bytes);
  obey (&leaks, "background");
  finish (&leaks, 0);
}

/* What the collector happens to hold in reserve does not count. */
static HwTestLevel
measure (Leaks *leaks)
{
  HwTestLevel level;

  obey (leaks, "rest");
  level = hw_test_target_measure (&(HwTestTarget){ .pid = leaks->pid });
  obey (leaks, "go-on");
  return level;
}

/* Another thread sets off collections all the time, which the runtime may walk too. So that the
 * program is level by itself, tiers are off and it collects after each MiB. */
static void
test_rounds (gconstpointer runtime)
{
  HwTestLevel before = { 0 }, after;
  HwTestDotnet self;
  Leaks leaks;

  if (!compile (GPOINTER_TO_INT (runtime), &self))
    return;
  leaks = (Leaks){ hw_test_start_target (
      self.setting, "env", "DOTNET_TieredCompilation=0", "DOTNET_GCgen0size=100000",
      "DOTNET_GCgen0MaxBudget=100000", self.launcher, self.assembly, "chain=1000", "churn") };
  hear (&leaks);

  for (guint round = 0; round <= hw_test_get_rounds (20); round++) {
    g_autoptr (HwTestRecording) recording = attach (&self, &leaks, NULL);

    g_assert_cmpuint (recording->profile->n_heap_snapshots, ==, 1);
    g_assert_cmpuint (recording->profile->heap_snapshots[0].partial, ==, 0);
    g_assert_cmpuint (count_objects (recording->profile, 0, "Link"), ==, 1000);
    g_assert_cmpuint (count_objects (recording->profile, 0, "System.Byte[]"), <, 2100);
    if (round == 0)
      before = measure (&leaks);
  }
  after = measure (&leaks);
  /* The collector starts its thread for the background when it first needs one. */
  g_assert_cmpint (after.threads, <=, before.threads + 1);
  g_assert_cmpint (after.descriptors, <=, before.descriptors);
  g_assert_cmpint (after.resident, <, before.resident + 4 * MIB);
  finish (&leaks, 0);
}

/* The program takes its last snapshot and exits while nothing is read. */
static HwProfile *
exit_with_recorder_stopped (const HwTestDotnet *self, const char *option)
{
  Leaks leaks = start_recorded (self, option, CHAIN);
  g_autofree char *program = g_strdup_printf ("/proc/%u/exe", leaks.pid);

  g_subprocess_send_signal (leaks.process, SIGSTOP);
  g_assert_true (g_output_stream_printf (g_subprocess_get_stdin_pipe (leaks.process), NULL, NULL,
                                         NULL, "exit\n"));
  while (g_file_test (program, G_FILE_TEST_EXISTS))
    g_usleep (10000);
  g_subprocess_send_signal (leaks.process, SIGCONT);
  return finish (&leaks, 3);
}

static void
test_stopped_recorder (gconstpointer runtime)
{
  g_autoptr (HwProfile) whole = NULL;
  g_autoptr (HwProfile) part = NULL;
  HwTestDotnet self;

  if (!compile (GPOINTER_TO_INT (runtime), &self))
    return;
  whole = exit_with_recorder_stopped (&self, "--events=none");
  g_assert_cmpuint (count_objects (whole, 0, "Link"), ==, N_LINKS);
  g_assert_cmpuint (whole->heap_snapshots[0].n_references, >=, 2 * N_LINKS - 3);
  g_assert_cmpuint (whole->heap_snapshots[0].partial, ==, 0);

  part = exit_with_recorder_stopped (&self, "--buffer-size=1");
  g_assert_cmpuint (count_objects (part, 0, "Link"), >, 0);
  g_assert_cmpuint (count_objects (part, 0, "Link"), <, N_LINKS);
  hw_assert_contains (part->strings[part->heap_snapshots[0].partial], "Objects were lost");
}

/* Three snapshots go through a ring that could not hold them all. */
static void
test_ring_reused (void)
{
  g_autoptr (HwProfile) profile = NULL;
  HwTestDotnet self;
  Leaks leaks;

  if (!compile (HW_TEST_RUNTIME_MONO, &self))
    return;
  leaks = start_recorded (&self, "--buffer-size=2", "chain=100000");
  for (guint i = 1; i <= 3; i++) {
    g_subprocess_send_signal (leaks.process, SIGUSR1);
    wait_for_snapshots (leaks.process, leaks.path, i);
  }
  profile = finish (&leaks, 0);
  for (guint i = 0; i <= 3; i++) {
    g_assert_cmpuint (count_objects (profile, i, "Link"), ==, 100000);
    g_assert_cmpuint (profile->heap_snapshots[i].partial, ==, 0);
  }
}

static void
test_killed (void)
{
  g_autoptr (HwTestRecording) recording = NULL;
  g_autofree char *warnings = NULL;
  HwTestDotnet self;

  if (!compile (HW_TEST_RUNTIME_MONO, &self))
    return;
  recording = hw_test_record (self.setting, "--mode=heap", "--", self.assembly, "kill");
  hw_test_assert_recorded (recording, 128 + SIGKILL);
  warnings = hw_test_get_warnings (recording->profile);
  hw_assert_contains (warnings, "The program ended before a snapshot was taken");
  hw_assert_contains (recording->run->err, "Each one pauses the program");
}

/* No test can choose the moment within a real walk, so this leaves what one would. */
static void
test_died_in_walk (void)
{
  static const guint8 object[] = { 16, 24, 2, 0 };
  g_autoptr (HwOptions) options = hw_options_new ();
  g_autoptr (HwProfile) profile = NULL;
  HwSettings settings = { .modes = HW_MODE_HEAP, .data_size = 4096 };
  g_autofree HwRecord *scratch = hw_agent_memory_new_scratch (&settings);
  int fd = memfd_create ("agent", MFD_CLOEXEC);
  HwHeapStepRecord *step;
  HwHeapListRecord *list;
  HwRecording recording;
  HwAgentMemory memory;
  HwAgentReader *reader;

  options->modes = HW_MODE_HEAP;
  options->target.command = g_strsplit ("target", " ", -1);
  hw_recording_init (&recording, options);
  g_assert_no_errno (ftruncate (fd, (off_t) hw_shared_size (&settings)));
  g_assert_true (hw_agent_memory_map (&memory, fd, &settings));
  close (fd);
  memory.shared->agent_version = HW_WIRE_VERSION;

  step = hw_ring_reserve (&memory.data, sizeof *step);
  step->step = HW_HEAP_STEP_BEGUN;
  hw_ring_commit (step, HW_RECORD_HEAP_STEP);
  list = hw_ring_reserve (&memory.data, sizeof *list + sizeof object);
  list->length = sizeof object;
  memcpy (list->bytes, object, sizeof object);
  hw_ring_commit (list, HW_RECORD_HEAP_OBJECTS);

  reader = hw_agent_reader_new (&recording, &memory, getpid (), "target", -1, NULL);
  hw_agent_reader_finish (reader, scratch, 0);
  hw_agent_reader_free (reader);
  profile = hw_builder_snapshot (recording.builder);
  hw_recording_clear (&recording);
  g_assert_cmpuint (profile->n_heap_snapshots, ==, 1);
  g_assert_cmpuint (profile->heap_snapshots[0].n_objects, ==, 1);
  hw_assert_contains (profile->strings[profile->heap_snapshots[0].partial], "during the snapshot");
}

static void
test_native (void)
{
  g_autoptr (HwTestRecording) started = hw_test_record (HW_TEST_PLAIN, "--mode=heap", "--", "true");
  g_autoptr (GSubprocess) target = hw_test_start_target (HW_TEST_PLAIN, "sh", "-c", "echo; read x");
  g_autofree char *line = hw_test_read_line (target);
  g_autofree char *pid = g_strconcat ("--pid=", g_subprocess_get_identifier (target), NULL);
  g_autoptr (HwTestRecording) attached = hw_test_record (HW_TEST_PLAIN, "--mode=heap", pid);

  g_assert_cmpint (started->run->status, ==, 125);
  hw_assert_contains (started->run->err, "--mode=alloc");
  g_assert_null (started->profile);
  g_assert_cmpint (attached->run->status, ==, 125);
  hw_assert_contains (attached->run->err, "--mode=alloc");
  g_subprocess_force_exit (target);
}

/* The compiler stands for all of the SDK's programs, which “dotnet run” is one of. */
static void
test_launcher (void)
{
  g_autoptr (HwTestRecording) recording = NULL;
  g_auto (GStrv) compiler = NULL;
  HwTestDotnet self;

  if (!compile (HW_TEST_RUNTIME_DOTNET10, &self))
    return;
  compiler = hw_test_get_compile_command (self.runtime, "none.cs", NULL, "none.dll");
  recording = hw_test_record (self.setting, "--mode=heap", "--", "sh", "-c",
                              "\"$0\" \"$1\" -version && \"$0\" \"$2\" end", self.launcher,
                              compiler[1], self.assembly);
  hw_test_assert_recorded (recording, 0);
  g_assert_cmpuint (recording->profile->n_heap_snapshots, ==, 1);
  g_assert_cmpuint (count_objects (recording->profile, 0, "Setting"), ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_add_for_runtimes ("heap", "started", HW_TEST_N_RUNTIMES, test_started);
  hw_test_add_for_runtimes ("heap", "interrupted", HW_TEST_N_RUNTIMES, test_interrupted);
  hw_test_add_for_runtimes ("heap", "unloading", HW_TEST_RUNTIME_MONO, test_unloading);
  hw_test_add_for_runtimes ("heap", "attached", HW_TEST_RUNTIME_MONO, test_attached);
  hw_test_add_for_runtimes (
      "heap", "rounds", hw_test_get_rounds (0) > 0 ? HW_TEST_RUNTIME_MONO : HW_TEST_RUNTIME_DOTNET8,
      test_rounds);
  hw_test_add_for_runtimes ("heap", "stopped-recorder", HW_TEST_N_RUNTIMES, test_stopped_recorder);
  g_test_add_func ("/heap/ring-reused", test_ring_reused);
  g_test_add_func ("/heap/killed", test_killed);
  g_test_add_func ("/heap/died-in-walk", test_died_in_walk);
  g_test_add_func ("/heap/native", test_native);
  g_test_add_func ("/heap/launcher", test_launcher);
  return g_test_run ();
}
