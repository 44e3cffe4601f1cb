#include "agent/alloc/hw-alloc.h"

#include "agent/alloc/hw-table.h"
#include "agent/core/hw-thread.h"

#include <sys/mman.h>

#define MAX_KNOWN_STACKS (1 << 20)

/* It goes with an HwThread, from one thread to the next. The walker is not the sampler's, whose
 * handler may interrupt it. */
struct _HwAllocThread {
  HwTable known; /* fingerprint → site, for the three below */
  uint32_t tid;
  uint32_t serial;
  uint32_t era;

  int64_t bytes_to_skip;
  uint64_t random;

  HwFrameWord *frames;
  HwWalker walker;
};

/* What one count needs. */
typedef struct {
  const HwLink *link;
  HwLedger *ledger;
  HwAllocThread *state;
  HwThread *borrowed;
} Count;

static bool counts_objects;

static uint64_t
draw (HwAllocThread *self, uint64_t limit)
{
  self->random += UINT64_C (0x9e3779b97f4a7c15);
  return hw_hash_add (hw_hash_add (0, self->random), 1) % limit;
}

static HwAllocThread *
map_state (const HwLink *link)
{
  size_t cache_size = hw_unwind_cache_size ();
  size_t size = cache_size + sizeof (HwAllocThread) +
                (link->settings.depth + HW_SPARE_FRAMES) * sizeof (HwFrameWord);
  char *bytes =
      hw_map (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
  HwAllocThread *self;

  if (bytes == NULL) {
    hw_link_notice (link, HW_NOTICE_NO_MEMORY, 0);
    return NULL;
  }
  self = (HwAllocThread *) (bytes + cache_size);
  self->walker.cache = (HwUnwindCache *) bytes;
  self->frames = (HwFrameWord *) (self + 1);
  return self;
}

static __attribute__ ((noinline)) void
reset_state (HwAllocThread *self, const HwLink *link, uint32_t tid, uint32_t era)
{
  /* A forked child does not have the table's memory. */
  if (self->serial != link->serial)
    self->known = (HwTable){ 0 };
  hw_table_clear (&self->known);

  if (self->tid != tid && link->settings.alloc_interval != 0) {
    self->random = hw_read_clock (CLOCK_MONOTONIC);
    self->bytes_to_skip = (int64_t) draw (self, link->settings.alloc_interval);
  }
  self->tid = tid;
  self->serial = link->serial;
  self->era = era;
}

static inline void
end_count (const Count *count)
{
  if (count->borrowed != NULL)
    hw_thread_release (count->borrowed);
}

static inline bool
begin_count (Count *count)
{
  const HwLink *link = hw_link_get ();
  HwThread *thread = hw_thread_get ();
  uint32_t era = hw_fingerprint_get_era ();
  HwAllocThread *state;
  uint32_t tid;

  *count = (Count){ link, hw_ledger_get (link) };
  if (count->ledger == NULL || hw_link_is_paused (link))
    return false;

  /* libc starts threads of its own, and any thread can allocate after we have let go of it. */
  tid = thread != NULL ? thread->tid : (uint32_t) hw_syscall (SYS_gettid);
  if (thread == NULL &&
      ((link->settings.flags & HW_SETTING_THREADS) != 0 || tid == hw_syscall (SYS_getpid)))
    thread = count->borrowed = hw_thread_acquire (link);
  if (thread == NULL)
    return false;

  if (thread->alloc == NULL && (thread->alloc = map_state (link)) == NULL) {
    end_count (count);
    return false;
  }
  state = count->state = thread->alloc;
  if (state->tid != tid || state->serial != link->serial || state->era != era)
    reset_state (state, link, tid, era);
  state->walker.stack_low = count->borrowed == NULL ? thread->walker.stack_low : 0;
  state->walker.stack_high = count->borrowed == NULL ? thread->walker.stack_high : 0;
  return true;
}

/* Marks are laid along the bytes that a thread allocates, at random distances that average the
 * interval, and each stands for that many bytes. A block as large as the interval is always taken,
 * for just what it is. A count of 0 means that the allocation is passed over. */
static inline HwWeight
weigh (const Count *count, size_t size)
{
  uint64_t interval = count->link->settings.alloc_interval;
  HwAllocThread *state = count->state;
  uint64_t bytes = 0;

  if (size >= interval)
    return (HwWeight){ size, 1 };

  state->bytes_to_skip -= (int64_t) size;
  while (state->bytes_to_skip < 0) {
    state->bytes_to_skip += (int64_t) (1 + draw (state, 2 * interval - 1));
    bytes += interval;
  }
  return (HwWeight){ bytes, bytes > 0 ? (bytes + draw (state, size)) / size : 0 };
}

static uint32_t
read_site (const Count *count, HwStackReader read_stack, uint32_t type, bool is_managed)
{
  HwAllocThread *state = count->state;
  size_t depth = count->link->settings.depth;
  HwSiteKey key = {
    .frames = state->frames, .tid = state->tid, .type = type, .is_managed = is_managed
  };

  key.n_frames = read_stack (&state->walker, count->link, state->frames, depth + HW_SPARE_FRAMES,
                             &key.complete);
  if (key.n_frames > depth) {
    key.n_frames = depth;
    key.complete = false;
  }
  return hw_ledger_intern_site (count->ledger, &key);
}

static inline uint32_t
find_native_site (const Count *count, const HwCallFrame *frame)
{
  HwAllocThread *state = count->state;
  uint64_t fingerprint = hw_fingerprint_take (&state->walker, count->link, frame);
  uint32_t site = fingerprint != 0 ? hw_table_lookup (&state->known, fingerprint) : 0;
  uint64_t *place;

  if (site != 0)
    return site;

  site = read_site (count, hw_walker_walk_here, 0, false);
  if (state->known.length == MAX_KNOWN_STACKS)
    hw_table_clear (&state->known);
  if (fingerprint != 0 && (place = hw_table_intern (&state->known, fingerprint)) != NULL)
    *place = site;
  return site;
}

void
hw_alloc_count_block (const void *block, size_t size, const HwCallFrame *frame)
{
  HwWeight weight;
  Count count;

  if (__atomic_load_n (&counts_objects, __ATOMIC_RELAXED) || !begin_count (&count))
    return;

  weight = weigh (&count, size);
  if (weight.count > 0)
    hw_ledger_add_block (count.ledger, find_native_site (&count, frame), weight, block);
  end_count (&count);
}

static inline HwLedger *
get_ledger_for_blocks (void)
{
  return __atomic_load_n (&counts_objects, __ATOMIC_RELAXED) ? NULL
                                                             : hw_ledger_get (hw_link_get ());
}

uint64_t
hw_alloc_count_free (const void *block)
{
  HwLedger *ledger = get_ledger_for_blocks ();

  return ledger != NULL ? hw_ledger_remove_block (ledger, block) : 0;
}

void
hw_alloc_undo_free (const void *block, uint64_t receipt)
{
  HwLedger *ledger = get_ledger_for_blocks ();

  if (ledger != NULL && receipt != 0)
    hw_ledger_restore_block (ledger, block, receipt);
}

bool
hw_alloc_switch_to_objects (void)
{
  HwLedger *ledger = hw_ledger_get (hw_link_get ());

  if (ledger == NULL)
    return false;

  __atomic_store_n (&counts_objects, true, __ATOMIC_RELAXED);
  hw_ledger_set_flag (ledger, HW_ALLOC_MANAGED);
  return true;
}

void
hw_alloc_count_object (uint32_t type, size_t size, HwStackReader read_stack)
{
  HwWeight weight;
  Count count;

  if (!begin_count (&count))
    return;

  weight = weigh (&count, size);
  if (weight.count > 0)
    hw_ledger_add_object (count.ledger, read_site (&count, read_stack, type, true), weight);
  end_count (&count);
}
