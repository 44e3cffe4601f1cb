/* Tells which of .NET's locks each thread waits for. From outside, such a wait is like any other on
 * a condition. */

#include "agent/core/hw-thread.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/managed/hw-events.h"

#include <string.h>

#define CONTENTION_KEYWORD 0x4000
#define CONTENTION_START 81
#define CONTENTION_STOP 91
#define SUSPEND_FOR_GC 1

/* From .NET 8 on. Before, it has only the first two. */
typedef struct __attribute__ ((packed)) {
  uint8_t is_native;
  uint16_t instance;
  uint64_t lock;
  uint64_t object;
  uint64_t holder;
} Contention;

static __thread bool is_waiting;

/* The end of a wait must not be lost, so it may use the samples' half of the ring. */
static bool
send (const HwLink *link, const Contention *contention)
{
  HwThreadState *thread = hw_thread_get ();
  HwLockRecord *record = contention->lock != 0 ? hw_events_reserve (link, sizeof *record)
                                               : hw_ring_reserve (&link->data, sizeof *record);

  if (record == NULL) {
    __atomic_fetch_add (&link->shared->lost_events, 1, __ATOMIC_RELAXED);
    return false;
  }
  record->lock = contention->lock;
  record->object = contention->object;
  record->n_moves = __atomic_load_n (&link->shared->n_moves, __ATOMIC_SEQ_CST);
  record->tid = thread != NULL ? thread->tid : (uint32_t) hw_syscall (SYS_gettid);
  record->holder = (uint32_t) contention->holder;
  hw_ring_commit (record, HW_RECORD_LOCK);
  return true;
}

static void
on_pipe_event (const HwClrPipeEvent *event)
{
  const HwLink *link = hw_link_get ();
  Contention contention = { 0 };

  if (link == NULL || event->provider != HW_CLR_PROVIDER_RUNTIME || hw_thread_is_own ())
    return;

  if (event->id == CONTENTION_START && event->size >= sizeof contention) {
    memcpy (&contention, event->data, sizeof contention);
    is_waiting |= send (link, &contention);
  } else if (event->id == CONTENTION_STOP && is_waiting) {
    is_waiting = !send (link, &contention);
  }
}

static void
count_move (bool is_under_way)
{
  const HwLink *link = hw_link_get ();

  if (link != NULL &&
      __atomic_load_n (&link->shared->n_moves, __ATOMIC_SEQ_CST) % 2 != is_under_way)
    __atomic_fetch_add (&link->shared->n_moves, 1, __ATOMIC_SEQ_CST);
}

static void
on_suspend_started (uint32_t reason)
{
  if (reason == SUSPEND_FOR_GC)
    count_move (true);
}

static void
on_resume_started (uintptr_t unused)
{
  count_move (false);
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  if ((settings->events & HW_EVENTS_LOCKS) == 0 || (settings->modes & HW_MODE_WALL) == 0 ||
      (settings->flags & HW_SETTING_SUSPEND) != 0)
    return false;

  *mask |= HW_CLR_MONITOR_SUSPENDS;
  hw_clr_pipe_ask (HW_CLR_PROVIDER_RUNTIME, CONTENTION_KEYWORD, HW_CLR_LEVEL_INFORMATIONAL);
  return true;
}

const HwClrPart hw_clr_locks_part = {
  .start = start,
  .pipe_event = on_pipe_event,
  .suspend_started = on_suspend_started,
  .resume_started = on_resume_started,
};
