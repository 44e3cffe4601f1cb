#include "rounds.h"

#include "record/programs/scenario.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define N_THREADS 3
#define N_BLOCKS 64

static char plugin_folder[PATH_MAX];
static __thread volatile sig_atomic_t n_received;
static __thread sigjmp_buf escape;

/* The sum lives in floating-point registers, and errno must survive too. */
static OWN_FRAME void
add_up (unsigned dice)
{
  unsigned n = 20000 + dice % 100000;
  double sum = 0;

  *(volatile int *) &errno = EDOM;
  for (unsigned i = 1; i <= n; i++)
    sum += i;
  CHECK (sum == (double) n * (n + 1) / 2 && *(volatile int *) &errno == EDOM);
}

static void
on_signal (int number)
{
  int saved_errno = errno;

  add_up (0);
  errno = saved_errno;
  if (++n_received < 0)
    siglongjmp (escape, 1);
}

void
soak_prepare (const char *folder)
{
  struct sigaction action = { .sa_handler = on_signal };

  /* A jump out of it must not take a runtime's handler along. */
  sigfillset (&action.sa_mask);
  snprintf (plugin_folder, sizeof plugin_folder, "%s", folder);
  CHECK (sigaction (SIGUSR1, &action, NULL) == 0 && sigaction (SIGURG, &action, NULL) == 0);
}

static void *
live_briefly (void *data)
{
  uintptr_t dice = (uintptr_t) data;

  add_up (dice);
  if (dice % 3 == 1)
    pthread_exit (data);
  /* NOLINTNEXTLINE(bugprone-infinite-loop): it is cancelled */
  while (dice % 3 == 2) {
    pthread_testcancel ();
    add_up (0);
  }
  return data;
}

void
soak_threads (unsigned dice)
{
  pthread_t threads[N_THREADS];
  sigset_t child, old;
  void *result;

  /* A runtime loses a signal whose handler is cancelled. */
  sigemptyset (&child);
  sigaddset (&child, SIGCHLD);
  CHECK (pthread_sigmask (SIG_BLOCK, &child, &old) == 0);
  for (uintptr_t i = 0; i < N_THREADS; i++)
    CHECK (pthread_create (&threads[i], NULL, live_briefly, (void *) (dice + i)) == 0);
  CHECK (pthread_sigmask (SIG_SETMASK, &old, NULL) == 0);

  for (uintptr_t i = 0; i < N_THREADS; i++) {
    if ((dice + i) % 3 == 2)
      CHECK (pthread_cancel (threads[i]) == 0);
    CHECK (pthread_join (threads[i], &result) == 0);
    CHECK (result == ((dice + i) % 3 == 2 ? PTHREAD_CANCELED : (void *) (dice + i)));
  }
}

static void
call_plugin (const char *name)
{
  char path[PATH_MAX + 32];
  void (*plugin) (double milliseconds);
  void *library;

  snprintf (path, sizeof path, "%s/%s", plugin_folder, name);
  CHECK ((library = dlopen (path, RTLD_NOW)) != NULL);
  CHECK ((plugin = dlsym (library, "plugin")) != NULL);
  plugin (0.2);
  CHECK (dlclose (library) == 0);
}

void
soak_libraries (unsigned dice)
{
  call_plugin (dice % 2 == 0 ? "libplugin-a.so" : "libplugin-b.so");
  NO_TAIL_CALL ();
}

void
soak_exceptions (unsigned dice)
{
  void *frames[32];

  call_plugin ("libthrower.so");
  CHECK (backtrace (frames, 32) > 1);
}

void
soak_processes (unsigned dice)
{
  char script[16];
  char *command[] = { (char[]){ "sh" }, (char[]){ "-c" }, script, NULL };
  int expected = (int) (dice / 4 % 100), status;
  pid_t pid;

  snprintf (script, sizeof script, "exit %d", expected);
  if (dice % 4 == 0) {
    CHECK (posix_spawn (&pid, "/bin/sh", NULL, NULL, command, environ) == 0);
  } else if ((pid = fork ()) == 0) {
    add_up (dice);
    if (dice % 4 != 1)
      execve ("/bin/sh", command, dice % 4 == 2 ? environ : (char *[]){ NULL });
    _exit (dice % 4 == 1 ? expected : 127);
  }
  CHECK (pid > 0 && waitpid (pid, &status, 0) == pid);
  CHECK (WIFEXITED (status) && WEXITSTATUS (status) == expected);
}

void
soak_signals (unsigned dice)
{
  int number = dice % 2 == 0 ? SIGUSR1 : SIGURG;
  sigset_t set;

  sigemptyset (&set);
  sigaddset (&set, number);
  n_received = 0;
  CHECK (raise (number) == 0 && n_received == 1);

  CHECK (pthread_sigmask (SIG_BLOCK, &set, NULL) == 0 && raise (number) == 0);
  add_up (dice);
  CHECK (n_received == 1 && pthread_sigmask (SIG_UNBLOCK, &set, NULL) == 0 && n_received == 2);

  n_received = -2;
  if (sigsetjmp (escape, 1) == 0)
    CHECK (raise (number) != 0);
  add_up (dice);
  CHECK (n_received == -1);
}

void
soak_allocation (unsigned dice)
{
  unsigned char *blocks[N_BLOCKS];
  size_t sizes[N_BLOCKS];

  for (int i = 0; i < N_BLOCKS; i++) {
    sizes[i] = 1 + rand_r (&dice) % (i == 0 ? 300000 : 2000);
    CHECK ((blocks[i] = malloc (sizes[i])) != NULL);
    memset (blocks[i], i, sizes[i]);
  }
  for (int i = 0; i < N_BLOCKS; i++) {
    CHECK ((blocks[i] = realloc (blocks[i], 2 * sizes[i])) != NULL);
    CHECK (blocks[i][0] == i && memcmp (blocks[i], blocks[i] + 1, sizes[i] - 1) == 0);
    free (blocks[i]);
  }
}

void
soak_waits (unsigned dice)
{
  add_up (dice);
  CHECK (nanosleep (&(struct timespec){ .tv_nsec = dice % 100000 }, NULL) == 0);
  add_up (dice / 2);
  CHECK (poll (NULL, 0, 1) == 0);
}
