/* The runtime sampler: a thread of ours suspends the runtime, walks every managed thread's stack
 * and resumes it. It cannot while a collection has the runtime suspended. The ticks of such a pause
 * get a sample of their own as it ends, before the thread that asked for the collection can move
 * on. */

#include "agent/core/hw-arch.h"
#include "agent/core/hw-thread.h"
#include "agent/coreclr/hw-clr-names.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/managed/hw-numbers.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#define STOP_WALKING 1
#define MAX_COMPILING 64
#define SECOND 1000000000
/* The longest that the end of a collection waits for its sample. */
#define PATIENCE (SECOND / 10)

typedef struct {
  const HwLink *link;
  uint64_t time;
  uint64_t weight;
  uint64_t charged; /* the time that the samples so far stand for ends here; 0 before the first */
  HwFrameWord *frames;
  uint32_t n_frames;
  uint32_t flags;
  uint32_t collecting; /* in a pause's sample, the thread that made it; otherwise 0 */
  uint32_t compiling[MAX_COMPILING];
  uint32_t n_compiling;
} Tick;

/* The thread that started the runtime, or after an attach the process's first. */
static uint32_t first_tid;
static pthread_t sampler;
static bool has_sampler;

static uint64_t pause_start;     /* guarded by the runtime's suspension; 0 unless a collection's */
static uint64_t unsampled_pause; /* the start of one that has ended, or 0 */
static uint32_t pause_tid;
static uint32_t n_requests; /* for a sample of it */
static uint32_t n_answers;

/* At most until CLOCK_MONOTONIC reads @time. */
static void
wait_while (uint32_t *word, uint32_t value, uint64_t time)
{
  struct timespec until = { (time_t) (time / SECOND), (long) (time % SECOND) };

  hw_syscall (SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, value, &until, NULL,
              FUTEX_BITSET_MATCH_ANY);
}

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
list_compiling (Tick *tick)
{
  tick->n_compiling = 0;
  for (const HwThreadState *thread = hw_thread_get_all ();
       thread != NULL && tick->n_compiling < MAX_COMPILING; thread = thread->next) {
    if ((__atomic_load_n (&thread->runtime_work, __ATOMIC_RELAXED) & HW_SAMPLE_COMPILING) != 0)
      tick->compiling[tick->n_compiling++] = thread->tid;
  }
}

static uint32_t
find_work (const Tick *tick, uint32_t tid)
{
  for (uint32_t i = 0; i < tick->n_compiling; i++) {
    if (tick->compiling[i] == tid)
      return HW_SAMPLE_COMPILING;
  }
  return tid == tick->collecting ? HW_SAMPLE_COLLECTING : 0;
}

static void
sample_thread (Tick *tick, HwClrId thread)
{
  uint32_t tid = 0, hash, n_frames;
  HwWallRecord *record;

  HW_CLR (GetThreadInfo, thread, &tid);
  if (tid == 0 || hw_clr_is_own_thread (tid) ||
      (tid != first_tid && (tick->link->settings.flags & HW_SETTING_THREADS) == 0))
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
  record->flags = tick->flags | find_work (tick, tid);
  memcpy (record->frames, tick->frames, n_frames * sizeof (HwFrameWord));
  hw_ring_commit (record, HW_RECORD_WALL_SAMPLE);
  hw_numbers_keep (HW_MANAGED_STACK, tid, hash);
}

