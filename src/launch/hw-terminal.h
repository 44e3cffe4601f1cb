/* The program's terminal. The supervisor leads its session, as a shell would, and keeps both ends
 * open. So nothing is hung up when the window closes, or when the program leaves a child behind. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Makes a terminal, which becomes that of the caller's session. @ends are new descriptors: the one
 * to read the output from, and the program's. Sets errno on failure. */
bool hw_terminal_open (int ends[2]);
/* Makes the caller the job in the foreground. SIGTTOU must be blocked. Sets errno on failure. */
bool hw_terminal_enter (int terminal);
/* Takes each status from waitpid(). No shell is there to continue a job that suspends itself. */
void hw_terminal_follow (pid_t pid, int status);
