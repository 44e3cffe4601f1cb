/* Programs whose true profile is known, and which exit with 1 if they notice the profiler.
 * Run one as: scenario NAME [ARGUMENT…] */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define OWN_FRAME __attribute__ ((noinline, noclone))
/* Keeps the call before it from becoming a jump. */
#define NO_TAIL_CALL() __asm__ volatile("")

#define CHECK(condition)                                                                           \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      fprintf (stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition);                     \
      exit (1);                                                                                    \
    }                                                                                              \
  } while (0)

/* A brief build, for the other modes and samplers, does a part of the work and allocates in it. */
#ifdef BRIEF
#define SCALED(amount) ((amount) / 5)
#define ALLOCATE() free (malloc (1))
#else
#define SCALED(amount) (amount)
#define ALLOCATE() ((void) 0)
#endif

/* Defines a function that uses the given CPU time. */
#define BURNER(name)                                                                               \
  static OWN_FRAME void name (double milliseconds)                                                 \
  {                                                                                                \
    burn (milliseconds);                                                                           \
  }

/* A row whose name is NULL ends a table. */
typedef struct {
  const char *name;
  void (*run) (char **arguments);
} Scenario;

extern const Scenario library_scenarios[];
extern const Scenario process_scenarios[];
extern const Scenario signal_scenarios[];
extern const Scenario stack_scenarios[];
extern const Scenario time_scenarios[];

static inline __attribute__ ((always_inline)) int64_t
read_cpu (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return now.tv_sec * INT64_C (1000000000) + now.tv_nsec;
}

/* It goes by the thread's own clock, so a busy machine does not change the answer. */
static inline __attribute__ ((always_inline)) void
burn (double milliseconds)
{
  int64_t end = read_cpu (CLOCK_THREAD_CPUTIME_ID) + (int64_t) SCALED (milliseconds * 1e6);

  ALLOCATE ();
  while (read_cpu (CLOCK_THREAD_CPUTIME_ID) < end) {
    for (unsigned i = 0; i < 50000; i++)
      __asm__ volatile("");
  }
}

/* Runs @routine on up to 64 threads at once, giving each its number, and waits for them. */
void run_threads (int n_threads, void *(*routine) (void *) );
void expect_clean_exit (int pid);
