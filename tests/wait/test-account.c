/* A thread's time off the processor goes to the wait or the code that it belongs to. */

#include "engine/sources/wait/hw-wait-account.h"

#define MILLISECOND G_GINT64_CONSTANT (1000000)

/* The times are totals, in milliseconds. */
static HwWaitShares
enter (HwWaitAccount *account, gint64 time, gint64 cpu, gint64 delay, gboolean blocked)
{
  HwTaskCounters counters = {
    .cpu = cpu * MILLISECOND,
    .delay = delay * MILLISECOND,
    .n_runs = account->counters.n_runs + 1,
  };

  return hw_wait_account_poll (account, time * MILLISECOND, &counters, blocked);
}

static void
test_held_up_while_running (void)
{
  HwWaitAccount account = { 0 };

  g_assert_cmpint (enter (&account, 70, 10, 60, FALSE).held_up, ==, 0);
  g_assert_cmpint (hw_wait_account_take_held_up (&account), ==, 60 * MILLISECOND);
}

static void
test_held_up_before_wait (void)
{
  HwWaitAccount account = { 0 };
  HwWaitShares shares;

  enter (&account, 40, 5, 35, FALSE);
  shares = enter (&account, 73, 10, 60, TRUE);
  g_assert_cmpint (shares.held_up, ==, 60 * MILLISECOND);
  g_assert_cmpint (shares.now, ==, 3 * MILLISECOND);

  enter (&account, 80, 14, 60, FALSE);
  g_assert_cmpint (hw_wait_account_take_held_up (&account), ==, 0);
}

static void
test_held_up_briefly (void)
{
  HwWaitAccount account = { 0 };

  g_assert_cmpint (enter (&account, 14, 10, 1, TRUE).held_up, ==, 0);
  g_assert_cmpint (hw_wait_account_take_held_up (&account), ==, MILLISECOND);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/held-up/while-running", test_held_up_while_running);
  g_test_add_func ("/held-up/before-wait", test_held_up_before_wait);
  g_test_add_func ("/held-up/briefly", test_held_up_briefly);
  return g_test_run ();
}
