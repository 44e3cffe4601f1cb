#include "launch/hw-terminal.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#define FLAGS (O_RDWR | O_NOCTTY | O_CLOEXEC)

bool
hw_terminal_open (int ends[2])
{
  struct termios modes;

  ends[0] = posix_openpt (FLAGS);
  if (ends[0] < 0 || unlockpt (ends[0]) != 0)
    return false;
  ends[1] = ioctl (ends[0], TIOCGPTPEER, FLAGS);
  if (ends[1] < 0 || tcgetattr (ends[1], &modes) != 0)
    return false;

  /* Ctrl+S, the window's key for saving, would hold the program's output for good. */
  modes.c_iflag = (modes.c_iflag | IUTF8) & ~(tcflag_t) IXON;
  modes.c_cc[VSUSP] = _POSIX_VDISABLE;
  return tcsetattr (ends[1], TCSANOW, &modes) == 0 &&
         ioctl (ends[1], TIOCSWINSZ, &(struct winsize){ .ws_row = 24, .ws_col = 80 }) == 0 &&
         ioctl (ends[1], TIOCSCTTY, 0) == 0;
}

bool
hw_terminal_enter (int terminal)
{
  return setpgid (0, 0) == 0 && tcsetpgrp (terminal, getpid ()) == 0;
}

void
hw_terminal_follow (pid_t pid, int status)
{
  pid_t group = WIFSTOPPED (status) && WSTOPSIG (status) == SIGTSTP ? getpgid (pid) : -1;

  if (group > 1)
    kill (-group, SIGCONT);
}
