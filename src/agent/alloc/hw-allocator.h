/* The allocator that the wrappers stand in front of, and what they share. Any thread. */
#pragma once

#include "agent/alloc/hw-blocks.h"
#include "agent/core/hw-arch.h"

#include <malloc.h>
#include <stdlib.h>

#define HW_ALLOCATOR_FUNCTIONS(X)                                                                  \
  X (aligned_alloc)                                                                                \
  X (calloc)                                                                                       \
  X (free)                                                                                         \
  X (memalign)                                                                                     \
  X (posix_memalign)                                                                               \
  X (pvalloc)                                                                                      \
  X (realloc)                                                                                      \
  X (valloc)                                                                                       \
  X (malloc) /* last, since it tells that all have been found */

typedef struct {
#define HW_ALLOCATOR_MEMBER(name) __typeof__ (name) *(name);
  HW_ALLOCATOR_FUNCTIONS (HW_ALLOCATOR_MEMBER)
#undef HW_ALLOCATOR_MEMBER
} HwAllocator;

typedef struct {
  /* Inside a wrapper. What the allocator asks of itself meanwhile is not counted again. */
  volatile bool is_busy;
  unsigned n_counted;
} HwWrapperState;

extern HwAllocator hw_allocator;
extern __thread HwWrapperState hw_wrapper_state;

/* Looks up the allocator, and operator new too. Returns a stand-in to the calls that this makes. */
const HwAllocator *hw_allocator_find (void);
/* Whether @block came from the stand-in, and must never reach the real allocator. */
bool hw_allocator_is_early (const void *block);
void *hw_allocator_move_early (const void *block, size_t size);
/* Whether @function is in the same library as malloc(). */
bool hw_allocator_provides (const void *function);

/* Looks up the C library's own functions, past any other allocator's. */
void hw_allocator_find_libc (HwAllocator *libc);

/* These are beside their wrappers. @is_bypassed if the program itself defines malloc(). */
void hw_operators_find (bool is_bypassed);
void hw_frees_find (bool is_bypassed);
void hw_mmaps_find (void);
/* These have a lookup that passes the agent by, as under RTLD_DEEPBIND, find a wrapper too. */
void hw_mallocs_redirect (void);
void hw_operators_redirect (void);
void hw_frees_redirect (void);
/* Has the interpreter that @state has found map its arenas through a wrapper. */
void hw_arenas_wrap (HwInterpreterState *state);

#define HW_EXPORT_AS(name, wrapper)                                                                \
  HW_EXPORT extern __typeof__ (wrapper) export_##name __asm__(#name)                               \
      __attribute__ ((alias (#wrapper)));

static inline const HwAllocator *
hw_allocator_get (void)
{
  if (__builtin_expect (__atomic_load_n (&hw_allocator.malloc, __ATOMIC_ACQUIRE) == NULL, false))
    return hw_allocator_find ();
  return &hw_allocator;
}

/* Returns whether this is the outermost wrapper. */
static inline bool
hw_wrapper_enter (void)
{
  if (hw_wrapper_state.is_busy)
    return false;
  hw_wrapper_state.is_busy = true;
  return true;
}

/* Counts @block unless it is NULL, and returns it. */
static inline void *
hw_wrapper_leave (bool is_outermost, void *block, size_t size, const HwCallFrame *frame)
{
  if (is_outermost) {
    if (block != NULL) {
      hw_blocks_count (block, size, frame);
      hw_wrapper_state.n_counted++;
    }
    hw_wrapper_state.is_busy = false;
  }
  return block;
}
