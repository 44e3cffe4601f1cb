/* Heap snapshots. A thread of ours collects, and walks the heap before the world starts again. It
 * is known to the collector only meanwhile, and is no managed thread, which an exit would stop. */

#include "agent/alloc/hw-word-map.h"
#include "agent/core/hw-arch.h"
#include "agent/core/hw-thread.h"
#include "agent/managed/hw-heap-service.h"
#include "agent/managed/hw-heap-writer.h"
#include "agent/managed/hw-interrupt.h"
#include "agent/mono/hw-mono-names.h"
#include "agent/mono/hw-mono-roots.h"
#include "agent/mono/hw-mono.h"

#define SECONDS_TO_UNLOAD 5

/* Of MonoProfilerGCEvent. */
enum {
  GC_END = 5,
  GC_PRE_START_WORLD = 8,
};

typedef int (*ObjectFunc) (uintptr_t object, uintptr_t klass, uintptr_t size, uintptr_t n_targets,
                           const uintptr_t *targets, const uintptr_t *offsets, void *data);

static struct {
  int (*walk_heap) (int flags, ObjectFunc func, void *data);
  void (*collect) (int generation);
  void *(*attach) (void);
  void (*detach) (void);
  /* A thread that waits between these does not hold up a collection. */
  void *(*enter_safe) (void **stack);
  void (*exit_safe) (void *cookie, void **stack);
} api;

/* Mono gives an object with many references in several calls. */
typedef struct {
  uintptr_t address;
  uint64_t size;
  uint64_t type;
  uint64_t n_references;
} Object;

static MonoProfilerHandle own_handle;
static bool has_server;
/* Held for reading while a domain is unloaded, which frees its classes. */
static pthread_rwlock_t domains = PTHREAD_RWLOCK_INITIALIZER;

static __thread bool is_collecting;
static bool are_roots_old;
static bool has_walked;
static HwWordMap late_types; /* by class */

static void
finish_object (const Object *object)
{
  if (object->address != 0)
    hw_heap_write_object (object->address, object->size, object->type, object->n_references);
}

static int
on_object (uintptr_t address, uintptr_t klass, uintptr_t size, uintptr_t n_targets,
           const uintptr_t *targets, const uintptr_t *offsets, void *data)
{
  Object *object = data;

  if (address != object->address) {
    uint64_t *type = hw_word_map_intern (&late_types, klass);

    if (type != NULL && *type == 0)
      *type = late_types.length * 2 | HW_HEAP_TYPE_IS_LATE;
    finish_object (object);
    *object = (Object){ address, (size + 7) & ~UINT64_C (7), type != NULL ? *type : 0 };
  }
  object->n_references += n_targets;
  for (uintptr_t i = 0; i < n_targets; i++)
    hw_heap_write_reference (targets[i]);
  return 0;
}

/* One pause can hold several collections, each of which moves objects. */
static void
on_roots (MonoProfiler *profiler, uint64_t count, const uintptr_t *slots, const uintptr_t *objects)
{
  if (!is_collecting)
    return;
  if (are_roots_old)
    hw_heap_write_step (HW_HEAP_STEP_RESTARTED, 0, 0);
  are_roots_old = false;
  hw_mono_roots_write (count, slots, objects);
}

static void
on_gc (MonoProfiler *profiler, unsigned step, uint32_t generation, int32_t is_serial)
{
  Object last = { 0 };

  if (!is_collecting)
    return;
  if (step == GC_END) {
    are_roots_old = true;
  } else if (step == GC_PRE_START_WORLD) {
    has_walked = api.walk_heap (0, on_object, &last) == 0;
    finish_object (&last);
  }
}

static void
name_types (void)
{
  for (size_t i = 0; late_types.slots != NULL && i <= late_types.mask; i++) {
    const HwSlot *slot = &late_types.slots[i];

    if (slot->key != 0)
      hw_heap_write_type (slot->value,
                          hw_mono_announce_class ((MonoClass *) (uintptr_t) slot->key));
  }
  hw_word_map_clear (&late_types);
}

static uint64_t
measure (void)
{
  return hw_mono.gc_get_heap_size ();
}

