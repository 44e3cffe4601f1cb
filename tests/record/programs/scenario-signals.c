/* Programs that have their own uses for signals and descriptors. */

#include "scenario.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

BURNER (work)

static volatile sig_atomic_t n_received;

static void
count_signal (int number)
{
  n_received++;
}

static void *
blocked_worker (void *data)
{
  struct timespec no_time = { 0 };
  sigset_t all, now;

  sigfillset (&all);
  CHECK (pthread_sigmask (SIG_BLOCK, NULL, &now) == 0 && sigismember (&now, SIGURG));
  CHECK (pthread_sigmask (SIG_SETMASK, &all, NULL) == 0);
  work (100);
  CHECK (sigpending (&now) == 0 && sigisemptyset (&now));
  CHECK (sigtimedwait (&all, NULL, &no_time) < 0 && errno == EAGAIN);
  return NULL;
}

static void
block_everything (char **arguments)
{
  sigset_t all;

  sigfillset (&all);
  CHECK (sigprocmask (SIG_BLOCK, &all, NULL) == 0);
  run_threads (2, blocked_worker);
}

static void
reset_handlers (char **arguments)
{
  for (int number = 1; number < NSIG; number++) {
    struct sigaction old = { 0 };

    sigaction (number, NULL, &old);
    CHECK (old.sa_handler == SIG_DFL || old.sa_handler == SIG_IGN);
    signal (number, SIG_DFL);
  }
  work (200);
  NO_TAIL_CALL ();
}

/* As Chromium does in each child. */
static void
reset_behind_libc (char **arguments)
{
  uint64_t default_action[4] = { 0 };
  uint64_t all = UINT64_MAX;

  CHECK (syscall (SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof all) == 0);
  for (int number = 1; number < NSIG; number++)
    syscall (SYS_rt_sigaction, number, default_action, NULL, sizeof all);
  work (300);
  NO_TAIL_CALL ();
}

#ifdef __x86_64__
static void
set_bare_mask (uint64_t mask)
{
  register long size __asm__("r10") = sizeof mask;
  long result = SYS_rt_sigprocmask;

  __asm__ volatile("syscall"
                   : "+a"(result)
                   : "D"(SIG_SETMASK), "S"(&mask), "d"(0), "r"(size)
                   : "rcx", "r11", "memory");
  CHECK (result == 0);
}

BURNER (unseen)

static void
block_unseen (char **arguments)
{
  set_bare_mask (UINT64_MAX);
  unseen (400);
  set_bare_mask (0);
  work (100);
  NO_TAIL_CALL ();
}
#endif

static void *
count_while_busy (void *data)
{
  while (n_received >= 0)
    ;
  return NULL;
}

/* As Go pre-empts its threads: it sends the next signal only when the last has been handled. */
static void
preempt (char **arguments)
{
  pthread_t thread;

  CHECK (signal (SIGURG, count_signal) == SIG_DFL);
  CHECK (pthread_create (&thread, NULL, count_while_busy, NULL) == 0);
  for (int64_t end = read_cpu (CLOCK_MONOTONIC) + 500000000; read_cpu (CLOCK_MONOTONIC) < end;) {
    time_t limit = time (NULL) + 20;
    int n_before = n_received;

    CHECK (pthread_kill (thread, SIGURG) == 0);
    while (n_received == n_before)
      CHECK (time (NULL) < limit);
  }
  n_received = -1;
  CHECK (pthread_join (thread, NULL) == 0);
}

static void
clean_up (void *data)
{
  work (5);
  n_received++;
}

static void *
await_cancellation (void *is_busy)
{
  pthread_cleanup_push (clean_up, NULL);
  if (is_busy != NULL)
    pthread_setcanceltype (PTHREAD_CANCEL_ASYNCHRONOUS, NULL); /* NOLINT(cert-pos47-c): the point */
  for (;;) {
    if (is_busy == NULL)
      pause ();
  }
  pthread_cleanup_pop (0);
  return NULL;
}

/* Cancellation shares its signal with the samples. */
static void
cancel_threads (char **arguments)
{
  for (int i = 0; i < SCALED (20); i++) {
    void *result = NULL;
    pthread_t thread;

    CHECK (pthread_create (&thread, NULL, await_cancellation, i % 2 == 0 ? &thread : NULL) == 0);
    work (10);
    CHECK (pthread_cancel (thread) == 0 && pthread_join (thread, &result) == 0);
    CHECK (result == PTHREAD_CANCELED && n_received == i + 1);
  }
}

static void
on_reserved_signal (int number)
{
  work (SCALED (300));
  n_received++;
}

/* As a cancellation does, it runs inside the agent's own handler. */
static void
in_reserved_handler (char **arguments)
{
  struct {
    void (*handler) (int number);
    unsigned long flags;
    void (*restorer) (void);
    unsigned long long mask;
  } action = { 0 };

  /* This finds the C library's way back from a handler. */
  signal (SIGUSR1, on_reserved_signal);
  CHECK (syscall (SYS_rt_sigaction, SIGUSR1, NULL, &action, sizeof action.mask) == 0);
  CHECK (syscall (SYS_rt_sigaction, __SIGRTMIN, &action, NULL, sizeof action.mask) == 0);
  CHECK (syscall (SYS_tgkill, getpid (), gettid (), __SIGRTMIN) == 0);
  CHECK (n_received == 1);
}

