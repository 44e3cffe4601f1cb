/* Managed threads' names, starts and ends. */

#include "agent/core/hw-arch.h"
#include "agent/core/hw-thread.h"
#include "agent/coreclr/hw-clr-names.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/managed/hw-events.h"
#include "agent/managed/hw-numbers.h"

#include <pthread.h>

#define MAX_UNSTARTED 1024
#define NAME_SIZE 120

/* A thread is usually named before it starts, when it has no id to send the name under. */
typedef struct {
  HwClrId thread;
  char name[NAME_SIZE];
} Unstarted;

static Unstarted unstarted[MAX_UNSTARTED];
static size_t n_unstarted;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Gives a name that was waiting to @tid, if that is not 0. Hold the lock. */
static void
release_name (HwClrId thread, uint32_t tid)
{
  for (size_t i = 0; i < n_unstarted; i++) {
    if (unstarted[i].thread == thread) {
      hw_managed_name_thread (tid, unstarted[i].name);
      unstarted[i] = unstarted[--n_unstarted];
      return;
    }
  }
}

/* After an attach, most threads were given their ids long ago. Hold the lock. */
static void
catch_up (HwClrId thread)
{
  uint32_t tid = 0;

  if (hw_clr_way.is_attached && hw_managed_find (HW_MANAGED_THREAD, thread) == 0 &&
      HW_CLR (GetThreadInfo, thread, &tid) >= 0 && (int32_t) tid > 0 && hw_thread_exists (tid))
    hw_numbers_keep (HW_MANAGED_THREAD, thread, tid);
}

static void
on_name_changed (HwClrId thread, uint32_t length, const HwClrChar *name)
{
  Unstarted entry = { thread };

  hw_clr_convert_text (name, length, entry.name, sizeof entry.name);
  pthread_mutex_lock (&lock);
  release_name (thread, 0);
  catch_up (thread);
  if (hw_managed_find (HW_MANAGED_THREAD, thread) != 0)
    hw_managed_name_thread (hw_managed_find (HW_MANAGED_THREAD, thread), entry.name);
  else if (n_unstarted < MAX_UNSTARTED)
    unstarted[n_unstarted++] = entry;
  pthread_mutex_unlock (&lock);
}

/* Returns the id that @thread had. */
static uint32_t
set_tid (HwClrId thread, uint32_t tid)
{
  uint32_t old;

  pthread_mutex_lock (&lock);
  if (tid == 0)
    catch_up (thread);
  old = hw_managed_find (HW_MANAGED_THREAD, thread);
  hw_numbers_keep (HW_MANAGED_THREAD, thread, tid);
  release_name (thread, tid);
  pthread_mutex_unlock (&lock);
  return old;
}

static void
on_assigned (HwClrId thread, uint32_t tid)
{
  if (!hw_thread_is_own () && set_tid (thread, tid) != tid)
    hw_events_send (&(HwEvent){ HW_EVENTS_THREADS, .tid = tid, .name = "Thread started" });
}

static void
on_destroyed (HwClrId thread)
{
  uint32_t tid = set_tid (thread, 0);

  if (tid != 0)
    hw_events_send (&(HwEvent){ HW_EVENTS_THREADS, .tid = tid, .name = "Thread ended" });
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  *mask |= HW_CLR_MONITOR_THREADS;
  return true;
}

const HwClrPart hw_clr_threads_part = {
  .start = start,
  .thread_assigned = on_assigned,
  .thread_destroyed = on_destroyed,
  .thread_name_changed = on_name_changed,
};
