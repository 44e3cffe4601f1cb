/* Samples of .NET programs: their shares, stacks, names and lines. */

#include "dotnet/hw-test-dotnet.h"

#include <signal.h>
#include <string.h>

#define MAIN "Shop\\.Program\\.Main;"
#define NAMES MAIN "Shop\\.Program\\.Names;"
#define SPIN ";Shop\\.Work\\.Spin"

/* A busy machine moves a few of the timer's ticks from one part of a scenario to the next. */
#define assert_about_ms(recording, pattern, ms)                                                    \
  g_assert_cmpint (hw_test_dotnet_get_ms ((recording), (pattern)), >=, (ms) / 2)

static guint32
count_functions (const HwProfile *profile, const char *name, const HwFunction **last)
{
  guint32 n_found = 0;

  for (guint32 i = 0; i < profile->n_functions; i++) {
    if (g_str_equal (hw_profile_get_function_name (profile, i), name)) {
      *last = &profile->functions[i];
      n_found++;
    }
  }
  return n_found;
}

/* The three are leaves with no frame, and their caller is replaced while it runs. */
static void
test_split (const HwTestDotnet *self)
{
  static const struct {
    const char *pattern;
    double share;
  } parts[] = { { "Work\\.Sixty$", 60 }, { "Work\\.Thirty$", 30 }, { "Work\\.Ten$", 10 } };
  g_autoptr (HwTestRecording) recording =
      hw_test_dotnet_record (self, NULL, NULL, "split", "2000", 0);
  double total = (double) hw_test_dotnet_get_ms (recording, "Work\\.(Sixty|Thirty|Ten)$");
  double whole = (double) hw_test_dotnet_get_ms (recording, "coreclr_execute_assembly;.*" MAIN
                                                            "[^;]*Split;[^;]*(Sixty|Thirty|Ten)$");
  const HwFunction *function = NULL;

  g_assert_cmpfloat (total, >, 1800);
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++) {
    double share = 100 * (double) hw_test_dotnet_get_ms (recording, parts[i].pattern) / total;

    g_test_message ("%s: %.1f%%", parts[i].pattern, share);
    g_assert_cmpfloat_with_epsilon (share, parts[i].share, 5);
  }
  g_test_message ("whole stacks: %.2f%%", 100 * whole / total);
  g_assert_cmpfloat (whole, >=, 0.99 * total);

  g_assert_cmpuint (count_functions (recording->profile, "Shop.Work.Sixty", &function), ==, 1);
  g_assert_cmpuint (function->kind, ==, HW_CODE_MANAGED);
}

static guint32
find_marked_line (const char *path, const char *mark)
{
  g_autofree char *text = NULL;
  guint32 line = 1;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  for (const char *at = strstr (text, mark); at > text; at--)
    line += *at == '\n';
  return line;
}

static void
check_lines (const HwTestDotnet *self, const HwProfile *profile)
{
  guint32 hot = find_marked_line (self->source, "// hot line");
  guint n_with_lines = 0, n_hot = 0;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    guint32 frame = profile->stacks[profile->samples.stack[i]].frame;
    const HwLocation *place = &profile->locations[profile->frames[frame].location];

    if (place->line == 0 ||
        !g_str_equal (hw_profile_get_function_name (profile, place->function), "Shop.Work.Spin"))
      continue;
    g_assert_true (
        g_str_has_suffix (profile->strings[profile->files[place->file].path], "/Scenarios.cs"));
    n_with_lines++;
    n_hot += place->line == hot;
  }
  g_assert_cmpuint (n_with_lines, >, 50);
  g_assert_cmpuint (n_hot, >, n_with_lines * 9 / 10);
}

static void
test_names (const HwTestDotnet *self)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_dotnet_record (self, NULL, NULL, "names", NULL, 0);
  g_autofree char *warnings = hw_test_get_warnings (recording->profile);
  const HwProfile *profile = recording->profile;
  const HwFunction *function = NULL;

  g_assert_cmpstr (warnings, ==, "");
  assert_about_ms (recording, NAMES "Shop\\.Cart<T>\\.Line\\.Total" SPIN, 60);
  assert_about_ms (recording, ";Shop\\.Program\\.Fetch" SPIN, 60);
  assert_about_ms (recording, NAMES "System\\.Array\\.ForEach<T>;Shop\\.Program\\.Names" SPIN, 60);
  assert_about_ms (recording, NAMES "(Shop\\.Program\\.Emit;)?Emitted" SPIN, 60);
  assert_about_ms (recording, NAMES ".*;Shop\\.Plugin\\.First" SPIN, 60);
  g_assert_cmpint (hw_test_dotnet_get_ms (recording, "Program\\.Store;\\[write barrier\\]$"), >, 0);
  g_assert_true (hw_test_has_thread (profile, "Named before it starts: é 🔥"));

  /* Native, managed, a P/Invoke, native, and a callback that has no frame pointer. */
  assert_about_ms (recording,
                   "__libc_start_main;.*coreclr_execute_assembly;.*" NAMES
                   "Shop\\.Work\\.Sort;.*qsort.*;Shop\\.Work\\.Compare" SPIN,
                   100);
  assert_about_ms (recording, NAMES "(Shop\\.Work\\.Descend;){1000}Shop\\.Work\\.Spin", 100);

  g_assert_cmpuint (count_functions (profile, "Shop.Cart<T>.Line.Total", &function), ==, 1);
  g_assert_cmpstr (profile->strings[function->signature], ==,
                   "int Shop.Cart<T>.Line.Total(List<T> items, out bool empty)");
  g_assert_cmpuint (count_functions (profile, "System.Array.ForEach<T>", &function), ==, 1);
  g_assert_cmpuint (function->kind, ==, HW_CODE_MANAGED_LIBRARY);
  check_lines (self, profile);
}

