/* Starts .NET and Mono programs with no setting, and says why when that cannot be done. */

#include "record/hw-test-record.h"
#include "support/hw-test-managed.h"

#include <glib/gstdio.h>

/* What an SDK replaces with the assembly's name: the SHA-256 of "foobar". */
#define APPHOST_PLACEHOLDER "c3ab8ff13720e8ad9047dd39466b3c8974e592c2fa383d4a3960714caef0c4f2"

static const char *
compile (HwTestRuntime runtime, const char *option)
{
  const char *source = g_test_get_filename (G_TEST_DIST, "mono", "echo.cs", NULL);
  /* Otherwise a copy of the assembly would lead back to the first PDB. */
  g_autofree char *hide = g_strconcat ("-pathmap:", hw_test_scratch (""), "=/gone/", NULL);

  return hw_test_compile_csharp (runtime, source, (const char *const[]){ hide, option, NULL });
}

/* Runs a shell command in a new copy of @assembly's folder, where "record" records. $1 is the
 * folder of the runtime, which is not on PATH. */
static HwTestRecording *
run_beside (HwTestRuntime runtime, const char *assembly, const char *command)
{
  static guint n_runs;
  g_autofree char *name = g_strdup_printf ("run %u", n_runs++);
  g_autofree char *session = g_strconcat (name, ".hotwick", NULL);
  g_autofree char *folder = g_path_get_dirname (assembly);
  g_autofree char *launcher = realpath (hw_test_need_runtime (runtime), NULL);
  g_autofree char *root = g_path_get_dirname (launcher);
  g_autofree char *script = g_strconcat (
      "cp -r \"$2\" \"$3\"; cd \"$3\"; cli=$4; session=$5; unset DOTNET_ROOT DOTNET_ROOT_X64;"
      "record () { \"$cli\" record -o \"$session\" -- \"$@\"; };",
      command, NULL);
  HwTestRecording *self = g_new0 (HwTestRecording, 1);

  self->path = hw_test_scratch (session);
  self->run = hw_test_run ("sh", "-ec", script, "sh", root, folder, hw_test_scratch (name),
                           hw_test_built ("src/cli/hotwick-cli"), self->path);
  self->profile = hw_test_open_session (self->path);
  return self;
}

/* Takes @recording. @warning is part of the only one, or NULL for none. */
static void
assert_ran (HwTestRecording *recording, gboolean has_names, const char *warning)
{
  g_autofree char *warnings = NULL;

  hw_test_assert_recorded (recording, 7);
  warnings = hw_test_get_warnings (recording->profile);
  g_assert_cmpstr (recording->run->out, ==, "a b|-c\n");
  g_assert_cmpint (hw_test_sum (recording->profile, "cpu", ""), >, 0);
  g_assert_cmpint (hw_test_sum (recording->profile, "cpu", "Echo.Main;Echo.Work") > 0, ==,
                   has_names);
  if (warning != NULL) {
    hw_assert_contains (warnings, warning);
    hw_assert_contains (recording->run->err, warning);
  } else {
    g_assert_cmpstr (warnings, ==, "");
  }
  hw_test_recording_free (recording);
}

/* Takes @recording. */
static void
assert_refused (HwTestRecording *recording, const char *message)
{
  hw_assert_contains (recording->run->err, message);
  g_assert_cmpint (recording->run->status, ==, 126);
  g_assert_null (recording->profile);
  hw_test_recording_free (recording);
}

#define ARGUMENTS " 'a b' -c"
#define MONO(command) run_beside (HW_TEST_RUNTIME_MONO, assembly, command ARGUMENTS)
#define DOTNET(command) run_beside (HW_TEST_RUNTIME_DOTNET10, assembly, command ARGUMENTS)

static void
test_mono (void)
{
  const char *assembly = compile (HW_TEST_RUNTIME_MONO, NULL);

  if (assembly == NULL)
    return;
  assert_ran (MONO ("chmod +x echo.exe; record ./echo.exe"), TRUE, NULL);
  assert_ran (MONO ("chmod -x echo.exe; record echo.exe"), TRUE, NULL);
  assert_ran (MONO ("record sh -c 'mono echo.exe \"$@\"' sh"), TRUE, NULL);
  assert_ran (MONO ("record env MONO_ENV_OPTIONS=--gc=sgen mono echo.exe"), FALSE,
              "Mono did not load Hotwick’s agent");
}

static void
test_mono_without_program (void)
{
  g_autoptr (HwTestRecording) recording = NULL;
  g_autofree char *warnings = NULL;

  if (hw_test_need_runtime (HW_TEST_RUNTIME_MONO) == NULL)
    return;
  recording = hw_test_record (HW_TEST_PLAIN, "--", "mono", "--version");
  hw_test_assert_recorded (recording, 0);
  warnings = hw_test_get_warnings (recording->profile);
  g_assert_cmpstr (warnings, ==, "");
}

static void
test_runtime_as_data (void)
{
  const char *script = "import mmap, os, sys, time\n"
                       "view = mmap.mmap(os.open(sys.argv[1], 0), 0, prot=mmap.PROT_READ)\n"
                       "while time.process_time() < 0.4: sum(range(10000))";
  const char *path = hw_test_scratch ("libcoreclr.so");
  g_autoptr (HwTestRecording) recording = NULL;

  g_assert_true (g_file_set_contents (path, "data", -1, NULL));
  recording = hw_test_record (HW_TEST_PLAIN, "--", "/usr/bin/python3", "-c", script, path);
  hw_test_assert_recorded (recording, 0);
  g_assert_null (strstr (recording->run->err, "did not load"));
}

