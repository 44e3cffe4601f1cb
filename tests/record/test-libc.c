/* The calls that the agent stands in front of, or makes as it starts, keep to libc's rules. */

#include "record/hw-test-record.h"

typedef struct {
  const char *path;
  const char *name;
  const char *option;
} Case;

#define OFTEN "--interval=100"

static const Case cases[] = {
  { "/libc/masks/in-own-handler", "in-own-handler", OFTEN },
  { "/libc/masks/by-other-handlers", "by-other-handlers", OFTEN },
  { "/libc/masks/bsd-calls", "bsd-calls", OFTEN },
  { "/libc/masks/new-threads", "new-threads", OFTEN },
  { "/libc/masks/unsampled-threads", "new-threads", "--no-threads" },
  { "/libc/masks/fork-while-pending", "fork-while-pending", OFTEN },
  { "/libc/masks/bare-fork", "bare-fork", OFTEN },
  { "/libc/masks/undone-by-jump", "undone-by-jump", OFTEN },
  { "/libc/masks/system-v-calls", "system-v-calls", OFTEN },
  { "/libc/masks/across-exec", "across-exec", OFTEN },
};

static void
test_mask (gconstpointer data)
{
  const Case *self = data;
  g_autoptr (HwTestRun) bare = hw_test_run (HW_TEST_PROGRAM ("masks"), self->name);
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_PLAIN, self->option, "--", HW_TEST_PROGRAM ("masks"), self->name);

  g_assert_cmpint (bare->status, ==, 0);
  hw_test_assert_recorded (recording, 0);
}

/* It starts after the agent, which must not call its malloc() or dl_iterate_phdr() before that. */
static void
test_linked_sanitizer (void)
{
  static const char *const modes[] = { "--mode=alloc", "--mode=coverage" };
  const char *source = g_test_get_filename (G_TEST_DIST, "record/programs/sanitized.c", NULL);
  const char *program = hw_test_scratch ("sanitized");
  g_autoptr (HwTestRun) build = NULL;

  if (!hw_test_need_program ("clang"))
    return;
  build = hw_test_run ("clang", "-w", "-DBRIEF", "-fsanitize=thread", source, "-o", program);
  g_assert_cmpstr (build->err, ==, "");

  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++) {
    g_autoptr (HwTestRecording) recording = hw_test_record (HW_TEST_PLAIN, modes[i], "--", program);

    hw_test_assert_recorded (recording, 0);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_mask);
  g_test_add_func ("/libc/linked-sanitizer", test_linked_sanitizer);
  return g_test_run ();
}
