#include "agent/alloc/hw-blocks.h"

#include "agent/alloc/hw-alloc-counter.h"

/* An interpreter runs many stacks of its own on one native stack. That is then known by a number
 * above every site's, plus the interpreter's, and the site is known by a hash of both stacks. */
#define INTERPRETED (1u << HW_ALLOC_SITE_BITS)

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

static inline uint32_t
find_site (const HwAllocCounter *count, const HwCallFrame *frame)
{
  HwAllocThread *state = count->state;
  uint64_t fingerprint = hw_fingerprint_take (&state->walker, count->link, frame);
  uint32_t site = hw_alloc_counter_recall (count, fingerprint);
  HwSiteKey key = { 0 };

  if (site > INTERPRETED)
    site =
        hw_alloc_counter_recall (count, add_interpreted (state, fingerprint, site - INTERPRETED));
  if (site != 0)
    return site;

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

  if (__atomic_load_n (&is_stopped, __ATOMIC_RELAXED) || !hw_alloc_counter_begin (&count))
    return;

  weight = hw_alloc_counter_weigh (&count, size);
  if (weight.count > 0 && hw_interpreter_is_exiting ())
    hw_alloc_tracker_add_object (count.tracker, find_site (&count, frame), weight);
  else if (weight.count > 0)
    hw_alloc_tracker_add_block (count.tracker, find_site (&count, frame), weight, block);
  hw_alloc_counter_end (&count);
}

/* An interpreter frees all that a script has left, so the heap is kept as it was before that. */
static inline HwAllocTracker *
get_tracker (void)
{
  return __atomic_load_n (&is_stopped, __ATOMIC_RELAXED) || hw_interpreter_is_exiting ()
             ? NULL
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
