/* Asks for numbers until its input ends, and for each prints the sum of all below it. */

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static __attribute__ ((noinline)) long
add_up (long limit)
{
  volatile long sum = 0;

  for (long i = 0; i < limit; i++)
    sum += i;
  return sum;
}

int
main (void)
{
  char line[64];

  printf ("Reading from %s\nLimit? ", isatty (STDIN_FILENO) ? "a terminal" : "a file");
  while (fgets (line, sizeof line, stdin) != NULL)
    printf ("Sum: %ld\nLimit? ", add_up (strtol (line, NULL, 10)));
  puts ("Done");
  return 0;
}
