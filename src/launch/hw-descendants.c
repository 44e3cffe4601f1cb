#include "launch/hw-descendants.h"

#include "launch/hw-proc.h"

#include <signal.h>
#include <unistd.h>

/* Ends the climb even if reused ids make a circle. */
#define MAX_GENERATIONS 4096

bool
hw_descendants_contain (pid_t pid)
{
  pid_t self = getpid ();

  for (int i = 0; i < MAX_GENERATIONS && pid > 1; i++) {
    pid = hw_proc_get_parent (pid);
    if (pid == self)
      return true;
  }
  return false;
}

static void
signal_if_descendant (int pid, void *data)
{
  if (hw_descendants_contain (pid))
    kill (pid, *(int *) data);
}

void
hw_descendants_signal (int number)
{
  hw_proc_for_each_number ("/proc", signal_if_descendant, &number);
}
