/* Announces ReadyToRun code. The runtime reports such a method a moment before it will give the
 * address. That is fetched at the next report from any thread, or else by a thread of ours within a
 * few milliseconds. */

#include "agent/core/hw-arch.h"
#include "agent/coreclr/hw-clr-code.h"
#include "agent/coreclr/hw-clr-names.h"
#include "agent/coreclr/hw-clr-profiler.h"

#include <linux/futex.h>

#define FOUND_IN_CACHE 0
#define PINVOKE_IMPL 0x2000

#define N_WAITING 256
#define RETRY_INTERVAL 2000000
/* Reports come in bursts, and to wake our thread for each would slow the program's. */
#define ROUNDS_AFTER_REPORT 3
/* The tries are counted above a waiting function's id. It may never get code. */
#define ONE_TRY (UINT64_C (1) << 52)

/* ReadyToRun code is never unloaded, so these ids stay good. */
static uint64_t waiting[N_WAITING];
static unsigned n_slots_used;
static int n_rounds_left; /* our thread sleeps while it is 0 */

static void
add_waiting (uint64_t entry)
{
  for (unsigned i = 0; i < N_WAITING; i++) {
    unsigned n_used = __atomic_load_n (&n_slots_used, __ATOMIC_RELAXED);
    uint64_t empty = 0;

    if (!__atomic_compare_exchange_n (&waiting[i], &empty, entry, false, __ATOMIC_SEQ_CST,
                                      __ATOMIC_RELAXED))
      continue;
    while (n_used <= i && !__atomic_compare_exchange_n (&n_slots_used, &n_used, i + 1, true,
                                                        __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
      ;
    if (__atomic_exchange_n (&n_rounds_left, ROUNDS_AFTER_REPORT, __ATOMIC_SEQ_CST) == 0)
      hw_syscall (SYS_futex, &n_rounds_left, FUTEX_WAKE_PRIVATE, 1);
    return;
  }
}

/* The runtime reports the precompiled stub of a P/Invoke, but never gives its address. */
static bool
is_pinvoke (HwClrId function)
{
  HwClrId class, module = 0;
  uint32_t token = 0;
  HwClrMethodRow row;

  return HW_CLR (GetFunctionInfo, function, &class, &module, &token) >= 0 &&
         hw_clr_read_method_row (module, token, &row) && (row.attributes & PINVOKE_IMPL) != 0;
}

/* An entry is dropped when its count of tries overflows. */
static void
announce_waiting (uint64_t try)
{
  for (unsigned i = 0; i < __atomic_load_n (&n_slots_used, __ATOMIC_SEQ_CST); i++) {
    uint64_t entry = __atomic_exchange_n (&waiting[i], 0, __ATOMIC_SEQ_CST);

    if (entry != 0 && !hw_clr_announce_code (entry % ONE_TRY) && entry + try >= entry &&
        !is_pinvoke (entry % ONE_TRY))
      add_waiting (entry + try);
  }
}

static void *
run_announcer (void *unused)
{
  for (;;) {
    while (__atomic_load_n (&n_rounds_left, __ATOMIC_SEQ_CST) == 0)
      hw_syscall (SYS_futex, &n_rounds_left, FUTEX_WAIT_PRIVATE, 0, NULL);
    hw_clr_sleep_until (hw_read_clock (CLOCK_MONOTONIC) + RETRY_INTERVAL);
    __atomic_fetch_sub (&n_rounds_left, 1, __ATOMIC_SEQ_CST);
    if (!hw_clr_enter ())
      return NULL;
    announce_waiting (ONE_TRY);
    hw_clr_leave ();
  }
}

static void
on_cache_search_finished (HwClrId function, uint32_t result)
{
  if (result != FOUND_IN_CACHE || hw_link_get () == NULL)
    return;

  announce_waiting (0);
  add_waiting (function);
}

static void
on_jit_finished (HwClrId function, HwClrResult status)
{
  if (hw_link_get () != NULL)
    announce_waiting (0);
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  *mask |= HW_CLR_MONITOR_CACHE_SEARCHES;
  return true;
}

static void
on_started (void)
{
  pthread_t thread;

  if (hw_clr_start_thread (run_announcer, &thread))
    pthread_detach (thread);
}

const HwClrPart hw_clr_precompiled_part = {
  .start = start,
  .started = on_started,
  .jit_finished = on_jit_finished,
  .cache_search_finished = on_cache_search_finished,
};
