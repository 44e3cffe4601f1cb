/* The profiler's way into a runtime that is already running, and out of it again.
 *
 * One thread of ours follows the process's threads, names the code that was there before us, and
 * takes everything down when the recording is over or Hotwick has gone. */

#include "config.h"

#include "agent/attach/hw-adopted.h"
#include "agent/attach/hw-holds.h"
#include "agent/attach/hw-unnamed-code.h"
#include "agent/core/hw-thread.h"
#include "agent/coreclr/hw-clr-code.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/managed/hw-numbers.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MILLISECOND UINT64_C (1000000)
#define UPDATE_INTERVAL (20 * MILLISECOND)
#define INTERVAL_PER_THREAD (MILLISECOND / 10)

/* The slots of the callbacks that have work to do even once the recording is over. */
enum {
  ASSEMBLY_UNLOAD_STARTED = 11,
  MODULE_UNLOAD_STARTED = 15,
  EXCEPTION_THROWN = 54,
  DYNAMIC_METHOD_UNLOADED = 94,
};

typedef HwClrResult (*Callback) (HwClrObject *self, HwClrId id);

static Callback pass_on[DYNAMIC_METHOD_UNLOADED + 1];
static pthread_t keeper;
static bool has_keeper;
static pthread_mutex_t naming = PTHREAD_MUTEX_INITIALIZER;

static void
name_address (uintptr_t address)
{
  HwClrId function, rejit;
  int32_t is_dynamic = 0;

  if (HW_CLR (GetFunctionFromIP3, address, &function, &rejit) < 0)
    return;
  if (HW_CLR (IsFunctionDynamic, function, &is_dynamic) != 0 || !is_dynamic)
    hw_clr_announce_code (function);
  else
    hw_clr_announce_dynamic_code (function);
}

/* Also called before the runtime frees any code, so that we never ask about code that is going.
 * Once the recording is over, that call still waits for the naming under way, and no more begins.
 */
static void
name_pending (void)
{
  pthread_mutex_lock (&naming);
  if (hw_clr_enter ()) {
    hw_unnamed_code_take (name_address);
    hw_clr_leave ();
  }
  pthread_mutex_unlock (&naming);
}

static void
on_thread_assigned (HwClrId thread, uint32_t tid)
{
  hw_adopted_add (tid);
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  *mask |= HW_CLR_MONITOR_THREADS | HW_CLR_MONITOR_ASSEMBLY_LOADS | HW_CLR_MONITOR_MODULE_LOADS |
           HW_CLR_MONITOR_DYNAMIC_UNLOADS | HW_CLR_MONITOR_EXCEPTIONS;
  return true;
}

static const HwClrPart attach_part = {
  .start = start,
  .thread_assigned = on_thread_assigned,
};

/* A process that is dead but not yet waited for has no program either. */
static bool
has_gone (uint32_t pid)
{
  char path[32], byte;

  snprintf (path, sizeof path, "/proc/%u/exe", pid);
  return readlink (path, &byte, 1) < 0 && errno == ENOENT;
}

static void
free_all (void)
{
  hw_link_stop ();
  hw_adopted_end ();
  hw_numbers_clear ();
  hw_link_close ();
}

static void
detach (void)
{
  hw_clr_close (UINT64_MAX);
  hw_clr_stop_parts ();
  free_all ();
  /* For the faults that are on their way to on_exception_thrown(). */
  usleep (UPDATE_INTERVAL / 1000);
  if (!hw_clr_has_shut_down ())
    HW_CLR (RequestProfilerDetach, 1);
}

static void *
run_keeper (void *unused)
{
  uint64_t next_update = 0;

  /* Before the parts' threads inherit it: the name is what keeps ours from being sampled. */
  pthread_setname_np (pthread_self (), HW_OWN_THREAD_NAME);
  if (hw_clr_enter ()) {
    hw_adopted_update ();
    hw_clr_start_parts ();
    hw_clr_leave ();
  }

  while (hw_clr_enter ()) {
    uint64_t now = hw_read_clock (CLOCK_MONOTONIC);
    const HwLink *link = hw_link_get ();

    name_pending ();
    if (now >= next_update) {
      next_update = now + UPDATE_INTERVAL + hw_adopted_update () * INTERVAL_PER_THREAD;
      if (link != NULL && has_gone (link->supervisor))
        hw_link_stop ();
    }
    hw_clr_leave ();
    hw_unnamed_code_wait (UPDATE_INTERVAL);
  }

  /* A process that is exiting is left as it is. */
  if (!hw_clr_has_shut_down ())
    detach ();
  return NULL;
}

