/* Which processors are online. A guest may report far more as possible, and the kernel opens a
 * thread's perf event on any of those. */
#pragma once

#include <stdio.h>
#include <unistd.h>

/* Returns the lowest online processor from @first on, or -1. Without /sys, all count as online. */
static inline int
hw_find_online_processor (int first)
{
  FILE *list = fopen ("/sys/devices/system/cpu/online", "re");
  int found = -1, low, high;

  if (list == NULL)
    return first < sysconf (_SC_NPROCESSORS_CONF) ? first : -1;
  /* It reads as "0-3,8,10-11". */
  /* NOLINTNEXTLINE(cert-err34-c): the kernel writes these numbers. */
  for (int n_read; found < 0 && (n_read = fscanf (list, "%d-%d", &low, &high)) > 0; fgetc (list)) {
    if ((n_read == 2 ? high : low) >= first)
      found = low > first ? low : first;
  }
  fclose (list);
  return found;
}
