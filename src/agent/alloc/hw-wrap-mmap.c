/* Stands in front of mmap(), mremap() and munmap(). What an allocator maps for its blocks is inside
 * another wrapper, and is not counted again. Pages are given up before the call that unmaps them,
 * since another thread may be given their address at once. */

/* Both forms of mmap() are wrapped, each under its own name. */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS

#include "agent/alloc/hw-allocator.h"
#include "agent/alloc/hw-mappings.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>

#define FUNCTIONS(X) X (mmap) X (mmap64) X (mremap) X (munmap)

#define DECLARE(name) static __typeof__ (name) *next_##name;
FUNCTIONS (DECLARE)

void
hw_mmaps_find (void)
{
#define FIND(name) next_##name = dlsym (RTLD_NEXT, #name);
  FUNCTIONS (FIND)
}

static bool
enter (void)
{
  hw_allocator_get ();
  return hw_wrapper_enter ();
}

static size_t
round_to_pages (size_t size)
{
  return (size + HW_PAGE_SIZE - 1) & -(size_t) HW_PAGE_SIZE;
}

/* Addresses that are only reserved hold no memory, but may replace some that did. */
static inline __attribute__ ((always_inline)) void *
leave_mapped (bool is_outermost, void *start, size_t size, int protection, const HwCallFrame *frame)
{
  int saved_errno = errno;

  size = round_to_pages (size);
  if (is_outermost && start != MAP_FAILED)
    hw_mappings_assign ((uintptr_t) start, size,
                        protection != PROT_NONE ? hw_blocks_count_mapping (size, frame) : 0);
  hw_wrapper_leave (is_outermost, NULL, 0, NULL);
  errno = saved_errno;
  return start;
}

#define DEFINE_MMAP(name, Offset)                                                                  \
  HW_EXPORT void *name (void *hint, size_t size, int protection, int flags, int fd, Offset offset) \
  {                                                                                                \
    bool is_outermost = enter ();                                                                  \
    void *start = next_##name (hint, size, protection, flags, fd, offset);                         \
                                                                                                   \
    return leave_mapped (is_outermost, start, size, protection, HW_THIS_FRAME);                    \
  }

DEFINE_MMAP (mmap, off_t)
DEFINE_MMAP (mmap64, off64_t)

HW_EXPORT int
munmap (void *start, size_t size)
{
  bool is_outermost = enter ();
  int result;

  if (is_outermost && (uintptr_t) start % HW_PAGE_SIZE == 0)
    hw_mappings_assign ((uintptr_t) start, round_to_pages (size), 0);
  result = next_munmap (start, size);
  hw_wrapper_leave (is_outermost, NULL, 0, NULL);
  return result;
}

/* As with realloc(), the whole of the new size counts. */
HW_EXPORT void *
mremap (void *old, size_t old_size, size_t size, int flags, ...)
{
  bool is_outermost = enter ();
  bool gives_up = is_outermost && (flags & MREMAP_DONTUNMAP) == 0;
  uint32_t site = gives_up ? hw_mappings_assign ((uintptr_t) old, round_to_pages (old_size), 0) : 0;
  va_list arguments;
  void *start;

  va_start (arguments, flags);
  start = next_mremap (old, old_size, size, flags,
                       (flags & (MREMAP_FIXED | MREMAP_DONTUNMAP)) != 0 ? va_arg (arguments, void *)
                                                                        : NULL);
  va_end (arguments);

  if (start == MAP_FAILED && site != 0)
    hw_mappings_assign ((uintptr_t) old, round_to_pages (old_size), site);
  return leave_mapped (is_outermost, start, size, site != 0 ? PROT_READ : PROT_NONE, HW_THIS_FRAME);
}