/* Each round's code can land where the last round's was. */
static void
test_unloading (const HwTestDotnet *self)
{
  static const char *const callers[] = { ";Shop\\.Plugin\\.First", ";Shop\\.Plugin\\.Second",
                                         ";Even", ";Odd" };
  g_autoptr (HwTestRecording) recording =
      hw_test_dotnet_record (self, NULL, NULL, "unload", "40", 0);

  for (gsize i = 0; i < G_N_ELEMENTS (callers); i++) {
    g_autofree char *pattern = g_strconcat (callers[i], SPIN, NULL);

    g_assert_cmpint (hw_test_dotnet_get_ms (recording, pattern), >, 50);
    g_assert_cmpint (hw_test_dotnet_get_ms (recording, pattern), <, 120);
  }
}

static void
check_ending (const HwTestDotnet *self, const char *scenario, const char *argument, int status)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_dotnet_record (self, NULL, "DOTNET_TieredCompilation=0", scenario, argument, status);

  assert_about_ms (recording, MAIN "Shop\\.Program\\.Precompiled;System\\.Numerics\\.BigInteger",
                   150);
  g_assert_cmpint (hw_test_dotnet_get_ms (recording, "\\[runtime stub\\];.*BigInteger"), ==, 0);
}

static void
test_endings (const HwTestDotnet *self)
{
  check_ending (self, "exit", NULL, 7);
  check_ending (self, "throw", NULL, 128 + SIGABRT);
  check_ending (self, "fail-fast", NULL, 128 + SIGABRT);
  check_ending (self, "signal", G_STRINGIFY (SIGTERM), 128 + SIGTERM);
  check_ending (self, "signal", G_STRINGIFY (SIGKILL), 128 + SIGKILL);
}

static void
test_child (const HwTestDotnet *self)
{
  g_autoptr (HwTestRecording) recording =
      hw_test_dotnet_record (self, NULL, NULL, "parent", NULL, 0);

  assert_about_ms (recording, "Shop\\.Program\\.Main" SPIN, 60);
  assert_about_ms (recording, MAIN "Shop\\.Work\\.Split", 100);
}

static const HwLocation *
get_location (const HwProfile *profile, guint32 stack)
{
  return &profile->locations[profile->frames[profile->stacks[stack].frame].location];
}

/* The call is the last instruction of its line, so it returns to the next. */
static void
check_calling_line (const HwTestDotnet *self, const HwProfile *profile)
{
  guint32 line = find_marked_line (self->source, "// sleeping line");
  guint n_calls = 0;

  for (guint32 i = 0; i < profile->n_stacks; i++) {
    const HwLocation *caller;

    if (profile->stacks[i].parent == HW_NONE ||
        !g_str_equal (hw_profile_get_function_name (profile, get_location (profile, i)->function),
                      "System.Threading.Thread.Sleep"))
      continue;
    caller = get_location (profile, profile->stacks[i].parent);
    if (g_str_equal (hw_profile_get_function_name (profile, caller->function),
                     "Shop.Program.Linger")) {
      g_assert_cmpuint (caller->line, ==, line);
      n_calls++;
    }
  }
  g_assert_cmpuint (n_calls, >, 0);
}

static void
test_first_instruction (const HwTestDotnet *self)
{
  g_autoptr (HwTestRecording) wall = hw_test_dotnet_record (
      self, "--mode=wall", "DOTNET_TieredCompilation=0", "fault-at-start", NULL, 0);
  g_autoptr (HwTestRecording) alloc = hw_test_dotnet_record (
      self, "--mode=alloc", "DOTNET_TieredCompilation=0", "fault-at-start", NULL, 0);
  g_autoptr (HwTestRecording) suspended = NULL;
  HwTestDotnet suspending = *self;

  suspending.suspends = TRUE;
  suspended = hw_test_dotnet_record (&suspending, "--mode=wall", "DOTNET_TieredCompilation=0",
                                     "fault-at-start", NULL, 0);
  hw_test_dotnet_assert_faults_named (suspended, "wall");
  check_calling_line (self, suspended->profile);

  hw_test_dotnet_assert_faults_named (wall, "wall");
  hw_test_dotnet_assert_faults_named (wall, "cpu");
  hw_test_dotnet_assert_faults_named (alloc, "allocations");
  check_calling_line (self, wall->profile);
}

/* Some precompiled methods are reported and never get an address. To go on asking for it would wake
 * the agent's thread 300 times. */
static void
test_rest (const HwTestDotnet *self)
{
  g_autoptr (HwTestRecording) recording = hw_test_dotnet_record (self, NULL, NULL, "rest", NULL, 0);
  char *rest;
  gint64 before = g_ascii_strtoll (recording->run->out, &rest, 10);

  g_assert_cmpint (before, >, 0);
  g_assert_cmpint (g_ascii_strtoll (rest, NULL, 10) - before, <, 100);
}

void
hw_test_dotnet_add_stack_tests (void)
{
  hw_test_dotnet_add ("split/best-clock", HW_TEST_AS_USER, test_split);
  hw_test_dotnet_add ("split/timer", HW_TEST_AS_MOST_USERS, test_split);
  hw_test_dotnet_add ("names", HW_TEST_AS_USER, test_names);
  hw_test_dotnet_add ("unloading", HW_TEST_AS_USER, test_unloading);
  hw_test_dotnet_add ("first-instruction", HW_TEST_AS_USER, test_first_instruction);
  hw_test_dotnet_add ("rest", HW_TEST_AS_USER, test_rest);
  hw_test_dotnet_add ("endings", HW_TEST_AS_USER, test_endings);
  hw_test_dotnet_add ("child", HW_TEST_AS_MOST_USERS, test_child);
}
