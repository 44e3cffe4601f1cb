/* A program whose calls and allocations are known: see test-modes.c. */
#include <stdlib.h>

static void *kept[10];

static int
fib (int n) /* NOLINT(misc-no-recursion) */
{
  return n < 2 ? n : fib (n - 1) + fib (n - 2);
}

static void
hoard (void)
{
  for (int i = 0; i < 10; i++)
    kept[i] = malloc (102400);
  for (int i = 1; i < 10; i++)
    free (kept[i]);
}

static int
unreached (void)
{
  return 1;
}

int
main (int argc, char **argv)
{
  hoard ();
  return argc > 1 ? unreached () : fib (20) != 6765;
}
