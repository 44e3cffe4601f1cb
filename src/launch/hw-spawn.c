#include "launch/hw-spawn.h"

#include "launch/hw-terminal.h"
#include "wire/hw-perf-clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SECONDS_TO_TRACE 30

bool
hw_strings_append (HwStrings *self, const char *text)
{
  char **items = reallocarray (self->items, self->length + 2, sizeof *items);

  if (items == NULL)
    return false;

  self->items = items;
  items[self->length + 1] = NULL;
  items[self->length] = strdup (text);
  return items[self->length++] != NULL;
}

static bool
redirect (const HwSpawn *self, int output)
{
  int input = self->terminal ? output : open ("/dev/null", O_RDONLY | O_CLOEXEC);

  return input >= 0 && (self->terminal ? hw_terminal_enter (output) : setsid () >= 0) &&
         dup2 (input, STDIN_FILENO) >= 0 && dup2 (output, STDOUT_FILENO) >= 0 &&
         dup2 (output, STDERR_FILENO) >= 0;
}

/* Opening a named pipe would wait for its writer, and the recorder waits for us. */
static bool
read_from (const char *path)
{
  int input = open (path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

  return input >= 0 && fcntl (input, F_SETFL, 0) == 0 && dup2 (input, STDIN_FILENO) >= 0;
}

/* posix_spawn() left us ignoring the signals that glibc keeps for itself, and sigaction() refuses
 * to touch those. */
static void
restore_reserved_signals (void)
{
  const uint64_t default_action[4] = { 0 };

  for (int number = SIGSYS + 1; number < SIGRTMIN; number++)
    syscall (SYS_rt_sigaction, number, default_action, NULL, sizeof (uint64_t));
}

/* The tracer is no ancestor of ours, so under Yama it needs leave. Every signal is blocked. */
static bool
get_traced (pid_t tracer)
{
  siginfo_t answer = { 0 };
  sigset_t set;

  sigemptyset (&set);
  sigaddset (&set, HW_TRACE_SIGNAL);
  prctl (PR_SET_PTRACER, tracer);
  if (sigqueue (tracer, HW_TRACE_SIGNAL, (union sigval){ 0 }) != 0)
    return false;
  while (answer.si_pid != tracer) {
    if (sigtimedwait (&set, &answer, &(struct timespec){ SECONDS_TO_TRACE }) < 0 && errno != EINTR)
      return false;
  }
  errno = answer.si_value.sival_int;
  return errno == 0;
}

/* Returns only on failure. */
static HwStartStep
become_target (const HwSpawn *self, int output)
{
  if (self->capture && !redirect (self, output))
    return HW_STEP_PREPARE;
  if (self->folder != NULL && chdir (self->folder) != 0)
    return HW_STEP_FOLDER;
  if (self->input != NULL && !read_from (self->input))
    return HW_STEP_INPUT;
  if (self->tracer != 0 && !get_traced (self->tracer))
    return HW_STEP_TRACE;

  restore_reserved_signals ();
  sigaction (SIGCHLD, &self->child_action, NULL);
  sigprocmask (SIG_SETMASK, &self->mask, NULL);
  /* Like a shell, this hands a script with no "#!" line to sh. */
  execvpe (self->program, self->arguments.items, self->variables.items);
  return HW_STEP_EXEC;
}

static bool
open_output (const HwSpawn *self, int ends[2])
{
  return self->terminal ? hw_terminal_open (ends) : pipe2 (ends, O_CLOEXEC) == 0;
}

pid_t
hw_spawn_start (const HwSpawn *self, int *output, HwControl *failure)
{
  int printed[2] = { -1, -1 };
  int report[2];
  pid_t pid = -1;

  *failure = (HwControl){ .type = HW_CONTROL_FAILED, .failure.step = HW_STEP_PREPARE };
  if ((self->capture && !open_output (self, printed)) || pipe2 (report, O_CLOEXEC) != 0 ||
      (pid = fork ()) < 0) {
    failure->failure.error = errno;
    return -1;
  }

  if (pid == 0) {
    failure->failure.step = become_target (self, printed[1]);
    failure->failure.error = errno;
    _exit (write (report[1], failure, sizeof *failure) < 0 ? 126 : 127);
  }

  close (report[1]);
  if (self->capture && !self->terminal)
    close (printed[1]);
  *output = printed[0];
  if (read (report[0], failure, sizeof *failure) > 0) {
    waitpid (pid, NULL, 0);
    pid = -1;
  }
  close (report[0]);
  return pid;
}

static bool
open_perf_clock (uint32_t interval)
{
  struct perf_event_attr attributes = hw_perf_clock_attributes (interval);

  attributes.disabled = 1;
  return syscall (SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC) >= 0;
}

/* A filter may answer the call with death, so under one a child tries it first. */
static bool
survives_perf_clock (uint32_t interval)
{
  pid_t pid = fork ();
  int status = -1;

  if (pid == 0) {
    prctl (PR_SET_DUMPABLE, 0);
    _exit (open_perf_clock (interval) ? 0 : 1);
  }
  return pid > 0 && waitpid (pid, &status, 0) == pid && status == 0;
}

uint32_t
hw_spawn_probe_perf (uint32_t interval)
{
  bool filtered = prctl (PR_GET_SECCOMP) > 0;

  /* The event stays open: the first one on a machine takes the kernel milliseconds to set up, and
   * the target should not pay for that. */
  if ((filtered && !survives_perf_clock (interval)) || !open_perf_clock (interval))
    return 0;
  return HW_SETTING_PERF | (filtered ? HW_SETTING_SECCOMP : 0);
}
