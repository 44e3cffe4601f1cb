/* Stands in front of C++'s operators new and delete.
 *
 * The usual ones call malloc() and free(), and are counted there. An allocator such as jemalloc or
 * tcmalloc brings its own, which need not: those are counted here, unless they did after all. */

#include "agent/alloc/hw-allocator.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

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

/* The linker's name for our own file's header. */
extern const ElfW (Ehdr) own_header __asm__("__ehdr_start");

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

#define EXPORT_AS(name)                                                                            \
  HW_EXPORT extern __typeof__ (wrap##name) export##name __asm__(#name)                             \
      __attribute__ ((alias ("wrap" #name)));

#define DEFINE_NEW(name)                                                                           \
  static Operator operator##name = { #name };                                                      \
  static void *wrap##name (size_t size, uintptr_t second, uintptr_t third)                         \
  {                                                                                                \
    return call_new (&operator##name, size, second, third, HW_THIS_FRAME);                         \
  }                                                                                                \
  EXPORT_AS (name)

#define DEFINE_DELETE(name)                                                                        \
  static Operator operator##name = { #name };                                                      \
  static void wrap##name (void *block, uintptr_t second, uintptr_t third)                          \
  {                                                                                                \
    call_delete (&operator##name, block, second, third);                                           \
  }                                                                                                \
  EXPORT_AS (name)

NEW_FORMS (DEFINE_NEW)
DELETE_FORMS (DEFINE_DELETE)

/* A program that starts without C++ may load some later, privately, where we cannot look it up. It
 * must get the operators that it would have got without us, so ours are taken out of the symbol
 * table: the loader passes over a symbol whose value is 0. */
static void
withdraw (const void *wrapper)
{
  const ElfW (Phdr) *segment = (const void *) ((const char *) &own_header + own_header.e_phoff);
  ElfW (Sym) *symbol = NULL;
  uintptr_t page;
  Dl_info info;
  int protection;

  if (dladdr1 (wrapper, &info, (void **) &symbol, RTLD_DL_SYMENT) == 0 || symbol == NULL)
    return;

  while (segment->p_type != PT_LOAD)
    segment++;
  protection = PROT_READ | ((segment->p_flags & PF_X) != 0 ? PROT_EXEC : 0);
  page = (uintptr_t) &symbol->st_value & ~(HW_PAGE_SIZE - 1);
  if (hw_syscall (SYS_mprotect, page, HW_PAGE_SIZE, protection | PROT_WRITE) == 0) {
    symbol->st_value = 0;
    hw_syscall (SYS_mprotect, page, HW_PAGE_SIZE, protection);
  }
}

/* A lookup that fails allocates its message. An allocator in the program would get that call before
 * it has started, so then only a wrapper that is already bound looks, once it is called. */
static void
find_operator (Operator *self, const void *wrapper, bool is_bypassed, bool is_counted)
{
  self->is_counted = is_counted;
  if (is_bypassed || get_next (self) == NULL)
    withdraw (wrapper);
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
