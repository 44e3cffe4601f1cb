#include "agent/alloc/hw-alloc-counter.h"

#include "agent/alloc/hw-fingerprint.h"

#include <sys/mman.h>

#define MAX_KNOWN_STACKS (1 << 20)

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
  size_t n_frames = link->settings.depth + HW_SPARE_FRAMES + 1;
  size_t size = cache_size + sizeof (HwAllocThread) +
                n_frames * (2 * sizeof (HwFrameWord) + sizeof (uintptr_t));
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
  self->hidden = self->frames + n_frames;
  self->trace = (uintptr_t *) (self->hidden + n_frames);
  return self;
}

static __attribute__ ((noinline)) void
reset_state (HwAllocThread *self, const HwLink *link, uint32_t tid, uint32_t generation)
{
  /* A forked child does not have the table's memory. */
  if (self->serial != link->serial)
    self->known = (HwWordMap){ 0 };
  hw_word_map_clear (&self->known);

  if (self->tid != tid && link->settings.alloc_interval != 0) {
    self->random = hw_read_clock (CLOCK_MONOTONIC);
    self->bytes_to_skip = (int64_t) draw (self, link->settings.alloc_interval);
  }
  self->tid = tid;
  self->serial = link->serial;
  self->generation = generation;
}

bool
hw_alloc_counter_begin (HwAllocCounter *self)
{
  const HwLink *link = hw_link_get ();
  HwThreadState *thread = hw_thread_get ();
  uint32_t generation = hw_fingerprint_get_generation ();
  HwAllocThread *state;
  uint32_t tid;

  *self = (HwAllocCounter){ link, hw_alloc_tracker_get (link) };
  if (self->tracker == NULL || hw_link_is_paused (link) || (thread == NULL && hw_thread_is_own ()))
    return false;

  /* libc starts threads of its own, and any thread can allocate after we have let go of it. */
  tid = thread != NULL ? thread->tid : (uint32_t) hw_syscall (SYS_gettid);
  if (thread == NULL &&
      ((link->settings.flags & HW_SETTING_THREADS) != 0 || (long) tid == hw_syscall (SYS_getpid)))
    thread = self->borrowed = hw_thread_acquire (link);
  if (thread == NULL)
    return false;

  if (thread->alloc == NULL && (thread->alloc = map_state (link)) == NULL) {
    hw_alloc_counter_end (self);
    return false;
  }
  state = self->state = thread->alloc;
  if (state->tid != tid || state->serial != link->serial || state->generation != generation)
    reset_state (state, link, tid, generation);
  state->walker.stack_low = self->borrowed == NULL ? thread->walker.stack_low : 0;
  state->walker.stack_high = self->borrowed == NULL ? thread->walker.stack_high : 0;
  return true;
}

/* Marks are laid along the bytes that a thread allocates, at random distances that average the
 * interval, and each stands for that many bytes. */
HwWeight
hw_alloc_counter_sample (const HwAllocCounter *self, size_t size)
{
  uint64_t interval = self->link->settings.alloc_interval;
  HwAllocThread *state = self->state;
  uint64_t bytes = 0;

  state->bytes_to_skip -= (int64_t) size;
  while (state->bytes_to_skip < 0) {
    state->bytes_to_skip += (int64_t) (1 + draw (state, 2 * interval - 1));
    bytes += interval;
  }
  return (HwWeight){ bytes, bytes > 0 ? (bytes + draw (state, size)) / size : 0 };
}

uint32_t
hw_alloc_counter_intern_site (const HwAllocCounter *self, HwSiteKey *key, uint64_t fingerprint)
{
  HwAllocThread *state = self->state;
  uint64_t *place;
  uint32_t site;

  key->frames = state->frames;
  key->tid = state->tid;
  if (key->n_frames > self->link->settings.depth) {
    key->n_frames = self->link->settings.depth;
    key->complete = false;
  }
  site = hw_alloc_tracker_intern_site (self->tracker, key);

  if (state->known.length >= MAX_KNOWN_STACKS)
    hw_word_map_clear (&state->known);
  if (fingerprint != 0 && (place = hw_word_map_intern (&state->known, fingerprint)) != NULL)
    *place = site;
  return site;
}
