/* Makes five short calls with a sleep after each, and then one long call on a processor that it
 * shares with two children. */

#include <sched.h>
#include <stdint.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static inline __attribute__ ((always_inline)) void
spin (clockid_t clock, int64_t milliseconds)
{
  struct timespec start, now;

  clock_gettime (clock, &start);
  do {
    for (int i = 0; i < 100000; i++)
      __asm__ volatile("");
    clock_gettime (clock, &now);
  } while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 <
           milliseconds);
}

static __attribute__ ((noinline)) void
short_call (void)
{
  spin (CLOCK_THREAD_CPUTIME_ID, 20);
}

static __attribute__ ((noinline)) void
long_call (void)
{
  spin (CLOCK_MONOTONIC, 1000);
}

int
main (void)
{
  cpu_set_t processors;

  for (int i = 0; i < 5; i++) {
    short_call ();
    usleep (150000);
  }

  CPU_ZERO (&processors);
  CPU_SET (sched_getcpu (), &processors);
  if (sched_setaffinity (0, sizeof processors, &processors) != 0)
    return 1;
  for (int i = 0; i < 2; i++) {
    if (fork () == 0) {
      long_call ();
      _exit (0);
    }
  }
  long_call ();
  while (wait (NULL) > 0)
    continue;
  return 0;
}
