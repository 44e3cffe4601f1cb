/* Known ways of spending time, and system calls that a careless signal would spoil. */

#include "scenario.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <threads.h>
#include <unistd.h>

#define READ_SIZE (8 << 20)

BURNER (sixty)
BURNER (thirty)
BURNER (ten)
BURNER (work)

static void
split (char **arguments)
{
  for (int round = 0; round < 5; round++) {
    sixty (120);
    thirty (60);
    ten (20);
  }
}

/* In short rounds, so that any stretch of it has the same split. */
static void
split_while (char **arguments)
{
  CHECK (puts ("started") >= 0 && fflush (stdout) == 0);
  for (time_t end = time (NULL) + 120; access (arguments[0], F_OK) == 0 && time (NULL) < end;) {
    sixty (12.6);
    thirty (6.3);
    ten (2.1);
  }
}

static void
just_work (char **arguments)
{
  work (strtod (arguments[0], NULL));
}

/* Prints a line for every 20 ms of work, until the file goes or two minutes have passed. */
static void
work_while (char **arguments)
{
  for (time_t end = time (NULL) + 120; access (arguments[0], F_OK) == 0 && time (NULL) < end;) {
    work (20);
    CHECK (printf ("%d %lld\n", getpid (), (long long) read_cpu (CLOCK_PROCESS_CPUTIME_ID)) > 0);
    CHECK (fflush (stdout) == 0);
  }
}

static OWN_FRAME void
in_kernel (int zero, char *buffer, double milliseconds)
{
  int64_t end = read_cpu (CLOCK_THREAD_CPUTIME_ID) + (int64_t) (milliseconds * 1e6);

  while (read_cpu (CLOCK_THREAD_CPUTIME_ID) < end)
    CHECK (read (zero, buffer, READ_SIZE) == READ_SIZE);
}

static void
half_in_kernel (char **arguments)
{
  static char buffer[READ_SIZE];
  int zero = open ("/dev/zero", O_RDONLY);

  for (int round = 0; round < 4; round++) {
    in_kernel (zero, buffer, 100);
    work (100);
  }
}

static void
for_whole_system (char **arguments)
{
  static char buffer[READ_SIZE];

  if (arguments[0][0] == 'k')
    in_kernel (open ("/dev/zero", O_RDONLY), buffer, strtod (arguments[1], NULL));
  else
    work (strtod (arguments[1], NULL));
  NO_TAIL_CALL ();
}

static void
wait_without_retry (char **arguments)
{
  static char buffer[READ_SIZE];
  struct timespec moment = { .tv_nsec = 1000 };
  int zero = open ("/dev/zero", O_RDONLY);
  int epoll = epoll_create1 (0);
  struct epoll_event event;

  for (int round = 0; round < SCALED (1500); round++) {
    work (0.15);
    CHECK (nanosleep (&moment, NULL) == 0);
    CHECK (read (zero, buffer, READ_SIZE / 4) == READ_SIZE / 4);
    CHECK (poll (NULL, 0, round % 8 == 0) == 0);
    CHECK (epoll_wait (epoll, &event, 1, round % 8 == 4) == 0);
  }
}

static void *
named_worker (void *number)
{
  char name[16];

  snprintf (name, sizeof name, "<b>wé & %d", (int) (intptr_t) number);
  pthread_setname_np (pthread_self (), name);
  work (100);
  return NULL;
}

static void
eight_threads (char **arguments)
{
  run_threads (8, named_worker);
}

static pthread_barrier_t named;

static void *
name_and_sleep (void *way)
{
  work (5);
  if (way == (void *) 1)
    CHECK (pthread_setname_np (pthread_self (), "by itself") == 0);
  if (way == (void *) 2)
    CHECK (prctl (PR_SET_NAME, "by prctl, and too long") == 0);
  pthread_barrier_wait (&named);
  pause ();
  return NULL;
}

static void
named_sleepers (char **arguments)
{
  pthread_t thread;

  pthread_barrier_init (&named, NULL, 4);
  for (intptr_t way = 1; way <= 3; way++)
    CHECK (pthread_create (&thread, NULL, name_and_sleep, (void *) way) == 0);
  pthread_barrier_wait (&named);
  CHECK (pthread_setname_np (thread, "by another") == 0);
  raise (SIGKILL);
}

static void *
brief_worker (void *number)
{
  work (0.02);
  return NULL;
}

static void
short_threads (char **arguments)
{
  int first_free = dup (0);

  close (first_free);
  for (int i = 0; i < SCALED (2500); i++)
    run_threads (4, brief_worker);
  CHECK (dup (0) == first_free);
}

static int
c11_worker (void *data)
{
  work (100);
  return 7;
}

static void
c11_thread (char **arguments)
{
  thrd_t thread;
  int result = 0;

  ten (100);
  CHECK (thrd_create (&thread, c11_worker, NULL) == thrd_success);
  CHECK (thrd_join (thread, &result) == thrd_success && result == 7);
}

const Scenario time_scenarios[] = {
  { "split", split },
  { "split-while", split_while },
  { "for-whole-system", for_whole_system },
  { "work", just_work },
  { "work-while", work_while },
  { "half-in-kernel", half_in_kernel },
  { "wait-without-retry", wait_without_retry },
  { "named-sleepers", named_sleepers },
  { "eight-threads", eight_threads },
  { "short-threads", short_threads },
  { "c11-thread", c11_thread },
  { 0 },
};
