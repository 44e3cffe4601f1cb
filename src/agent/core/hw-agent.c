#include "agent/core/hw-agent.h"

#include "agent/core/hw-sampler.h"
#include "agent/core/hw-signal.h"

#ifndef __i386__
#include "agent/calls/hw-tracer.h"
#endif

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/un.h>

static char socket_name[sizeof (struct sockaddr_un)];
static pthread_key_t exit_key;

/* The highest numbers are the last to be taken. */
static bool
has_two_descriptors (uint64_t limit)
{
  return limit >= 2 && hw_syscall (SYS_fcntl, (long) limit - 1, F_GETFD) == -EBADF &&
         hw_syscall (SYS_fcntl, (long) limit - 2, F_GETFD) == -EBADF;
}

/* The process may have used up its descriptors. It has one thread, so nothing sees the limit move.
 */
static bool
open_link (void)
{
  struct rlimit64 limit = { 0 };
  bool is_raised, is_open;

  hw_syscall (SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
  is_raised = limit.rlim_cur < limit.rlim_max && !has_two_descriptors (limit.rlim_cur) &&
              hw_syscall (SYS_prlimit64, 0, RLIMIT_NOFILE,
                          (&(struct rlimit64){ limit.rlim_max, limit.rlim_max }), NULL) == 0;
  is_open = hw_link_open (socket_name);
  if (is_raised)
    hw_syscall (SYS_prlimit64, 0, RLIMIT_NOFILE, &limit, NULL);
  return is_open;
}

static void
begin (HwThread *thread, uintptr_t stack_high)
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
  HwThread *thread = data;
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
  HwThread *thread = hw_thread_get ();
  const HwLink *link = open_link () ? hw_link_get () : NULL;

  hw_signal_adopt_process ();
  hw_thread_release_others ();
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
  hw_agent_note_exit ();
}

/* libc has not set up environ yet. */
static bool
find_socket_name (char **environment)
{
  static const char prefix[] = HW_SOCKET_VARIABLE "=";

  for (; environment != NULL && *environment != NULL; environment++) {
    const char *variable = *environment;
    size_t length = 0;

    while (prefix[length] != '\0' && variable[length] == prefix[length])
      length++;
    if (prefix[length] == '\0' && hw_text_length (variable + length) < sizeof socket_name) {
      memcpy (socket_name, variable + length, hw_text_length (variable + length) + 1);
      return true;
    }
  }
  return false;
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

__attribute__ ((constructor)) static void
start_agent (int argc, char **argv, char **environment)
{
  int saved_errno = errno;

  if (find_socket_name (environment) && open_link () &&
      pthread_key_create (&exit_key, on_thread_exit) == 0) {
    const HwLink *link = hw_link_get ();
    HwThread *thread = link != NULL ? hw_thread_acquire (link) : NULL;

    if (thread != NULL) {
      hw_modules_init ();
      start_other_modes (link);
      hw_signal_init (hw_sampler_tick);
      pthread_atfork (NULL, NULL, on_fork_child);
      /* Being the first to register, it runs after every destructor. */
      HW_PAST_PROGRAM (on_exit) (on_process_exit, NULL);

      thread->stack_size = hw_thread_get_main_stack_size ();
      begin (thread, (uintptr_t) argv);
    }
  }
  errno = saved_errno;
}

HwThread *
hw_agent_prepare_thread (size_t stack_size)
{
  const HwLink *link = hw_link_get ();
  HwThread *thread = NULL;

  if (link != NULL && hw_signal_is_borrowed () && (link->settings.flags & HW_SETTING_THREADS) != 0)
    thread = hw_thread_acquire (link);
  if (thread != NULL)
    thread->stack_size = stack_size;
  return thread;
}

void
hw_agent_begin_thread (HwThread *thread)
{
  begin (thread, (uintptr_t) pthread_self ());
}

void
hw_agent_note_exit (void)
{
  const HwLink *link = hw_link_get ();
  HwThread *thread = hw_thread_get ();
  HwSignalMask mask;

  if (link == NULL || !hw_signal_in_own_process ())
    return;

  mask = hw_change_mask (SIG_BLOCK, HW_ALL_SIGNALS);
  if (thread != NULL) {
    pthread_setspecific (exit_key, NULL);
    hw_sampler_stop (thread);
    hw_thread_leave (thread);
  }
  link->shared->exit_cpu = hw_read_clock (CLOCK_PROCESS_CPUTIME_ID);
  link->shared->exit_time = hw_read_clock (CLOCK_MONOTONIC);
  hw_change_mask (SIG_SETMASK, mask);
}
