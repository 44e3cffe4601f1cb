#include "agent/alloc/hw-blocks.h"

#include "agent/alloc/hw-alloc-counter.h"

static bool is_stopped;

static inline uint32_t
find_site (const HwAllocCounter *count, const HwCallFrame *frame)
{
  HwAllocThread *state = count->state;
  uint64_t fingerprint = hw_fingerprint_take (&state->walker, count->link, frame);
  uint32_t site = hw_alloc_counter_recall (count, fingerprint);
  HwSiteKey key = { 0 };

  if (site != 0)
    return site;

  key.n_frames = hw_walker_walk_here (&state->walker, count->link, state->frames,
                                      count->link->settings.depth + HW_SPARE_FRAMES, &key.complete);
  /* A walk that could not be reported this time may be the next. */
  key.complete &= key.n_frames > 0;
  return hw_alloc_counter_intern_site (count, &key, key.n_frames > 0 ? fingerprint : 0);
}

void
hw_blocks_count (const void *block, size_t size, const HwCallFrame *frame)
{
  HwWeight weight;
  HwAllocCounter count;

  if (__atomic_load_n (&is_stopped, __ATOMIC_RELAXED) || !hw_alloc_counter_begin (&count))
    return;

  weight = hw_alloc_counter_weigh (&count, size);
  if (weight.count > 0)
    hw_alloc_tracker_add_block (count.tracker, find_site (&count, frame), weight, block);
  hw_alloc_counter_end (&count);
}

static inline HwAllocTracker *
get_tracker (void)
{
  return __atomic_load_n (&is_stopped, __ATOMIC_RELAXED) ? NULL
                                                         : hw_alloc_tracker_get (hw_link_get ());
}

uint64_t
hw_blocks_count_free (const void *block)
{
  HwAllocTracker *tracker = get_tracker ();

  return tracker != NULL ? hw_alloc_tracker_remove_block (tracker, block) : 0;
}

void
hw_blocks_undo_free (const void *block, uint64_t receipt)
{
  HwAllocTracker *tracker = get_tracker ();

  if (tracker != NULL && receipt != 0)
    hw_alloc_tracker_restore_block (tracker, block, receipt);
}

void
hw_blocks_stop (void)
{
  __atomic_store_n (&is_stopped, true, __ATOMIC_RELAXED);
}
