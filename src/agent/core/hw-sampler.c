#include "agent/core/hw-sampler.h"

#include "agent/core/hw-signal.h"

#include <string.h>
#include <sys/prctl.h>

#define NAME_CHECK_INTERVAL UINT64_C (50000000)

typedef struct {
  uint64_t time;
  uint64_t weight;
  uint64_t seen;
  uint32_t flags;
} Sample;

/* A name can also be written to /proc, so it is polled. */
static bool
send_name_if_changed (HwThreadState *thread, const HwLink *link)
{
  char name[HW_THREAD_NAME_SIZE] = { 0 };
  bool changed = false;

  hw_syscall (SYS_prctl, PR_GET_NAME, name);
  for (size_t i = 0; i < sizeof name; i++)
    changed |= name[i] != thread->name[i];

  if (!changed || !hw_link_send_text (link, HW_RECORD_THREAD_NAME, thread->tid, 0, name))
    return false;
  memcpy (thread->name, name, sizeof name);
  return true;
}

void
hw_sampler_note_name (uint32_t tid, const char *name)
{
  const HwLink *link = hw_link_get ();
  char copy[HW_THREAD_NAME_SIZE] = { 0 };

  if (link == NULL || (link->settings.flags & HW_SETTING_THREADS) == 0 ||
      !hw_signal_in_own_process ())
    return;
  for (size_t i = 0; i < sizeof copy - 1 && name[i] != '\0'; i++)
    copy[i] = name[i];
  hw_link_send_text (link, HW_RECORD_THREAD_NAME, tid, 0, copy);
}

static size_t
count_kept_frames (const HwThreadState *thread, size_t n_frames)
{
  size_t n_kept = 0;

  while (n_kept < n_frames && n_kept < thread->n_previous &&
         thread->frames[n_frames - 1 - n_kept] == thread->previous[thread->n_previous - 1 - n_kept])
    n_kept++;
  return n_kept;
}

static bool
send_sample (HwThreadState *thread, const HwLink *link, const ucontext_t *context,
             const Sample *sample)
{
  HwFrameWord *frames = thread->frames;
  bool complete = false;
  size_t n_frames =
      hw_walker_walk (&thread->walker, link, context, frames, link->settings.depth, &complete);
  uint32_t flags = complete ? 0 : HW_SAMPLE_TRUNCATED;
  size_t n_kept = flags == thread->previous_flags ? count_kept_frames (thread, n_frames) : 0;
  size_t size = (n_frames - n_kept) * sizeof *frames;
  HwSampleRecord *record = NULL;

  hw_clocks_rest (&thread->clocks);
  if (n_frames > 0)
    record = hw_ring_reserve (&link->data, sizeof *record + size);
  if (record == NULL)
    return false;

  record->thread.time = sample->time;
  record->thread.cpu = thread->clocks.charged;
  record->thread.tid = thread->tid;
  record->thread.flags =
      flags | sample->flags | __atomic_load_n (&thread->runtime_work, __ATOMIC_RELAXED);
  record->weight = sample->weight;
  record->seen = sample->seen;
  record->n_kept = n_kept;
  record->n_frames = n_frames - n_kept;
  memcpy (record->frames, frames, size);
  hw_ring_commit (record, HW_RECORD_SAMPLE);

  thread->frames = thread->previous;
  thread->previous = frames;
  thread->n_previous = n_frames;
  thread->previous_flags = flags;
  return true;
}

void
hw_sampler_start (HwThreadState *thread, const HwLink *link)
{
  thread->tid = hw_syscall (SYS_gettid);
  thread->n_previous = 0;
  thread->runtime_work = 0;
  thread->n_async_frames = 0;
  thread->name_checked = 0;
  memset (thread->name, 0, sizeof thread->name);

  /* Its creator may be naming it just now, and the later record has to be the right one. */
  if (send_name_if_changed (thread, link))
    send_name_if_changed (thread, link);
  hw_clocks_start (&thread->clocks, link, thread->tid, HW_SAMPLE_SIGNAL);
  hw_link_send_thread (link, HW_RECORD_THREAD_START, thread->tid, thread->clocks.charged, 0);
}

void
hw_sampler_stop (HwThreadState *thread)
{
  const HwLink *link = hw_link_get ();
  uint64_t cpu = hw_read_clock (CLOCK_THREAD_CPUTIME_ID);
  bool missed = hw_clocks_missed_ticks (&thread->clocks, cpu);

  hw_clocks_stop (&thread->clocks);
  if (link != NULL) {
    send_name_if_changed (thread, link);
    hw_link_send_thread (link, HW_RECORD_THREAD_END, thread->tid, cpu,
                         missed ? HW_THREAD_MISSED_TICKS : 0);
  }
}

void
hw_sampler_tick (HwClockKind kind, const ucontext_t *context)
{
  HwThreadState *thread = hw_thread_get ();
  const HwLink *link = hw_link_get ();
  Sample sample = { 0 };

  if (thread == NULL)
    return;
  if (link == NULL) {
    hw_clocks_stop (&thread->clocks);
    return;
  }

  if (kind == HW_CLOCK_PERF_ENDED) {
    hw_clocks_renew (&thread->clocks, link, thread->tid, HW_SAMPLE_SIGNAL);
    kind = HW_CLOCK_PERF;
  }

  sample.weight = hw_clocks_charge (&thread->clocks, kind, context);
  if (sample.weight == 0)
    return;
  if (kind == HW_CLOCK_TIMER)
    sample.flags = hw_clocks_describe_tick (&thread->clocks, &sample.seen);
  if (hw_link_is_paused (link)) {
    hw_link_send_thread (link, HW_RECORD_THREAD_CLOCK, thread->tid, thread->clocks.charged, 0);
    return;
  }

  sample.time = hw_read_clock (CLOCK_MONOTONIC);
  if (sample.time - thread->name_checked > NAME_CHECK_INTERVAL) {
    thread->name_checked = sample.time;
    send_name_if_changed (thread, link);
  }
  if (!send_sample (thread, link, context, &sample))
    hw_link_count_lost_sample (link);
}
