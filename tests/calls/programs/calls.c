/* Scenarios whose calls are known by construction. The first argument chooses one. */

#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define APART __attribute__ ((noinline))
#define INLINED inline __attribute__ ((always_inline))
#define UNSEEN __attribute__ ((no_instrument_function))
#define ROUNDS 1000
#define STACK_SIZE 65536

static const char *argument;
static sigjmp_buf target;
static volatile int sink;
static volatile sig_atomic_t n_signals;

static int
fib (int n)
{
  return n < 2 ? n : fib (n - 1) + fib (n - 2);
}

static APART void
leaf (void)
{
  sink = 1;
}

/* Its frame reaches below those that a jump leaves behind. */
static APART void
after (void)
{
  volatile char room[4096];

  room[sink] = 0;
  sink = room[sink] == 0;
}

void never_called (void);

void
never_called (void)
{
  leaf ();
}

static void
run_fib (void)
{
  printf ("%d\n", fib (argument != NULL ? (int) strtol (argument, NULL, 10) : 20));
}

static APART void
dive (int depth)
{
  if (depth == 0 && sink >= 0)
    longjmp (target, 1);
  if (depth > 0)
    dive (depth - 1);
  sink = 0;
}

static INLINED void
start_dive (void)
{
  dive (2);
}

static APART void
catch_own (int depth)
{
  if (depth == 0)
    longjmp (target, 1);
  if (depth != 2 || setjmp (target) == 0)
    if (depth > 0)
      catch_own (depth - 1);
  sink = 0;
}

static void
run_jumps (void)
{
  for (volatile int i = 0; i < ROUNDS; i++) {
    if (setjmp (target) == 0)
      start_dive ();
    after ();
    catch_own (3);
    leaf ();
  }
}

static void *
work (void *data)
{
  sink = fib (data != NULL ? 20 : 2);
  return NULL;
}

static void
run_threads (void)
{
  pthread_t threads[8];

  for (int i = 0; i < 8; i++)
    pthread_create (&threads[i], NULL, work, threads);
  for (int i = 0; i < 8; i++)
    pthread_join (threads[i], NULL);
}

static void
run_short_threads (void)
{
  for (int i = 0; i < 10000; i++) {
    pthread_t thread;

    if (pthread_create (&thread, NULL, work, NULL) != 0)
      abort ();
    pthread_join (thread, NULL);
  }
}

static APART void
rest (long milliseconds)
{
  struct timespec length = { milliseconds / 1000, milliseconds % 1000 * 1000000 };

  nanosleep (&length, NULL);
}

static void *
quit (void *data)
{
  leaf ();
  pthread_exit (data);
}

