/* Each scenario checks its own behaviour, and is sampled all the same: as a 64-bit and as a 32-bit
 * program, under each clock. */

#include "record/hw-test-record.h"

typedef enum {
  BITS_64 = 1 << 0,
  BITS_32 = 1 << 1,
  BOTH = BITS_64 | BITS_32,
} Widths;

/* At least this share of its samples is in the given stacks. */
typedef struct {
  const char *name;
  const char *pattern;
  double share;
  Widths widths;
  double in_work; /* and this share in work(), where system calls take the rest */
} Case;

static const Case cases[] = {
  { "wait-without-retry", ";main;wait_without_retry;", 95, BITS_64 },
  { "block-everything", "^[^[].*;blocked_worker;work", 90, BOTH },
  { "reset-handlers", ";main;reset_handlers;work", 90, BOTH },
  { "reset-behind-libc", ";main;reset_behind_libc;work", 90, BOTH },
  { "preempt", ";(preempt|count_while_busy)", 90, BOTH },
  { "cancel-threads", ";cancel_threads;work", 25, BOTH },
  { "in-reserved-handler", "^_start;.*;in_reserved_handler;.*on_reserved_signal;work", 90, BOTH },
  { "own-sigprof", ";main;own_sigprof;work", 90, BOTH },
  { "own-sigurg", ";main;own_sigurg;work", 90, BOTH },
  { "await-sigurg", ";main;await_sigurg(;|$)", 95, BITS_64, 50 },
  { "close-everything", ";close_everything;work", 90, BITS_64 },
  { "small-alternate-stack", "^_start;.*;main;.*;busy_handler;work", 90, BOTH },
  { "catch-faults", ";main;catch_faults;work", 60, BOTH },
  { "minimal-stack", ";use_most_of_stack;leaf", 90, BOTH },
  { "big-fork", ";main;big_fork", 90, BITS_64 },
  /* test-accuracy.c asks more of these at 64 bits. */
  { "eight-threads", "^[^[].*;named_worker;work", 90, BITS_32 },
  { "c11-thread", ";c11_worker;work", 35, BITS_32 },
  { "in-handler", "^_start;.*;main;in_handler;.*;busy_handler;work", 90, BITS_32 },
  { "in-vdso", "^_start;.*;main;in_vdso", 90, BITS_32 },
  { "through-jit", "^_start;.*;main;through_jit;[^;]+;called_from_jit;leaf", 90, BITS_32 },
  { "small-coroutine", "^[^;[]+;coroutine;leaf", 90, BITS_32 },
};

static void
check_case (const Case *scenario, const char *program)
{
  const HwTestSetting settings[] = { HW_TEST_AS_USER, HW_TEST_AS_MOST_USERS };

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++) {
    g_autoptr (HwTestRecording) recording =
        hw_test_record (settings[i], "--", program, scenario->name);

    hw_test_assert_recorded (recording, 0);
    g_assert_cmpint (hw_test_sum (recording->profile, "samples", ""), >, 10);
    g_assert_cmpfloat (hw_test_share_of_seen (recording->profile, scenario->pattern), >,
                       scenario->share);
    g_assert_cmpfloat (hw_test_share_of_seen (recording->profile, ";work(;|$)"), >=,
                       scenario->in_work);
  }
}

static void
test_64_bit (gconstpointer scenario)
{
  check_case (scenario, HW_TEST_SCENARIO);
}

static void
test_32_bit (gconstpointer scenario)
{
  if (hw_test_need_32_bit ())
    check_case (scenario, HW_TEST_SCENARIO_32);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *wide = g_strconcat ("/scenarios/64-bit/", cases[i].name, NULL);
    g_autofree char *narrow = g_strconcat ("/scenarios/32-bit/", cases[i].name, NULL);

    if ((cases[i].widths & BITS_64) != 0)
      g_test_add_data_func (wide, &cases[i], test_64_bit);
    if ((cases[i].widths & BITS_32) != 0)
      g_test_add_data_func (narrow, &cases[i], test_32_bit);
  }
  return g_test_run ();
}
