/* Preload it to have the agent's perf clock call a handler that does nothing, in the first thread.
 * What that costs is the kernel's share of sampling by signal. */

#include "wire/hw-perf-clock.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void
do_nothing (int number)
{
}

__attribute__ ((constructor)) static void
start (void)
{
  struct perf_event_attr attributes = hw_perf_clock_attributes (1000000);
  int fd = (int) syscall (SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

  signal (SIGURG, do_nothing);
  if (fcntl (fd, F_SETOWN, getpid ()) != 0 || fcntl (fd, F_SETSIG, SIGURG) != 0 ||
      fcntl (fd, F_SETFL, O_ASYNC) != 0)
    abort ();
}
