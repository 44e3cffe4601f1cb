/* Wall-clock samples: a thread of ours suspends the runtime, walks every managed thread's stack and
 * resumes it. A tick is skipped while the runtime is suspended for something else, and the next
 * sample stands for that time too. */

#include "agent/core/hw-arch.h"
#include "agent/core/hw-walk.h"
#include "agent/coreclr/hw-clr-names.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/managed/hw-numbers.h"

#include <string.h>
#include <sys/mman.h>

#define STOP_WALKING 1

typedef struct {
  const HwLink *link;
  uint64_t time;
  uint64_t weight;
  HwFrameWord *frames;
  uint32_t n_frames;
  uint32_t flags;
} Tick;

/* The thread that started the runtime, or after an attach the process's first. */
static uint32_t first_tid;
static pthread_t sampler;
static bool has_sampler;

/* An address gives the line too, but a P/Invoke that was made in line has none of its own. */
static HwClrResult
add_frame (HwClrId function, uintptr_t ip, uintptr_t frame, uint32_t context_size, uint8_t *context,
           void *data)
{
  Tick *tick = data;

  if (function == 0)
    return 0;
  if (tick->n_frames == tick->link->settings.depth) {
    tick->flags = HW_SAMPLE_TRUNCATED;
    return STOP_WALKING;
  }
  tick->frames[tick->n_frames++] =
      ip != 0 ? hw_frame_word (HW_FRAME_RESUME_MODULE, ip)
              : hw_method_word (hw_clr_announce_function (function), HW_NO_IL_OFFSET);
  return 0;
}

/* Never 0. */
static uint32_t
hash_stack (const Tick *tick, HwClrId thread)
{
  uint64_t hash = thread + tick->flags;

  for (uint32_t i = 0; i < tick->n_frames; i++)
    hash = (hash ^ hash >> 29 ^ tick->frames[i]) * UINT64_C (0x9e3779b97f4a7c15);
  return (uint32_t) (hash >> 32) | 1;
}

static void
sample_thread (Tick *tick, HwClrId thread)
{
  uint32_t tid = 0, hash, n_frames;
  HwWallRecord *record;

  HW_CLR (GetThreadInfo, thread, &tid);
  if (tid == 0 || (tid != first_tid && (tick->link->settings.flags & HW_SETTING_THREADS) == 0))
    return;

  tick->n_frames = tick->flags = 0;
  if (HW_CLR (DoStackSnapshot, thread, add_frame, 0, tick, NULL, 0) < 0)
    tick->flags = HW_SAMPLE_TRUNCATED;
  if (tick->n_frames == 0)
    return;

  hw_walker_observe (tick->frames, tick->n_frames);
  hash = hash_stack (tick, thread);
  n_frames = hash == hw_managed_find (HW_MANAGED_STACK, tid) ? 0 : tick->n_frames;
  record = hw_ring_reserve (&tick->link->data, sizeof *record + n_frames * sizeof (HwFrameWord));
  if (record == NULL) {
    hw_link_count_lost_sample (tick->link);
    return;
  }
  record->time = tick->time;
  record->weight = tick->weight;
  record->tid = tid;
  record->flags = tick->flags;
  memcpy (record->frames, tick->frames, n_frames * sizeof (HwFrameWord));
  hw_ring_commit (record, HW_RECORD_WALL_SAMPLE);
  hw_numbers_keep (HW_MANAGED_STACK, tid, hash);
}

static void
sample_threads (Tick *tick)
{
  uint64_t now = hw_read_clock (CLOCK_MONOTONIC);
  HwClrObject *threads = NULL;
  uint32_t n_fetched = 0;
  HwClrId thread;

  tick->weight = tick->time != 0 ? now - tick->time : tick->link->settings.interval;
  tick->time = now;
  if (HW_CLR (EnumThreads, &threads) < 0)
    return;
  while (HW_CLR_ON (threads, Next, 1, &thread, &n_fetched) == 0 && n_fetched == 1)
    sample_thread (tick, thread);
  HW_CLR_ON (threads, Release);
}

static void *
run_sampler (void *unused)
{
  uint64_t next = hw_read_clock (CLOCK_MONOTONIC);
  Tick tick = { hw_link_get () };

  if (tick.link == NULL)
    return NULL;
  tick.frames = hw_map (NULL, tick.link->settings.depth * sizeof (HwFrameWord),
                        PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (tick.frames == NULL) {
    hw_link_notice (tick.link, HW_NOTICE_NO_MEMORY, 0);
    return NULL;
  }

  while (hw_clr_enter ()) {
    uint64_t began = hw_read_clock (CLOCK_MONOTONIC), ended;

    if (hw_link_is_paused (tick.link)) {
      tick.time = 0;
    } else if (HW_CLR (SuspendRuntime) == 0) {
      sample_threads (&tick);
      HW_CLR (ResumeRuntime);
    }
    hw_clr_leave ();

    /* However slow the walks are, the program keeps half of the time. */
    ended = hw_read_clock (CLOCK_MONOTONIC);
    next += tick.link->settings.interval;
    if (next < ended + (ended - began))
      next = ended + (ended - began);
    hw_clr_sleep_until (next);
  }
  hw_syscall (SYS_munmap, tick.frames, tick.link->settings.depth * sizeof (HwFrameWord));
  return NULL;
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  if ((settings->modes & HW_MODE_WALL) != 0)
    *mask |= HW_CLR_ENABLE_STACK_SNAPSHOT;
  return (settings->modes & HW_MODE_WALL) != 0;
}

static void
on_started (void)
{
  const HwLink *link = hw_link_get ();

  first_tid = (uint32_t) hw_syscall (hw_clr_way.is_attached ? SYS_getpid : SYS_gettid);
  has_sampler = hw_clr_start_thread (run_sampler, &sampler);
  if (!has_sampler && link != NULL)
    hw_link_notice (link, HW_NOTICE_NO_MEMORY, 0);
}

static void
stop (void)
{
  if (has_sampler)
    pthread_join (sampler, NULL);
}

const HwClrPart hw_clr_wall_part = {
  .start = start,
  .started = on_started,
  .stop = stop,
};
