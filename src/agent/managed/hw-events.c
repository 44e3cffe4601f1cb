#include "agent/managed/hw-events.h"

#include "agent/core/hw-thread.h"
#include "wire/hw-event-records.h"

#include <string.h>
#include <sys/param.h>

/* Static TLS is scarce. Past this depth, the outermost spans are forgotten. */
#define MAX_OPEN 16

static __thread struct {
  const void *subject;
  uint64_t start;
} open_spans[MAX_OPEN];
static __thread unsigned n_open;

bool
hw_events_are_wanted (HwEvents categories)
{
  const HwLink *link = hw_link_get ();

  return link != NULL && (link->settings.events & categories) != 0;
}

uint64_t
hw_events_now (void)
{
  struct timespec now = { 0 };

  /* libc's call needs no system call. */
  clock_gettime (CLOCK_MONOTONIC, &now);
  return (uint64_t) now.tv_sec * 1000000000 + now.tv_nsec;
}

static size_t
measure (const char *text)
{
  size_t length = text != NULL ? hw_text_length (text) : 0;

  if (length < HW_MAX_EVENT_TEXT)
    return length;
  for (length = HW_MAX_EVENT_TEXT - 1; length > 0 && (text[length] & 0xc0) == 0x80;)
    length--;
  return length;
}

static bool
is_crowded (const HwRing *ring)
{
  uint64_t tail = __atomic_load_n (&ring->cursors->tail, __ATOMIC_ACQUIRE);

  return hw_ring_get_head (ring) - tail > ring->size / 2;
}

void *
hw_events_reserve (const HwLink *link, size_t size)
{
  return is_crowded (&link->data) ? NULL : hw_ring_reserve (&link->data, size);
}

static bool
write_event (const HwLink *link, const HwEvent *event)
{
  size_t name_length = measure (event->name);
  size_t detail_length = measure (event->detail);
  size_t frames_size = event->n_frames * sizeof (HwFrameWord);
  HwEventRecord *record =
      hw_ring_reserve (&link->data, sizeof *record + frames_size + name_length + detail_length + 2);
  char *text;

  if (record == NULL)
    return false;

  record->start = event->start;
  record->end = event->end;
  record->category = event->category;
  record->tid = event->tid;
  record->method = event->method;
  record->type = event->type;
  record->values[0] = event->values[0];
  record->values[1] = event->values[1];
  record->flags = event->is_truncated ? HW_SAMPLE_TRUNCATED : 0;
  record->n_frames = event->n_frames;
  text = (char *) record->frames + frames_size;
  if (frames_size > 0)
    memcpy (record->frames, event->frames, frames_size);
  if (name_length > 0)
    memcpy (text, event->name, name_length);
  if (detail_length > 0)
    memcpy (text + name_length + 1, event->detail, detail_length);
  hw_ring_commit (record, HW_RECORD_EVENT);
  return true;
}

/* This borrows the sampler's walker and spare frames, so samples are held back meanwhile. */
static bool
write_with_stack (const HwLink *link, HwThreadState *thread, HwEvent *event)
{
  HwSignalMask mask = hw_change_mask (SIG_BLOCK, HW_ALL_SIGNALS);
  bool written;

  hw_events_take_stack (event, thread->frames, link->settings.depth);
  written = write_event (link, event);
  hw_change_mask (SIG_SETMASK, mask);
  return written;
}

void
hw_events_send (const HwEvent *event)
{
  const HwLink *link = hw_link_get ();
  HwThreadState *thread = hw_thread_get ();
  HwEvent whole = *event;
  bool written = false;

  if (link == NULL || (link->settings.events & event->category) == 0 || hw_link_is_paused (link))
    return;
  /* A collection stops the program, whoever brings it on. */
  if (hw_thread_is_own () && (event->category & (HW_EVENTS_GC | HW_EVENTS_POOL)) == 0)
    return;

  if (whole.end == 0)
    whole.end = hw_events_now ();
  if (whole.start == 0)
    whole.start = whole.end;
  if (whole.tid == 0)
    whole.tid = thread != NULL ? thread->tid : (uint32_t) hw_syscall (SYS_gettid);

  if (!is_crowded (&link->data))
    written = whole.with_stack && thread != NULL ? write_with_stack (link, thread, &whole)
                                                 : write_event (link, &whole);
  if (!written)
    __atomic_fetch_add (&link->shared->lost_events, 1, __ATOMIC_RELAXED);
}

void
hw_events_take_stack (HwEvent *event, HwFrameWord *frames, uint32_t room)
{
  const HwLink *link = hw_link_get ();
  HwThreadState *thread = hw_thread_get ();
  ucontext_t context = { 0 };
  bool complete = false;
  HwSignalMask mask;

  event->frames = frames;
  event->n_frames = 0;
  if (link == NULL || thread == NULL)
    return;

  mask = hw_change_mask (SIG_BLOCK, HW_ALL_SIGNALS);
  getcontext (&context);
  event->n_frames = hw_walker_walk (&thread->walker, link, &context, frames,
                                    MIN (room, link->settings.depth), &complete);
  event->is_truncated = !complete;
  hw_change_mask (SIG_SETMASK, mask);
}

void
hw_events_set_pause (bool is_under_way)
{
  const HwLink *link = hw_link_get ();

  if (link != NULL)
    __atomic_store_n (&link->shared->is_collecting, is_under_way, __ATOMIC_RELAXED);
}

void
hw_events_set_work (uint32_t work, bool is_under_way)
{
  HwThreadState *thread = hw_thread_get ();

  if (thread != NULL)
    __atomic_store_n (&thread->runtime_work,
                      is_under_way ? thread->runtime_work | work : thread->runtime_work & ~work,
                      __ATOMIC_RELAXED);
}

void
hw_events_open (const void *subject)
{
  if (n_open == MAX_OPEN)
    memmove (open_spans, open_spans + 1, --n_open * sizeof *open_spans);
  open_spans[n_open].subject = subject;
  open_spans[n_open++].start = hw_events_now ();
}

uint64_t
hw_events_close (const void *subject)
{
  for (unsigned i = n_open; i-- > 0;) {
    if (open_spans[i].subject == subject) {
      n_open = i;
      return open_spans[i].start;
    }
  }
  return 0;
}
