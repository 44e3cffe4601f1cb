/* Spends set amounts of CPU time in three functions. With -DSLOWER, checksum() takes far longer. */
#include <time.h>

#ifdef SLOWER
#define CHECKSUM_MILLISECONDS 300
#else
#define CHECKSUM_MILLISECONDS 60
#endif

static volatile unsigned long sink;

static long
now (void)
{
  struct timespec used;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

/* A macro, so that all of its time is on the line that uses it. */
#define SPIN(milliseconds)                                                                         \
  for (long end = now () + (milliseconds); now () < end;)                                          \
    for (unsigned long i = 0; i < 200000; i++)                                                     \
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
