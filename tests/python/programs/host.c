/* host LIBPYTHON: loads an interpreter late, runs a script in it and another in a subinterpreter,
 * unloads it and goes on. */

#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

#define SPIN                                                                                       \
  "import time\n"                                                                                  \
  "def spin():\n"                                                                                  \
  "    end = time.thread_time() + 0.12\n"                                                          \
  "    while time.thread_time() < end: sum(range(50000))\n"
#define CALL(type, name) ((type) dlsym (library, name))

static void *library;

static __attribute__ ((noinline)) int
run_script (const char *script)
{
  return CALL (int (*) (const char *), "PyRun_SimpleString") (script) != 0;
}

static __attribute__ ((noinline)) void
work_alone (void)
{
  for (clock_t end = clock () + CLOCKS_PER_SEC / 10; clock () < end;) {
    for (volatile int i = 0; i < 500000; i++)
      ;
  }
}

int
main (int argc, char **argv)
{
  void *first, *second;
  int failed;

  if (argc != 2 || (library = dlopen (argv[1], RTLD_NOW)) == NULL)
    return 2;

  CALL (void (*) (void), "Py_Initialize") ();
  failed = run_script (SPIN "def first(): spin()\nfirst()");
  first = CALL (void *(*) (void), "PyThreadState_Get") ();
  second = CALL (void *(*) (void), "Py_NewInterpreter") ();
  failed |= run_script (SPIN "def second(): spin()\nsecond()");
  CALL (void (*) (void *), "Py_EndInterpreter") (second);
  CALL (void *(*) (void *), "PyThreadState_Swap") (first);
  CALL (void (*) (void), "Py_Finalize") ();

  dlclose (library);
  work_alone ();
  return failed;
}