/* The collector stops threads with a signal: a real-time one, or one of two others. */
static HwSignalMask
let_collector_in (void)
{
  return hw_change_mask (SIG_UNBLOCK, ~(HW_SIGNAL_BIT (SIGRTMIN) - 1) | HW_SIGNAL_BIT (SIGPWR) |
                                          HW_SIGNAL_BIT (SIGXCPU) | HW_SIGNAL_BIT (SIGSEGV));
}

static bool
walk (HwHeapWalk *outcome)
{
  struct timespec limit;
  HwSignalMask mask;

  clock_gettime (CLOCK_MONOTONIC, &limit);
  limit.tv_sec += SECONDS_TO_UNLOAD;
  if (pthread_rwlock_clockwrlock (&domains, CLOCK_MONOTONIC, &limit) != 0)
    return false;

  mask = let_collector_in ();
  has_walked = are_roots_old = false;
  if (api.attach () != NULL) {
    uint64_t start = hw_read_clock (CLOCK_MONOTONIC);

    /* Every collection is slower while anybody listens for roots. */
    hw_mono_on (own_handle, gc_roots, on_roots);
    is_collecting = true;
    api.collect (1);
    is_collecting = false;
    hw_mono_on (own_handle, gc_roots, NULL);
    outcome->pause = hw_read_clock (CLOCK_MONOTONIC) - start;

    name_types ();
    hw_mono_roots_name ();
    api.detach ();
  }
  hw_change_mask (SIG_SETMASK, mask);
  pthread_rwlock_unlock (&domains);
  return has_walked;
}

static void *
run_server (void *unused)
{
  static const HwHeapRuntime runtime = { measure, walk };

  hw_thread_mark_own ();
  hw_heap_service_run (&runtime);
  return NULL;
}

static void
on_initialized (MonoProfiler *profiler)
{
  pthread_t server;

  hw_heap_service_init ();
  hw_interrupt_catch ();
  has_server = hw_managed_start_thread (run_server, NULL, &server);
  if (has_server)
    pthread_detach (server);
  else
    hw_interrupt_release ();
}

static void
wait_safely (void (*wait) (void))
{
  void *stack[2] = { stack };
  void *cookie = api.enter_safe (stack);

  wait ();
  api.exit_safe (cookie, stack);
}

static void
finish (void)
{
  hw_heap_service_finish (NULL);
}

static void
on_shutdown (MonoProfiler *profiler)
{
  if (has_server)
    wait_safely (finish);
}

static void
hold_domains (void)
{
  pthread_rwlock_rdlock (&domains);
}

static void
on_domain_unloading (MonoProfiler *profiler, MonoDomain *domain)
{
  if (pthread_rwlock_tryrdlock (&domains) != 0)
    wait_safely (hold_domains);
}

static void
on_domain_unloaded (MonoProfiler *profiler, MonoDomain *domain)
{
  pthread_rwlock_unlock (&domains);
}

void
hw_mono_heap_start (MonoProfilerHandle handle, const HwLink *link)
{
  if ((link->settings.modes & HW_MODE_HEAP) == 0)
    return;

  api.walk_heap = hw_mono_find ("mono_gc_walk_heap");
  api.collect = hw_mono_find ("mono_gc_collect");
  api.attach = hw_mono_find ("mono_thread_info_attach");
  api.detach = hw_mono_find ("mono_thread_info_detach");
  api.enter_safe = hw_mono_find ("mono_threads_enter_gc_safe_region");
  api.exit_safe = hw_mono_find ("mono_threads_exit_gc_safe_region");
  if (api.walk_heap == NULL || api.collect == NULL || api.attach == NULL || api.detach == NULL ||
      api.enter_safe == NULL || api.exit_safe == NULL || !hw_mono_roots_start (handle)) {
    hw_heap_write_step (HW_HEAP_STEP_FAILED, 0, 0);
    return;
  }

  own_handle = handle;
  hw_mono_on (handle, gc_event, on_gc);
  hw_mono_on (handle, runtime_initialized, on_initialized);
  hw_mono_on (handle, runtime_shutdown_begin, on_shutdown);
  hw_mono_on (handle, domain_unloading, on_domain_unloading);
  hw_mono_on (handle, domain_unloaded, on_domain_unloaded);
}
