#include "agent/core/hw-footprint.h"

#include "agent/core/hw-maps.h"
#include "agent/core/hw-signal.h"
#include "agent/core/hw-thread.h"

#include <errno.h>
#include <sys/mman.h>

typedef struct {
  uintptr_t start;
  uintptr_t end;
} Range;

typedef struct {
  int flags; /* of mlock2(), or -1 only to measure */
  uint64_t size;
} Locking;

static struct rlimit64 asked_limit, real_limit;

static void
keep_first (Range *first, uintptr_t from, const void *start, size_t size)
{
  if ((uintptr_t) start + size > from && (uintptr_t) start < first->start)
    *first = (Range){ (uintptr_t) start, (uintptr_t) start + size };
}

/* Returns the first of the agent's large mappings that ends after @from, or an empty last one. */
static Range
find_own_range (uintptr_t from)
{
  Range first = { UINTPTR_MAX, UINTPTR_MAX };
  const HwLink *link = hw_link_get ();
  struct dl_find_object object;

  if (link != NULL)
    keep_first (&first, from, link->shared, hw_shared_size (&link->settings));
  if (_dl_find_object (&real_limit, &object) == 0)
    keep_first (&first, from, object.dlfo_map_start,
                (char *) object.dlfo_map_end - (char *) object.dlfo_map_start);
  for (const HwThreadState *thread = hw_thread_get_all (); thread != NULL; thread = thread->next)
    keep_first (&first, from, (char *) thread->own_stack.ss_sp - HW_PAGE_SIZE, thread->mapped_size);
  return first;
}

#define FOR_EACH_OWN_RANGE(range)                                                                  \
  for (Range range = find_own_range (0); (range).start != UINTPTR_MAX;                             \
       (range) = find_own_range ((range).end))

/* The kernel joins neighbouring mappings, so one may be partly ours. */
static void
lock_mapping (uintptr_t start, uintptr_t end, void *data)
{
  Locking *locking = data;

  while (start < end) {
    Range own = find_own_range (start);
    uintptr_t stop = own.start < end ? own.start : end;

    if (stop > start) {
      locking->size += stop - start;
      if (locking->flags >= 0)
        hw_syscall (SYS_mlock2, start, stop - start, locking->flags);
    }
    start = own.end;
  }
}

/* The kernel compares the size of all mappings with the limit, so this locks them one by one. */
static long
lock_piecemeal (int flags)
{
  struct rlimit64 limit = { 0 };
  Locking locking = { -1 };

  hw_syscall (SYS_prlimit64, 0, RLIMIT_MEMLOCK, NULL, &limit);
  hw_maps_for_each (lock_mapping, &locking);
  if (locking.size == 0 || locking.size > limit.rlim_cur)
    return -ENOMEM;

  locking.flags = (flags & MCL_ONFAULT) != 0 ? MLOCK_ONFAULT : 0;
  hw_maps_for_each (lock_mapping, &locking);
  return (flags & MCL_FUTURE) != 0 ? hw_syscall (SYS_mlockall, flags & ~MCL_CURRENT) : 0;
}

long
hw_footprint_lock_all (int flags)
{
  long result;

  if ((flags & MCL_FUTURE) != 0)
    hw_map_avoid_locking ();
  result = hw_syscall6 (SYS_mlockall, flags, 0, 0, 0, 0, 0);
  if (result == -ENOMEM)
    return lock_piecemeal (flags);

  FOR_EACH_OWN_RANGE (range)
  hw_syscall (SYS_munlock, range.start, range.end - range.start);
  return result;
}

static rlim64_t
widen (rlim64_t asked, uint64_t size, rlim64_t most)
{
  return asked >= most ? asked : most - asked > size ? asked + size : most;
}

struct rlimit64
hw_footprint_widen_limit (struct rlimit64 asked)
{
  struct rlimit64 now = { 0 };
  uint64_t size = 0;

  if (!hw_signal_in_own_process () || asked.rlim_cur > asked.rlim_max)
    return asked;

  FOR_EACH_OWN_RANGE (range)
  size += range.end - range.start;
  hw_syscall (SYS_prlimit64, 0, RLIMIT_AS, NULL, &now);
  asked_limit = asked;
  real_limit = (struct rlimit64){ widen (asked.rlim_cur, size, now.rlim_max),
                                  widen (asked.rlim_max, size, now.rlim_max) };
  return real_limit;
}

struct rlimit64
hw_footprint_narrow_limit (struct rlimit64 real)
{
  return real.rlim_cur == real_limit.rlim_cur && real.rlim_max == real_limit.rlim_max ? asked_limit
                                                                                      : real;
}

void
hw_footprint_restore_limit (void)
{
  struct rlimit64 limit = { 0 };

  if (real_limit.rlim_cur != asked_limit.rlim_cur &&
      hw_syscall (SYS_prlimit64, 0, RLIMIT_AS, NULL, &limit) == 0) {
    limit = hw_footprint_narrow_limit (limit);
    hw_syscall (SYS_prlimit64, 0, RLIMIT_AS, &limit, NULL);
  }
}
