#include "agent/alloc/hw-allocator.h"

#include "agent/alloc/hw-alloc-tracker.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

#define EARLY_SIZE ((size_t) 64 * 1024)

/* Each early block follows its size. */
typedef struct {
  _Alignas(16) size_t size;
} EarlyHeader;

HwAllocator hw_allocator;
__thread HwWrapperState hw_wrapper_state;

/* dlsym() can allocate. That must not wake the target's allocator either, which would look for its
 * options before libc has set up the environment. All this happens before there is a second
 * thread. */
static EarlyHeader early[EARLY_SIZE / sizeof (EarlyHeader)];
static size_t n_early;
static bool is_finding;
static const void *next_malloc;

static void *
early_malloc (size_t size)
{
  EarlyHeader *header = &early[n_early];
  size_t n_needed = size / sizeof *header + 2;

  if (n_needed > sizeof early / sizeof *early - n_early)
    return NULL;
  n_early += n_needed;
  header->size = size;
  return header + 1;
}

static void *
early_calloc (size_t count, size_t size)
{
  return __builtin_mul_overflow (count, size, &size) ? NULL : early_malloc (size);
}

static void *
early_realloc (void *block, size_t size)
{
  return block == NULL ? early_malloc (size) : NULL;
}

static void
early_free (void *block)
{
}

bool
hw_allocator_is_early (const void *block)
{
  return (uintptr_t) block - (uintptr_t) early < sizeof early;
}

void *
hw_allocator_move_early (const void *block, size_t size)
{
  size_t old_size = ((const EarlyHeader *) block)[-1].size;
  void *moved = hw_allocator_get ()->malloc (size);

  if (moved != NULL)
    memcpy (moved, block, size < old_size ? size : old_size);
  return moved;
}

static const void *
find_library (const void *address)
{
  Dl_info info;

  return dladdr (address, &info) != 0 ? info.dli_fbase : NULL;
}

bool
hw_allocator_provides (const void *function)
{
  return find_library (function) == find_library (next_malloc);
}

/* A program that only takes malloc()'s address can have a symbol for it too, but an undefined one.
 */
static bool
is_bypassed (void)
{
  const void *first = dlsym (RTLD_DEFAULT, "malloc");
  const ElfW (Sym) *symbol = NULL;
  Dl_info info;

  return dladdr1 (first, &info, (void **) &symbol, RTLD_DL_SYMENT) != 0 && symbol != NULL &&
         symbol->st_shndx != SHN_UNDEF && info.dli_fbase != find_library (early);
}

const HwAllocator *
hw_allocator_find (void)
{
  static const HwAllocator stand_in = {
    .calloc = early_calloc, .free = early_free, .realloc = early_realloc, .malloc = early_malloc
  };
  int saved_errno = errno;
  bool is_outermost;

  if (is_finding)
    return &stand_in;

  is_finding = true;
  is_outermost = hw_wrapper_enter ();
  hw_mmaps_find ();
  next_malloc = dlsym (RTLD_NEXT, "malloc");
  /* Their wrappers rely on arguments being in registers. */
#ifndef __i386__
  hw_operators_find (is_bypassed ());
#endif
  hw_frees_find (is_bypassed ());
  /* A lookup that succeeds also clears what a failed one left for dlerror(). */
#define FIND(name) hw_allocator.name = dlsym (RTLD_NEXT, #name);
  HW_ALLOCATOR_FUNCTIONS (FIND)
#undef FIND
  hw_wrapper_leave (is_outermost, NULL, 0, NULL);
  errno = saved_errno;
  return &hw_allocator;
}

/* Other allocators' symbols have no version. */
void
hw_allocator_find_libc (HwAllocator *libc)
{
#ifdef __i386__
  const char *first = "GLIBC_2.0", *of_posix_memalign = "GLIBC_2.2";
#else
  const char *first = "GLIBC_2.2.5", *of_posix_memalign = first;
#endif

#define FIND(name)                                                                                 \
  libc->name = dlvsym (RTLD_NEXT, #name,                                                           \
                       strcmp (#name, "aligned_alloc") == 0    ? "GLIBC_2.16"                      \
                       : strcmp (#name, "posix_memalign") == 0 ? of_posix_memalign                 \
                                                               : first);
  HW_ALLOCATOR_FUNCTIONS (FIND)
#undef FIND
}

/* It is linked after the core, whose constructor has opened the link by now. */
__attribute__ ((constructor)) static void
check_allocator (void)
{
  HwAllocTracker *tracker = hw_alloc_tracker_get (hw_link_get ());

  hw_allocator_get ();
  if (tracker == NULL)
    return;
  if (is_bypassed ()) {
    hw_alloc_tracker_set_flag (tracker, HW_ALLOC_OWN_ALLOCATOR);
    return;
  }

  hw_blocks_set_observer (hw_arenas_wrap);
  hw_mallocs_redirect ();
  hw_frees_redirect ();
#ifndef __i386__
  hw_operators_redirect ();
#endif
}
