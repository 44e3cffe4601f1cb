/* Stands in front of the malloc() family. A free is counted before it happens, since another thread
 * may be given the same address at once. */

#include "agent/alloc/hw-allocator.h"

#include <errno.h>
#include <link.h>

#define RETURN_COUNTED(call, size)                                                                 \
  bool is_outermost = hw_wrapper_enter ();                                                         \
  void *result = hw_allocator_get ()->call;                                                        \
  return hw_wrapper_leave (is_outermost, result, (size), HW_THIS_FRAME)

HW_EXPORT void *
malloc (size_t size)
{
  RETURN_COUNTED (malloc (size), size);
}

HW_EXPORT void *
calloc (size_t count, size_t size)
{
  RETURN_COUNTED (calloc (count, size), count * size);
}

HW_EXPORT void *
aligned_alloc (size_t alignment, size_t size)
{
  RETURN_COUNTED (aligned_alloc (alignment, size), size);
}

HW_EXPORT void *
memalign (size_t alignment, size_t size)
{
  RETURN_COUNTED (memalign (alignment, size), size);
}

HW_EXPORT void *
valloc (size_t size)
{
  RETURN_COUNTED (valloc (size), size);
}

HW_EXPORT void *
pvalloc (size_t size)
{
  RETURN_COUNTED (pvalloc (size), size);
}

HW_EXPORT int
posix_memalign (void **block, size_t alignment, size_t size)
{
  bool is_outermost = hw_wrapper_enter ();
  int error = hw_allocator_get ()->posix_memalign (block, alignment, size);

  hw_wrapper_leave (is_outermost, error == 0 ? *block : NULL, size, HW_THIS_FRAME);
  return error;
}

/* It counts as a free and a new allocation of the whole size, even if the block stays put. */
static void *
resize (void *block, size_t size, const HwCallFrame *frame)
{
  bool is_outermost = hw_wrapper_enter ();
  uint64_t receipt = is_outermost && block != NULL ? hw_blocks_count_free (block) : 0;
  void *result = hw_allocator_is_early (block) ? hw_allocator_move_early (block, size)
                                               : hw_allocator_get ()->realloc (block, size);

  if (result == NULL && size > 0)
    hw_blocks_undo_free (block, receipt);
  return hw_wrapper_leave (is_outermost, result, size, frame);
}

HW_EXPORT void *
realloc (void *block, size_t size)
{
  return resize (block, size, HW_THIS_FRAME);
}

HW_EXPORT void *
reallocarray (void *block, size_t count, size_t size)
{
  if (__builtin_mul_overflow (count, size, &size)) {
    errno = ENOMEM;
    return NULL;
  }
  return resize (block, size, HW_THIS_FRAME);
}

HW_EXPORT void
free (void *block)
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
  hw_allocator_get ()->free (block);
  hw_wrapper_leave (is_outermost, NULL, 0, NULL);
}
