#include "engine/sources/ptrace/hw-tracer.h"

#include "engine/linux/hw-procfs.h"
#include "engine/sources/ptrace/hw-follower.h"
#include "engine/sources/ptrace/hw-outbox.h"
#include "engine/sources/ptrace/hw-tracee.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

/* After a longer wait for the recorder, the next sample does not stand for the time in between. */
#define LONGEST_WAIT_US 100000
#define LISTING_INTERVAL_US 20000

typedef struct {
  HwTask task;
  gint64 charged; /* its CPU time is in samples up to here */
} Thread;

typedef struct {
  guint32 pid;
  gint64 interval;
  gboolean all_threads;
  guint8 paused;
  HwOutbox outbox; /* they are sent only while no thread is held */
  GHashTable *threads;
  HwTracee tracee;
} Tracer;

static void
free_thread (gpointer data)
{
  hw_task_clear (&((Thread *) data)->task);
  g_free (data);
}

/* Without the scheduler's totals, a thread is taken to have run all the time. */
static gint64
read_cpu (Tracer *self, Thread *thread)
{
  HwTaskCounters counters;

  return hw_task_read_counters (&thread->task, &counters) ? counters.cpu
                                                          : thread->charged + self->interval;
}

static void
list_threads (Tracer *self)
{
  g_autoptr (GArray) tids = hw_procfs_list_threads (self->pid);

  for (guint i = 0; i < tids->len; i++) {
    guint32 tid = g_array_index (tids, guint32, i);
    Thread *thread;

    if ((!self->all_threads && tid != self->pid) ||
        g_hash_table_contains (self->threads, GUINT_TO_POINTER (tid)))
      continue;
    thread = g_new0 (Thread, 1);
    hw_task_init (&thread->task, self->pid, tid);
    g_hash_table_insert (self->threads, GUINT_TO_POINTER (tid), thread);
  }
}

static void
skip_time (gpointer tid, gpointer thread, gpointer self)
{
  ((Thread *) thread)->charged = read_cpu (self, thread);
}

static HwStop *
add_stop (Tracer *self, HwStopKind kind, guint32 tid)
{
  return hw_outbox_add (&self->outbox, hw_stop_new (kind, self->pid, tid));
}

static void
give_up_time (gpointer tid, gpointer data, gpointer self)
{
  Thread *thread = data;
  gint64 cpu = read_cpu (self, thread);

  if (cpu > thread->charged) {
    add_stop (self, HW_STOP_UNSAMPLED, thread->task.tid)->cpu = cpu - thread->charged;
    thread->charged = cpu;
  }
}

/* Returns TRUE if the thread has gone. One that has barely run since its last stop is left alone,
 * or on a busy machine it would never get anywhere. */
static gboolean
interrupt (gpointer tid, gpointer data, gpointer user_data)
{
  Tracer *self = user_data;
  Thread *thread = data;
  pid_t id = (pid_t) thread->task.tid;
  HwTaskPlace place;
  HwTaskState state;
  int refusal;

  if (read_cpu (self, thread) - thread->charged < self->interval / 2)
    return FALSE;

  /* Nothing tells of a new library or of exec(), and by the time a stop is unwound the process may
   * have moved on or gone. So this comes just before a stop, which it must not lengthen. */
  hw_outbox_add (&self->outbox, hw_tracee_read_maps (&self->tracee, self->pid));
  state = hw_task_read_state (&thread->task, &place);
  if (state == HW_TASK_GONE) {
    add_stop (self, HW_STOP_THREAD_ENDED, thread->task.tid);
    return TRUE;
  }

  if (state == HW_TASK_HIDDEN) {
    add_stop (self, HW_STOP_REFUSED, id)->refusal = EPERM;
  } else if (state == HW_TASK_RUNNING) {
    /* A first thread that exited before the others would otherwise never report. */
    if (ptrace (PTRACE_SEIZE, id, NULL, (void *) PTRACE_O_TRACEEXIT) == 0)
      ptrace (PTRACE_INTERRUPT, id, NULL, NULL);
    else if ((refusal = errno) != ESRCH &&
             hw_task_read_state (&thread->task, &place) != HW_TASK_GONE)
      add_stop (self, HW_STOP_REFUSED, id)->refusal = refusal;
  }
  return FALSE;
}