/* @data is the name of the supervisor's socket. */
static HwClrResult
initialize (HwClrObject *self, HwClrObject *unknown, const char *data, uint32_t size)
{
  if (strcmp (hw_adopted_version, HW_VERSION) != 0)
    return (HwClrResult) HW_ATTACH_OTHER_VERSION;
  if (size == 0 || data[size - 1] != '\0' || !hw_link_open (hw_link_request (data)))
    return (HwClrResult) HW_ATTACH_NO_LINK;
  if (!hw_adopted_begin ()) {
    hw_link_close ();
    return (HwClrResult) HW_ATTACH_NO_RESOURCES;
  }
  hw_modules_set_companion (hw_link_get (), (uintptr_t) initialize);
  if (!hw_clr_prepare (unknown)) {
    free_all ();
    return HW_CLR_CANCEL_ACTIVATION;
  }
  return 0;
}

static HwClrResult
on_attached (HwClrObject *self)
{
  const HwLink *link = hw_link_get ();

  has_keeper = hw_clr_start_thread (run_keeper, &keeper);
  if (!has_keeper) {
    if (link != NULL)
      hw_link_notice (link, HW_NOTICE_NO_MEMORY, 0);
    detach ();
  }
  return 0;
}

/* This library is unloaded next, so our thread must have left it. */
static HwClrResult
on_detached (HwClrObject *self)
{
  if (has_keeper)
    pthread_join (keeper, NULL);
  return 0;
}

/* The runtime makes an exception of a fault without returning from its handler. This is not left to
 * a part, since it has to go on until the last hold has been removed. */
static HwClrResult
on_exception_thrown (HwClrObject *self, HwClrId object)
{
  hw_holds_release_thread ();
  return pass_on[EXCEPTION_THROWN](self, object);
}

static HwClrResult
on_assembly_unloading (HwClrObject *self, HwClrId assembly)
{
  name_pending ();
  return pass_on[ASSEMBLY_UNLOAD_STARTED](self, assembly);
}

static HwClrResult
on_module_unloading (HwClrObject *self, HwClrId module)
{
  name_pending ();
  return pass_on[MODULE_UNLOAD_STARTED](self, module);
}

static HwClrResult
on_dynamic_method_unloading (HwClrObject *self, HwClrId function)
{
  name_pending ();
  return pass_on[DYNAMIC_METHOD_UNLOADED](self, function);
}

static void
intercept (void (**slots) (void), size_t slot, Callback callback)
{
  pass_on[slot] = (Callback) slots[slot];
  slots[slot] = HW_CLR_CALLBACK (callback);
}

static void
fill_slots (void (**slots) (void))
{
  intercept (slots, ASSEMBLY_UNLOAD_STARTED, on_assembly_unloading);
  intercept (slots, MODULE_UNLOAD_STARTED, on_module_unloading);
  intercept (slots, EXCEPTION_THROWN, on_exception_thrown);
  intercept (slots, DYNAMIC_METHOD_UNLOADED, on_dynamic_method_unloading);
  slots[80] = HW_CLR_CALLBACK (initialize);
  slots[81] = HW_CLR_CALLBACK (on_attached);
  slots[82] = HW_CLR_CALLBACK (on_detached);
}

static const HwClrPart *const all_parts[] = {
  /* clang-format off */
  &hw_clr_events_part,
  &hw_clr_collections_part,
  &attach_part,
  &hw_clr_code_part,
  &hw_clr_alloc_samples_part,
  &hw_clr_async_part,
  &hw_clr_barrier_part,
  &hw_clr_heap_part,
  &hw_clr_threads_part,
  &hw_clr_pool_part,
  &hw_clr_locks_part,
  &hw_clr_polls_part,
  &hw_clr_wall_part,
  &hw_clr_pipe_part, /* last, once the others have asked for their events */
  NULL,
  /* clang-format on */
};

const HwClrWay hw_clr_way = { .parts = all_parts, .fill_slots = fill_slots, .is_attached = true };
