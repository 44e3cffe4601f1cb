#include "agent/alloc/hw-mappings.h"

#include "agent/alloc/hw-alloc-tracker.h"
#include "agent/alloc/hw-lock.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

typedef struct {
  uintptr_t start;
  uintptr_t end;
  uint32_t site;
} Range;

/* A fork wipes it, as it does the tracker. */
typedef struct {
  HwLock lock;
  size_t n_ranges;
  size_t size;   /* in bytes */
  Range *ranges; /* the highest first, since the kernel hands addresses out downward */
} Table;

static Table *current;

static Table *
get_table (bool is_needed)
{
  Table *self = __atomic_load_n (&current, __ATOMIC_ACQUIRE);

  return self != NULL || !is_needed ? self : hw_map_once ((void **) &current, sizeof *self);
}

/* It starts small, since it counts against the limits on the program's address space. */
static bool
make_room (Table *self, size_t n_ranges)
{
  size_t size = MAX (2 * self->size, HW_PAGE_SIZE);
  Range *ranges;

  if (self->ranges != NULL && n_ranges * sizeof (Range) <= self->size)
    return true;
  ranges = hw_map (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (ranges == NULL)
    return false;

  hw_syscall (SYS_madvise, ranges, size, MADV_DONTFORK);
  if (self->ranges != NULL) {
    memcpy (ranges, self->ranges, self->n_ranges * sizeof (Range));
    hw_syscall (SYS_munmap, self->ranges, self->size);
  }
  self->ranges = ranges;
  self->size = size;
  return true;
}

/* Returns the first range that starts below @end. */
static size_t
find_below (const Table *self, uintptr_t end)
{
  size_t low = 0, high = self->n_ranges;

  while (low < high) {
    size_t middle = (low + high) / 2;

    if (self->ranges[middle].start < end)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

static uint32_t
assign (Table *self, HwAllocTracker *tracker, Range new)
{
  size_t first = find_below (self, new.end), last = first;
  Range pieces[3];
  size_t n_pieces = 0;
  uint32_t old_site;

  while (last < self->n_ranges && self->ranges[last].end > new.start)
    last++;
  old_site =
      last > first && self->ranges[last - 1].start <= new.start ? self->ranges[last - 1].site : 0;

  if (last > first && self->ranges[first].end > new.end)
    pieces[n_pieces++] = (Range){ new.end, self->ranges[first].end, self->ranges[first].site };
  if (new.site != 0)
    pieces[n_pieces++] = new;
  if (last > first && self->ranges[last - 1].start < new.start)
    pieces[n_pieces++] = (Range){ self->ranges[last - 1].start, new.start, old_site };
  if (!make_room (self, self->n_ranges - (last - first) + n_pieces)) {
    hw_alloc_tracker_set_flag (tracker, HW_ALLOC_NO_MEMORY);
    return old_site;
  }

  for (const Range *old = self->ranges + first; old < self->ranges + last; old++)
    hw_alloc_tracker_add_mapped (
        tracker, old->site, -(uint64_t) (MIN (old->end, new.end) - MAX (old->start, new.start)));
  if (new.site != 0)
    hw_alloc_tracker_add_mapped (tracker, new.site, new.end - new.start);

  memmove (self->ranges + first + n_pieces, self->ranges + last,
           (self->n_ranges - last) * sizeof (Range));
  memcpy (self->ranges + first, pieces, n_pieces * sizeof (Range));
  self->n_ranges += n_pieces - (last - first);
  return old_site;
}

uint32_t
hw_mappings_assign (uintptr_t start, size_t size, uint32_t site)
{
  HwAllocTracker *tracker = hw_alloc_tracker_get (hw_link_get ());
  Table *self = tracker != NULL ? get_table (site != 0) : NULL;

  if (self == NULL && tracker != NULL && site != 0)
    hw_alloc_tracker_set_flag (tracker, HW_ALLOC_NO_MEMORY);
  if (self == NULL || start + size <= start)
    return 0;

  hw_lock (&self->lock);
  site = assign (self, tracker, (Range){ start, start + size, site });
  hw_unlock (&self->lock);
  return site;
}
