/* The thread pool's queue and threads, and what blocks those while work waits.
 *
 * No event has the queue's length, and the runtime's word on starvation has no stack. So a thread
 * of ours reads the pool's public properties, from the time that the pool has a thread. */

#include "agent/core/hw-thread.h"
#include "agent/coreclr/hw-clr-names.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/managed/hw-blocked.h"
#include "agent/managed/hw-events.h"
#include "wire/hw-digits.h"
#include "wire/hw-event-records.h"

#include <dirent.h>
#include <dlfcn.h>
#include <string.h>
#include <sys/param.h>

#define MILLISECOND UINT64_C (1000000)
#define IDLE_INTERVAL (50 * MILLISECOND)
#define BUSY_INTERVAL (20 * MILLISECOND)
#define LONGEST_INTERVAL (500 * MILLISECOND)
/* With many threads the rounds are fewer, so as to take this share of one processor. */
#define SHARE_OF_PROCESSOR 50
#define MAX_WALKS 64
#define DEFAULT_DOMAIN 1

/* The kernel keeps 15 bytes of the second, which .NET 6 has. */
static const char *const worker_names[] = { ".NET TP Worker", ".NET ThreadPool" };

typedef struct {
  int64_t (*count_queued) (void);
  int32_t (*count_threads) (void);
  HwBlocked *blocked;
  uint32_t workers[MAX_WALKS];
  uint32_t n_workers;
  uint64_t starved_at; /* the time of the last round, if that found the pool starved */
} Watch;

static pthread_t watcher;
static bool has_watcher;
static bool has_begun;
/* Odd while the runtime is suspended. Threads that it holds are not blocked by their work. */
static uint32_t n_suspension_edges;

