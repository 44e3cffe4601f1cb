/* The shell knows only the recorder. This makes the recorder's job behave as the program's would
 * have: it stops when the program does, and the terminal's keys reach the program. */
#pragma once

#include <stdbool.h>
#include <sys/signalfd.h>
#include <sys/types.h>

/* All zero where there is no terminal, and then each function does nothing. */
typedef struct {
  pid_t recorder;
  bool program_stopped;
  bool recorder_stopped; /* by us */
  bool suspend_asked;    /* by Ctrl+Z, since the job was last continued */
} HwJobControl;

/* Our parent must be the recorder. Adds the signals that this has to hear of to @signals. */
void hw_job_control_init (HwJobControl *self, sigset_t *signals);
/* Takes a signal that we received. @program is 0 once it has exited. */
void hw_job_control_hear (HwJobControl *self, pid_t program, const struct signalfd_siginfo *info);
/* Takes each status that waitpid() gives for the program, with WUNTRACED and WCONTINUED. */
void hw_job_control_follow (HwJobControl *self, int status);
