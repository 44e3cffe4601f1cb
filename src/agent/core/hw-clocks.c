#include "agent/core/hw-clocks.h"

#include "wire/hw-perf-clock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#define MILLISECOND UINT64_C (1000000)
#define SECOND (1000 * MILLISECOND)
/* Keeps sampling to about a quarter of the thread's time. */
#define REST_PER_COST 4
/* Several of the slowest tick. */
#define LONGEST_DELAY (40 * MILLISECOND)
#define EVERY_TICK (MILLISECOND / 100)
#define LEAST_PERF_SIGNALS 64
#define MOST_PERF_SIGNALS 16384

/* Its address marks our timers' signals. */
static char timer_mark;

/* A filter that the target added itself may kill it for a call that it does not expect. */
static bool
may_use_perf (const HwSettings *settings)
{
  return (settings->flags & HW_SETTING_PERF) != 0 && ((settings->flags & HW_SETTING_SECCOMP) != 0 ||
                                                      hw_syscall (SYS_prctl, PR_GET_SECCOMP) <= 0);
}

/* The signals of a thread that blocks them queue up, and past the user's limit the kernel would
 * send SIGIO instead. So an event ends after a small part of that many, and is then made anew. */
static uint64_t
count_perf_signals (void)
{
  struct rlimit64 limit = { 0 };

  hw_syscall (SYS_prlimit64, 0, RLIMIT_SIGPENDING, NULL, &limit);
  return limit.rlim_cur / 16 < MOST_PERF_SIGNALS ? limit.rlim_cur / 16 : MOST_PERF_SIGNALS;
}

/* The mapping keeps the event and its signal going, so the target never sees a descriptor and
 * cannot close one. */