static void
bump (uint32_t *count)
{
  __atomic_fetch_add (count, 1, __ATOMIC_SEQ_CST);
  hw_syscall (SYS_futex, count, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

/* Returns the start of a pause that waits for its sample, or 0, and lets its thread go on. */
static uint64_t
take_pause (void)
{
  uint64_t start = __atomic_exchange_n (&unsampled_pause, 0, __ATOMIC_SEQ_CST);

  if (start != 0)
    bump (&n_answers);
  return start;
}

/* A pause's sample stands for its ticks alone. The time before it goes to the next ordinary one. */
static void
weigh (Tick *tick)
{
  uint64_t interval = tick->link->settings.interval;
  uint32_t tid = __atomic_load_n (&pause_tid, __ATOMIC_SEQ_CST);
  uint64_t paused = take_pause ();

  tick->collecting = paused != 0 ? tid : 0;
  tick->time = hw_read_clock (CLOCK_MONOTONIC);
  if (tick->charged == 0)
    tick->charged = tick->time - interval;
  if (paused != 0)
    tick->weight =
        (tick->time / interval - MAX (paused, MIN (tick->charged, tick->time)) / interval) *
        interval;
  else
    tick->weight = tick->time - MIN (tick->charged, tick->time);
  tick->charged += tick->weight;
}

static void
sample_threads (Tick *tick)
{
  HwClrObject *threads = NULL;
  uint32_t n_fetched = 0;
  HwClrId thread;

  weigh (tick);
  list_compiling (tick);
  if (tick->weight == 0 || HW_CLR (EnumThreads, &threads) < 0)
    return;
  while (HW_CLR_ON (threads, Next, 1, &thread, &n_fetched) == 0 && n_fetched == 1)
    sample_thread (tick, thread);
  HW_CLR_ON (threads, Release);
}

/* Returns the first tick after @time. Each interval has one, at a place of its own: at a fixed one,
 * the program could be suspended whenever the kernel's timer looks at it. */
static uint64_t
find_next_tick (uint64_t time, uint64_t interval)
{
  for (uint64_t start = time - time % interval;; start += interval) {
    uint64_t tick = start + (start * UINT64_C (0x9e3779b97f4a7c15) >> 32) % interval;

    if (tick > time)
      return tick;
  }
}

static void *
run_sampler (void *unused)
{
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
    uint32_t n_seen = __atomic_load_n (&n_requests, __ATOMIC_SEQ_CST);

    if (hw_link_is_paused (tick.link)) {
      tick.charged = 0;
      take_pause ();
    } else if (HW_CLR (SuspendRuntime) == 0) {
      sample_threads (&tick);
      HW_CLR (ResumeRuntime);
    }
    hw_clr_leave ();

    /* However slow the walks are, the program keeps half of the time. */
    ended = hw_read_clock (CLOCK_MONOTONIC);
    wait_while (&n_requests, n_seen,
                find_next_tick (ended + (ended - began), tick.link->settings.interval));
  }
  hw_syscall (SYS_munmap, tick.frames, tick.link->settings.depth * sizeof (HwFrameWord));
  return NULL;
}

static void
on_suspend_started (uint32_t reason)
{
  pause_start = reason == HW_CLR_SUSPEND_FOR_GC || reason == HW_CLR_SUSPEND_FOR_GC_PREP
                    ? hw_read_clock (CLOCK_MONOTONIC)
                    : 0;
}

static void
on_resume_started (uintptr_t unused)
{
  const HwLink *link = hw_link_get ();

  if (pause_start != 0)
    __atomic_store_n (&pause_tid, (uint32_t) hw_syscall (SYS_gettid), __ATOMIC_SEQ_CST);
  if (link != NULL && has_sampler && pause_start != 0 &&
      hw_read_clock (CLOCK_MONOTONIC) / link->settings.interval !=
          pause_start / link->settings.interval)
    __atomic_compare_exchange_n (&unsampled_pause, &(uint64_t){ 0 }, pause_start, false,
                                 __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  pause_start = 0;
}

/* The runtime can be suspended again, and the collection has not yet returned to its caller. */
static void
on_resume_finished (uintptr_t unused)
{
  uint64_t limit = hw_read_clock (CLOCK_MONOTONIC) + PATIENCE;
  uint32_t n_seen = __atomic_load_n (&n_answers, __ATOMIC_SEQ_CST);

  if (__atomic_load_n (&unsampled_pause, __ATOMIC_SEQ_CST) == 0 ||
      pthread_equal (pthread_self (), sampler))
    return;
  bump (&n_requests);
  while (__atomic_load_n (&n_answers, __ATOMIC_SEQ_CST) == n_seen &&
         hw_read_clock (CLOCK_MONOTONIC) < limit)
    wait_while (&n_answers, n_seen, limit);
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  if ((settings->flags & HW_SETTING_SUSPEND) != 0)
    *mask |= HW_CLR_ENABLE_STACK_SNAPSHOT | HW_CLR_MONITOR_SUSPENDS;
  return (settings->flags & HW_SETTING_SUSPEND) != 0;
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
  .suspend_started = on_suspend_started,
  .resume_started = on_resume_started,
  .resume_finished = on_resume_finished,
};
