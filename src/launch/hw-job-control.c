#include "launch/hw-job-control.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

void
hw_job_control_init (HwJobControl *self, sigset_t *signals)
{
  int terminal = open ("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

  if (terminal < 0)
    return;

  close (terminal);
  self->recorder = getppid ();
  sigaddset (signals, SIGINT);
  sigaddset (signals, SIGQUIT);
  sigaddset (signals, SIGTSTP);
  sigaddset (signals, SIGCONT);
}

/* One for the whole process would merge with the terminal's, which may still be pending and which
 * the recorder ignores. */
static void
signal_recorder (HwJobControl *self, int number)
{
  if (self->recorder == getppid ())
    syscall (SYS_tgkill, self->recorder, self->recorder, number);
  self->recorder_stopped = number != SIGCONT;
}

void
hw_job_control_hear (HwJobControl *self, pid_t program, const struct signalfd_siginfo *info)
{
  int number = (int) info->ssi_signo;

  if (program <= 0 || number == SIGCHLD || (info->ssi_code != SI_KERNEL && number != SIGCONT))
    return;
  /* In the group that leads the session, no shell is there to continue the job. */
  if (number == SIGTSTP && getpgrp () == getsid (0))
    return;

  if (number == SIGTSTP || number == SIGCONT)
    self->suspend_asked = number == SIGTSTP;
  if (number == SIGTSTP && self->program_stopped)
    signal_recorder (self, SIGTSTP);
  /* A program such as timeout makes itself a process group. Started by the shell it would have been
   * one already, and have stayed in the foreground. */
  else if (getpgid (program) == program)
    kill (-program, number);
}

/* SIGSTOP alone is not followed: it comes from a debugger or the like, and the recording goes on.
 * But we may learn of it only after a Ctrl+Z, and some programs answer that key with it. */
void
hw_job_control_follow (HwJobControl *self, int status)
{
  self->program_stopped = WIFSTOPPED (status);
  if (self->program_stopped && WSTOPSIG (status) != SIGSTOP)
    signal_recorder (self, WSTOPSIG (status));
  else if (self->program_stopped && self->suspend_asked)
    signal_recorder (self, SIGTSTP);
  else if (self->recorder_stopped)
    signal_recorder (self, SIGCONT);
}
