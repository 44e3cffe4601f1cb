/* soak SEED PLUGIN-FOLDER: runs every kind of round at once, until its input ends. For each line of
 * input, and at the end, it prints its pid and how many rounds of each kind it has done. */

#include "rounds.h"

#include "record/programs/scenario.h"

#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>

typedef struct {
  const char *name;
  void (*run) (unsigned dice);
  unsigned rest; /* microseconds, which keep a long session's threads and processes countable */
  unsigned seed;
  unsigned n_rounds;
  pthread_t thread;
} Activity;

static Activity activities[] = {
  { "threads", soak_threads, 10000 },
  { "libraries", soak_libraries, 1000 },
  { "exceptions", soak_exceptions, 1000 },
  { "processes", soak_processes, 30000 },
  { "signals", soak_signals, 1000 },
  { "allocation", soak_allocation, 1000 },
  { "waits", soak_waits, 0 },
  { 0 },
};
static bool is_over;

static void *
repeat (void *data)
{
  Activity *self = data;

  while (!__atomic_load_n (&is_over, __ATOMIC_RELAXED)) {
    self->run (rand_r (&self->seed));
    __atomic_fetch_add (&self->n_rounds, 1, __ATOMIC_RELAXED);
    CHECK (usleep (self->rest) == 0);
  }
  return NULL;
}

static void
report (void)
{
  printf ("%d", getpid ());
  for (Activity *each = activities; each->name != NULL; each++)
    printf (" %s=%u", each->name, __atomic_load_n (&each->n_rounds, __ATOMIC_RELAXED));
  CHECK (puts ("") >= 0 && fflush (stdout) == 0);
}

int
main (int argc, char **argv)
{
  CHECK (argc == 3);
  soak_prepare (argv[2]);
  for (Activity *each = activities; each->name != NULL; each++) {
    each->seed = 16 * strtoul (argv[1], NULL, 10) + (each - activities);
    CHECK (pthread_create (&each->thread, NULL, repeat, each) == 0);
  }

  while (getchar () != EOF)
    report ();

  __atomic_store_n (&is_over, true, __ATOMIC_RELAXED);
  for (Activity *each = activities; each->name != NULL; each++)
    CHECK (pthread_join (each->thread, NULL) == 0);
  report ();
  return 0;
}
