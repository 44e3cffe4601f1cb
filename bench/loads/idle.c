/* Threads that wait until the input ends: load-idle THREADS MILLISECONDS
 *
 * Each wakes for a moment after that long, or never if it is negative. */

#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void *
idle (void *milliseconds)
{
  for (;;)
    poll (NULL, 0, (int) strtol (milliseconds, NULL, 10));
  return NULL;
}

int
main (int argc, char **argv)
{
  pthread_t thread;

  if (argc != 3)
    return 2;
  for (long i = strtol (argv[1], NULL, 10); i > 0; i--) {
    if (pthread_create (&thread, NULL, idle, argv[2]) != 0)
      return 1;
  }
  while (getchar () != EOF)
    continue;
  return 0;
}
