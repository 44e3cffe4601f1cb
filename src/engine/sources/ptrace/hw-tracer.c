#include "engine/sources/ptrace/hw-tracer.h"

#include "engine/linux/hw-clock.h"
#include "engine/linux/hw-procfs.h"
#include "engine/linux/hw-task.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_SIZE ((gsize) 64 * 1024)
/* After a longer wait for the recorder, the next sample does not stand for the time in between. */
#define LONGEST_WAIT_US 100000
#define RED_ZONE 128
#define LISTING_INTERVAL_US 20000
#define LONGEST_MAPS_LIFE_US 50000
/* Reading the mappings takes at most this part of a processor, unless there are very many. */
#define MAPS_SHARE 10
#define CODE_SEGMENT_32 0x23

typedef struct {
  HwTask task;
  gint64 charged; /* its CPU time is in samples up to here */
} Thread;

typedef struct {
  guint32 pid;
  gint64 interval;
  gboolean all_threads;
  guint8 paused;
  GQueue stops; /* they are sent only while no thread is held */
  GHashTable *threads;
  char *maps;
  gint64 maps_expire;
  guint8 copy[STACK_SIZE];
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
add_stop (Tracer *self, HwStopKind kind, guint32 tid, const void *bytes, gsize size)
{
  HwStop *stop = g_malloc (sizeof *stop + size);

  *stop = (HwStop){ kind, tid, .time = hw_clock_read (CLOCK_MONOTONIC), .size = size };
  if (size > 0)
    memcpy (stop->bytes, bytes, size);
  g_queue_push_tail (&self->stops, stop);
  return stop;
}

static void
give_up_time (gpointer tid, gpointer data, gpointer self)
{
  Thread *thread = data;
  gint64 cpu = read_cpu (self, thread);

  if (cpu > thread->charged) {
    add_stop (self, HW_STOP_UNSAMPLED, thread->task.tid, NULL, 0)->cpu = cpu - thread->charged;
    thread->charged = cpu;
  }
}

/* Nothing tells of a new library or of exec(), and by the time a stop is unwound the process may
 * have moved on or gone. So this comes just before a stop, which it must not lengthen. */
static void
report_maps (Tracer *self)
{
  g_autofree char *maps = NULL;
  gint64 start, cost_us;

  if (g_get_monotonic_time () < self->maps_expire)
    return;

  start = hw_clock_read (CLOCK_THREAD_CPUTIME_ID);
  maps = hw_procfs_read_maps (self->pid);
  cost_us = (hw_clock_read (CLOCK_THREAD_CPUTIME_ID) - start) / 1000;
  self->maps_expire = g_get_monotonic_time () + MIN (cost_us * MAPS_SHARE, LONGEST_MAPS_LIFE_US);
  if (maps == NULL || g_strcmp0 (maps, self->maps) == 0)
    return;

  add_stop (self, HW_STOP_MAPS, self->pid, maps, strlen (maps) + 1);
  g_free (self->maps);
  self->maps = g_steal_pointer (&maps);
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

  report_maps (self);
  state = hw_task_read_state (&thread->task, &place);
  if (state == HW_TASK_GONE) {
    add_stop (self, HW_STOP_THREAD_ENDED, thread->task.tid, NULL, 0);
    return TRUE;
  }

  if (state == HW_TASK_HIDDEN) {
    add_stop (self, HW_STOP_REFUSED, id, NULL, 0)->refusal = EPERM;
  } else if (state == HW_TASK_RUNNING) {
    /* A first thread that exited before the others would otherwise never report. */
    if (ptrace (PTRACE_SEIZE, id, NULL, (void *) PTRACE_O_TRACEEXIT) == 0)
      ptrace (PTRACE_INTERRUPT, id, NULL, NULL);
    else if ((refusal = errno) != ESRCH &&
             hw_task_read_state (&thread->task, &place) != HW_TASK_GONE)
      add_stop (self, HW_STOP_REFUSED, id, NULL, 0)->refusal = refusal;
  }
  return FALSE;
}

static void
copy_thread (Tracer *self, Thread *thread)
{
  struct user_regs_struct r;
  gint64 cpu = read_cpu (self, thread);
  guint64 sp, start;
  HwStop *stop;
  gsize size;

  if (ptrace (PTRACE_GETREGS, thread->task.tid, NULL, &r) != 0 || cpu <= thread->charged)
    return;

  sp = r.cs == CODE_SEGMENT_32 ? (guint32) r.rsp : r.rsp;
  size = hw_task_read_memory (&thread->task, start = sp - RED_ZONE, self->copy, sizeof self->copy);
  if (size == 0)
    size = hw_task_read_memory (&thread->task, start = sp, self->copy, sizeof self->copy);

  stop = add_stop (self, HW_STOP_SAMPLE, thread->task.tid, self->copy, size);
  memcpy (stop->registers,
          (const guint64[HW_N_KERNEL_REGISTERS]){ r.rax, r.rbx, r.rcx, r.rdx, r.rsi, r.rdi, r.rbp,
                                                  r.rsp, r.rip, r.r8, r.r9, r.r10, r.r11, r.r12,
                                                  r.r13, r.r14, r.r15 },
          sizeof stop->registers);
  stop->is_32_bit = r.cs == CODE_SEGMENT_32;
  stop->address = start;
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

/* Returns FALSE if the recorder has gone. */
static gboolean
send_stops (Tracer *self)
{
  while (!g_queue_is_empty (&self->stops)) {
    g_autofree HwStop *stop = g_queue_pop_head (&self->stops);
    gsize size = sizeof *stop + stop->size;

    for (gsize done = 0; done < size;) {
      ssize_t sent = send (STDIN_FILENO, (char *) stop + done, size - done, MSG_NOSIGNAL);

      if (sent < 0)
        return FALSE;
      done += sent;
    }
  }
  return TRUE;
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

  list_threads (self);
  g_hash_table_foreach (self->threads, skip_time, self);
  add_stop (self, HW_STOP_READY, self->pid, NULL, 0);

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
    if (!send_stops (self))
      return;
    if (g_get_monotonic_time () - sending > MAX (LONGEST_WAIT_US, self->interval / 1000)) {
      list_threads (self);
      g_hash_table_foreach (self->threads, give_up_time, self);
    }
    if (!rest (self))
      return;
  }
  add_stop (self, HW_STOP_PROCESS_ENDED, self->pid, NULL, 0);
  send_stops (self);
}

int
main (int argc, char **argv)
{
  static Tracer self;

  if (argc != 4 || setsid () < 0) {
    fputs ("hotwick-tracer is started by Hotwick, and is of no use alone.\n", stderr);
    return 2;
  }

  self.pid = g_ascii_strtoull (argv[1], NULL, 10);
  self.interval = g_ascii_strtoll (argv[2], NULL, 10);
  self.all_threads = g_str_equal (argv[3], "all");
  self.threads = g_hash_table_new_full (NULL, NULL, NULL, free_thread);
  run (&self);
  return 0;
}
