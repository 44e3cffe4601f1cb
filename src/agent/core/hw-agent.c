#include "agent/core/hw-agent.h"

#include "agent/core/hw-child.h"
#include "agent/core/hw-command.h"
#include "agent/core/hw-footprint.h"
#include "agent/core/hw-sampler.h"
#include "agent/core/hw-signal.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>

/* The socket, the shared memory and the log of unrecorded processes. */
#define N_DESCRIPTORS 3

typedef struct {
  bool is_allowed;
  int socket;
  bool is_raised;
  struct rlimit64 limit; /* on descriptors, from before that */
} Request;

static const char *socket_name;
static Request first_request;
static pthread_key_t exit_key;

/* The highest numbers are the last to be taken. */
static bool
has_descriptors (uint64_t limit)
{
  for (uint64_t i = 1; i <= N_DESCRIPTORS; i++) {
    if (i > limit || hw_syscall (SYS_fcntl, (long) (limit - i), F_GETFD) != -EBADF)
      return false;
  }
  return true;
}

/* The process may have used up its descriptors. It has one thread, so nothing sees the limit move.
 */
static Request
ask_to_join (bool knows_filters)
{
  Request self = { .is_allowed = knows_filters && hw_seccomp_allows_start () };
  struct rlimit64 *limit = &self.limit;

  if (!self.is_allowed)
    return self;

  hw_syscall (SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, limit);
  self.is_raised = limit->rlim_cur < limit->rlim_max && !has_descriptors (limit->rlim_cur) &&
                   hw_syscall (SYS_prlimit64, 0, RLIMIT_NOFILE,
                               (&(struct rlimit64){ limit->rlim_max, limit->rlim_max }), NULL) == 0;
  self.socket = hw_link_request (socket_name);
  return self;
}

static void
log_unrecorded (HwObstacle obstacle, uint64_t cpu)
{
  HwUnrecordedEntry entry = { .cpu = cpu, .obstacle = obstacle };

  if (obstacle == HW_OBSTACLE_NONE || !hw_link_can_log_unrecorded ())
    return;

  entry.time = hw_read_clock (CLOCK_MONOTONIC);
  entry.pid = hw_syscall (SYS_getpid);
  hw_syscall (SYS_prctl, PR_GET_NAME, entry.name);
  hw_link_log_unrecorded (&entry);
}

/* Returns NULL if this process is not to be recorded, or cannot be. */
static const HwLink *
join (Request request)
{
  HwObstacle obstacle = HW_OBSTACLE_SECCOMP;

  if (request.is_allowed) {
    bool is_open = hw_link_open (request.socket);

    if (request.is_raised)
      hw_syscall (SYS_prlimit64, 0, RLIMIT_NOFILE, &request.limit, NULL);
    if (is_open)
      return hw_link_get ();
    obstacle = hw_child_is_cut_off () ? HW_OBSTACLE_NETWORK : hw_link_get_obstacle ();
  }
  log_unrecorded (obstacle, 0);
  return NULL;
}

static void
begin (HwThreadState *thread, uintptr_t stack_high)
{
  HwSignalMask mask = hw_change_mask (SIG_BLOCK, HW_ALL_SIGNALS);
  const HwLink *link = hw_link_get ();

  if (link != NULL && pthread_setspecific (exit_key, thread) == 0) {
    hw_thread_enter (thread, stack_high);
    hw_sampler_start (thread, link);
  } else {
    hw_thread_release (thread);
  }
  /* It may have inherited a mask that was set without the C library. */
  hw_change_mask (SIG_SETMASK, mask & ~HW_SAMPLE_BIT);
}

static void
on_thread_exit (void *data)
{
  HwThreadState *thread = data;
  HwSignalMask mask;

  /* Waits for the later rounds, so that the target's own destructors are sampled. The very last is
   * left to sanitizers, which do the same. */
  if (++thread->n_exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
    pthread_setspecific (exit_key, thread);
    return;
  }
  /* The clocks of a child that was forked behind our back are its parent's. */
  if (!hw_signal_in_own_process ())
    return;

  mask = hw_change_mask (SIG_BLOCK, HW_ALL_SIGNALS);
  hw_sampler_stop (thread);
  hw_thread_leave (thread);
  hw_change_mask (SIG_SETMASK, mask);
}

static void
on_fork_child (void)
{
  int saved_errno = errno;
  HwSignalMask mask = hw_change_mask (SIG_BLOCK, HW_ALL_SIGNALS);
  HwThreadState *thread = hw_thread_get ();
  const HwLink *link;

  hw_footprint_restore_limit ();
  link = join (ask_to_join (hw_syscall (SYS_prctl, PR_GET_SECCOMP) == 0 ||
                            hw_seccomp_check_count (hw_seccomp_get_count ())));
  hw_signal_adopt_process ();
  hw_thread_release_others ();
  if (link != NULL)
    hw_command_send (link);
  if (thread != NULL) {
    /* Neither clock is inherited. */
    thread->clocks = (HwClocks){ .timer = -1 };
    if (link != NULL)
      hw_sampler_start (thread, link);
  }
  hw_change_mask (SIG_SETMASK, mask);
  errno = saved_errno;
}

