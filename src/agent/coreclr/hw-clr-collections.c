/* Collections as events: one for each that GC.CollectionCount() counts, lasting as long as it stops
 * the program.
 *
 * The pause that starts a background collection can hold a younger one too. The runtime reports the
 * end of that one, but neither its start nor its generation, so the pause looks like a blocking
 * collection of generation 2. It is found out by one end too many, once the background collection
 * is over, and its generation is told from what it did to the heap. EventPipe would say, but to
 * enable it doubles the time that a program takes to start. */

#include "agent/core/hw-arch.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/managed/hw-events.h"
#include "wire/hw-event-records.h"

#include <sys/mman.h>

#define GC_INDUCED 1
#define OLDEST_GENERATION 2
#define MAX_MIDDLE_RANGES 64

/* Enough of the heap to see whether generation 1 has been collected. */
typedef struct {
  uint64_t oldest; /* a hash of generation 2's ranges, in any order */
  uint32_t n_middle;
  HwClrGenerationRange middle[MAX_MIDDLE_RANGES];
} Heap;

static const char *const names[] = { "Generation 0", "Generation 1", "Generation 2" };

/* The pause under way, if its start is not 0. The runtime holds a lock throughout. */
static HwEvent pause_so_far;
static Heap heap_before;
/* What the last pause of generation 2 held, should that collection prove to be a background one. */
static HwEvent younger;
static int n_under_way;

/* Returns NULL, or what to give to free_ranges(). */
static HwClrGenerationRange *
read_ranges (uint32_t *n_ranges)
{
  HwClrGenerationRange *ranges = NULL;
  uint32_t n_now;

  if (HW_CLR (GetGenerationBounds, 0, n_ranges, NULL) >= 0 && *n_ranges > 0)
    ranges = hw_map (NULL, *n_ranges * sizeof *ranges, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (ranges != NULL)
    HW_CLR (GetGenerationBounds, *n_ranges, &n_now, ranges);
  else
    *n_ranges = 0;
  return ranges;
}

static void
free_ranges (HwClrGenerationRange *ranges, uint32_t n_ranges)
{
  if (ranges != NULL)
    hw_syscall (SYS_munmap, ranges, n_ranges * sizeof *ranges);
}

static uint64_t
hash_oldest (const HwClrGenerationRange *ranges, uint32_t n_ranges)
{
  uint64_t hash = 0;

  for (uint32_t i = 0; i < n_ranges; i++) {
    if (ranges[i].generation == OLDEST_GENERATION)
      hash += (ranges[i].start | 1) * (ranges[i].length + 1);
  }
  return hash;
}

static void
remember_heap (Heap *heap)
{
  uint32_t n_ranges;
  HwClrGenerationRange *ranges = read_ranges (&n_ranges);

  heap->oldest = hash_oldest (ranges, n_ranges);
  heap->n_middle = 0;
  for (uint32_t i = 0; i < n_ranges && heap->n_middle < MAX_MIDDLE_RANGES; i++) {
    if (ranges[i].generation == 1)
      heap->middle[heap->n_middle++] = ranges[i];
  }
  free_ranges (ranges, n_ranges);
}

static bool
still_holds (const HwClrGenerationRange *ranges, uint32_t n_ranges, const HwClrGenerationRange *old)
{
  for (uint32_t i = 0; i < n_ranges; i++) {
    if (ranges[i].start == old->start && ranges[i].generation == old->generation)
      return ranges[i].length >= old->length;
  }
  return false;
}

/* A collection of generation 0 leaves generation 2 alone, and only adds to generation 1. */
static bool
has_collected_middle (const Heap *before)
{
  uint32_t n_ranges;
  HwClrGenerationRange *ranges = read_ranges (&n_ranges);
  bool is_collected = hash_oldest (ranges, n_ranges) != before->oldest;

  for (uint32_t i = 0; i < before->n_middle && !is_collected; i++)
    is_collected = !still_holds (ranges, n_ranges, &before->middle[i]);
  free_ranges (ranges, n_ranges);
  return is_collected;
}

static void
on_suspend_started (uint32_t reason)
{
  pause_so_far = (HwEvent){ HW_EVENTS_GC };
  if (reason == HW_CLR_SUSPEND_FOR_GC || reason == HW_CLR_SUSPEND_FOR_GC_PREP) {
    pause_so_far.start = hw_events_now ();
    pause_so_far.tid = (uint32_t) hw_syscall (SYS_gettid);
    hw_events_set_work (HW_SAMPLE_COLLECTING, true);
  }
}

static void
on_gc_started (int n_generations, const int32_t *collected, uint32_t reason)
{
  int generation = 0;

  if (pause_so_far.name != NULL) {
    pause_so_far.end = hw_events_now ();
    hw_events_send (&pause_so_far);
    pause_so_far = (HwEvent){ HW_EVENTS_GC, pause_so_far.end, .tid = pause_so_far.tid };
  }
  while (generation < OLDEST_GENERATION && generation + 1 < n_generations &&
         collected[generation + 1])
    generation++;
  if (generation == OLDEST_GENERATION) {
    remember_heap (&heap_before);
    younger.name = NULL;
  }
  __atomic_add_fetch (&n_under_way, 1, __ATOMIC_SEQ_CST);
  pause_so_far.name = names[generation];
  pause_so_far.detail = reason == GC_INDUCED ? "Asked for by the program" : NULL;
}

/* Returns whether a start was left to match it. */
static bool
count_end (void)
{
  int count = __atomic_load_n (&n_under_way, __ATOMIC_SEQ_CST);

  while (count > 0 && !__atomic_compare_exchange_n (&n_under_way, &count, count - 1, true,
                                                    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
    continue;
  return count > 0;
}

/* A background collection ends on a thread of its own, maybe during a younger one's pause, but
 * always before the next of generation 2 starts. */
static void
on_gc_finished (uintptr_t unused)
{
  if (!count_end ()) {
    if (younger.name != NULL)
      hw_events_send (&younger);
    younger.name = NULL;
  } else if (pause_so_far.name == names[OLDEST_GENERATION]) {
    younger = pause_so_far;
    younger.end = hw_events_now ();
    younger.name = names[has_collected_middle (&heap_before)];
    younger.detail = HW_EVENT_BEFORE_BACKGROUND;
  }
}

/* This comes on the thread that began the pause. */
static void
on_resume_started (uintptr_t unused)
{
  hw_events_set_work (HW_SAMPLE_COLLECTING, false);
  if (pause_so_far.name == NULL && pause_so_far.start != 0)
    pause_so_far.name = HW_EVENT_OTHER_PAUSE;
  if (pause_so_far.name != NULL)
    hw_events_send (&pause_so_far);
  pause_so_far = (HwEvent){ HW_EVENTS_GC };
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  if ((settings->events & HW_EVENTS_GC) == 0)
    return false;

  *mask |= HW_CLR_BASIC_GC | HW_CLR_MONITOR_SUSPENDS;
  return true;
}

const HwClrPart hw_clr_collections_part = {
  .start = start,
  .suspend_started = on_suspend_started,
  .resume_started = on_resume_started,
  .gc_started = on_gc_started,
  .gc_finished = on_gc_finished,
};
