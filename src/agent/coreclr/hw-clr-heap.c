/* Heap snapshots. A collection that a profiler forces reports every object that it leaves as
 * EventPipe events, which come at once and so are never dropped. The profiler's own callbacks for
 * that would turn background collections off.
 *
 * That report begins with the static fields, and the runtime crashes on those of an assembly that
 * is half unloaded. So where one could be, the report is turned off and the heap is walked here. */

#include "agent/coreclr/hw-clr-heap.h"
#include "agent/core/hw-arch.h"
#include "agent/coreclr/hw-clr-generations.h"
#include "agent/coreclr/hw-clr-names.h"
#include "agent/coreclr/hw-clr-objects.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/coreclr/hw-clr-statics.h"
#include "agent/managed/hw-heap-service.h"
#include "agent/managed/hw-heap-writer.h"
#include "agent/managed/hw-interrupt.h"
#include "wire/hw-code-paths.h"

#include <limits.h>

#define LOADER_KEYWORD 0x8
#define HEAP_DUMP_KEYWORD 0x100000
/* The event at an exit, just before EventPipe shuts down. */
#define DOMAIN_UNLOAD 157
#define OLDEST_GENERATION 2
#define REASON_INDUCED 1
#define MAX_TRIES 3
#define MILLISECOND UINT64_C (1000000)

/* Any collection that falls within the forcing is walked, even one that leaves dead objects. */
typedef enum {
  IDLE,
  AWAITED,
  IN_FULL_COLLECTION,
  WALKED,
} Phase;

static Phase phase;
static bool lacks_report;
static bool is_whole;
/* Held from the search for assemblies that can be unloaded until the report is over. */
static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
static pthread_t server;
static bool has_server;
static unsigned n_modules;

static bool
move (Phase from, Phase to)
{
  return __atomic_compare_exchange_n (&phase, &from, to, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

bool
hw_clr_heap_is_collecting (void)
{
  return __atomic_load_n (&phase, __ATOMIC_SEQ_CST) != IDLE;
}

static void
on_gc_started (int n_generations, const int32_t *collected, uint32_t reason)
{
  if (reason == REASON_INDUCED && n_generations > OLDEST_GENERATION && collected[OLDEST_GENERATION])
    move (AWAITED, IN_FULL_COLLECTION);
  else
    move (IN_FULL_COLLECTION, AWAITED);
}

/* This follows the report. */
static void
on_gc_finished (uintptr_t unused)
{
  if (move (IN_FULL_COLLECTION, WALKED))
    is_whole = hw_clr_objects_walk (lacks_report);
}

/* A background collection is still under way. */
static void
on_resume_started (uintptr_t unused)
{
  move (IN_FULL_COLLECTION, AWAITED);
}

/* The thread that shuts down is in cooperative mode, so a collection waits for it. It leaves that
 * mode to take the lock on the list of threads, which a collection holds. */
static void
give_way (void)
{
  HwClrObject *threads = NULL;

  if (HW_CLR (EnumThreads, &threads) >= 0)
    HW_CLR_ON (threads, Release);
}

static void
on_pipe_event (const HwClrPipeEvent *event)
{
  if (event->provider != HW_CLR_PROVIDER_RUNTIME)
    return;

  if (event->id == DOMAIN_UNLOAD && has_server)
    hw_heap_service_finish (give_way);
  else if (hw_clr_objects_are_in (event) && !lacks_report &&
           __atomic_load_n (&phase, __ATOMIC_SEQ_CST) == IN_FULL_COLLECTION)
    hw_clr_objects_read (event);
}

static uint64_t
measure (void)
{
  uint64_t size = 0;

  if (hw_clr_enter ()) {
    size = hw_clr_measure_heap ();
    hw_clr_leave ();
  }
  return size;
}

static HwClrResult
collect (uint64_t *pause)
{
  uint64_t start = hw_read_clock (CLOCK_MONOTONIC);
  HwClrResult result = 0;

  is_whole = false;
  move (IDLE, AWAITED);
  for (unsigned i = 0; i < MAX_TRIES && result >= 0 && !move (WALKED, WALKED); i++)
    result = HW_CLR (ForceGC);
  __atomic_store_n (&phase, IDLE, __ATOMIC_SEQ_CST);
  *pause = hw_read_clock (CLOCK_MONOTONIC) - start;
  return result;
}

static bool
walk (HwHeapWalk *outcome)
{
  if (!hw_clr_enter ())
    return false;

  pthread_mutex_lock (&loading);
  lacks_report = lacks_report || hw_clr_statics_can_be_unloaded ();
  if (!lacks_report)
    outcome->error = collect (&outcome->pause);
  pthread_mutex_unlock (&loading);

  if (lacks_report) {
    is_whole = false;
    hw_heap_write_step (HW_HEAP_STEP_ONLY_STATICS, 0, 0);
    if (hw_clr_pipe_stop_apart ())
      outcome->error = collect (&outcome->pause);
  }
  hw_clr_statics_finish ();
  hw_clr_leave ();
  return is_whole;
}

static void *
run_server (void *unused)
{
  static const HwHeapRuntime runtime = { measure, walk };

  hw_clr_prepare_managed_thread ();
  while (!hw_clr_pipe_has_started () && hw_link_get () != NULL)
    hw_clr_sleep_until (hw_read_clock (CLOCK_MONOTONIC) + 5 * MILLISECOND);
  hw_heap_service_run (&runtime);
  return NULL;
}

static void
begin (void)
{
  hw_heap_service_init ();
  has_server = hw_clr_start_thread (run_server, &server);
}

/* The second module is the program. If that is the SDK's, it only builds or starts the user's. */
static void
on_module_loaded (HwClrId module, HwClrResult status)
{
  HwClrChar wide[PATH_MAX] = { 0 };
  char path[PATH_MAX];
  uint32_t length;

  pthread_mutex_lock (&loading);
  pthread_mutex_unlock (&loading);
  if (hw_clr_way.is_attached || __atomic_add_fetch (&n_modules, 1, __ATOMIC_RELAXED) != 2)
    return;
  HW_CLR (GetModuleInfo2, module, NULL, PATH_MAX, &length, wide, NULL, NULL);
  hw_clr_convert_text (wide, PATH_MAX, path, sizeof path);
  if (hw_path_is_in_dotnet_sdk (path))
    return;
  hw_interrupt_catch ();
  begin ();
  if (!has_server)
    hw_interrupt_release ();
}

static void
on_module_unloading (HwClrId module)
{
  hw_clr_statics_note_unloading ();
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  if ((settings->modes & HW_MODE_HEAP) == 0)
    return false;

  *mask |= HW_CLR_BASIC_GC | HW_CLR_MONITOR_SUSPENDS | HW_CLR_MONITOR_MODULE_LOADS;
  hw_clr_pipe_ask (HW_CLR_PROVIDER_RUNTIME, LOADER_KEYWORD, HW_CLR_LEVEL_INFORMATIONAL);
  hw_clr_pipe_ask_apart (HEAP_DUMP_KEYWORD);
  return true;
}

static void
on_started (void)
{
  if (hw_clr_way.is_attached)
    begin ();
}

static void
stop (void)
{
  if (has_server)
    pthread_join (server, NULL);
  has_server = false;
}

const HwClrPart hw_clr_heap_part = {
  .start = start,
  .started = on_started,
  .stop = stop,
  .pipe_event = on_pipe_event,
  .module_load_finished = on_module_loaded,
  .module_unload_started = on_module_unloading,
  .gc_started = on_gc_started,
  .gc_finished = on_gc_finished,
  .resume_started = on_resume_started,
};
