/* Spends its time in a loop that is several screens of instructions from either end of main(). */
#include <time.h>

#define PADDING ".rept 300\n nop\n .endr"

int
main (void)
{
  __asm__ volatile(PADDING);
  while (clock () < CLOCKS_PER_SEC / 5) {
    for (volatile int i = 0; i < 1000000; i++)
      continue;
  }
  __asm__ volatile(PADDING);
  return 0;
}
