/* Spends set amounts of CPU time in three functions. With -DSLOWER, checksum() takes far longer. */
#include <time.h>

#ifdef SLOWER
#define CHECKSUM_MILLISECONDS 300
#else
#define CHECKSUM_MILLISECONDS 60
#endif

static volatile unsigned long sink;

static long
now (clockid_t clock)
{
  struct timespec used;

  clock_gettime (clock, &used);
  return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

/* A macro, so that all of its time is on the line that uses it. It reads its CPU clock seldom, or a
 * busy machine would switch it out between the kernel's ticks. */
#define SPIN(milliseconds)                                                                         \
  for (long end = now (CLOCK_THREAD_CPUTIME_ID) + (milliseconds), left;                            \
       (left = end - now (CLOCK_THREAD_CPUTIME_ID)) > 0;)                                          \
    for (long look = now (CLOCK_MONOTONIC) + left; now (CLOCK_MONOTONIC) < look;)                  \
      for (unsigned long i = 0; i < 200000; i++)                                                   \
  sink += i

__attribute__ ((noinline)) static void
parse (void)
{
  SPIN (150);
}

__attribute__ ((noinline)) static void
checksum (void)
{
  SPIN (10);
  SPIN (CHECKSUM_MILLISECONDS); /* the hot line */
}

__attribute__ ((noinline)) static void
render (void)
{
  SPIN (100);
}

int
main (void)
{
  parse ();
  checksum ();
  render ();
  return 0;
}