static bool
find_getters (Watch *self)
{
  static const HwClrGuid host4 = {
    0x64f6d366, 0xd7c2, 0x4f1f, { 0xb4, 0xb2, 0xe8, 0x16, 0x0c, 0xac, 0x43, 0xaf }
  };
  static const char library[] = "System.Private.CoreLib", type[] = "System.Threading.ThreadPool";
  HwClrResult (*get_host) (const HwClrGuid *id, HwClrObject **host);
  HwClrResult (*find) (HwClrObject * host, unsigned domain, const char *assembly, const char *type,
                       const char *method, void *function);
  HwClrObject *host = NULL;
  void *runtime = NULL;
  Dl_info info;
  bool found;

  if (dladdr (hw_clr_info->slots, &info) != 0)
    runtime = dlopen (info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (runtime == NULL)
    return false;

  get_host = dlsym (runtime, "GetCLRRuntimeHost");
  find = dlsym (runtime, "coreclr_create_delegate");
  found = get_host != NULL && find != NULL && get_host (&host4, &host) >= 0 &&
          find (host, DEFAULT_DOMAIN, library, type, "get_PendingWorkItemCount",
                &self->count_queued) >= 0 &&
          find (host, DEFAULT_DOMAIN, library, type, "get_ThreadCount", &self->count_threads) >= 0;
  if (host != NULL)
    HW_CLR_ON (host, Release);
  dlclose (runtime);
  return found;
}

static bool
is_worker_name (const char *name)
{
  return strcmp (name, worker_names[0]) == 0 || strcmp (name, worker_names[1]) == 0;
}

/* Counts the workers that are blocked, up to the first that is not. Returns whether that was all.
 */
static bool
list_blocked (Watch *self, uint32_t *n_blocked)
{
  DIR *folder = opendir ("/proc/self/task");
  const struct dirent *entry;
  bool are_blocked = folder != NULL;

  *n_blocked = self->n_workers = 0;
  while (are_blocked && (entry = readdir (folder)) != NULL) {
    uint32_t tid = hw_digits_read (entry->d_name, NULL);
    char name[HW_THREAD_NAME_SIZE + 1];

    hw_blocked_read_name (tid, name, sizeof name);
    if (!is_worker_name (name))
      continue;
    are_blocked = hw_blocked_read_state (tid) == HW_POLL_BLOCKED;
    *n_blocked += are_blocked;
    if (self->n_workers < MAX_WALKS)
      self->workers[self->n_workers++] = tid;
  }
  if (folder != NULL)
    closedir (folder);
  return are_blocked;
}

/* A thread that the pool has counted, but that has yet to run, is on its way to the work. */
static bool
is_starved (Watch *self)
{
  uint32_t edges = __atomic_load_n (&n_suspension_edges, __ATOMIC_SEQ_CST);
  uint32_t n_blocked;

  return edges % 2 == 0 && list_blocked (self, &n_blocked) &&
         edges == __atomic_load_n (&n_suspension_edges, __ATOMIC_SEQ_CST) &&
         (int64_t) n_blocked >= self->count_threads () && self->count_queued () > 0;
}

static void
send_stacks (Watch *self, const HwLink *link)
{
  if (self->blocked == NULL)
    self->blocked = hw_blocked_new (link);

  for (uint32_t i = 0; self->blocked != NULL && i < self->n_workers; i++) {
    clockid_t clock = hw_thread_clock (self->workers[i], HW_CPU_EXACT);
    uint64_t cpu = hw_read_clock (clock);
    HwPollRecord poll = { .tid = self->workers[i] };
    HwEvent event = { HW_EVENTS_POOL, .tid = poll.tid };

    event.n_frames = hw_blocked_walk (self->blocked, &poll, &event.frames);
    event.is_truncated = (poll.flags & HW_SAMPLE_TRUNCATED) != 0;
    if (event.n_frames > 0 && poll.state == HW_POLL_BLOCKED && hw_read_clock (clock) == cpu)
      hw_events_send (&event);
  }
}

/* Returns whether work is waiting. */
static bool
look (Watch *self, const HwLink *link)
{
  int64_t n_queued = self->count_queued ();
  HwEvent reading = { HW_EVENTS_POOL };
  bool starved;

  reading.values[HW_EVENT_POOL_QUEUE] = MAX (n_queued, 0);
  reading.values[HW_EVENT_POOL_THREADS] = self->count_threads ();
  starved = n_queued > 0 && is_starved (self);
  reading.end = hw_events_now ();
  if (starved && self->starved_at != 0) {
    reading.start = self->starved_at;
    send_stacks (self, link);
  }
  self->starved_at = starved ? reading.end : 0;
  hw_events_send (&reading);
  return n_queued > 0;
}

static bool
has_worker (Watch *self)
{
  uint32_t n_blocked;

  list_blocked (self, &n_blocked);
  return self->n_workers > 0;
}

/* Returns how long to rest, or 0 to stop. */
static uint64_t
take_turn (Watch *self)
{
  const HwLink *link = hw_link_get ();

  if (link == NULL)
    return 0;
  if (hw_link_is_paused (link)) {
    self->starved_at = 0;
    return IDLE_INTERVAL;
  }
  if (self->count_threads == NULL && !find_getters (self)) {
    hw_link_notice (link, HW_NOTICE_NO_POOL, 0);
    return 0;
  }
  return look (self, link) ? BUSY_INTERVAL : IDLE_INTERVAL;
}

static void *
run_watcher (void *unused)
{
  Watch self = { 0 };
  uint64_t rest = IDLE_INTERVAL;

  hw_clr_prepare_managed_thread ();
  for (unsigned turn = 0; rest != 0 && hw_clr_enter (); turn++) {
    uint64_t began = hw_read_clock (CLOCK_THREAD_CPUTIME_ID), cost;

    rest = take_turn (&self);
    hw_clr_leave ();
    /* After an attach, our threads' time is taken off for as long as they last. */
    if (!hw_clr_way.is_attached)
      hw_thread_note_own_cpu ();
    /* The first turn compiles the calls. */
    cost = turn > 0 ? hw_read_clock (CLOCK_THREAD_CPUTIME_ID) - began : 0;
    if (rest != 0)
      hw_clr_sleep_until (hw_events_now () +
                          MIN (MAX (rest, cost * SHARE_OF_PROCESSOR), LONGEST_INTERVAL));
  }
  if (self.blocked != NULL)
    hw_blocked_free (self.blocked);
  return NULL;
}

static void
begin (void)
{
  if (!__atomic_exchange_n (&has_begun, true, __ATOMIC_SEQ_CST))
    has_watcher = hw_clr_start_thread (run_watcher, &watcher);
}

static void
on_name_changed (HwClrId thread, uint32_t length, const HwClrChar *wide)
{
  char name[HW_THREAD_NAME_SIZE];

  hw_clr_convert_text (wide, length, name, sizeof name);
  if (is_worker_name (name))
    begin ();
}

static void
on_suspend_started (uint32_t reason)
{
  __atomic_fetch_or (&n_suspension_edges, 1, __ATOMIC_SEQ_CST);
}

static void
on_resume_started (uintptr_t unused)
{
  __atomic_store_n (&n_suspension_edges, (n_suspension_edges | 1) + 1, __ATOMIC_SEQ_CST);
}

/* An exact mode would count what the runtime does for us on its own threads. */
static bool
start (const HwSettings *settings, uint64_t *mask)
{
  if ((settings->events & HW_EVENTS_POOL) == 0 ||
      (settings->modes & ~(HW_MODE_CPU | HW_MODE_WALL)) != 0)
    return false;

  *mask |= HW_CLR_MONITOR_THREADS | HW_CLR_MONITOR_SUSPENDS;
  return true;
}

static void
on_started (void)
{
  if (hw_clr_way.is_attached && has_worker (&(Watch){ 0 }))
    begin ();
}

static void
stop (void)
{
  if (has_watcher)
    pthread_join (watcher, NULL);
}

const HwClrPart hw_clr_pool_part = {
  .start = start,
  .started = on_started,
  .stop = stop,
  .thread_name_changed = on_name_changed,
  .suspend_started = on_suspend_started,
  .resume_started = on_resume_started,
};