static void
test_mono_refusals (void)
{
  const char *assembly = compile (HW_TEST_RUNTIME_MONO, NULL);

  if (assembly == NULL)
    return;
  assert_refused (MONO ("PATH=$PWD; record ./echo.exe"), "it needs Mono, which was not found");
  assert_refused (MONO ("truncate -s 700 echo.exe; record ./echo.exe"), "Cannot read the assembly");
  assert_refused (MONO ("printf 'MZ%0200d' 0 > echo.exe; record ./echo.exe"), "a Windows program");

  assembly = compile (HW_TEST_RUNTIME_MONO, "-target:library");
  assert_refused (MONO ("record ./echo.exe"), "it is a library, with no entry point");
}

static void
test_dotnet (void)
{
  const char *assembly = compile (HW_TEST_RUNTIME_DOTNET10, NULL);

  if (assembly == NULL)
    return;
  assert_ran (DOTNET ("PATH=$1:$PATH; record echo.dll"), TRUE, NULL);
  assert_ran (DOTNET ("export PATH=$PWD DOTNET_ROOT=\"$1\"; record ./echo.dll"), TRUE, NULL);
  assert_ran (DOTNET ("PATH=$1:$PATH; truncate -s 200 echo.pdb; record echo.dll"), TRUE,
              "echo.pdb");
}

static gboolean
has_system_dotnet (void)
{
  g_autoptr (HwTestRun) run = hw_test_run (
      "sh", "-c", "ls -d /etc/dotnet /usr/*/dotnet/dotnet /usr/local/share/dotnet/dotnet");

  return run->out[0] != '\0';
}

static void
test_apphost (void)
{
  const char *assembly = compile (HW_TEST_RUNTIME_DOTNET10, NULL);

#define MAKE_APPHOST                                                                               \
  "cp \"$1\"/sdk/*/AppHostTemplate/apphost echo; chmod +wx echo;"                                  \
  "at=$(grep -abo " APPHOST_PLACEHOLDER " echo | cut -d: -f1);"                                    \
  "printf 'echo.dll\\0' | dd of=echo bs=1 seek=$at conv=notrunc status=none;"

  if (assembly == NULL)
    return;
  assert_ran (DOTNET (MAKE_APPHOST "export DOTNET_ROOT=\"$1\"; record ./echo"), TRUE, NULL);
  if (has_system_dotnet ())
    return;
  assert_ran (DOTNET (MAKE_APPHOST "PATH=$1:$PATH; record ./echo"), TRUE, NULL);
  assert_refused (DOTNET (MAKE_APPHOST "PATH=$PWD HOME=$PWD; record ./echo"), "it needs .NET");
  assert_refused (DOTNET ("PATH=$PWD HOME=$PWD; record ./echo.dll"), "it needs .NET");
}

static void
test_silent_dotnet (void)
{
  const char *assembly = compile (HW_TEST_RUNTIME_DOTNET10, NULL);

  if (assembly == NULL)
    return;
  assert_ran (DOTNET ("export PATH=$1:$PATH DOTNET_EnableDiagnostics=0; record echo.dll"), FALSE,
              "Remove DOTNET_EnableDiagnostics=0");
  assert_ran (DOTNET ("export PATH=$1:$PATH CORECLR_ENABLE_PROFILING=1 CORECLR_PROFILER_PATH=none "
                      "CORECLR_PROFILER={00000000-0000-0000-0000-000000000001}; record echo.dll"),
              FALSE, "Another profiler is set");
}

/* A native program stands in for the runtime, under its name. */
static void
test_32_bit_runtime (void)
{
  const char *program = HW_TEST_PROGRAM ("scenario-32");
  g_autoptr (HwTestRecording) recording = NULL;

  if (!g_file_test (program, G_FILE_TEST_EXISTS)) {
    g_test_skip ("This build has no 32-bit agent");
    return;
  }
  hw_test_run_free (hw_test_run ("cp", program, hw_test_scratch ("mono-sgen")));
  recording = hw_test_record (HW_TEST_PLAIN, "--", hw_test_scratch ("mono-sgen"), "wide");
  hw_test_assert_recorded (recording, 0);
  hw_assert_contains (recording->run->err, "It is a 32-bit runtime");
  g_assert_cmpint (hw_test_sum (recording->profile, "cpu", ";main;"), >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/launch/mono", test_mono);
  g_test_add_func ("/launch/mono-without-program", test_mono_without_program);
  g_test_add_func ("/launch/runtime-as-data", test_runtime_as_data);
  g_test_add_func ("/launch/mono-refusals", test_mono_refusals);
  g_test_add_func ("/launch/dotnet", test_dotnet);
  g_test_add_func ("/launch/apphost", test_apphost);
  g_test_add_func ("/launch/silent-dotnet", test_silent_dotnet);
  g_test_add_func ("/launch/32-bit-runtime", test_32_bit_runtime);
  return g_test_run ();
}
