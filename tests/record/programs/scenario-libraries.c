/* Programs that keep the loader, the unwinder of exceptions and the allocator busy. */

#include "scenario.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <unistd.h>

typedef void (*Plugin) (double milliseconds);

static char **libraries;

static void *
call_plugin (const char *path, double milliseconds)
{
  void *library = dlopen (path, RTLD_NOW);
  Plugin plugin = library != NULL ? (Plugin) dlsym (library, "plugin") : NULL;

  CHECK (plugin != NULL);
  plugin (milliseconds);
  CHECK (dlclose (library) == 0);
  return (void *) plugin;
}

static void
swap_libraries (char **arguments)
{
  for (int round = 0; round < 2; round++) {
    void *first = call_plugin (arguments[0], 150);

    CHECK (call_plugin (arguments[1], 50) == first);
  }
}

static void
load_and_leave (char **arguments)
{
  void *library;

  CHECK (chdir (arguments[0]) == 0 && (library = dlopen (arguments[1], RTLD_NOW)) != NULL);
  CHECK (chdir ("/") == 0);
  ((Plugin) dlsym (library, "plugin")) (200);
}

static void *
churn (void *number)
{
  void *frames[32];

  while (read_cpu (CLOCK_THREAD_CPUTIME_ID) < SCALED (150000000)) {
    void *volatile block = malloc (100000);

    CHECK (backtrace (frames, 32) > 1);
    call_plugin (libraries[(intptr_t) number % 3], 0);
    free (block);
  }
  return NULL;
}

static void
churn_on_threads (char **arguments)
{
  libraries = arguments;
  run_threads (6, churn);
}

const Scenario library_scenarios[] = {
  { "swap-libraries", swap_libraries },
  { "load-and-leave", load_and_leave },
  { "churn", churn_on_threads },
  { 0 },
};
