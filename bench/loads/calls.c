/* Makes about as many calls as asked, in one of several shapes. Prints the nanoseconds that each
 * took, and the peak memory in KiB.
 *
 * Usage: load-calls loop|recursion|paths CALLS */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define APART __attribute__ ((noinline))
#define FIB_20_CALLS 21891
#define PATHS_DEPTH 11

static volatile int sink;

static APART void
leaf (void)
{
  sink = 1;
}

static APART void
fib (int n)
{
  if (n >= 2) {
    fib (n - 1);
    fib (n - 2);
  }
  sink = n;
}

static void right (int depth);

/* Every call has a path of its own. */
static APART void
left (int depth)
{
  if (depth > 0) {
    left (depth - 1);
    right (depth - 1);
  }
  sink = 2;
}

static APART void
right (int depth)
{
  if (depth > 0) {
    right (depth - 1);
    left (depth - 1);
  }
  sink = 3;
}

static double
now (void)
{
  struct timespec time;

  clock_gettime (CLOCK_MONOTONIC, &time);
  return (double) time.tv_sec * 1e9 + (double) time.tv_nsec;
}

/* getrusage() would count the process that this one replaced. */
static long
read_peak_memory (void)
{
  FILE *status = fopen ("/proc/self/status", "r");
  char line[256];
  long peak = 0;

  if (status == NULL)
    return 0;
  while (fgets (line, sizeof line, status) != NULL) {
    if (strncmp (line, "VmHWM:", 6) == 0)
      peak = strtol (line + 6, NULL, 10);
  }
  fclose (status);
  return peak;
}

int
main (int argc, char **argv)
{
  long wanted = argc == 3 ? strtol (argv[2], NULL, 10) : 0;
  double start = now ();
  long made = 0;

  if (wanted <= 0)
    return 2;

  if (strcmp (argv[1], "loop") == 0) {
    for (; made < wanted; made++)
      leaf ();
  } else if (strcmp (argv[1], "recursion") == 0) {
    for (; made < wanted; made += FIB_20_CALLS)
      fib (20);
  } else {
    for (; made < wanted; made += (2 << PATHS_DEPTH) - 1)
      left (PATHS_DEPTH);
  }
  printf ("call %.2f\n", (now () - start) / (double) made);
  printf ("peak %ld\n", read_peak_memory ());
  return 0;
}
