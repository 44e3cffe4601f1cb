/* Follows one thread's calls: its open frames, and the node that its time is going to.
 *
 * A hook brackets its work with hw_tracer_begin() and hw_tracer_end(). A signal handler that
 * interrupts a hook gets a tracer of its own, so nothing else here need be reentrant. */
#pragma once

#include "agent/calls/hw-call-table.h"
#include "agent/core/hw-arch.h"
#include "agent/core/hw-modules.h"
#include "agent/managed/hw-events.h"

#define HW_LIKELY(condition) __builtin_expect (!!(condition), 1)
#define HW_N_CODE_RANGES 8

typedef struct {
  uintptr_t key;      /* a native function's address, or a method's frame word */
  uintptr_t position; /* see hw_tracer_locate() */
  HwCallNode *node;
  uint32_t index; /* the node's */
  bool unwinding; /* an exception is passing through it */

  /* Only for a native function; otherwise 0. */
  uintptr_t pointer;   /* the stack pointer in its body */
  uintptr_t call_site; /* where its frame returns to, which inlined functions share */
  uintptr_t hook_site; /* where it called the hook */
} HwOpenCall;

/* The open calls of one stack. The first stands for nothing, and is never closed. */
typedef struct {
  size_t size;  /* in bytes */
  size_t depth; /* these two are for while it is set aside */
  uint64_t owner;
  HwOpenCall calls[];
} HwShadowStack;

typedef struct {
  uintptr_t start;
  uintptr_t size;
  uint64_t shift; /* from an address to its frame word */
} HwModuleSpan;

typedef struct _HwTracer HwTracer;

struct _HwTracer {
  uintptr_t busy; /* the stack pointer of the hook that is running, or 0 */
  uint64_t epoch;
  const uint32_t *state; /* HwState */
  HwOpenCall *top;
  HwOpenCall *last; /* that there is room for */
  HwCallNode *running;
  bool jumped; /* by longjmp(), since the last hook */
  HwCallTable table;

  uintptr_t stack_low; /* the thread's own */
  uintptr_t stack_size;
  stack_t alternate_stack;
  HwModuleSpan ranges[HW_N_CODE_RANGES]; /* the latest first */

  HwShadowStack *shadow;
  HwShadowStack *spare;
  HwTracer *inner;
  uint64_t id;     /* changes with the table */
  uint32_t serial; /* the link's */
  HwCallNode nowhere;
  char scratch[HW_MODULES_SCRATCH_SIZE];
};

typedef struct {
  bool enabled;
  bool flat;      /* coverage: counts alone, with no callers and no times */
  bool monotonic; /* in place of the cycle counter */
  uint32_t hook_cost;
  uint64_t *epoch; /* changes when code is unloaded, and is wiped by every kind of fork */
} HwTracing;

extern HwTracing hw_tracing __attribute__ ((visibility ("hidden")));
extern __thread HwTracer *hw_current_tracer __attribute__ ((visibility ("hidden")));

/* Times @probe, which enters and leaves HW_CALL_WORD_PROBE, unless the cost is already known. */
void hw_tracing_measure (void (*probe) (void));
/* Code has been unloaded, so addresses may change their meaning. Any thread. */
void hw_tracing_forget_code (void);

HwTracer *hw_tracer_begin_slowly (uintptr_t pointer);
bool hw_tracer_grow (HwTracer *self);
HwFrameWord hw_tracer_resolve_slowly (HwTracer *self, uintptr_t address);

/* Orders the addresses of the stacks that a thread may be on, so that a callee's is always lower.
 * An alternate stack is only known after hw_tracer_find_alternate_stack(). */
static inline uintptr_t
hw_tracer_locate (const HwTracer *self, uintptr_t address)
{
  if (address - (uintptr_t) self->alternate_stack.ss_sp < self->alternate_stack.ss_size)
    return address;
  return address | (uintptr_t) (address - self->stack_low < self->stack_size ? 2 : 1) << 61;
}

void hw_tracer_find_alternate_stack (HwTracer *self);

/* Around a switch to another stack. The calls that were open get no time until they are put back,
 * which may be on another thread. Returns NULL if there is no memory. */
HwShadowStack *hw_tracer_set_aside (HwTracer *self);
void hw_tracer_put_back (HwTracer *self, HwShadowStack *shadow);

