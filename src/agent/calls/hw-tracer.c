#include "agent/calls/hw-tracer.h"

#include "agent/core/hw-agent.h"
#include "agent/core/hw-thread.h"

#include <link.h>
#include <pthread.h>
#include <sys/mman.h>

/* The kernel puts more than this between a handler and the code that it interrupts. */
#define LEAST_SIGNAL_FRAME 512
#define N_PROBE_ROUNDS 15
#define N_PROBES 64

HwTracing hw_tracing;
__thread HwTracer *hw_current_tracer;

static __thread bool refused;
static pthread_key_t exit_key;
static uint64_t n_ids;

static uint64_t
make_id (void)
{
  return __atomic_add_fetch (&n_ids, 1, __ATOMIC_RELAXED);
}

static void *
map_private (size_t size)
{
  return hw_map (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

static HwShadowStack *
map_shadow (void)
{
  HwShadowStack *shadow = map_private (HW_PAGE_SIZE);

  if (shadow != NULL)
    shadow->size = HW_PAGE_SIZE;
  return shadow;
}

static void
unmap_shadow (HwShadowStack *shadow)
{
  if (shadow != NULL)
    hw_syscall (SYS_munmap, shadow, shadow->size);
}

static void
use_shadow (HwTracer *self, HwShadowStack *shadow, size_t depth)
{
  self->shadow = shadow;
  self->top = &shadow->calls[depth];
  self->last = &shadow->calls[(shadow->size - sizeof *shadow) / sizeof (HwOpenCall) - 1];
  shadow->calls[0].position = UINTPTR_MAX;
  shadow->calls[0].node = &self->nowhere;
}

bool
hw_tracer_grow (HwTracer *self)
{
  HwSignalMask mask = hw_change_mask (SIG_BLOCK, HW_ALL_SIGNALS);
  size_t depth = self->top - self->shadow->calls;
  size_t size = self->shadow->size;
  long moved = hw_syscall (SYS_mremap, self->shadow, size, 2 * size, MREMAP_MAYMOVE);

  if (moved > 0) {
    ((HwShadowStack *) moved)->size = 2 * size;
    use_shadow (self, (HwShadowStack *) moved, depth);
  }
  hw_change_mask (SIG_SETMASK, mask);
  return moved > 0;
}

static void
free_tracers (HwTracer *self)
{
  while (self != NULL) {
    HwTracer *inner = self->inner;

    hw_call_table_clear (&self->table);
    unmap_shadow (self->shadow);
    unmap_shadow (self->spare);
    hw_syscall (SYS_munmap, self, sizeof *self);
    self = inner;
  }
}

static HwTracer *
new_tracer (void)
{
  const HwThreadState *thread = hw_thread_get ();
  HwTracer *self = map_private (sizeof *self);
  HwShadowStack *shadow = self != NULL ? map_shadow () : NULL;

  if (shadow == NULL) {
    free_tracers (self);
    return NULL;
  }

  use_shadow (self, shadow, 0);
  if (thread != NULL) {
    self->stack_low = thread->walker.stack_low;
    self->stack_size = thread->walker.stack_high - thread->walker.stack_low;
  }
  return self;
}

HwFrameWord
hw_tracer_resolve_slowly (HwTracer *self, uintptr_t address)
{
  HwModuleSpan range;
  size_t row = 0;

  while (row < HW_N_CODE_RANGES - 1 && address - self->ranges[row].start >= self->ranges[row].size)
    row++;
  range = self->ranges[row];

  if (address - range.start >= range.size) {
    const HwLink *link = hw_link_get ();
    bool log_full = false;
    const HwUnwindModule *module =
        link != NULL ? hw_modules_find (link, address, self->scratch, &log_full) : NULL;

    if (module == NULL)
      return log_full ? HW_CALL_WORD_FULL : hw_frame_word (0, address);
    range = (HwModuleSpan){ module->start, module->end - module->start,
                            hw_frame_word (module->id, 0) - module->bias };
    if (hw_modules_is_agent (module->id))
      range = (HwModuleSpan){ address, 1, HW_CALL_WORD_PROBE - address };
  }

  for (; row > 0; row--) {
    self->ranges[row] = self->ranges[row - 1];
    /* Keeps the compiler from calling the target's memmove(). */
    __atomic_signal_fence (__ATOMIC_SEQ_CST);
  }
  self->ranges[0] = range;
  return address + range.shift;
}

/* Finds nodes for calls that were opened in another process or on another thread. */
static void
adopt_calls (HwTracer *self)
{
  self->shadow->calls[0].index = 0;
  for (HwOpenCall *call = self->shadow->calls + 1; call <= self->top; call++) {
    HwFrameWord word = call->hook_site != 0 ? hw_tracer_resolve (self, call->key) : call->key;

    call->index = hw_tracer_find_node (self, call - 1, word);
    call->node = &self->table.area->nodes[call->index];
  }
}

/* Catches up with unloaded code and, in a new thread or a forked child, with the link. */
static bool
refresh (HwTracer *self, const HwLink *link)
{
  uint64_t none = 0;

  __atomic_compare_exchange_n (hw_tracing.epoch, &none, make_id (), false, __ATOMIC_RELAXED,
                               __ATOMIC_RELAXED);
  self->epoch = __atomic_load_n (hw_tracing.epoch, __ATOMIC_ACQUIRE);
  for (size_t i = 0; i < HW_N_CODE_RANGES; i++)
    self->ranges[i].size = 0;
  if (self->serial == link->serial)
    return true;

  hw_call_table_clear (&self->table);
  if (!hw_call_table_init (&self->table, link)) {
    self->epoch = UINT64_MAX;
    return false;
  }
  self->serial = link->serial;
  self->id = make_id ();
  self->state = &link->shared->state;
  self->table.area->hook_cost = hw_tracing.hook_cost;
  self->running = &self->nowhere;
  adopt_calls (self);
  hw_tracer_switch (self);
  return true;
}

void
hw_tracer_find_alternate_stack (HwTracer *self)
{
  hw_syscall (SYS_sigaltstack, NULL, &self->alternate_stack);
}

/* A handler that interrupted a hook may have jumped out, and left it half done. */
static void
recover_if_abandoned (HwTracer *self, const HwLink *link, uintptr_t pointer)
{
  hw_tracer_find_alternate_stack (self);
  if (hw_tracer_locate (self, pointer) + LEAST_SIGNAL_FRAME < hw_tracer_locate (self, self->busy))
    return;

  for (; self != NULL; self = self->inner) {
    if (self->serial == link->serial && (self->running->time & 1) == 0)
      self->running->time -= 2 * hw_tracing_now () - 1;
    if (self != hw_current_tracer && self->serial == link->serial) {
      self->top = self->shadow->calls;
      hw_tracer_switch (self);
    }
    self->busy = 0;
  }
}

static bool
is_wanted (const HwLink *link)
{
  return (link->settings.flags & HW_SETTING_THREADS) != 0 ||
         hw_syscall (SYS_gettid) == hw_syscall (SYS_getpid);
}

static HwTracer *
find_idle_tracer (const HwLink *link, uintptr_t pointer)
{
  HwTracer **place = &hw_current_tracer;
  HwTracer *outer = NULL;
  HwTracer *self;

  if (*place != NULL && (*place)->busy != 0)
    recover_if_abandoned (*place, link, pointer);
  for (; *place != NULL && (*place)->busy != 0; place = &outer->inner)
    outer = *place;

  if (*place == NULL) {
    *place = new_tracer ();
    if (*place != NULL && outer == NULL)
      pthread_setspecific (exit_key, *place);
  }
  self = *place;
  if (self == NULL || ((self->epoch != *hw_tracing.epoch || self->serial != link->serial) &&
                       !refresh (self, link))) {
    hw_link_notice (link, HW_NOTICE_NO_MEMORY, 0);
    return NULL;
  }

  if (outer != NULL) {
    /* Folding would lead it into nodes that the interrupted hook is changing. */
    self->table.fold = false;
    if (self->top == self->shadow->calls && outer->serial == link->serial)
      self->top->index = outer->top->index;
  }
  self->busy = pointer;
  return self;
}

HwTracer *
hw_tracer_begin_slowly (uintptr_t pointer)
{
  const HwLink *link = refused ? NULL : hw_link_get ();
  HwSignalMask mask;
  HwTracer *self;

  if (link == NULL)
    return NULL;
  if (hw_current_tracer == NULL && (hw_thread_is_own () || !is_wanted (link))) {
    refused = true;
    return NULL;
  }

  mask = hw_change_mask (SIG_BLOCK, HW_ALL_SIGNALS);
  self = find_idle_tracer (link, pointer);
  hw_change_mask (SIG_SETMASK, mask);
  return self;
}

HwShadowStack *
hw_tracer_set_aside (HwTracer *self)
{
  HwShadowStack *fresh = self->spare != NULL ? self->spare : map_shadow ();
  HwShadowStack *shadow = self->shadow;

  if (fresh == NULL)
    return NULL;

  shadow->depth = self->top - shadow->calls;
  shadow->owner = self->id;
  self->spare = NULL;
  fresh->calls[0].index = 0;
  use_shadow (self, fresh, 0);
  hw_tracer_switch (self);
  return shadow;
}

void
hw_tracer_put_back (HwTracer *self, HwShadowStack *shadow)
{
  HwShadowStack *surplus = self->spare;

  self->spare = self->shadow;
  use_shadow (self, shadow, shadow->depth);
  unmap_shadow (surplus);
  if (shadow->owner != self->id)
    adopt_calls (self);
  hw_tracer_switch (self);
}

/* A later destructor that is instrumented starts a new tracer, and so another round. */
static void
on_thread_exit (void *data)
{
  HwSignalMask mask = hw_change_mask (SIG_BLOCK, HW_ALL_SIGNALS);
  HwTracer *self = hw_tracer_begin (UINTPTR_MAX / 2);

  if (self != NULL) {
    self->top = self->shadow->calls;
    hw_tracer_switch (self);
  }
  free_tracers (hw_current_tracer);
  hw_current_tracer = NULL;
  hw_change_mask (SIG_SETMASK, mask);
}

/* A library of which nothing ever runs belongs in the coverage too. */
static int
announce_module (struct dl_phdr_info *info, size_t size, void *link)
{
  static char scratch[HW_MODULES_SCRATCH_SIZE];
  bool log_full = false;

  hw_modules_find (link, (uintptr_t) info->dlpi_phdr, scratch, &log_full);
  return 0;
}

void
hw_tracing_init (const HwLink *link)
{
  if (link->settings.calls_size == 0)
    return;

  hw_tracing.epoch = map_private (HW_PAGE_SIZE);
  if (hw_tracing.epoch == NULL || pthread_key_create (&exit_key, on_thread_exit) != 0) {
    hw_link_notice (link, HW_NOTICE_NO_MEMORY, 0);
    return;
  }

  hw_syscall (SYS_madvise, hw_tracing.epoch, HW_PAGE_SIZE, MADV_WIPEONFORK);
  hw_tracing.flat = (link->settings.modes & HW_MODE_COVERAGE) != 0;
  hw_tracing.monotonic = (link->settings.flags & HW_SETTING_CYCLES) == 0;
  hw_tracing.enabled = true;
  if (hw_tracing.flat)
    HW_PAST_PROGRAM (dl_iterate_phdr) (announce_module, (void *) link);
}

void
hw_tracing_forget_code (void)
{
  if (hw_tracing.enabled)
    __atomic_store_n (hw_tracing.epoch, make_id (), __ATOMIC_RELEASE);
}

/* The quickest round is the one that nothing interrupted. */
void
hw_tracing_measure (void (*probe) (void))
{
  static bool started;
  uint64_t least = UINT64_MAX;
  const HwLink *link;

  if (hw_tracing.flat || __atomic_exchange_n (&started, true, __ATOMIC_RELAXED))
    return;

  for (int round = 0; round < N_PROBE_ROUNDS; round++) {
    uint64_t start = hw_tracing_now ();
    uint64_t ticks;

    for (int i = 0; i < N_PROBES; i++)
      probe ();
    ticks = hw_tracing_now () - start;
    least = ticks < least ? ticks : least;
  }

  hw_tracing.hook_cost = least / (2 * N_PROBES + 1);
  link = hw_link_get ();
  if (link != NULL) {
    HwCallArea *area = hw_shared_get_calls_area (link->shared, &link->settings);

    area->hook_cost = hw_tracing.hook_cost;
  }
}
