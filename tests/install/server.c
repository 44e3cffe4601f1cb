/* Stands for the user's program. With the argument "serve", it runs until its input ends. */

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

static void *volatile kept;

static __attribute__ ((noinline)) void
handle_request (void)
{
  clock_t end = clock () + CLOCKS_PER_SEC / 10;

  kept = malloc (1000);
  while (clock () < end) {
    for (volatile int i = 0; i < 100000; i++)
      ;
  }
}

int
main (int argc, char **argv)
{
  int serving = argc > 1 && strcmp (argv[1], "serve") == 0;

  prctl (PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  puts ("ready");
  (void) fflush (stdout);
  do
    handle_request ();
  while (serving && poll (&(struct pollfd){ 0, POLLIN }, 1, 0) == 0);
  return 0;
}
