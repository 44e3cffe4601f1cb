/* Wall-clock mode after an attach. The recorder is no ancestor of the process, and on many systems
 * may not look into it, so a thread of ours tells it at each interval which threads wait, and
 * where.
 */

#include "agent/attach/hw-adopted.h"
#include "agent/core/hw-arch.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/managed/hw-blocked.h"
#include "agent/managed/hw-numbers.h"

#include <stdlib.h>
#include <string.h>

/* With many threads the rounds are fewer, so as to take this share of one processor. */
#define SHARE_OF_PROCESSOR 5

static pthread_t poller;
static bool has_poller;

static bool
send_poll (const HwLink *link, const HwPollRecord *poll, const HwFrameWord *frames, size_t n_frames)
{
  HwPollRecord *record = hw_ring_reserve (&link->data, sizeof *record + n_frames * sizeof *frames);

  if (record == NULL) {
    hw_link_count_lost_sample (link);
    return false;
  }
  memcpy (&record->time, &poll->time, sizeof *poll - offsetof (HwPollRecord, time));
  if (__atomic_load_n (&link->shared->is_collecting, __ATOMIC_RELAXED) != 0)
    record->flags |= HW_SAMPLE_COLLECTING;
  if (n_frames > 0)
    memcpy (record->frames, frames, n_frames * sizeof *frames);
  hw_ring_commit (record, HW_RECORD_POLL);
  return true;
}

/* Never 0. */
static uint32_t
hash_clock (uint64_t cpu)
{
  return (uint32_t) cpu << 1 | 1;
}

/* A thread whose clock has stood still has not run. Returns false if the ring is full. */
static bool
poll_thread (const HwLink *link, HwBlocked *blocked, uint32_t tid)
{
  clockid_t clock = hw_thread_clock (tid, HW_CPU_EXACT);
  HwPollRecord poll = { .tid = tid, .cpu = hw_read_clock (clock) };
  uint64_t cpu = poll.cpu;
  const HwFrameWord *frames;
  size_t n_frames;
  bool sent;

  if (hw_managed_find (HW_MANAGED_STACK, tid) == hash_clock (cpu))
    return true;

  n_frames = hw_blocked_walk (blocked, &poll, &frames);
  hw_blocked_read_counters (&poll);
  poll.time = hw_read_clock (CLOCK_MONOTONIC);
  poll.cpu = hw_read_clock (clock);
  if (poll.cpu < cpu || (poll.state == HW_POLL_BLOCKED && poll.cpu != cpu))
    poll.state = HW_POLL_UNSURE;

  sent = send_poll (link, &poll, frames, poll.state == HW_POLL_BLOCKED ? n_frames : 0);
  hw_numbers_keep (HW_MANAGED_STACK, tid,
                   sent && poll.state == HW_POLL_BLOCKED ? hash_clock (cpu) : 0);
  return sent;
}

static void
poll_threads (const HwLink *link, HwBlocked *blocked)
{
  HwPollRecord end = { .time = hw_read_clock (CLOCK_MONOTONIC) };
  size_t n_threads;
  uint32_t *tids = hw_adopted_list (&n_threads);
  bool sent = tids != NULL;

  for (size_t i = 0; sent && i < n_threads; i++)
    sent = poll_thread (link, blocked, tids[i]);
  if (sent)
    send_poll (link, &end, NULL, 0);
  free (tids);
}

static void *
run_poller (void *unused)
{
  const HwLink *link = hw_link_get ();
  HwBlocked *blocked = link != NULL ? hw_blocked_new (link) : NULL;
  uint64_t next = hw_read_clock (CLOCK_MONOTONIC);

  if (blocked == NULL) {
    if (link != NULL)
      hw_link_notice (link, HW_NOTICE_NO_MEMORY, 0);
    return NULL;
  }

  while (hw_link_get () != NULL && !hw_clr_has_shut_down ()) {
    uint64_t began = hw_read_clock (CLOCK_THREAD_CPUTIME_ID), soonest;

    poll_threads (link, blocked);
    soonest = hw_read_clock (CLOCK_MONOTONIC) +
              (hw_read_clock (CLOCK_THREAD_CPUTIME_ID) - began) * (SHARE_OF_PROCESSOR - 1);
    next += link->settings.interval;
    if (next < soonest)
      next = soonest;
    hw_clr_sleep_until (next);
  }
  hw_blocked_free (blocked);
  return NULL;
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  return (settings->modes & HW_MODE_WALL) != 0 && (settings->flags & HW_SETTING_SUSPEND) == 0;
}

static void
on_started (void)
{
  const HwLink *link = hw_link_get ();

  has_poller = hw_clr_start_thread (run_poller, &poller);
  if (!has_poller && link != NULL)
    hw_link_notice (link, HW_NOTICE_NO_MEMORY, 0);
}

static void
stop (void)
{
  if (has_poller)
    pthread_join (poller, NULL);
}

const HwClrPart hw_clr_polls_part = {
  .start = start,
  .started = on_started,
  .stop = stop,
};