static UNSEEN long long
now (void)
{
  struct timespec time;

  clock_gettime (CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* Prints how long the thread can have lived, and the long rest can have taken. */
static void
run_rests (void)
{
  long long start = now ();
  pthread_t thread;

  pthread_create (&thread, NULL, quit, NULL);
  pthread_join (thread, NULL);
  printf ("%lld ", now () - start);
  start = now ();
  rest (1000);
  printf ("%lld\n", now () - start);
}

static ucontext_t contexts[3];

static APART void
yield (int from)
{
  swapcontext (&contexts[from], &contexts[0]);
}

static void
coroutine (int number)
{
  for (int i = 0; i < ROUNDS; i++) {
    yield (number);
    leaf ();
  }
}

static APART void
resume (int number)
{
  swapcontext (&contexts[0], &contexts[number]);
  after ();
}

static void
run_contexts (void)
{
  static char distant[STACK_SIZE];
  char near[STACK_SIZE];

  for (volatile int i = 1; i <= 2; i++) {
    getcontext (&contexts[i]);
    contexts[i].uc_stack = (stack_t){ .ss_sp = i == 1 ? near : distant, .ss_size = STACK_SIZE };
    contexts[i].uc_link = &contexts[0];
    makecontext (&contexts[i], (void (*) (void)) coroutine, 1, i);
  }
  for (int i = 0; i < 2 * (ROUNDS + 1); i++)
    resume (1 + i % 2);
}

static void
handle (int number)
{
  after ();
  n_signals++;
  if (number == SIGALRM && strcmp (argument, "jump") == 0)
    siglongjmp (target, 1);
}

static APART void
raise_one (void)
{
  raise (SIGUSR1);
  leaf ();
}

/* Most of the timer's signals interrupt a hook. */
static void
run_signals (void)
{
  char stack[STACK_SIZE * 5];
  struct sigaction action = { .sa_handler = handle, .sa_flags = SA_ONSTACK };
  static volatile long n_leaves;

  sigaltstack (&(stack_t){ .ss_sp = stack, .ss_size = sizeof stack }, NULL);
  sigaction (SIGUSR1, &action, NULL);
  sigaction (SIGALRM, &action, NULL);
  raise_one ();

  if (sigsetjmp (target, 1) == 0)
    setitimer (ITIMER_REAL, &(struct itimerval){ { 0, 300 }, { 0, 300 } }, NULL);
  for (; n_signals < 300; n_leaves++)
    leaf ();
  signal (SIGALRM, SIG_IGN);
  sink = fib (10);
  sigaltstack (&(stack_t){ .ss_flags = SS_DISABLE }, NULL);
  printf ("%d %ld\n", n_signals, n_leaves);
}

static void
run_fork (void)
{
  pid_t child;

  leaf ();
  child = fork ();
  sink = fib (10);
  if (child == 0)
    _exit (0);
  waitpid (child, NULL, 0);
}

static void
run_plugins (void)
{
  for (int i = 0; i < 6; i++) {
    char path[4096];
    void *plugin;

    snprintf (path, sizeof path, "%s/libplugin-%c.so", argument, "ab"[i % 2]);
    plugin = dlopen (path, RTLD_NOW);
    if (plugin == NULL)
      abort ();
    ((void (*) (void)) dlsym (plugin, i % 2 == 0 ? "plugin_a" : "plugin_b")) ();
    dlclose (plugin);
  }
}

static void right (int depth);

/* Every call has a path of its own. */
static APART void
left (int depth)
{
  if (depth > 0) {
    left (depth - 1);
    right (depth - 1);
  }
}

static APART void
right (int depth)
{
  if (depth > 0) {
    right (depth - 1);
    left (depth - 1);
  }
}

static void
run_paths (void)
{
  left (15);
  leaf ();
}

/* Prints its peak memory in KiB. */
static void
run_loop (void)
{
  char line[256];
  FILE *status;

  for (long i = strtol (argument, NULL, 10); i > 0; i--)
    leaf ();
  status = fopen ("/proc/self/status", "r");
  while (status != NULL && fgets (line, sizeof line, status) != NULL) {
    if (strncmp (line, "VmHWM:", 6) == 0)
      fputs (line + 6, stdout);
  }
  if (status != NULL)
    fclose (status);
}

/* Works once for each of three signals. Then it is busy until its file goes, and makes it again. */
static void
run_steps (void)
{
  sigset_t signals;
  int number;

  sigemptyset (&signals);
  sigaddset (&signals, SIGUSR1);
  sigprocmask (SIG_BLOCK, &signals, NULL);
  for (int i = 0; i <= 3; i++) {
    if (i > 0 && sigwait (&signals, &number) == 0)
      sink = fib (10);
    printf ("%d", i);
    fflush (stdout);
  }
  while (access (argument, F_OK) == 0)
    rest (1);
  sink = fib (10);
  mkdir (argument, 0700);
}

static void
run_allocate (void)
{
  for (int i = 0; i < ROUNDS; i++) {
    void *volatile block = malloc (100);

    leaf ();
    free (block);
  }
}

static void
run_killed (void)
{
  sink = fib (20);
  raise (SIGKILL);
}

/* The area of call trees is the last part of the process's own shared memory. The log that all
 * agents share is smaller than that area. */
static void
run_scribble (void)
{
  FILE *maps = fopen ("/proc/self/maps", "r");
  char line[512];

  while (maps != NULL && fgets (line, sizeof line, maps) != NULL) {
    char *end = (char *) strtoul (strchr (line, '-') + 1, NULL, 16);

    if (strstr (line, "memfd:hotwick") != NULL && end - (char *) strtoul (line, NULL, 16) > 1 << 20)
      memset (end - (1 << 20) + strtol (argument, NULL, 10), 0xa5, 4096);
  }
  if (maps != NULL)
    fclose (maps);
  printf ("%d\n", fib (20));
}

int
main (int argc, char **argv)
{
  static const struct {
    const char *name;
    void (*run) (void);
  } scenarios[] = {
    { "contexts", run_contexts }, { "fib", run_fib },
    { "fork", run_fork },         { "jumps", run_jumps },
    { "killed", run_killed },     { "loop", run_loop },
    { "paths", run_paths },       { "plugins", run_plugins },
    { "rests", run_rests },       { "scribble", run_scribble },
    { "signals", run_signals },   { "short-threads", run_short_threads },
    { "threads", run_threads },   { "steps", run_steps },
    { "allocate", run_allocate },
  };

  argument = argc > 2 ? argv[2] : NULL;
  for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {
    if (strcmp (argv[1], scenarios[i].name) == 0) {
      scenarios[i].run ();
      return 0;
    }
  }
  return 2;
}
