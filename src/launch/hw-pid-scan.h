/* Finds the processes that have appeared on the machine. Not every kernel lists a process's
 * children, and none lists its further descendants. */
#pragma once

#include <stdint.h>

typedef struct {
  uint8_t *seen; /* for each id, the number of the last search that found it */
  uint8_t search;
  uint64_t rest_until;
  void (*visit) (int pid, void *data);
  void *data;
} HwPidScan;

/* Calls @visit, unless it is NULL, for each process that the last search did not find. On a machine
 * with very many processes, it skips some turns. */
void hw_pid_scan_run (HwPidScan *self, void (*visit) (int pid, void *data), void *data);
