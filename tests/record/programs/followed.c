/* A static program that checks what a tracer could disturb, and exits with 1 if it notices.
 * Run it as: followed NAME [ARGUMENT…] */

#include "scenario.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define N_BRIEF_THREADS 100

static volatile sig_atomic_t n_signals;

/* It seldom reads its clock, since that can make a thread lose its turn before each tick. */
static OWN_FRAME void
work (int milliseconds)
{
  int64_t end = read_cpu (CLOCK_THREAD_CPUTIME_ID) + milliseconds * INT64_C (1000000);

  do {
    for (unsigned i = 0; i < 20000000; i++)
      __asm__ volatile("");
  } while (read_cpu (CLOCK_THREAD_CPUTIME_ID) < end);
}

static void
wait_for_success (pid_t pid)
{
  int status;

  CHECK (waitpid (pid, &status, 0) == pid && status == 0);
}

static void
run_thread (void *(*routine) (void *), void *data)
{
  pthread_t thread;
  void *result;

  CHECK (pthread_create (&thread, NULL, routine, data) == 0);
  CHECK (pthread_join (thread, &result) == 0 && result == data);
}

static void *
do_nothing (void *data)
{
  return data;
}

static OWN_FRAME void *
work_in_thread (void *data)
{
  work (100);
  return data;
}

static void
print_identity (char **arguments)
{
  char name[16];

  prctl (PR_GET_NAME, name);
  printf ("%s %d %s %s\n", name, (int) geteuid (), arguments[0], getenv ("WORD"));
}

static void
replace (char **arguments)
{
  execv (arguments[0], arguments);
  CHECK (false);
}

static void *
replace_in_thread (void *arguments)
{
  replace (arguments);
  return NULL;
}

static void
replace_from_thread (char **arguments)
{
  run_thread (replace_in_thread, arguments);
}

static void
start (char **arguments)
{
  pid_t pid = fork ();

  if (pid == 0)
    replace (arguments);
  wait_for_success (pid);
}

static void
use_threads (char **arguments)
{
  struct itimerspec times;
  int n_timers = 0;

  for (int i = 0; i < N_BRIEF_THREADS; i++)
    run_thread (do_nothing, &times);
  run_thread (work_in_thread, NULL);
  for (int id = 0; id < 2 * N_BRIEF_THREADS; id++)
    n_timers += syscall (SYS_timer_gettime, id, &times) == 0;
  CHECK (n_timers < N_BRIEF_THREADS / 2);
}

static void
wait_until_asleep (pid_t pid)
{
  char path[64], state = 0;

  snprintf (path, sizeof path, "/proc/%d/stat", (int) pid);
  while (state != 'S') {
    FILE *file = fopen (path, "r");

    CHECK (file != NULL && fscanf (file, "%*s %*s %c", &state) == 1);
    fclose (file);
    usleep (1000);
  }
}

static void
count_signal (int number)
{
  n_signals++;
}

/* Only the last of the signals has a handler, and so only that one ends the wait. */
static void
ignore_signals (char **arguments)
{
  static const int numbers[] = { SIGWINCH, SIGCHLD, SIGCONT, SIGUSR1, SIGUSR2 };
  int events = epoll_create1 (0);
  pid_t parent = getpid (), pid;

  signal (SIGUSR1, SIG_IGN);
  signal (SIGUSR2, count_signal);
  if ((pid = fork ()) == 0) {
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
      wait_until_asleep (parent);
      kill (parent, numbers[i]);
    }
    _exit (0);
  }
  CHECK (epoll_wait (events, &(struct epoll_event){ 0 }, 1, -1) < 0 && errno == EINTR);
  CHECK (n_signals == 1);
  wait_for_success (pid);
}

static void
debug_child (char **arguments)
{
  pid_t pid = fork ();

  if (pid == 0)
    _exit (ptrace (PTRACE_TRACEME, 0, NULL, NULL) != 0);
  wait_for_success (pid);
}

static void
forbid_timers (char **arguments)
{
  struct sock_filter steps[] = {
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, 0),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, SYS_timer_create, 0, 1),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };

  CHECK (prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  CHECK (prctl (PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, steps }) == 0);
  run_thread (work_in_thread, NULL);
}

static void *
start_threads_for_ever (void *data)
{
  for (;;) {
    run_thread (do_nothing, &data);
    usleep (200);
  }
  return NULL;
}

/* Works for each byte of its input, and then says its id. In between it waits in a call that any
 * disturbance would make fail. With an argument, threads come and go all the while. */
static void
serve (char **arguments)
{
  struct epoll_event event = { EPOLLIN };
  int events = epoll_create1 (0);
  pthread_t thread;
  char byte;

  CHECK (epoll_ctl (events, EPOLL_CTL_ADD, STDIN_FILENO, &event) == 0);
  CHECK (arguments[0] == NULL || pthread_create (&thread, NULL, start_threads_for_ever, NULL) == 0);
  signal (SIGUSR1, count_signal);
  do {
    n_signals = 0;
    work (50);
    raise (SIGUSR1);
    CHECK (n_signals == 1);
    printf ("%d\n", (int) getpid ());
    fflush (stdout);
    CHECK (epoll_wait (events, &event, 1, -1) == 1);
  } while (read (STDIN_FILENO, &byte, 1) == 1);
  puts ("done");
}

/* Works until it has read a line. */
static void
work_for_terminal (char **arguments)
{
  pthread_t thread;
  char line[16];

  CHECK (pthread_create (&thread, NULL, start_threads_for_ever, NULL) == 0);
  work (50);
  printf ("pid=%d\n", (int) getpid ());
  while (poll (&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, 0) == 0)
    work (1);
  CHECK (fgets (line, sizeof line, stdin) != NULL);
  work_in_thread (NULL);
  exit (42);
}

int
main (int argc, char **argv)
{
  static const Scenario scenarios[] = {
    { "identity", print_identity },
    { "replace", replace },
    { "replace-from-thread", replace_from_thread },
    { "start", start },
    { "threads", use_threads },
    { "ignore-signals", ignore_signals },
    { "debug-child", debug_child },
    { "forbid-timers", forbid_timers },
    { "serve", serve },
    { "terminal", work_for_terminal },
  };

  for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {
    if (strcmp (argv[1], scenarios[i].name) == 0) {
      scenarios[i].run (argv + 2);
      return 0;
    }
  }
  return 2;
}
