/* A target for the ptrace sampler, which exits with 1 if it is disturbed. It prints a line once it
 * may be attached to.
 *
 * traced split FILE    once FILE exists, uses one second of CPU time as 60, 30 and 10 per cent
 * traced signals FILE  until FILE is removed, sends itself signals and checks that each arrives */

#include "scenario.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <unistd.h>

BURNER (sixty)
BURNER (thirty)
BURNER (ten)

static volatile sig_atomic_t n_signals;

static void
count_signal (int number)
{
  n_signals++;
}

/* Unlike most calls, this one fails if the thread is so much as stopped. */
static void *
sleep_lightly (void *unused)
{
  struct epoll_event event;

  epoll_wait (epoll_create1 (0), &event, 1, -1);
  CHECK (!"woken");
  return NULL;
}

static void *
split (void *unused)
{
  sixty (600);
  thirty (300);
  ten (100);
  NO_TAIL_CALL ();
  return NULL;
}

int
main (int argc, char **argv)
{
  pthread_t sleeper, worker;

  CHECK (argc == 3);
  /* Yama otherwise lets only an ancestor in. */
  prctl (PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  signal (SIGUSR1, count_signal);
  CHECK (pthread_create (&sleeper, NULL, sleep_lightly, NULL) == 0);
  CHECK (write (STDOUT_FILENO, "\n", 1) == 1);

  if (strcmp (argv[1], "split") == 0) {
    while (access (argv[2], F_OK) != 0)
      usleep (10000);
    CHECK (pthread_create (&worker, NULL, split, NULL) == 0);
    CHECK (pthread_join (worker, NULL) == 0);
    return 0;
  }

  while (access (argv[2], F_OK) == 0) {
    n_signals = 0;
    CHECK (raise (SIGUSR1) == 0 && n_signals == 1);
  }
  return 0;
}
