/* Works, rests and prints, until the file named by its first argument is deleted. After each tick
 * it writes its process id and the number of ticks into that file. */

#include "ticker.h"

#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define MAX_SECONDS 240

static volatile unsigned long sink;

static __attribute__ ((noinline, noclone)) void
grind (unsigned long rounds)
{
  for (unsigned long i = 0; i < rounds; i++)
    sink += i;
}

static __attribute__ ((noinline, noclone)) void
tick (void)
{
  grind (1500000);
  sink++;
}

static __attribute__ ((noinline, noclone)) void
tock (void)
{
  grind (500000);
  sink++;
}

int
main (int argc, char **argv)
{
  time_t start = time (NULL);
  int file = argc > 1 ? open (argv[1], O_WRONLY) : -1;

  for (int count = 1; file >= 0 && access (argv[1], F_OK) == 0; count++) {
    char line[32];
    int length = snprintf (line, sizeof line, TICKER_LINE, getpid (), count);

    tick ();
    tock ();
    if (printf ("tick %d\n", count) < 0 || fflush (stdout) != 0 ||
        pwrite (file, line, length, 0) != length || time (NULL) - start > MAX_SECONDS)
      return 1;
    usleep (8000);
  }
  return 0;
}
