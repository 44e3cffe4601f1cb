/* The hooks that -finstrument-functions calls.
 *
 * longjmp(), and exceptions in C or under clang, skip the leave hook. So a call is known by where
 * its return address lies: a frame at or above that place shows that it is over. */

#include "agent/calls/hw-tracer.h"

/* The most that a function has before its enter hook. */
#define MAX_PROLOGUE 512
/* The most calls that were jumped out of to look for within the frame of a new one. */
#define MAX_ABANDONED 128
#define MAX_FRAME ((uintptr_t) 64 * 1024 * 1024)

/* The caller's stack pointer, as it was before the call. */
#define CALLER_POINTER() ((uintptr_t) __builtin_dwarf_cfa ())

/* NOLINTBEGIN(bugprone-reserved-identifier): the compiler chose these names. */
HW_EXPORT void __cyg_profile_func_enter (void *function, void *call_site);
HW_EXPORT void __cyg_profile_func_exit (void *function, void *call_site);
static void enter_here (void *function, void *call_site)
    __attribute__ ((alias ("__cyg_profile_func_enter")));
static void exit_here (void *function, void *call_site)
    __attribute__ ((alias ("__cyg_profile_func_exit")));
/* NOLINTEND(bugprone-reserved-identifier) */

static bool
is_on_own_stack (const HwTracer *self, uintptr_t address)
{
  return address - self->stack_low < self->stack_size;
}

/* Returns the place of an open call's return address that @call's has been written over, or 0. */
static uintptr_t
find_overwritten_place (const HwTracer *self, const HwOpenCall *call)
{
  for (const HwOpenCall *open = self->top;
       open > self->shadow->calls && open > self->top - MAX_ABANDONED; open--) {
    uintptr_t place = open[-1].pointer - sizeof place;

    if (place >= call->pointer && is_on_own_stack (self, place) &&
        *(const uintptr_t *) place == call->call_site && open->call_site != call->call_site &&
        open->position == hw_tracer_locate (self, place))
      return place;
  }
  return 0;
}

/* The search may end at a stale copy among the function's variables. */
static uintptr_t
find_return_address (const HwTracer *self, const HwOpenCall *call)
{
  uintptr_t known = is_on_own_stack (self, call->pointer) ? find_overwritten_place (self, call) : 0;

  if (known != 0)
    return known;

  for (uintptr_t place = call->pointer; place - call->pointer < MAX_FRAME;
       place += sizeof (uintptr_t)) {
    if (place % HW_PAGE_SIZE == 0 && !is_on_own_stack (self, place) && !hw_can_read (place))
      break;
    if (*(const uintptr_t *) place == call->call_site)
      return place;
  }
  return call->pointer;
}

static HwOpenCall *
find_host (HwOpenCall *call)
{
  while (call[-1].position == call->position)
    call--;
  return call;
}

/* @call returns to the same place as the innermost open one, from the same frame. Either it is
 * inlined there, or that one was jumped out of and its caller is calling again. */
static void
settle_shared_frame (HwTracer *self, const HwOpenCall *call)
{
  HwOpenCall *host = find_host (self->top);
  bool is_prologue = call->hook_site - call->key < MAX_PROLOGUE &&
                     !(call->key < host->hook_site && host->hook_site < call->hook_site);

  if (is_prologue || call->call_site != host->call_site) {
    self->top = host - 1;
    return;
  }

  for (HwOpenCall *open = self->top; open >= host; open--) {
    if (open->hook_site == call->hook_site)
      self->top = open - 1;
  }
}

/* Sets the position of @call, and closes what it shows to be over. */
static __attribute__ ((noinline)) uintptr_t
find_place (HwTracer *self, const HwOpenCall *call)
{
  uintptr_t position = self->top->position;
  uintptr_t place = 0;

  if (call->pointer != self->top->pointer || call->call_site != self->top->call_site) {
    place = find_return_address (self, call);
    if (hw_tracer_locate (self, place) > position)
      hw_tracer_find_alternate_stack (self);
    position = hw_tracer_locate (self, place);
    hw_tracer_drop_below (self, position);
    if (self->top->call_site == call->call_site && self->top->hook_site != 0 &&
        hw_tracer_locate (self, find_host (self->top)->pointer) <= position)
      position = self->top->position;
  }
  if (self->top->position == position)
    settle_shared_frame (self, call);

  /* A function that calls setjmp() is never inlined, so what is inlined into it is over too. */
  if (self->jumped && self->top->hook_site != 0 &&
      (self->top->position == position || self->top->pointer == place + sizeof place))
    self->top = find_host (self->top);
  self->jumped = false;
  return position;
}

static __attribute__ ((noinline)) void
probe (void)
{
  enter_here ((void *) probe, __builtin_return_address (0));
  exit_here ((void *) probe, __builtin_return_address (0));
  __atomic_signal_fence (__ATOMIC_SEQ_CST);
}

static __attribute__ ((noinline)) void
enter (uintptr_t function, uintptr_t call_site, uintptr_t pointer, uintptr_t hook_site)
{
  static bool measured;
  HwOpenCall call = {
    .key = function, .pointer = pointer, .call_site = call_site, .hook_site = hook_site
  };
  HwTracer *self = hw_tracer_begin (pointer);
  uintptr_t place;

  if (self == NULL)
    return;
  if (hw_tracing.flat) {
    hw_tracer_count (self, hw_tracer_resolve (self, function));
    hw_tracer_end (self);
    return;
  }

  /* Nearly always, the innermost open call has just pushed the return address. */
  place = self->top->pointer - sizeof place;
  if (HW_LIKELY (pointer <= place && is_on_own_stack (self, pointer) &&
                 is_on_own_stack (self, place) && *(const uintptr_t *) place == call_site &&
                 !self->jumped)) {
    call.position = hw_tracer_locate (self, place);
  } else {
    HwOpenCall copy = call;

    call.position = find_place (self, &copy);
  }

  hw_tracer_push (self, hw_tracer_resolve (self, function), call);
  hw_tracer_end (self);

  if (!HW_LIKELY (measured)) {
    measured = true;
    hw_tracing_measure (probe);
  }
}

static __attribute__ ((noinline)) void
leave (uintptr_t function, uintptr_t pointer)
{
  HwTracer *self = hw_tracer_begin (pointer);

  if (self == NULL)
    return;

  if (HW_LIKELY (self->top->key == function && self->top->pointer >= pointer) ||
      (self->top->key == function && self->top->position >= hw_tracer_locate (self, pointer))) {
    self->top--;
  } else {
    HwOpenCall *call;

    hw_tracer_drop_below (self, hw_tracer_locate (self, pointer));
    call = hw_tracer_find_call (self, function);
    if (call != NULL)
      self->top = call - 1;
  }
  self->jumped = false;
  hw_tracer_switch (self);
  hw_tracer_end (self);
}

__attribute__ ((noinline)) void
__cyg_profile_func_enter (void *function, void *call_site)
{
  if (hw_tracing.enabled)
    enter ((uintptr_t) function, (uintptr_t) call_site, CALLER_POINTER (),
           (uintptr_t) __builtin_return_address (0));
}

/* When a function ends by jumping here, its frame has gone already, all but the return address. */
__attribute__ ((noinline)) void
__cyg_profile_func_exit (void *function, void *call_site)
{
  if (hw_tracing.enabled && !hw_tracing.flat)
    leave ((uintptr_t) function,
           CALLER_POINTER () - (__builtin_return_address (0) == call_site ? sizeof (void *) : 0));
}
