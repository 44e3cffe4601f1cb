#include "scenario.h"

#include <pthread.h>
#include <string.h>
#include <sys/wait.h>

void
run_threads (int n_threads, void *(*routine) (void *) )
{
  pthread_t threads[64];

  for (intptr_t i = 0; i < n_threads; i++)
    CHECK (pthread_create (&threads[i], NULL, routine, (void *) i) == 0);
  for (int i = 0; i < n_threads; i++)
    CHECK (pthread_join (threads[i], NULL) == 0);
}

void
expect_clean_exit (int pid)
{
  int status = -1;

  CHECK (pid > 0 && waitpid (pid, &status, 0) == pid);
  CHECK (status == 0);
}

int
main (int argc, char **argv)
{
  const Scenario *tables[] = {
    library_scenarios, process_scenarios, signal_scenarios, stack_scenarios, time_scenarios, NULL,
  };

  for (const Scenario **table = tables; argc > 1 && *table != NULL; table++) {
    for (const Scenario *scenario = *table; scenario->name != NULL; scenario++) {
      if (strcmp (scenario->name, argv[1]) == 0) {
        scenario->run (argv + 2);
        printf ("cpu %lld\n", (long long) read_cpu (CLOCK_PROCESS_CPUTIME_ID));
        return 0;
      }
    }
  }
  return 2;
}
