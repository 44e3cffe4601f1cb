/* periodic PERIOD FIRST SECOND LENGTH [LAST]: works in first() and second() in each period, and
 * once in second() for LAST at the end. All are microseconds. It prints the CPU time of the two. */

#include "scenario.h"

static int64_t used[2];

static inline __attribute__ ((always_inline)) int64_t
spend (double microseconds)
{
  int64_t start = read_cpu (CLOCK_THREAD_CPUTIME_ID), now = start;

  for (; now < start + (int64_t) (microseconds * 1000); now = read_cpu (CLOCK_THREAD_CPUTIME_ID)) {
    for (unsigned i = 0; i < 20000; i++)
      __asm__ volatile("");
  }
  return now - start;
}

static __attribute__ ((noinline, noclone)) void
first (double microseconds)
{
  used[0] += spend (microseconds);
}

static __attribute__ ((noinline, noclone)) void
second (double microseconds)
{
  used[1] += spend (microseconds);
}

int
main (int argc, char **argv)
{
  int64_t time = read_cpu (CLOCK_MONOTONIC), end;

  CHECK (argc >= 5);
  end = time + (int64_t) (strtod (argv[4], NULL) * 1000);
  for (; time < end; time += (int64_t) (strtod (argv[1], NULL) * 1000)) {
    struct timespec deadline = { time / 1000000000, time % 1000000000 };

    CHECK (clock_nanosleep (CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) == 0);
    first (strtod (argv[2], NULL));
    second (strtod (argv[3], NULL));
  }
  if (argc > 5)
    second (strtod (argv[5], NULL));
  printf ("%lld %lld\n", (long long) used[0], (long long) used[1]);
  return 0;
}
