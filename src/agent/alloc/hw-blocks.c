#include "agent/alloc/hw-blocks.h"

#include "agent/alloc/hw-count.h"

static bool is_stopped;

static inline uint32_t
find_site (const HwCount *count, const HwCallFrame *frame)
{
  HwAllocThread *state = count->state;
  uint64_t fingerprint = hw_fingerprint_take (&state->walker, count->link, frame);
  uint32_t site = hw_count_recall (count, fingerprint);
  HwSiteKey key = { 0 };

  if (site != 0)
    return site;

  key.n_frames = hw_walker_walk_here (&state->walker, count->link, state->frames,
                                      count->link->settings.depth + HW_SPARE_FRAMES, &key.complete);
  /* A walk that could not be reported this time may be the next. */
  key.complete &= key.n_frames > 0;
  return hw_count_intern_site (count, &key, key.n_frames > 0 ? fingerprint : 0);
}

void
hw_blocks_count (const void *block, size_t size, const HwCallFrame *frame)
{
  HwWeight weight;
  HwCount count;

  if (__atomic_load_n (&is_stopped, __ATOMIC_RELAXED) || !hw_count_begin (&count))
    return;

  weight = hw_count_weigh (&count, size);
  if (weight.count > 0)
    hw_ledger_add_block (count.ledger, find_site (&count, frame), weight, block);
  hw_count_end (&count);
}

static inline HwLedger *
get_ledger (void)
{
  return __atomic_load_n (&is_stopped, __ATOMIC_RELAXED) ? NULL : hw_ledger_get (hw_link_get ());
}

uint64_t
hw_blocks_count_free (const void *block)
{
  HwLedger *ledger = get_ledger ();

  return ledger != NULL ? hw_ledger_remove_block (ledger, block) : 0;
}

void
hw_blocks_undo_free (const void *block, uint64_t receipt)
{
  HwLedger *ledger = get_ledger ();

  if (ledger != NULL && receipt != 0)
    hw_ledger_restore_block (ledger, block, receipt);
}

void
hw_blocks_stop (void)
{
  __atomic_store_n (&is_stopped, true, __ATOMIC_RELAXED);
}