static void
copy_thread (Tracer *self, Thread *thread)
{
  struct user_regs_struct registers;
  gint64 cpu = read_cpu (self, thread);
  HwStop *stop;

  if (ptrace (PTRACE_GETREGS, thread->task.tid, NULL, &registers) != 0 || cpu <= thread->charged)
    return;

  stop = hw_outbox_add (&self->outbox,
                        hw_tracee_copy_thread (&self->tracee, &thread->task, &registers));
  stop->cpu = cpu - thread->charged;
  thread->charged = cpu;
}

/* A stop is only peeked at. If it is for a signal and we are killed, the signal is then still
 * delivered. */
static void
release_threads (Tracer *self)
{
  siginfo_t info;

  for (;;) {
    Thread *thread;
    gsize signal;

    if (waitid (P_ALL, 0, &info, WSTOPPED | WEXITED | WNOWAIT | __WALL) != 0) {
      if (errno == EINTR)
        continue;
      return;
    }
    if (info.si_code != CLD_TRAPPED && info.si_code != CLD_STOPPED) {
      waitpid (info.si_pid, NULL, WNOHANG | __WALL);
      continue;
    }

    thread = g_hash_table_lookup (self->threads, GUINT_TO_POINTER (info.si_pid));
    if (thread != NULL)
      copy_thread (self, thread);
    /* The higher bits name an event of ptrace's own. */
    signal = info.si_status >> 8 == 0 ? info.si_status : 0;
    ptrace (PTRACE_DETACH, info.si_pid, NULL, GSIZE_TO_POINTER (signal));
  }
}

/* Returns FALSE if the recorder has gone. The jitter keeps stops out of step with a program's own
 * timers. */
static gboolean
rest (Tracer *self)
{
  gint64 time = (gint64) ((double) self->interval * g_random_double_range (0.75, 1.25));
  struct timespec timeout = { time / 1000000000, time % 1000000000 };

  return ppoll (&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, &timeout, NULL) <= 0 ||
         read (STDIN_FILENO, &self->paused, 1) == 1;
}

static void
run (Tracer *self)
{
  g_autofree char *path = g_strdup_printf ("/proc/%u", self->pid);
  /* It is empty once the process has gone, whoever takes its id. */
  int folder = open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  gint64 next_listing = 0;

  hw_tracee_init (&self->tracee, hw_procfs_find_living_thread (self->pid));
  list_threads (self);
  g_hash_table_foreach (self->threads, skip_time, self);
  add_stop (self, HW_STOP_READY, self->pid);

  while (faccessat (folder, "stat", F_OK, 0) == 0) {
    gint64 sending;

    if (g_get_monotonic_time () >= next_listing) {
      list_threads (self);
      next_listing = g_get_monotonic_time () + LISTING_INTERVAL_US;
    }

    if (self->paused) {
      g_hash_table_foreach (self->threads, skip_time, self);
    } else {
      g_hash_table_foreach_remove (self->threads, interrupt, self);
      release_threads (self);
    }

    sending = g_get_monotonic_time ();
    if (!hw_outbox_send (&self->outbox, 0))
      return;
    if (g_get_monotonic_time () - sending > MAX (LONGEST_WAIT_US, self->interval / 1000)) {
      list_threads (self);
      g_hash_table_foreach (self->threads, give_up_time, self);
    }
    if (!rest (self))
      return;
  }
  add_stop (self, HW_STOP_LAST, self->pid);
  hw_outbox_send (&self->outbox, 0);
}

int
main (int argc, char **argv)
{
  static Tracer self;

  if (argc < 4 || setsid () < 0) {
    fputs ("hotwick-tracer is started by Hotwick, and is of no use alone.\n", stderr);
    return 2;
  }

  self.pid = g_ascii_strtoull (argv[1], NULL, 10);
  self.interval = g_ascii_strtoll (argv[2], NULL, 10);
  self.all_threads = g_str_equal (argv[3], "all");
  self.threads = g_hash_table_new_full (NULL, NULL, NULL, free_thread);
  if (g_str_equal (argv[1], "next"))
    hw_follower_run (self.interval, self.all_threads, argc > 4);
  else
    run (&self);
  return 0;
}
