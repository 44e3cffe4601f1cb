/* A target to attach to, which exits with 1 if it is disturbed. It prints the id to attach to once
 * it is ready, and ends with its input. Run it as: traced SCENE
 *
 * split     for each byte of input, uses a second of CPU time as 60, 30 and 10 per cent, and prints
 *           a line
 * headless  the same, after its first thread has exited
 * computes  for each byte of input, uses a second of CPU time outside the kernel, and prints a line
 * execs     at a byte of input, runs itself anew 20 times for 20 ms each, and prints a line
 * signals   sends itself signals, and checks that each arrives
 * zombie    the id is that of a child that has exited
 * reuse     the id is a child's; at a byte of input, a busy process takes the child's place and id
 */

#include "scenario.h"

#include <linux/sched.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

BURNER (sixty)
BURNER (thirty)
BURNER (ten)
BURNER (impostor)
BURNER (brief_life)

static volatile sig_atomic_t n_signals;
static pthread_t first_thread;

static void
count_signal (int number)
{
  n_signals++;
}

/* Unlike most calls, this one fails if the thread is so much as stopped. */
static void *
sleep_lightly (void *unused)
{
  struct epoll_event event;

  epoll_wait (epoll_create1 (0), &event, 1, -1);
  CHECK (!"woken");
  return NULL;
}

static void
announce (pid_t pid)
{
  CHECK (dprintf (STDOUT_FILENO, "%d\n", pid) > 0);
}

static int
wait_for_byte (void)
{
  char byte;
  ssize_t size = read (STDIN_FILENO, &byte, 1);

  CHECK (size >= 0);
  return size == 1;
}

static int
has_input_ended (void)
{
  return poll (&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, 0) > 0;
}

/* A new thread does a part, and the first does the rest. */
static void *
begin_split (void *unused)
{
  thirty (300);
  ten (100);
  NO_TAIL_CALL ();
  return NULL;
}

static OWN_FRAME void
split (void)
{
  pthread_t worker;

  for (announce (getpid ()); wait_for_byte (); announce (getpid ())) {
    CHECK (pthread_create (&worker, NULL, begin_split, NULL) == 0);
    CHECK (pthread_join (worker, NULL) == 0);
    sixty (600);
  }
}

/* burn() reads its clock so often that up to a tenth of its time is the kernel's. */
static void
compute (void)
{
  for (announce (getpid ()); wait_for_byte (); announce (getpid ())) {
    int64_t end = read_cpu (CLOCK_THREAD_CPUTIME_ID) + 1000000000;

    while (read_cpu (CLOCK_THREAD_CPUTIME_ID) < end) {
      for (unsigned i = 0; i < 5000000; i++)
        __asm__ volatile("");
    }
  }
}

static void *
outlive_first_thread (void *unused)
{
  CHECK (pthread_join (first_thread, NULL) == 0);
  split ();
  exit (0);
}

/* @lives is NULL at first. */
static OWN_FRAME void
live_again (const char *program, const char *lives)
{
  long left = lives != NULL ? strtol (lives, NULL, 10) : 20;
  char next[24];

  if (lives != NULL)
    brief_life (20);
  if (lives == NULL || left == 0) {
    announce (getpid ());
    if (!wait_for_byte ())
      return;
  }
  snprintf (next, sizeof next, "%ld", left - 1);
  CHECK (execl (program, program, "execs", next, NULL) == 0);
}

static void
send_signals (void)
{
  signal (SIGUSR1, count_signal);
  announce (getpid ());
  while (!has_input_ended ()) {
    n_signals = 0;
    CHECK (raise (SIGUSR1) == 0 && n_signals == 1);
  }
}

static void
leave_zombie (void)
{
  pid_t child = fork ();
  siginfo_t info;

  if (child == 0)
    _exit (0);
  CHECK (waitid (P_PID, child, &info, WEXITED | WNOWAIT) == 0);
  announce (child);
  wait_for_byte ();
}

static void
reuse_id (void)
{
  pid_t child = fork ();
  struct clone_args same_id = {
    .exit_signal = SIGCHLD,
    .set_tid = (uintptr_t) &child,
    .set_tid_size = 1,
  };
  long successor;

  if (child == 0) {
    announce (getpid ());
    wait_for_byte ();
    _exit (0);
  }
  CHECK (waitpid (child, NULL, 0) == child);

  successor = syscall (SYS_clone3, &same_id, sizeof same_id);
  while (successor == 0 && !has_input_ended ())
    impostor (10);
  CHECK (successor == 0 || (successor == child && waitpid (child, NULL, 0) == child));
}

int
main (int argc, char **argv)
{
  pthread_t other;

  CHECK (argc >= 2);
  /* Yama otherwise lets only an ancestor in. */
  prctl (PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  CHECK (pthread_create (&other, NULL, sleep_lightly, NULL) == 0);

  if (strcmp (argv[1], "headless") == 0) {
    first_thread = pthread_self ();
    CHECK (pthread_create (&other, NULL, outlive_first_thread, NULL) == 0);
    pthread_exit (NULL);
  }

  if (strcmp (argv[1], "split") == 0)
    split ();
  else if (strcmp (argv[1], "computes") == 0)
    compute ();
  else if (strcmp (argv[1], "execs") == 0)
    live_again (argv[0], argv[2]);
  else if (strcmp (argv[1], "signals") == 0)
    send_signals ();
  else if (strcmp (argv[1], "zombie") == 0)
    leave_zombie ();
  else
    reuse_id ();
  return 0;
}
