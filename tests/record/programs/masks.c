/* masks NAME: uses SIGURG in one way, and exits with 1 unless it behaves as POSIX says. */

#include "scenario.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static sigset_t all, none, inherited;
static volatile sig_atomic_t n_received;

static void
count_signal (int number)
{
  n_received++;
}

static void
handle (int number, void (*handler) (int), const sigset_t *mask)
{
  CHECK (sigaction (number, &(struct sigaction){ .sa_handler = handler, .sa_mask = *mask }, NULL) ==
         0);
}

static bool
is_blocked (void)
{
  sigset_t mask;

  CHECK (pthread_sigmask (SIG_BLOCK, NULL, &mask) == 0);
  return sigismember (&mask, SIGURG) == 1;
}

static bool
arrives_at_once (void)
{
  int n_before = n_received;

  CHECK (raise (SIGURG) == 0);
  return n_received > n_before;
}

static void
block_and_restore (void)
{
  sigset_t old;

  CHECK (sigprocmask (SIG_BLOCK, &all, &old) == 0 && sigprocmask (SIG_SETMASK, &old, NULL) == 0);
}

static void
count_guardedly (int number)
{
  block_and_restore ();
  n_received++;
}

static void
in_own_handler (void)
{
  handle (SIGURG, count_guardedly, &none);
  CHECK (arrives_at_once () && !is_blocked () && arrives_at_once ());
}

static void
expect_no_interruption (int number)
{
  block_and_restore ();
  CHECK (!arrives_at_once ());
}

static void
by_other_handlers (void)
{
  handle (SIGUSR1, expect_no_interruption, &all);
  handle (SIGURG, count_signal, &none);
  handle (SIGUSR2, expect_no_interruption, &all);
  CHECK (raise (SIGUSR1) == 0 && n_received == 1);
  CHECK (raise (SIGUSR2) == 0 && n_received == 2);
  CHECK (arrives_at_once ());
}

/* As dash does around each command. */
static void
bsd_calls (void)
{
  handle (SIGURG, count_signal, &none);
  CHECK (sigprocmask (SIG_SETMASK, &all, NULL) == 0);
  CHECK (sigsetmask (sigblock (0)) != 0 && !arrives_at_once ());
  CHECK ((sigsetmask (0) & 1 << (SIGURG - 1)) != 0 && n_received == 1);
  CHECK (sigprocmask (SIG_SETMASK, &all, NULL) == 0);
  CHECK ((sigsetmask (0) & 1 << (SIGURG - 1)) != 0 && arrives_at_once ());
}

static void *
check_thread (void *blocked)
{
  CHECK (is_blocked () == (blocked != NULL) && arrives_at_once () == (blocked == NULL));
  return NULL;
}

static void
new_threads (void)
{
  pthread_attr_t attributes;
  pthread_t thread;

  handle (SIGURG, count_signal, &none);
  CHECK (sigprocmask (SIG_SETMASK, &all, NULL) == 0);
  CHECK (pthread_create (&thread, NULL, check_thread, &all) == 0);
  CHECK (pthread_join (thread, NULL) == 0);

  CHECK (pthread_attr_init (&attributes) == 0);
  CHECK (pthread_attr_setsigmask_np (&attributes, &none) == 0);
  CHECK (pthread_create (&thread, &attributes, check_thread, NULL) == 0);
  CHECK (pthread_join (thread, NULL) == 0);
}

static void
wait_for_child (pid_t pid)
{
  int status = -1;

  CHECK (pid > 0 && waitpid (pid, &status, 0) == pid && status == 0);
}

static void
fork_while_pending (void)
{
  pid_t pid;

  CHECK (sigprocmask (SIG_SETMASK, &all, NULL) == 0 && raise (SIGURG) == 0);
  pid = fork ();
  if (pid == 0) {
    sigset_t pending;

    burn (30);
    CHECK (sigpending (&pending) == 0 && sigismember (&pending, SIGURG) == 0 && is_blocked ());
    _exit (0);
  }
  wait_for_child (pid);
}

static void
bare_fork (void)
{
  pid_t pid;

  handle (SIGURG, count_signal, &none);
  pid = _Fork ();
  if (pid == 0) {
    CHECK (sigprocmask (SIG_SETMASK, &all, NULL) == 0 && is_blocked () && !arrives_at_once ());
    CHECK (sigprocmask (SIG_SETMASK, &none, NULL) == 0 && n_received == 1);
    _exit (0);
  }
  wait_for_child (pid);
}

static void
undone_by_jump (void)
{
  static sigjmp_buf start;

  handle (SIGURG, count_signal, &none);
  if (sigsetjmp (start, 1) == 0) {
    CHECK (sigprocmask (SIG_SETMASK, &all, NULL) == 0);
    siglongjmp (start, 1);
  }
  CHECK (!is_blocked () && arrives_at_once ());
}

static void
system_v_calls (void)
{
  CHECK (sigset (SIGURG, count_signal) == SIG_DFL);
  burn (30);
  CHECK (n_received == 0 && sighold (SIGURG) == 0 && !arrives_at_once ());
  CHECK (sigignore (SIGURG) == 0 && sigset (SIGURG, count_signal) == SIG_HOLD && n_received == 0);
}

static void
across_exec (void)
{
  if (getenv ("SECOND_PROGRAM") != NULL) {
    CHECK (sigismember (&inherited, SIGURG) == 1 && signal (SIGURG, SIG_DFL) == SIG_IGN);
    return;
  }
  CHECK (sighold (SIGURG) == 0 && signal (SIGURG, SIG_IGN) == SIG_DFL);
  CHECK (setenv ("SECOND_PROGRAM", "", 1) == 0);
  CHECK (execl ("/proc/self/exe", "masks", "across-exec", NULL) == 0);
}

int
main (int argc, char **argv)
{
  static const struct {
    const char *name;
    void (*run) (void);
  } cases[] = {
    { "in-own-handler", in_own_handler },
    { "by-other-handlers", by_other_handlers },
    { "bsd-calls", bsd_calls },
    { "new-threads", new_threads },
    { "fork-while-pending", fork_while_pending },
    { "bare-fork", bare_fork },
    { "undone-by-jump", undone_by_jump },
    { "system-v-calls", system_v_calls },
    { "across-exec", across_exec },
  };

  sigfillset (&all);
  sigemptyset (&none);
  CHECK (sigprocmask (SIG_SETMASK, &none, &inherited) == 0);
  for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++) {
    if (strcmp (argv[1], cases[i].name) == 0) {
      cases[i].run ();
      return 0;
    }
  }
  return 2;
}
