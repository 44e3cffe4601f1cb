/* Stands in front of the malloc() family. A free is counted before it happens, since another thread
 * may be given the same address at once.
 *
 * A library that is opened with RTLD_DEEPBIND looks in its own dependencies first, and so finds the
 * C library's functions, even if the program uses another allocator. Those have a second set of
 * wrappers, so that each caller keeps the allocator that it would have had. */

#include "agent/alloc/hw-allocator.h"
#include "agent/alloc/hw-exports.h"

#include <errno.h>
#include <link.h>

#define RETURN_COUNTED(call, size)                                                                 \
  bool is_outermost = hw_wrapper_enter ();                                                         \
  void *result = call;                                                                             \
  return hw_wrapper_leave (is_outermost, result, (size), HW_THIS_FRAME)

static HwAllocator libc_allocator;

/* These two use their caller's frame, which a tail call would leave. */
static inline __attribute__ ((always_inline)) int
align (const HwAllocator *allocator, void **block, size_t alignment, size_t size,
       const HwCallFrame *frame)
{
  bool is_outermost = hw_wrapper_enter ();
  int error = allocator->posix_memalign (block, alignment, size);

  hw_wrapper_leave (is_outermost, error == 0 ? *block : NULL, size, frame);
  return error;
}

/* It counts as a free and a new allocation of the whole size, even if the block stays put. */
static inline __attribute__ ((always_inline)) void *
resize (const HwAllocator *allocator, void *block, size_t size, const HwCallFrame *frame)
{
  bool is_outermost = hw_wrapper_enter ();
  uint64_t receipt = is_outermost && block != NULL ? hw_blocks_count_free (block) : 0;
  void *result = hw_allocator_is_early (block) ? hw_allocator_move_early (block, size)
                                               : allocator->realloc (block, size);

  if (result == NULL && size > 0)
    hw_blocks_undo_free (block, receipt);
  return hw_wrapper_leave (is_outermost, result, size, frame);
}

static inline void
release (const HwAllocator *allocator, void *block)
{
  bool is_outermost;

  if (block == NULL || hw_allocator_is_early (block))
    return;

  /* The loader frees its record of a library once it has unmapped it. Unlike a wrapper for
   * dlclose(), this also sees the libraries that libc unloads by itself. */
  if (_r_debug.r_state == RT_DELETE)
    hw_fingerprint_forget_code ();

  is_outermost = hw_wrapper_enter ();
  if (is_outermost)
    hw_blocks_count_free (block);
  allocator->free (block);
  hw_wrapper_leave (is_outermost, NULL, 0, NULL);
}

#define DEFINE_WRAPPERS(set, allocator)                                                            \
  static void *set##_malloc (size_t size)                                                          \
  {                                                                                                \
    RETURN_COUNTED ((allocator)->malloc (size), size);                                             \
  }                                                                                                \
  static void *set##_calloc (size_t count, size_t size)                                            \
  {                                                                                                \
    RETURN_COUNTED ((allocator)->calloc (count, size), count *size);                               \
  }                                                                                                \
  static void *set##_aligned_alloc (size_t alignment, size_t size)                                 \
  {                                                                                                \
    RETURN_COUNTED ((allocator)->aligned_alloc (alignment, size), size);                           \
  }                                                                                                \
  static void *set##_memalign (size_t alignment, size_t size)                                      \
  {                                                                                                \
    RETURN_COUNTED ((allocator)->memalign (alignment, size), size);                                \
  }                                                                                                \
  static void *set##_valloc (size_t size)                                                          \
  {                                                                                                \
    RETURN_COUNTED ((allocator)->valloc (size), size);                                             \
  }                                                                                                \
  static void *set##_pvalloc (size_t size)                                                         \
  {                                                                                                \
    RETURN_COUNTED ((allocator)->pvalloc (size), size);                                            \
  }                                                                                                \
  static int set##_posix_memalign (void **block, size_t alignment, size_t size)                    \
  {                                                                                                \
    return align (allocator, block, alignment, size, HW_THIS_FRAME);                               \
  }                                                                                                \
  static void *set##_realloc (void *block, size_t size)                                            \
  {                                                                                                \
    return resize (allocator, block, size, HW_THIS_FRAME);                                         \
  }                                                                                                \
  static void set##_free (void *block)                                                             \
  {                                                                                                \
    release (allocator, block);                                                                    \
  }

DEFINE_WRAPPERS (next, hw_allocator_get ())
DEFINE_WRAPPERS (libc, &libc_allocator)

#define EXPORT(name) HW_EXPORT_AS (name, next_##name)
HW_ALLOCATOR_FUNCTIONS (EXPORT)

HW_EXPORT void *
reallocarray (void *block, size_t count, size_t size)
{
  if (__builtin_mul_overflow (count, size, &size)) {
    errno = ENOMEM;
    return NULL;
  }
  return resize (hw_allocator_get (), block, size, HW_THIS_FRAME);
}

void
hw_mallocs_redirect (void)
{
  hw_allocator_find_libc (&libc_allocator);
#define REDIRECT(name)                                                                             \
  hw_exports_redirect (#name, hw_allocator.name, next_##name);                                     \
  if (libc_allocator.name != hw_allocator.name)                                                    \
    hw_exports_redirect (#name, libc_allocator.name, libc_##name);
  HW_ALLOCATOR_FUNCTIONS (REDIRECT)
#undef REDIRECT
}
