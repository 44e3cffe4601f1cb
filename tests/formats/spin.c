/* A program for other profilers to record. It runs as many rounds as its argument says. */

#include <stdlib.h>

static volatile unsigned long sink;

static void
spin (long n_rounds)
{
  for (long i = 0; i < n_rounds; i++)
    sink += i;
}

static void
descend (int depth, long n_rounds)
{
  if (depth > 0)
    descend (depth - 1, n_rounds);
  spin (n_rounds);
}

int
main (int argc, char **argv)
{
  descend (3, argc > 1 ? strtol (argv[1], NULL, 10) : 0);
  return 0;
}