/* Returns NULL if this thread's calls are not being counted. @pointer is the stack pointer. */
static inline HwTracer *
hw_tracer_begin (uintptr_t pointer)
{
  HwTracer *self = hw_current_tracer;

  if (!HW_LIKELY (self != NULL && self->busy == 0 && self->epoch == *hw_tracing.epoch &&
                  __atomic_load_n (self->state, __ATOMIC_RELAXED) != HW_STATE_STOPPED))
    return hw_tracing.enabled ? hw_tracer_begin_slowly (pointer) : NULL;

  self->busy = pointer;
  __atomic_signal_fence (__ATOMIC_SEQ_CST);
  return self;
}

static inline void
hw_tracer_end (HwTracer *self)
{
  __atomic_signal_fence (__ATOMIC_SEQ_CST);
  self->busy = 0;
}

static inline uint64_t
hw_tracing_now (void)
{
  return HW_LIKELY (!hw_tracing.monotonic) ? hw_read_cycles () : hw_events_now ();
}

/* Gives the time after @now to the innermost open call. From one reading of the clock to the next
 * lies one hook's worth of work, which is taken off. */
static inline void
hw_tracer_switch_at (HwTracer *self, uint64_t now)
{
  uint64_t mark = 2 * now - 1;
  HwCallNode *from = self->running;
  HwCallNode *to = self->top->node;

  __atomic_store_n (&from->time, from->time + mark, __ATOMIC_RELAXED);
  __atomic_signal_fence (__ATOMIC_SEQ_CST);
  self->running = to;
  __atomic_signal_fence (__ATOMIC_SEQ_CST);
  __atomic_store_n (&to->time, to->time - mark - 2 * (uint64_t) hw_tracing.hook_cost,
                    __ATOMIC_RELAXED);
}

static inline void
hw_tracer_switch (HwTracer *self)
{
  hw_tracer_switch_at (self, hw_tracing_now ());
}

static inline HwFrameWord
hw_tracer_resolve (HwTracer *self, uintptr_t address)
{
  if (HW_LIKELY (address - self->ranges[0].start < self->ranges[0].size))
    return address + self->ranges[0].shift;
  return hw_tracer_resolve_slowly (self, address);
}

static inline uint32_t
hw_tracer_find_node (HwTracer *self, const HwOpenCall *caller, HwFrameWord word)
{
  uint32_t index = hw_call_table_probe (&self->table, caller->index, word)->node;

  if (HW_LIKELY (index != 0))
    return index;
  return hw_call_table_add (&self->table, caller->index, word, caller + 1 - self->shadow->calls);
}

/* Counts a call of @word from the innermost open call, and returns its node. */
static inline uint32_t
hw_tracer_count (HwTracer *self, HwFrameWord word)
{
  uint32_t index = hw_tracer_find_node (self, self->top, word);
  HwCallNode *node = &self->table.area->nodes[index];

  if (HW_LIKELY (__atomic_load_n (self->state, __ATOMIC_RELAXED) == HW_STATE_RECORDING))
    __atomic_store_n (&node->calls, node->calls + 1, __ATOMIC_RELAXED);
  return index;
}

/* Counts and opens @call, whose node is filled in here. */
static inline __attribute__ ((always_inline)) void
hw_tracer_push (HwTracer *self, HwFrameWord word, HwOpenCall call)
{
  uint64_t now;

  /* The entry arrives while the clock is being read. */
  __builtin_prefetch (
      &self->table.edges[hw_call_table_hash (&self->table, self->top->index, word)]);
  now = hw_tracing_now ();
  call.index = hw_tracer_count (self, word);
  call.node = &self->table.area->nodes[call.index];
  if (HW_LIKELY (self->top < self->last) || hw_tracer_grow (self)) {
    self->top[1] = call;
    __atomic_signal_fence (__ATOMIC_SEQ_CST);
    self->top++;
  }
  hw_tracer_switch_at (self, now);
}

/* Drops the calls that lie deeper than @position. Follow it with a push or a switch. */
static inline void
hw_tracer_drop_below (HwTracer *self, uintptr_t position)
{
  while (self->top->position < position)
    self->top--;
}

/* Returns the innermost open call of @key, or NULL. */
static inline HwOpenCall *
hw_tracer_find_call (const HwTracer *self, uintptr_t key)
{
  for (HwOpenCall *call = self->top; call > self->shadow->calls; call--) {
    if (call->key == key)
      return call;
  }
  return NULL;
}
