/* Allocates in ways whose figures are known. The first argument names one. */

#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define N_THREADS 8
#define N_PASSED 20000

#define CHECK(condition)                                                                           \
  ((condition) ? (void) 0 : (fprintf (stderr, "failed: %s\n", #condition), exit (1)))

static void *volatile kept;
static volatile size_t too_much = SIZE_MAX / 4 * 3;
static char **arguments;

static void
churn (int count, size_t size)
{
  for (int i = 0; i < count; i++)
    free (malloc (size));
}

static void
leak (int count, size_t size)
{
  for (int i = 0; i < count; i++)
    kept = calloc (size / 4, 4);
}

static void
grow (void)
{
  char *block = realloc (NULL, 100);

  memcpy (block, "kept", sizeof "kept");
  block = realloc (block, 200000);
  block = reallocarray (block, 3, 100);
  CHECK (realloc (block, too_much) == NULL);
  CHECK (reallocarray (block, too_much, 4) == NULL);
  CHECK (strcmp (block, "kept") == 0);
}

static void
align (void)
{
  void *blocks[5] = { aligned_alloc (64, 128), memalign (256, 512), valloc (1000) };

  CHECK (posix_memalign (&blocks[3], 1024, 2000) == 0 && (uintptr_t) blocks[3] % 1024 == 0);
  CHECK (posix_memalign (&blocks[4], 3, 2000) == EINVAL);
  for (int i = 0; i < 3; i++)
    free (blocks[i]);
}

static void
fail (void)
{
  errno = 0;
  CHECK (malloc (too_much) == NULL && errno == ENOMEM);
  CHECK (calloc (too_much, 4) == NULL);
}

static void
spike (void)
{
  void *blocks[10];

  for (int i = 0; i < 10; i++)
    blocks[i] = malloc (100000);
  for (int i = 0; i < 10; i++)
    free (blocks[i]);
}

static void
leak_late (void)
{
  kept = malloc (777);
}

static void
run_basic (void)
{
  CHECK (dlerror () == NULL);
  churn (1000, 48);
  leak (10, 400);
  grow ();
  align ();
  fail ();
  spike ();
  atexit (leak_late);
}

/* These two are glibc's own names, which nothing stands in front of. */
static void
run_unknown (void)
{
  void *(*unseen_malloc) (size_t) = dlsym (RTLD_DEFAULT, "__libc_malloc");
  void (*unseen_free) (void *) = dlsym (RTLD_DEFAULT, "__libc_free");

  errno = EXDEV;
  free (unseen_malloc (100));
  free (realloc (unseen_malloc (100), 300));
  for (int i = 0; i < 3; i++)
    unseen_free (malloc (5000));
  churn (1, 5000);
  CHECK (errno == EXDEV);
}

static void *passed[N_THREADS][N_PASSED];
static pthread_barrier_t barrier;
static pthread_key_t key;

/* It puts itself off until the last round. */
static void
destroy_late (void *round)
{
  if ((uintptr_t) round < 4)
    pthread_setspecific (key, (char *) round + 1);
  else
    kept = malloc (11);
}

static void *
pass_on (void *data)
{
  uintptr_t index = (uintptr_t) data;

  pthread_setspecific (key, (void *) 1);
  for (int i = 0; i < N_PASSED; i++)
    passed[index][i] = malloc (24);
  pthread_barrier_wait (&barrier);
  for (int i = 1; i < N_PASSED; i++)
    free (passed[(index + 1) % N_THREADS][i]);
  return NULL;
}

static void
run_in_threads (void *(*routine) (void *) )
{
  pthread_t threads[N_THREADS];

  for (uintptr_t i = 0; i < N_THREADS; i++)
    CHECK (pthread_create (&threads[i], NULL, routine, (void *) i) == 0);
  for (int i = 0; i < N_THREADS; i++)
    pthread_join (threads[i], NULL);
}

static void
run_threads (void)
{
  pthread_key_create (&key, destroy_late);
  pthread_barrier_init (&barrier, NULL, N_THREADS);
  run_in_threads (pass_on);
}

static void
in_child (void *inherited)
{
  free (inherited);
  leak (2, 100);
  _exit (0);
}

static void *
fork_or_churn (void *data)
{
  for (int i = 0; i < 10; i++) {
    void *inherited = malloc (64);
    int status;

    churn (2000, 32);
    if ((uintptr_t) data < 2) {
      pid_t child = fork ();

      if (child == 0)
        in_child (inherited);
      CHECK (waitpid (child, &status, 0) == child && status == 0);
    }
  }
  return NULL;
}

static void
run_fork (void)
{
  run_in_threads (fork_or_churn);
}

static uintptr_t
use_plugin (const char *path, const char *name)
{
  void *library = dlopen (path, RTLD_NOW);
  void (*function) (void);

  CHECK (library != NULL && (function = dlsym (library, name)) != NULL);
  function ();
  dlclose (library);
  return (uintptr_t) function;
}

static void
run_plugins (void)
{
  int n_same = 0;

  for (int i = 0; i < 20; i++) {
    uintptr_t addresses[2];

    for (int j = 0; j < 2; j++)
      addresses[j] = use_plugin (arguments[j], j == 0 ? "plugin_a" : "plugin_b");
    n_same += addresses[0] == addresses[1];
  }
  CHECK (n_same > 0);
}

/* The rest of the arguments are functions to call. */
static void
run_deep (void)
{
  void *library = dlopen (arguments[0], RTLD_LAZY | RTLD_DEEPBIND);
  void (*function) (void);

  for (char **name = arguments + 1; *name != NULL; name++) {
    CHECK (library != NULL && (function = dlsym (library, *name)) != NULL);
    function ();
  }
}

/* It uses those that the allocator has, and prints how many that is. */
static void
run_other_frees (void)
{
  void (*sized) (void *, size_t) = dlsym (RTLD_DEFAULT, "free_sized");
  void (*aligned) (void *, size_t, size_t) = dlsym (RTLD_DEFAULT, "free_aligned_sized");
  void (*flagged) (void *, int) = dlsym (RTLD_DEFAULT, "dallocx");
  void (*both) (void *, size_t, int) = dlsym (RTLD_DEFAULT, "sdallocx");
  void *blocks[] = { malloc (640), aligned_alloc (64, 640), malloc (640), malloc (640) };

  sized != NULL ? sized (blocks[0], 640) : free (blocks[0]);
  aligned != NULL ? aligned (blocks[1], 64, 640) : free (blocks[1]);
  flagged != NULL ? flagged (blocks[2], 0) : free (blocks[2]);
  both != NULL ? both (blocks[3], 640, 0) : free (blocks[3]);
  printf ("%d\n", (sized != NULL) + (aligned != NULL) + (flagged != NULL) + (both != NULL));
}

static void *
load_and_trace (void *data)
{
  void *frames[16];

  for (int i = 0; i < 50; i++) {
    use_plugin (arguments[0], "run_operators");
    backtrace (frames, 16);
    churn (100, 16);
  }
  return NULL;
}

static void
run_loading (void)
{
  run_in_threads (load_and_trace);
}

static void branch (unsigned path, int depth, size_t size);

static void
left (unsigned path, int depth, size_t size)
{
  branch (path, depth, size);
}

static void
right (unsigned path, int depth, size_t size)
{
  branch (path, depth, size);
}

static void
branch (unsigned path, int depth, size_t size)
{
  if (depth == 0)
    churn (1, size);
  else if (path % 2 == 0)
    left (path / 2, depth - 1, size);
  else
    right (path / 2, depth - 1, size);
}

/* Its arguments are the depth and the number of sizes. */
static void
run_stacks (void)
{
  int depth = (int) strtol (arguments[0], NULL, 10);
  size_t n_sizes = strtoul (arguments[1], NULL, 10);
  struct rusage usage;

  for (size_t size = 1; size <= n_sizes; size++) {
    for (unsigned path = 0; path < 1u << depth; path++)
      branch (path, depth, size);
  }
  getrusage (RUSAGE_SELF, &usage);
  printf ("%ld\n", usage.ru_maxrss);
}

static void
recurse (int depth)
{
  kept = alloca (depth % 3 * 16 + 1);
  if (depth == 0)
    churn (3, 10);
  else
    recurse (depth - 1);
}

static void
in_handler (int number)
{
  churn (5, 10);
}

static void
in_coroutine (void)
{
  churn (7, 10);
}

static void
run_odd_stacks (void)
{
  static char stack[64 * 1024];
  ucontext_t home, coroutine;

  recurse (10000);
  sigaction (SIGUSR1, &(struct sigaction){ .sa_handler = in_handler }, NULL);
  raise (SIGUSR1);
  getcontext (&coroutine);
  coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
  coroutine.uc_link = &home;
  makecontext (&coroutine, in_coroutine, 0);
  swapcontext (&home, &coroutine);
}

static void
run_mixed_sizes (void)
{
  for (int i = 0; i < 100000; i++) {
    churn (6, 32);
    leak (1, 64);
  }
  spike ();
}

static void
hold (void)
{
  kept = malloc (5000);
}

/* Each SIGUSR1 lets it take a step. */
static void
run_in_steps (void)
{
  sigset_t signals;
  int number;

  sigemptyset (&signals);
  sigaddset (&signals, SIGUSR1);
  sigprocmask (SIG_BLOCK, &signals, NULL);
  hold ();
  sigwait (&signals, &number);
  free (kept);
  sigwait (&signals, &number);
}

/* It ends by a signal, which leaves no time to report anything. */
static void
run_killed (void)
{
  leak (10, 400);
  raise (SIGKILL);
}

int
main (int argc, char **argv)
{
  static const struct {
    const char *name;
    void (*run) (void);
  } scenarios[] = {
    { "basic", run_basic },
    { "unknown", run_unknown },
    { "threads", run_threads },
    { "fork", run_fork },
    { "plugins", run_plugins },
    { "loading", run_loading },
    { "stacks", run_stacks },
    { "odd-stacks", run_odd_stacks },
    { "mixed-sizes", run_mixed_sizes },
    { "killed", run_killed },
    { "steps", run_in_steps },
    { "deep", run_deep },
    { "other-frees", run_other_frees },
  };

  arguments = argv + 2;
  for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {
    if (strcmp (argv[1], scenarios[i].name) == 0) {
      scenarios[i].run ();
      return 0;
    }
  }
  return 2;
}