static void
on_process_exit (int status, void *data)
{
  hw_agent_note_exit (status);
}

static void
start_other_modes (const HwLink *link)
{
#ifdef __i386__
  uint32_t missing = link->settings.modes & ~(HW_MODE_CPU | HW_MODE_WALL | HW_MODE_ALLOC);

  if (missing != 0)
    hw_link_notice (link, HW_NOTICE_32_BIT, missing);
#else
  hw_tracing_init (link);
#endif
}

/* It is the first constructor, so that the supervisor prepares its answer while the others run.
 * libc has not set up environ yet. */
__attribute__ ((constructor (101))) static void
call_supervisor (int argc, char **argv, char **environment)
{
  int saved_errno = errno;
  unsigned n_filters = 0;

  socket_name = hw_environment_init (environment, &n_filters);
  if (socket_name != NULL)
    first_request = ask_to_join (hw_seccomp_check_count (n_filters));
  errno = saved_errno;
}

__attribute__ ((constructor)) static void
start_agent (int argc, char **argv, char **environment)
{
  int saved_errno = errno;
  const HwLink *link = NULL;
  HwThreadState *thread = NULL;

  if (socket_name != NULL) {
    hw_command_init (argv);
    hw_modules_init ();
    link = join (first_request);
  }
  if (link != NULL && pthread_key_create (&exit_key, on_thread_exit) == 0)
    thread = hw_thread_acquire (link);

  if (thread != NULL) {
    hw_command_send (link);
    start_other_modes (link);
    hw_signal_init (hw_sampler_tick);
    pthread_atfork (NULL, NULL, on_fork_child);
    /* Being the first to register, it runs after every destructor. */
    HW_PAST_PROGRAM (on_exit) (on_process_exit, NULL);

    thread->stack_size = hw_thread_get_main_stack_size ();
    begin (thread, (uintptr_t) argv);
  } else if (hw_link_get_obstacle () == HW_OBSTACLE_EMULATOR) {
    /* Its guest would get these, without an exec(). */
    hw_environment_withdraw (environment);
  }
  errno = saved_errno;
}

void
hw_agent_give_up (HwObstacle obstacle)
{
  HwSignalMask mask;

  if (hw_link_get () == NULL || !hw_signal_in_own_process ())
    return;

  /* The other threads would only stop their own at the next sample, when that may be forbidden. */
  mask = hw_change_mask (SIG_BLOCK, HW_ALL_SIGNALS);
  for (HwThreadState *thread = hw_thread_get_all (); thread != NULL; thread = thread->next) {
    if (thread->in_use && thread->tid != 0)
      hw_clocks_stop (&thread->clocks);
  }
  log_unrecorded (obstacle, hw_read_clock (CLOCK_PROCESS_CPUTIME_ID));
  hw_link_stop ();
  /* That lets go of the memory. */
  hw_link_get ();
  hw_change_mask (SIG_SETMASK, mask);
}

HwThreadState *
hw_agent_prepare_thread (size_t stack_size)
{
  const HwLink *link = hw_link_get ();
  HwThreadState *thread = NULL;

  if (link != NULL && hw_signal_is_borrowed () && (link->settings.flags & HW_SETTING_THREADS) != 0)
    thread = hw_thread_acquire (link);
  if (thread != NULL)
    thread->stack_size = stack_size;
  return thread;
}

void
hw_agent_begin_thread (HwThreadState *thread)
{
  begin (thread, (uintptr_t) pthread_self ());
}

void
hw_agent_note_exit (int status)
{
  const HwLink *link = hw_link_get ();
  HwThreadState *thread = hw_thread_get ();
  HwSignalMask mask;

  if (link == NULL || !hw_signal_in_own_process ())
    return;

  mask = hw_change_mask (SIG_BLOCK, HW_ALL_SIGNALS);
  if (thread != NULL) {
    pthread_setspecific (exit_key, NULL);
    hw_sampler_stop (thread);
    hw_thread_leave (thread);
  }
  link->shared->exit_cpu = hw_read_clock (CLOCK_PROCESS_CPUTIME_ID) - link->shared->own_cpu;
  link->shared->exit_status = (uint8_t) status;
  link->shared->exit_time = hw_read_clock (CLOCK_MONOTONIC);
  hw_change_mask (SIG_SETMASK, mask);
}
