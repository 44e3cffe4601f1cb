/* Stands in front of the other ways to free a block from malloc(): C23's, and jemalloc's. Only some
 * allocators have them, and those need not pass them on to free(). */

#include "agent/alloc/hw-allocator.h"
#include "agent/alloc/hw-exports.h"

#include <dlfcn.h>

#define FREES(X)                                                                                   \
  X (free_sized, (void *block, size_t size), (block, size))                                        \
  X (free_aligned_sized, (void *block, size_t alignment, size_t size), (block, alignment, size))   \
  X (dallocx, (void *block, int flags), (block, flags))                                            \
  X (sdallocx, (void *block, size_t size, int flags), (block, size, flags))

typedef struct {
  const char *name;
  void *next;
  bool is_sought;
} Free;

static void *
get_next (Free *self)
{
  if (!__atomic_load_n (&self->is_sought, __ATOMIC_ACQUIRE)) {
    __atomic_store_n (&self->next, dlsym (RTLD_NEXT, self->name), __ATOMIC_RELAXED);
    __atomic_store_n (&self->is_sought, true, __ATOMIC_RELEASE);
  }
  return __atomic_load_n (&self->next, __ATOMIC_RELAXED);
}

/* A weak reference is bound to the wrapper before that can be withdrawn. Its user would have called
 * free() instead. */
#define DEFINE(name, parameters, arguments)                                                        \
  static Free other_##name = { #name };                                                            \
  static void wrap_##name parameters                                                               \
  {                                                                                                \
    __typeof__ (wrap_##name) *next = get_next (&other_##name);                                     \
    bool is_outermost;                                                                             \
                                                                                                   \
    if (next == NULL || hw_allocator_is_early (block)) {                                           \
      free (block);                                                                                \
      return;                                                                                      \
    }                                                                                              \
    is_outermost = hw_wrapper_enter ();                                                            \
    if (is_outermost && block != NULL)                                                             \
      hw_blocks_count_free (block);                                                                \
    next arguments;                                                                                \
    hw_wrapper_leave (is_outermost, NULL, 0, NULL);                                                \
  }                                                                                                \
  HW_EXPORT_AS (name, wrap_##name)

FREES (DEFINE)

/* Programs ask for these to learn which allocator they have, so one that is missing stays so. */
void
hw_frees_find (bool is_bypassed)
{
#define FIND(name, parameters, arguments)                                                          \
  if (is_bypassed || get_next (&other_##name) == NULL)                                             \
    hw_exports_withdraw (wrap_##name);
  FREES (FIND)
#undef FIND
}

void
hw_frees_redirect (void)
{
#define REDIRECT(name, parameters, arguments)                                                      \
  hw_exports_redirect (#name, other_##name.next, wrap_##name);
  FREES (REDIRECT)
#undef REDIRECT
}
