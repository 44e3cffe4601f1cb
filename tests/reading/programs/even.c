/* Spends its time evenly in ten functions, or with an argument in one of them, or with two in the
 * many that format text. */
#include <stdio.h>

static volatile unsigned long sink;

#define STAGES(X) X (0) X (1) X (2) X (3) X (4) X (5) X (6) X (7) X (8) X (9)
#define DEFINE(n)                                                                                  \
  __attribute__ ((noinline)) static void stage_##n (void)                                          \
  {                                                                                                \
    unsigned long x = sink;                                                                        \
                                                                                                   \
    for (int i = 0; i < 100000; i++)                                                               \
      x = x * 6364136223846793005 + (x >> 7) + (n);                                                \
    sink = x;                                                                                      \
  }
#define LIST(n) stage_##n,

STAGES (DEFINE)

int
main (int argc, char **argv)
{
  static void (*const stages[]) (void) = { STAGES (LIST) };
  unsigned random = 1;
  char text[100];

  if (argc > 2) {
    for (int i = 0; i < 500000; i++)
      sink += (unsigned) snprintf (text, sizeof text, "%d %f %s %x", i, i / 7.0, argv[2], i);
    return 0;
  }
  for (size_t i = 0; i < (argc > 1 ? 2000 : 6000); i++) {
    random = random * 1664525 + 1013904223;
    stages[argc > 1 ? 3 : (random >> 16) % 10]();
  }
  return 0;
}
