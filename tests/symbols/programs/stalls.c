/* Sums a matrix by its columns, so that one load misses the cache each time. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define SIDE 2048L

static inline __attribute__ ((always_inline)) long
scramble (long value)
{
  for (int i = 0; i < 200000; i++)
    value = (value >> 3) ^ (value & 0xffffff) * 31 ^ i;
  return value;
}

static __attribute__ ((noinline)) long
reduce (const volatile long *cells)
{
  long sum = 0;

  for (long column = 0; column < SIDE; column++) {
    for (long row = 0; row < SIDE; row++) {
      long cell = cells[row * SIDE + column]; /* the stalled load */

      sum += cell;
    }
  }
  return sum;
}

static __attribute__ ((noinline)) long
descend (int depth, long value)
{
  value = scramble (value);
  return depth > 0 ? descend (depth - 1, value) * 3 % 1000 : value;
}

int
main (void)
{
  long *cells = malloc (SIDE * SIDE * sizeof *cells);
  long sum = 0;

  if (cells == NULL)
    return 1;
  for (long i = 0; i < SIDE * SIDE; i++)
    cells[i] = i & 1;

  for (clock_t start = clock (); clock () - start < CLOCKS_PER_SEC * 6 / 10; cells[0]++)
    sum += reduce (cells);
  for (clock_t start = clock (); clock () - start < CLOCKS_PER_SEC / 10;)
    sum += descend (20, sum) % 2;
  free (cells);
  return printf ("%ld\n", sum) < 0;
}
