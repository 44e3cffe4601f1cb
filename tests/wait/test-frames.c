/* A waiting stack has the callers that are live, however the compiler laid out the frame. */

#include "record/hw-test-record.h"

/* Clang gives a static function a C++ name, whatever its linkage. */
#define END "(\\([^;]*\\))?;"
#define LEAST_WAIT G_GINT64_CONSTANT (100000000)

static void
assert_waited (const HwProfile *profile, const char *shape, const char *callers)
{
  g_autofree char *right = g_strdup_printf ("^[^[].*;%s%s" END "[^;]*poll$", callers, shape);
  g_autofree char *any = g_strdup_printf (";%s" END "[^;]*poll$", shape);

  g_test_message ("%s", right);
  g_assert_cmpint (hw_test_sum (profile, "wall", right), >, LEAST_WAIT);
  g_assert_cmpint (hw_test_sum (profile, "wall", any) - hw_test_sum (profile, "wall", right), <,
                   LEAST_WAIT / 2);
}

static void
test_build (gconstpointer command)
{
  static const char *const shapes[] = {
    "plain",     "scheduled",    "probed_in_loop",        "shrink_wrapped",
    "realigned", "with_array",   "realigned_with_alloca", "in_switch",
    "in_catch",  "in_cold_part", "with_arguments",        "by_pointer",
  };
  const char *program = hw_test_scratch ("frames");
  g_autofree char *script = g_strconcat (command, " -pthread -o \"$0\" \"$1\"", NULL);
  g_auto (GStrv) words = g_strsplit (command, " ", 2);
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (HwTestRun) build = NULL;

  if (!hw_test_need_program (words[0]))
    return;
  build = hw_test_run ("sh", "-c", script, program,
                       g_test_get_filename (G_TEST_DIST, "wait", "frames.cc", NULL));
  g_assert_cmpint (build->status, ==, 0);
  recording = hw_test_record (HW_TEST_AS_MOST_USERS, "--mode=wall", "--", program);
  hw_test_assert_recorded (recording, 0);

  for (gsize i = 0; i < G_N_ELEMENTS (shapes); i++) {
    g_autofree char *callers = g_strdup_printf ("run_%s" END "serve_%s" END, shapes[i], shapes[i]);

    assert_waited (recording->profile, shapes[i], callers);
  }
  assert_waited (recording->profile, "array_in_thread", "");
  /* It may be whole where the C library saves the frame pointer. */
  g_assert_cmpint (hw_test_sum (recording->profile, "wall",
                                "(^\\[truncated\\];|;run_array_by_pointer" END
                                ")array_by_pointer" END),
                   >, LEAST_WAIT);
}

int
main (int argc, char **argv)
{
#define HARDENED " -fno-omit-frame-pointer -fstack-clash-protection -fcf-protection"
  static const char *const builds[][2] = {
    { "/gcc/O0", "g++ -O0" HARDENED },
    { "/gcc/O1", "g++ -O1 -fno-omit-frame-pointer -fno-pie -no-pie" },
    { "/gcc/O2", "g++ -O2 -fstack-protector-strong" HARDENED },
    { "/gcc/O3", "g++ -O3 -fno-omit-frame-pointer" },
    { "/gcc/Os", "g++ -Os" HARDENED },
    { "/gcc/no-frame-pointers", "g++ -O2 -fomit-frame-pointer -fstack-clash-protection" },
    { "/clang/O0", "clang++ -O0" HARDENED },
    { "/clang/O1", "clang++ -O1 -fno-omit-frame-pointer" },
    { "/clang/O2", "clang++ -O2 -fstack-protector-strong" HARDENED },
    { "/clang/O3", "clang++ -O3 -fno-omit-frame-pointer -fno-pie -no-pie" },
  };

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (builds); i++)
    g_test_add_data_func (builds[i][0], builds[i][1], test_build);
  return g_test_run ();
}
