/* Works and waits, and prints "NAME WALL CPU" for each part, by its own clocks and in nanoseconds.
 * It exits with 1 if a wait is cut short. Run it as: waiter SCENE */

#include "scenario.h"

#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define N_RIVALS 3

typedef struct {
  int64_t wall;
  int64_t cpu;
} Times;

#define TIME(times, call)                                                                          \
  do {                                                                                             \
    (times).wall -= read_cpu (CLOCK_MONOTONIC);                                                    \
    (times).cpu -= read_cpu (CLOCK_THREAD_CPUTIME_ID);                                             \
    call;                                                                                          \
    (times).cpu += read_cpu (CLOCK_THREAD_CPUTIME_ID);                                             \
    (times).wall += read_cpu (CLOCK_MONOTONIC);                                                    \
  } while (0)

BURNER (work)

static void
report (const char *name, Times times)
{
  printf ("%s %lld %lld\n", name, (long long) times.wall, (long long) times.cpu);
}

static OWN_FRAME void
rest (int milliseconds)
{
  CHECK (poll (NULL, 0, milliseconds) == 0);
}

static OWN_FRAME void
alternate (int n_rounds, double work_time, int rest_time)
{
  Times worked = { 0 }, rested = { 0 };

  for (int i = 0; i < n_rounds; i++) {
    TIME (worked, work (work_time));
    TIME (rested, rest (rest_time));
  }
  report ("work", worked);
  report ("rest", rested);
}

/* Leaves a chain of frame links below the stack pointer. */
static OWN_FRAME void
litter (int depth) /* NOLINT(misc-no-recursion) */
{
  if (depth > 0)
    litter (depth - 1);
  NO_TAIL_CALL ();
}

static OWN_FRAME void
wait_over_locals (void)
{
  char untouched[3000];

  __asm__ volatile("" : : "r"(untouched) : "memory");
  CHECK (poll (NULL, 0, 150) == 0);
}

static OWN_FRAME void
wait_over_array (size_t size)
{
  char *untouched = __builtin_alloca (size);

  __asm__ volatile("" : : "r"(untouched) : "memory");
  CHECK (poll (NULL, 0, 150) == 0);
}

static OWN_FRAME void
descend (int depth) /* NOLINT(misc-no-recursion) */
{
  char untouched[1000];

  __asm__ volatile("" : : "r"(untouched) : "memory");
  if (depth > 0)
    descend (depth - 1);
  else
    rest (150);
  NO_TAIL_CALL ();
}

static OWN_FRAME void
wait_over_stale_links (void)
{
  litter (400);
  wait_over_locals ();
  litter (400);
  wait_over_array (2000 + (size_t) getpid () % 2);
  descend (299);
  NO_TAIL_CALL ();
}

/* The parent waits inside vfork() until the child has gone. */
static OWN_FRAME void
lend_stack (void)
{
  pid_t child = vfork (); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */

  if (child == 0)
    _exit (poll (NULL, 0, 200)); /* NOLINT(clang-analyzer-unix.Vfork) */
  CHECK (waitpid (child, NULL, 0) == child);
}

static OWN_FRAME void *
rival (void *data)
{
  TIME (*(Times *) data, work (100));
  return NULL;
}

/* On one processor, each spends most of its life ready to run. */
static OWN_FRAME void
compete (void)
{
  pthread_t threads[N_RIVALS];
  Times times[N_RIVALS] = { 0 }, all = { 0 };
  cpu_set_t one;

  CPU_ZERO (&one);
  CPU_SET (sched_getcpu (), &one);
  CHECK (sched_setaffinity (0, sizeof one, &one) == 0);
  for (int i = 0; i < N_RIVALS; i++)
    CHECK (pthread_create (&threads[i], NULL, rival, &times[i]) == 0);
  for (int i = 0; i < N_RIVALS; i++) {
    CHECK (pthread_join (threads[i], NULL) == 0);
    all.wall += times[i].wall;
    all.cpu += times[i].cpu;
  }
  report ("work", all);
}

int
main (int argc, char **argv)
{
  CHECK (argc == 2);
  if (strcmp (argv[1], "hidden") == 0)
    CHECK (prctl (PR_SET_DUMPABLE, 0) == 0);

  if (strcmp (argv[1], "once") == 0)
    alternate (1, 500, 1000);
  else if (strcmp (argv[1], "often") == 0)
    alternate (100, 3, 6);
  else if (strcmp (argv[1], "doze") == 0)
    alternate (30, 0, 150);
  else if (strcmp (argv[1], "stale") == 0)
    wait_over_stale_links ();
  else if (strcmp (argv[1], "vfork") == 0)
    lend_stack ();
  else if (strcmp (argv[1], "compete") == 0)
    compete ();
  else
    alternate (1, 20, 500);
  return 0;
}
