/* CPython cuts its small objects from arenas that it maps for itself. Each is counted as a block of
 * the stack that needed it, or a script could fill the memory and seem to allocate nothing. */

#include "agent/alloc/hw-allocator.h"

/* A PyObjectArenaAllocator. */
typedef struct {
  void *context;
  void *(*map) (void *context, size_t size);
  void (*unmap) (void *context, void *arena, size_t size);
} ArenaAllocator;

static ArenaAllocator next;
static bool is_wrapped;

static void *
map_arena (void *context, size_t size)
{
  bool is_outermost = hw_wrapper_enter ();
  void *arena = next.map (context, size);

  return hw_wrapper_leave (is_outermost, arena, size, HW_THIS_FRAME);
}

static void
unmap_arena (void *context, void *arena, size_t size)
{
  bool is_outermost = hw_wrapper_enter ();

  if (is_outermost)
    hw_blocks_count_free (arena);
  next.unmap (context, arena, size);
  hw_wrapper_leave (is_outermost, NULL, 0, NULL);
}

/* The context stays, so a thread that sees half of the change still makes a sound call. */
void
hw_arenas_wrap (HwInterpreterState *state)
{
  void (*get) (ArenaAllocator *), (*set) (ArenaAllocator *);

  if (__atomic_exchange_n (&is_wrapped, true, __ATOMIC_RELAXED))
    return;

  get = hw_interpreter_find_symbol (state, state->found, "PyObject_GetArenaAllocator");
  set = hw_interpreter_find_symbol (state, state->found, "PyObject_SetArenaAllocator");
  if (get == NULL || set == NULL)
    return;
  get (&next);
  set (&(ArenaAllocator){ next.context, map_arena, unmap_arena });
}
