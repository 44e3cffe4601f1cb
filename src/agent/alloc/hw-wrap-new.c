/* Stands in front of C++'s operators new and delete.
 *
 * The usual ones call malloc() and free(), and are counted there. An allocator such as jemalloc or
 * tcmalloc brings its own, which need not: those are counted here, unless they did after all. */

#include "agent/alloc/hw-allocator.h"
#include "agent/alloc/hw-exports.h"

#include <dlfcn.h>

/* "m" is size_t. The other forms add an alignment, a size or std::nothrow. */
#define NEW_FORMS(X)                                                                               \
  X (_Znwm)                                                                                        \
  X (_Znam)                                                                                        \
  X (_ZnwmRKSt9nothrow_t)                                                                          \
  X (_ZnamRKSt9nothrow_t)                                                                          \
  X (_ZnwmSt11align_val_t)                                                                         \
  X (_ZnamSt11align_val_t)                                                                         \
  X (_ZnwmSt11align_val_tRKSt9nothrow_t)                                                           \
  X (_ZnamSt11align_val_tRKSt9nothrow_t)

#define DELETE_FORMS(X)                                                                            \
  X (_ZdlPv)                                                                                       \
  X (_ZdaPv)                                                                                       \
  X (_ZdlPvm)                                                                                      \
  X (_ZdaPvm)                                                                                      \
  X (_ZdlPvRKSt9nothrow_t)                                                                         \
  X (_ZdaPvRKSt9nothrow_t)                                                                         \
  X (_ZdlPvSt11align_val_t)                                                                        \
  X (_ZdaPvSt11align_val_t)                                                                        \
  X (_ZdlPvmSt11align_val_t)                                                                       \
  X (_ZdaPvmSt11align_val_t)                                                                       \
  X (_ZdlPvSt11align_val_tRKSt9nothrow_t)                                                          \
  X (_ZdaPvSt11align_val_tRKSt9nothrow_t)

/* Every form takes at most three words, in registers. */
typedef void *(*New) (size_t size, uintptr_t second, uintptr_t third);
typedef void (*Delete) (void *block, uintptr_t second, uintptr_t third);

typedef struct {
  const char *name;
  void *next;
  bool is_counted;
} Operator;

static inline void *
get_next (Operator *self)
{
  if (__builtin_expect (__atomic_load_n (&self->next, __ATOMIC_RELAXED) == NULL, false))
    __atomic_store_n (&self->next, dlsym (RTLD_NEXT, self->name), __ATOMIC_RELAXED);
  return __atomic_load_n (&self->next, __ATOMIC_RELAXED);
}

/* An exception may leave the call, so nothing is held across it. */
static void *
call_new (Operator *self, size_t size, uintptr_t second, uintptr_t third, const HwCallFrame *frame)
{
  unsigned n_counted = hw_wrapper_state.n_counted;
  void *block = ((New) get_next (self)) (size, second, third);

  if (self->is_counted && hw_wrapper_state.n_counted == n_counted)
    hw_wrapper_leave (hw_wrapper_enter (), block, size, frame);
  return block;
}

static void
call_delete (Operator *self, void *block, uintptr_t second, uintptr_t third)
{
  if (self->is_counted && block != NULL && hw_wrapper_enter ()) {
    hw_blocks_count_free (block);
    hw_wrapper_leave (true, NULL, 0, NULL);
  }
  ((Delete) get_next (self)) (block, second, third);
}

#define DEFINE_NEW(name)                                                                           \
  static Operator operator##name = { #name };                                                      \
  static void *wrap##name (size_t size, uintptr_t second, uintptr_t third)                         \
  {                                                                                                \
    return call_new (&operator##name, size, second, third, HW_THIS_FRAME);                         \
  }                                                                                                \
  HW_EXPORT_AS (name, wrap##name)

#define DEFINE_DELETE(name)                                                                        \
  static Operator operator##name = { #name };                                                      \
  static void wrap##name (void *block, uintptr_t second, uintptr_t third)                          \
  {                                                                                                \
    call_delete (&operator##name, block, second, third);                                           \
  }                                                                                                \
  HW_EXPORT_AS (name, wrap##name)

NEW_FORMS (DEFINE_NEW)
DELETE_FORMS (DEFINE_DELETE)

/* A program that starts without C++ may load some later, privately, where we cannot look it up. It
 * must get the operators that it would have got without us, so ours are withdrawn.
 *
 * A lookup that fails allocates its message. An allocator in the program would get that call before
 * it has started, so then only a wrapper that is already bound looks, once it is called. */
static void
find_operator (Operator *self, const void *wrapper, bool is_bypassed, bool is_counted)
{
  self->is_counted = is_counted;
  if (is_bypassed || get_next (self) == NULL)
    hw_exports_withdraw (wrapper);
}

void
hw_operators_find (bool is_bypassed)
{
  const void *plain_new = is_bypassed ? NULL : get_next (&operator_Znwm);
  bool is_counted = plain_new != NULL && hw_allocator_provides (plain_new);

#define FIND(name) find_operator (&operator##name, wrap##name, is_bypassed, is_counted);
  NEW_FORMS (FIND)
  DELETE_FORMS (FIND)
#undef FIND
}

void
hw_operators_redirect (void)
{
#define REDIRECT(name)                                                                             \
  if (operator##name.is_counted)                                                                   \
    hw_exports_redirect (#name, operator##name.next, wrap##name);
  NEW_FORMS (REDIRECT)
  DELETE_FORMS (REDIRECT)
#undef REDIRECT
}
