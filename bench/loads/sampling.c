/* A fixed amount of arithmetic, 30 frames deep, for bench/run. */

#include <stdint.h>
#include <stdio.h>

__attribute__ ((noinline)) static uint64_t
descend (int depth, uint64_t state)
{
  if (depth > 0) {
    state = descend (depth - 1, state);
    __asm__ volatile("" : "+r"(state));
    return state;
  }
  for (int i = 0; i < 100000; i++)
    state = (state ^ state >> 31) * 0x9e3779b97f4a7c15;
  return state;
}

int
main (void)
{
  uint64_t state = 1;

  for (int round = 0; round < 4000; round++)
    state = descend (29, state);
  printf ("%llu\n", (unsigned long long) state);
  return 0;
}
