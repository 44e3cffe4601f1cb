#include "launch/hw-pid-scan.h"

#include "launch/hw-proc.h"

#include <stdlib.h>
#include <unistd.h>

/* The kernel's PID_MAX_LIMIT. Only the pages of ids in use are ever touched. */
#define N_IDS (4 * 1024 * 1024)
/* Searching rests for this many times as long as it took. */
#define REST 50

static void
consider (int pid, void *data)
{
  HwPidScan *self = data;
  uint8_t last = self->search > 1 ? self->search - 1 : UINT8_MAX;

  if (pid < 0 || pid >= N_IDS)
    return;
  if (self->seen[pid] != last && self->visit != NULL)
    self->visit (pid, self->data);
  self->seen[pid] = self->search;
}

void
hw_pid_scan_run (HwPidScan *self, void (*visit) (int pid, void *data), void *data)
{
  uint64_t before = 0, after = 0;

  if (hw_proc_now () < self->rest_until ||
      (self->seen == NULL && (self->seen = calloc (N_IDS, 1)) == NULL))
    return;

  self->search = self->search % UINT8_MAX + 1;
  self->visit = visit;
  self->data = data;
  hw_proc_get_cpu (getpid (), &before);
  hw_proc_for_each_number ("/proc", consider, self);
  hw_proc_get_cpu (getpid (), &after);
  if (visit != NULL)
    self->rest_until = hw_proc_now () + REST * (after - before);
}