static void
own_sigprof (char **arguments)
{
  struct itimerval period = { { 0, 10000 }, { 0, 10000 } };

  signal (SIGPROF, count_signal);
  CHECK (setitimer (ITIMER_PROF, &period, NULL) == 0);
  while (n_received < SCALED (20))
    work (1);
}

static void
own_sigurg (char **arguments)
{
  sigset_t urgent, pending;
  int number = 0;

  sigemptyset (&urgent);
  sigaddset (&urgent, SIGURG);
  CHECK (signal (SIGURG, count_signal) == SIG_DFL);
  work (60);
  CHECK (n_received == 0 && raise (SIGURG) == 0 && n_received == 1);

  CHECK (sigprocmask (SIG_BLOCK, &urgent, NULL) == 0 && kill (getpid (), SIGURG) == 0);
  CHECK (n_received == 1 && sigpending (&pending) == 0 && sigismember (&pending, SIGURG));
  CHECK (sigprocmask (SIG_UNBLOCK, &urgent, NULL) == 0 && n_received == 2);
  work (60);

  CHECK (sigprocmask (SIG_BLOCK, &urgent, NULL) == 0 && raise (SIGURG) == 0);
  CHECK (sigwait (&urgent, &number) == 0 && number == SIGURG);
  CHECK (sigprocmask (SIG_UNBLOCK, &urgent, NULL) == 0 && n_received == 2);
  CHECK (signal (SIGURG, SIG_IGN) == count_signal);
  work (80);
}

/* Waits for it in each way, with ticks falling at every point. */
static void
await_sigurg (char **arguments)
{
  sigset_t urgent, none;

  sigemptyset (&none);
  sigemptyset (&urgent);
  sigaddset (&urgent, SIGURG);
  CHECK (ssignal (SIGURG, count_signal) == SIG_DFL);
  for (int i = 0; i < 5000; i++) {
    n_received = 0;
    CHECK (sigprocmask (SIG_BLOCK, &urgent, NULL) == 0 && raise (SIGURG) == 0 && n_received == 0);
    if (i % 3 == 1)
      CHECK (sigsuspend (&none) < 0 && n_received == 1);
    if (i % 3 == 2)
      CHECK (sigwaitinfo (&urgent, NULL) == SIGURG);
    if (i % 500 == 2) {
      work (5);
      CHECK (i % 3 == 0 || sigtimedwait (&urgent, NULL, &(struct timespec){ 0 }) < 0);
    }
    CHECK (sigprocmask (SIG_UNBLOCK, &urgent, NULL) == 0 && n_received == (i % 3 != 2));
  }
  work (100);
  CHECK (n_received == 1);
}

static void
close_everything (char **arguments)
{
  closefrom (STDERR_FILENO + 1);
  work (200);
  CHECK (dup (0) == STDERR_FILENO + 1);
}

static OWN_FRAME void
busy_handler (int number)
{
  work (200);
  NO_TAIL_CALL ();
}

static void
in_handler (char **arguments)
{
  struct sigaction action = { .sa_handler = busy_handler, .sa_flags = SA_ONSTACK };

  sigfillset (&action.sa_mask);
  CHECK (sigaction (SIGUSR1, &action, NULL) == 0 && sigaction (SIGUSR1, NULL, &action) == 0);
  CHECK (sigismember (&action.sa_mask, SIGURG));
  raise (SIGUSR1);
  NO_TAIL_CALL ();
}

static void
small_alternate_stack (char **arguments)
{
  size_t size = sysconf (_SC_MINSIGSTKSZ) + 1024;
  stack_t stack = { .ss_sp = malloc (size), .ss_size = size };
  stack_t seen;

  work (1);
  CHECK (sigaltstack (&stack, &seen) == 0 && seen.ss_flags == SS_DISABLE);
  in_handler (arguments);
  CHECK (sigaltstack (&(stack_t){ .ss_flags = SS_DISABLE }, &seen) == 0);
  CHECK (seen.ss_sp == stack.ss_sp && seen.ss_size == size && seen.ss_flags == 0);
  free (stack.ss_sp);
}

static sigjmp_buf escape;

static void
jump_out (int number)
{
  siglongjmp (escape, 1);
}

static void
catch_faults (char **arguments)
{
  struct sigaction action = { .sa_handler = jump_out, .sa_flags = SA_ONSTACK };
  static char *volatile nowhere;

  CHECK (sigaction (SIGSEGV, &action, NULL) == 0);
  while (n_received++ < SCALED (2000)) {
    if (sigsetjmp (escape, 1) == 0)
      *nowhere = 1; /* NOLINT(clang-analyzer-core.NullDereference): the point of it */
    work (0.1);
  }
}

static void
die (char **arguments)
{
  work (200);
  raise ((int) strtol (arguments[0], NULL, 10));
}

const Scenario signal_scenarios[] = {
  { "block-everything", block_everything },
  { "reset-handlers", reset_handlers },
  { "reset-behind-libc", reset_behind_libc },
#ifdef __x86_64__
  { "block-unseen", block_unseen },
#endif
  { "preempt", preempt },
  { "cancel-threads", cancel_threads },
  { "in-reserved-handler", in_reserved_handler },
  { "own-sigprof", own_sigprof },
  { "own-sigurg", own_sigurg },
  { "await-sigurg", await_sigurg },
  { "close-everything", close_everything },
  { "in-handler", in_handler },
  { "small-alternate-stack", small_alternate_stack },
  { "catch-faults", catch_faults },
  { "die", die },
  { 0 },
};
