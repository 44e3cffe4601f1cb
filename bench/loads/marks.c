/* Prints the nanoseconds that a mark takes, and those of the calls that the agent stands in front
 * of for the sake of marks. The marks come in bursts that the recorder can keep up with. */

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sysprof-capture.h>
#include <time.h>
#include <unistd.h>

#define N_BURSTS 200
#define BURST 2000

static int64_t
now (void)
{
  struct timespec time;

  clock_gettime (CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int
main (void)
{
  int64_t start = now (), marks = 0;

  for (int i = 0; i < N_BURSTS * BURST; i++)
    sched_getcpu ();
  printf ("call %f\n", (double) (now () - start) / (N_BURSTS * BURST));

  for (int burst = 0; burst < N_BURSTS; burst++) {
    start = now ();
    for (int i = 0; i < BURST; i++)
      sysprof_collector_mark (start, 1, "bench", "step", "a short message");
    marks += now () - start;
    usleep (10000);
  }
  printf ("mark %f\n", (double) marks / (N_BURSTS * BURST));
  return 0;
}
