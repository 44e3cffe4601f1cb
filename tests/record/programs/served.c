/* Stands for a server that is attached to. It prints a line, and waits for one. Then it works,
 * waits and contends, and prints "NAME NANOSECONDS" for each part by its own clocks. It exits with
 * 1 if a call is interrupted. */

#include "scenario.h"

#include <pthread.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#define N_ROUNDS 8

#define TIME(sum, call)                                                                            \
  do {                                                                                             \
    (sum) -= read_cpu (CLOCK_MONOTONIC);                                                           \
    call;                                                                                          \
    (sum) += read_cpu (CLOCK_MONOTONIC);                                                           \
  } while (0)

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t turn;
static int events;
static int64_t worked, rested, queued;

BURNER (work)
BURNER (rebuild)
BURNER (prepare)

static OWN_FRAME void
rest (int milliseconds)
{
  CHECK (epoll_wait (events, &(struct epoll_event){ 0 }, 1, milliseconds) == 0);
}

/* It is in and out of the call that a stop would interrupt. */
static OWN_FRAME void *
tick (void *data)
{
  for (;;)
    CHECK (epoll_wait (events, &(struct epoll_event){ 0 }, 1, 1) == 0);
  return NULL;
}

static OWN_FRAME void *
look_up (void *data)
{
  for (int i = 0; i < N_ROUNDS; i++) {
    pthread_barrier_wait (&turn);
    TIME (queued, pthread_mutex_lock (&cache_lock));
    pthread_mutex_unlock (&cache_lock);
    pthread_barrier_wait (&turn);
  }
  return NULL;
}

static OWN_FRAME void
hold (void)
{
  for (int i = 0; i < N_ROUNDS; i++) {
    prepare (10);
    pthread_mutex_lock (&cache_lock);
    pthread_barrier_wait (&turn);
    rebuild (50);
    pthread_mutex_unlock (&cache_lock);
    pthread_barrier_wait (&turn);
  }
}

int
main (void)
{
  pthread_t ticker, reader;

  events = epoll_create1 (0);
  pthread_barrier_init (&turn, NULL, 2);
  CHECK (pthread_create (&ticker, NULL, tick, NULL) == 0);
  puts ("ready");
  fflush (stdout);
  getchar ();

  TIME (worked, work (300));
  TIME (rested, rest (600));
  CHECK (pthread_create (&reader, NULL, look_up, NULL) == 0);
  hold ();
  CHECK (pthread_join (reader, NULL) == 0);

  if (fork () == 0)
    _exit (execlp ("sleep", "sleep", "0.4", NULL));
  CHECK (wait (NULL) > 0);
  printf ("work %lld rest %lld queue %lld\n", (long long) worked, (long long) rested,
          (long long) queued);
  return 0;
}
