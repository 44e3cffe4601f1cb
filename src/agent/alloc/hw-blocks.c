#include "agent/alloc/hw-blocks.h"

#include "agent/alloc/hw-alloc-counter.h"

/* An interpreter runs many stacks of its own on one native stack. That is then known by a number
 * above every site's, plus the interpreter's, and the site is known by a hash of both stacks. */
#define INTERPRETED (1u << HW_ALLOC_SITE_BITS)

/* The thread's latest allocation, which is temporary if the thread frees it before its next. */
static __thread struct {
  const void *block;
  uint32_t site;
  uint32_t count;
} latest;

static bool is_stopped;
static HwInterpreterObserver observer;

void
hw_blocks_set_observer (HwInterpreterObserver observe)
{
  observer = observe;
}

static uint64_t
add_interpreted (HwAllocThread *state, uint64_t fingerprint, unsigned interpreter)
{
  uint64_t hash = hw_interpreter_hash_stack (&state->walker.interpreter, interpreter);

  return hash != 0 ? hw_hash_add (fingerprint, hash) : 0;
}

static __attribute__ ((noinline)) uint64_t
note_interpreter (HwAllocThread *state, uint64_t fingerprint)
{
  HwInterpreterState *interpreter = &state->walker.interpreter;
  uint64_t *place;

  if (observer != NULL)
    observer (interpreter);
  if (fingerprint == 0 || (place = hw_word_map_intern (&state->known, fingerprint)) == NULL)
    return 0;
  *place = INTERPRETED + interpreter->found;
  return add_interpreted (state, fingerprint, interpreter->found);
}

/* Only mappings have no @size. */
static inline __attribute__ ((always_inline)) uint32_t
find_site (const HwAllocCounter *count, uint32_t size, const HwCallFrame *frame)
{
  HwAllocThread *state = count->state;
  uint64_t stack = hw_fingerprint_take (&state->walker, count->link, frame);
  uint64_t fingerprint = stack != 0 ? hw_hash_add (stack, size) : 0;
  uint32_t site = hw_alloc_counter_recall (count, fingerprint);
  HwSiteKey key;

  if (site > INTERPRETED)
    site =
        hw_alloc_counter_recall (count, add_interpreted (state, fingerprint, site - INTERPRETED));
  if (site != 0)
    return site;

  key = (HwSiteKey){ .kind = size != HW_SIZE_UNKNOWN ? HW_SITE_BLOCKS : HW_SITE_MAPPINGS,
                     .size = size };
  key.n_frames = hw_walker_walk_here (&state->walker, count->link, state->frames,
                                      count->link->settings.depth + HW_SPARE_FRAMES, &key.complete);
  if (state->walker.interpreter.found != 0)
    fingerprint = note_interpreter (state, fingerprint);
  /* A walk that could not be reported this time may be the next. */
  key.complete &= key.n_frames > 0;
  return hw_alloc_counter_intern_site (count, &key, key.n_frames > 0 ? fingerprint : 0);
}

void
hw_blocks_count (const void *block, size_t size, const HwCallFrame *frame)
{
  HwWeight weight;
  HwAllocCounter count;

  latest.block = NULL;
  if (__atomic_load_n (&is_stopped, __ATOMIC_RELAXED) || !hw_alloc_counter_begin (&count))
    return;

  weight = hw_alloc_counter_weigh (&count, size);
  if (weight.count > 0) {
    latest.site = find_site (&count, hw_size_class_of (size), frame);
    latest.count = (uint32_t) weight.count;
    latest.block = block;
    if (hw_interpreter_is_exiting ())
      hw_alloc_tracker_add (count.tracker, latest.site, weight);
    else
      hw_alloc_tracker_add_block (count.tracker, latest.site, weight, block);
  }
  hw_alloc_counter_end (&count);
}

uint32_t
hw_blocks_count_mapping (size_t size, const HwCallFrame *frame)
{
  HwAllocCounter count;
  uint32_t site;

  if (__atomic_load_n (&is_stopped, __ATOMIC_RELAXED) || !hw_alloc_counter_begin (&count))
    return 0;

  site = find_site (&count, HW_SIZE_UNKNOWN, frame);
  hw_alloc_tracker_add (count.tracker, site, (HwWeight){ size, 1 });
  hw_alloc_counter_end (&count);
  return site;
}

/* An interpreter frees all that a script has left, so the heap is kept as it was before that. */
static inline HwAllocTracker *
get_tracker (void)
{
  return __atomic_load_n (&is_stopped, __ATOMIC_RELAXED) || hw_interpreter_is_exiting ()
             ? NULL
             : hw_alloc_tracker_get (hw_link_get ());
}

/* Another thread may have freed the latest block, and been given its address. */
static inline bool
is_latest (const void *block, uint64_t receipt)
{
  return block == latest.block && hw_receipt_get_site (receipt) == latest.site;
}

uint64_t
hw_blocks_count_free (const void *block)
{
  HwAllocTracker *tracker = get_tracker ();
  uint64_t receipt = tracker != NULL ? hw_alloc_tracker_remove_block (tracker, block) : 0;

  if (is_latest (block, receipt))
    hw_alloc_tracker_add_temporary (tracker, latest.site, latest.count);
  return receipt;
}

void
hw_blocks_undo_free (const void *block, uint64_t receipt)
{
  HwAllocTracker *tracker = get_tracker ();

  if (tracker == NULL || receipt == 0)
    return;
  hw_alloc_tracker_restore_block (tracker, block, receipt);
  if (is_latest (block, receipt))
    hw_alloc_tracker_add_temporary (tracker, latest.site, -(uint64_t) latest.count);
}

void
hw_blocks_stop (void)
{
  __atomic_store_n (&is_stopped, true, __ATOMIC_RELAXED);
}