static long
start_perf (HwClocks *self, uint32_t tid, int signal_number)
{
  struct perf_event_attr attributes = hw_perf_clock_attributes (self->interval);
  struct f_owner_ex owner = { F_OWNER_TID, (pid_t) tid };
  uint64_t n_signals = count_perf_signals ();
  long fd;

  if (n_signals < LEAST_PERF_SIGNALS)
    return -EAGAIN;
  attributes.disabled = 1;
  fd = hw_syscall (SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (fd < 0)
    return fd;

  if (hw_syscall (SYS_fcntl, fd, F_SETOWN_EX, &owner) == 0 &&
      hw_syscall (SYS_fcntl, fd, F_SETSIG, signal_number) == 0 &&
      hw_syscall (SYS_fcntl, fd, F_SETFL, O_ASYNC) == 0 &&
      hw_syscall (SYS_ioctl, fd, PERF_EVENT_IOC_REFRESH, n_signals) == 0)
    self->perf_page = hw_map (NULL, HW_PAGE_SIZE, PROT_READ, MAP_SHARED, (int) fd);
  hw_syscall (SYS_close, fd);

  return self->perf_page != NULL ? 0 : -ENOMEM;
}

static void
stop_perf (HwClocks *self)
{
  if (self->perf_page != NULL)
    hw_syscall (SYS_munmap, self->perf_page, HW_PAGE_SIZE);
  self->perf_page = NULL;
}

static long
start_timer (HwClocks *self, uint32_t tid, int signal_number, uint64_t interval)
{
  struct timespec period = { (time_t) (interval / SECOND), (long) (interval % SECOND) };
  struct itimerspec times = { period, period };
  struct sigevent event = {
    .sigev_notify = SIGEV_THREAD_ID,
    .sigev_signo = signal_number,
    .sigev_value.sival_ptr = &timer_mark,
    ._sigev_un._tid = (pid_t) tid,
  };
  int timer = -1;
  long result = hw_syscall (SYS_timer_create, hw_thread_clock (tid, HW_CPU_EXACT), &event, &timer);

  if (result < 0)
    return result;

  self->timer = timer;
  return hw_syscall (SYS_timer_settime, timer, 0, &times, NULL);
}

/* Beside the perf clock, only ticks in the kernel bring a sample. */
static uint64_t
read_seen (const HwClocks *self, uint32_t tid)
{
  uint64_t ticks = hw_read_clock (hw_thread_clock (tid, HW_CPU_TICKS));

  return self->perf_page != NULL ? ticks - self->user_ticks : ticks;
}

void
hw_clocks_start (HwClocks *self, const HwLink *link, uint32_t tid, int signal_number)
{
  uint64_t timer_interval = link->settings.interval;
  long result;

  *self = (HwClocks){ .interval = link->settings.interval, .timer = -1 };
  if ((link->settings.modes & (HW_MODE_CPU | HW_MODE_WALL)) == 0)
    return;

  /* Another thread may end meanwhile, which is no failure. */
  if (may_use_perf (&link->settings) && (result = start_perf (self, tid, signal_number)) < 0 &&
      hw_thread_exists (tid))
    hw_link_notice (link, HW_NOTICE_NO_PERF, -result);

  /* Beside the perf clock, the timer has to see every tick to tell which were in the kernel. */
  if (self->perf_page != NULL)
    timer_interval = timer_interval < MILLISECOND ? timer_interval : MILLISECOND;
  else if (timer_interval <= MILLISECOND)
    timer_interval = EVERY_TICK;
  if ((result = start_timer (self, tid, signal_number, timer_interval)) < 0 &&
      hw_thread_exists (tid))
    hw_link_notice (link, HW_NOTICE_NO_TIMER, -result);

  self->charged = self->last_perf = hw_read_clock (hw_thread_clock (tid, HW_CPU_EXACT));
  self->user_ticks = hw_read_clock (hw_thread_clock (tid, HW_CPU_USER_TICKS));
  self->seen = read_seen (self, tid);
}

void
hw_clocks_stop (HwClocks *self)
{
  if (self->timer >= 0)
    hw_syscall (SYS_timer_delete, self->timer);
  self->timer = -1;
  stop_perf (self);
}

void
hw_clocks_renew (HwClocks *self, const HwLink *link, uint32_t tid, int signal_number)
{
  if (self->perf_page == NULL)
    return;
  stop_perf (self);
  if (may_use_perf (&link->settings))
    start_perf (self, tid, signal_number);
}

HwClockKind
hw_clocks_identify (const siginfo_t *info)
{
  if (info->si_code == POLL_IN)
    return HW_CLOCK_PERF;
  if (info->si_code == POLL_HUP)
    return HW_CLOCK_PERF_ENDED;
  if (info->si_code == SI_TIMER && info->si_value.sival_ptr == &timer_mark)
    return HW_CLOCK_TIMER;
  return HW_CLOCK_NONE;
}

/* A perf signal is worth its own period, give or take the jitter. Periods that ended inside the
 * kernel raised no signal, and stay owed. */
static uint64_t
weigh_perf (HwClocks *self, uint64_t now, uint64_t owed)
{
  uint64_t due = (self->n_skipped + 1) * self->interval;

  /* Signals that queued up while they were blocked stand for other code than this. */
  if (now - self->last_perf < self->interval / 8)
    return 0;

  self->last_perf = now;
  if (self->n_skipped < self->n_to_skip) {
    self->n_skipped++;
    return 0;
  }
  self->n_skipped = 0;
  return owed < due + self->interval / 2 ? owed : due;
}

/* A tick that fell inside the kernel collects the periods that are owed. It leaves the period under
 * way to the perf clock, or system calls would gain half a period from user code at every tick. */
static uint64_t
weigh_beside_perf (HwClocks *self, uint64_t now, uint64_t owed, bool in_kernel)
{
  uint64_t skipped = self->n_skipped * self->interval;
  bool perf_is_silent = now - self->last_perf > 4 * self->interval + 20 * MILLISECOND;

  if ((!in_kernel && !perf_is_silent) || owed < skipped)
    return 0;
  return (owed - skipped) / self->interval * self->interval;
}

static uint64_t
weigh_tick (HwClocks *self, uint64_t now, const ucontext_t *context)
{
  uint64_t user_ticks = hw_read_clock (hw_thread_clock (0, HW_CPU_USER_TICKS));
  uint64_t in_user_code = user_ticks - self->user_ticks;
  uint64_t owed = now > self->charged ? now - self->charged : 0;
  uint64_t unheard = owed < in_user_code ? owed : in_user_code;

  self->user_ticks = user_ticks;
  self->last_tick = now;
  /* Any of those ticks would have brought this signal, had it not been blocked. */
  if (unheard > self->interval + LONGEST_DELAY) {
    self->charged += owed - self->interval;
    self->seen = read_seen (self, 0);
    return 0;
  }
  if (now < self->rest_until)
    return 0;
  if (self->perf_page == NULL)
    return owed;
  return weigh_beside_perf (self, now, owed,
                            in_user_code == 0 || hw_context_follows_syscall (context));
}

uint64_t
hw_clocks_charge (HwClocks *self, HwClockKind kind, const ucontext_t *context)
{
  uint64_t now = hw_read_clock (CLOCK_THREAD_CPUTIME_ID);
  uint64_t weight = kind == HW_CLOCK_PERF
                        ? weigh_perf (self, now, now > self->charged ? now - self->charged : 0)
                        : weigh_tick (self, now, context);

  self->charged += weight;
  return weight;
}

static bool
has_slept (HwClocks *self)
{
  uint64_t time_off = hw_read_clock (CLOCK_MONOTONIC) - self->last_tick;
  bool stayed_on = time_off < self->time_off + MILLISECOND / 50;
  struct {
    long others[16];
    long n_sleeps;
    long n_preemptions;
  } usage = { .n_sleeps = self->n_sleeps };
  long n_before = self->n_sleeps;

  self->time_off = time_off;
  if (!stayed_on)
    hw_syscall (SYS_getrusage, RUSAGE_THREAD, &usage);
  self->n_sleeps = usage.n_sleeps;
  return self->n_sleeps != n_before;
}

uint32_t
hw_clocks_describe_tick (HwClocks *self, uint64_t *seen)
{
  uint64_t before = self->seen;

  self->seen = read_seen (self, 0);
  *seen = self->seen > before ? self->seen - before : 0;
  return HW_SAMPLE_BY_TICK | (has_slept (self) ? HW_SAMPLE_AFTER_SLEEP : 0);
}

bool
hw_clocks_missed_ticks (const HwClocks *self, uint64_t now)
{
  return now > self->charged + self->interval + LONGEST_DELAY &&
         read_seen (self, 0) < self->seen + (now - self->charged) / 2;
}

void
hw_clocks_rest (HwClocks *self)
{
  uint64_t began = self->last_perf > self->last_tick ? self->last_perf : self->last_tick;
  uint64_t before = self->cost, cost;

  self->cost = hw_read_clock (CLOCK_THREAD_CPUTIME_ID) - began;
  /* The first sight of some code is dear only once. */
  cost = self->cost < before ? self->cost : before;
  self->n_to_skip = REST_PER_COST * cost / self->interval;
  self->rest_until = began + REST_PER_COST * cost;
}
