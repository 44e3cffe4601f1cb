/* The agent's state for one thread, with the alternate stack that samples are taken on.
 *
 * It is mapped rather than allocated, since the target's allocator may be anything. A thread that
 * ends leaves it for the next one. */
#pragma once

#include "agent/core/hw-clocks.h"
#include "agent/core/hw-walk.h"

/* What the agent calls the threads that it starts. */
#define HW_OWN_THREAD_NAME "hotwick"
#define HW_N_ASYNC_FRAMES 128

typedef struct _HwAllocThread HwAllocThread;
typedef struct _HwThreadState HwThreadState;

struct _HwThreadState {
  HwThreadState *next;
  size_t mapped_size;
  bool in_use;

  /* Set by the thread's creator. */
  void *(*routine) (void *);
  void *argument;
  size_t stack_size;

  uint32_t tid;
  unsigned n_exit_rounds;
  HwClocks clocks;

  stack_t own_stack;
  stack_t target_stack; /* the alternate stack that the target believes it has */

  char name[HW_THREAD_NAME_SIZE];
  uint64_t name_checked; /* when */

  HwFrameWord *frames;
  HwFrameWord *previous;
  size_t n_previous;
  uint32_t previous_flags;
  uint32_t runtime_work; /* flags for its samples: see hw_events_set_work() */

  uint32_t n_async_frames;
  HwFrameWord async_frames[HW_N_ASYNC_FRAMES]; /* of its last HwAsyncRecord, outermost first */

  HwAllocThread *alloc;        /* NULL until an allocation is counted */
  HwThreadState *next_adopted; /* only after an attach */

  HwWalker walker;
};

/* Returns NULL if there is no memory. Any thread. */
HwThreadState *hw_thread_acquire (const HwLink *link);
void hw_thread_release (HwThreadState *self);
/* In a forked child, where the other threads no longer exist. */
void hw_thread_release_others (void);

/* The first of a list that holds the released ones too. */
HwThreadState *hw_thread_get_all (void);
/* Only while nothing uses any of them. */
void hw_thread_unmap_all (void);

/* @find answers hw_thread_get() for threads that have not entered. */
void hw_thread_set_finder (HwThreadState *(*find) (void) );
size_t hw_thread_get_main_stack_size (void);

/* The calling thread's state, or NULL. Safe in a signal handler. */
HwThreadState *hw_thread_get (void);

/* For a thread of the agent's own that runs the runtime's code, so that nothing counts its work. */
void hw_thread_mark_own (void);
bool hw_thread_is_own (void);
/* Such a thread tells of the CPU time that it has used, so that it can be left out. */
void hw_thread_note_own_cpu (void);

/* Makes @self the calling thread's state. Its stack lies below @stack_high. */
void hw_thread_enter (HwThreadState *self, uintptr_t stack_high);
/* Undoes that and releases @self. */
void hw_thread_leave (HwThreadState *self);

/* As sigaltstack(), but returns a negative errno. A small stack is replaced by ours, since a sample
 * may have to share it with one of the target's handlers. */
long hw_thread_swap_alternate_stack (HwThreadState *self, const stack_t *stack, stack_t *old);
