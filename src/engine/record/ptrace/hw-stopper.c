#include "config.h"

#include "engine/record/ptrace/hw-stopper.h"

#include "engine/base/hw-error.h"
#include "engine/record/hw-clock.h"
#include "engine/record/remote/hw-process-facts.h"
#include "engine/record/remote/hw-rights.h"
#include "engine/record/wait/hw-task.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define RED_ZONE 128
#define MAX_QUEUED 1024
#define LISTING_INTERVAL_US 20000
#define LONGEST_MAPS_LIFE_US 50000
/* Reading the mappings takes at most this part of a processor, unless there are very many. */
#define MAPS_SHARE 10
#define OWN_TRACEES (__WALL | __WNOTHREAD)
#define CODE_SEGMENT_32 0x23
#define TRACER_KEY "\nTracerPid:"

typedef struct {
  HwTask task;
  gint64 charged; /* its CPU time is in samples up to here */
} Thread;

struct _HwStopper {
  guint32 pid;
  int folder; /* its own in /proc, which is empty once it has gone, whoever takes its id */
  gint64 interval;
  gboolean all_threads;
  GAsyncQueue *stops;
  int paused; /* these three are atomic */
  int over;
  int refusal;

  /* Only for the stopper's thread. */
  GHashTable *threads;
  char *maps;
  gint64 maps_expire;
  guint8 copy[HW_STOPPER_STACK_SIZE];
};

static const char *
find_refusal (guint32 pid)
{
  guint32 tid = hw_process_find_living_thread (pid);
  g_autofree char *path = g_strdup_printf ("/proc/%u/mem", tid);
  g_autofree char *status = hw_process_read (tid, "status", NULL);
  const char *tracer = status != NULL ? strstr (status, TRACER_KEY) : NULL;
  HwRights rights = hw_rights_read ();
  /* It takes the same right as tracing does. */
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  gboolean denied = fd < 0 && (errno == EACCES || errno == EPERM);

  if (fd >= 0)
    close (fd);

  if (pid == (guint32) getpid ())
    return _ ("it is Hotwick itself. Use another hotwick-cli.");
  if (tracer != NULL && g_ascii_strtoull (tracer + strlen (TRACER_KEY), NULL, 10) != 0)
    return _ ("a debugger or tracer is attached to it. Detach that first.");
  if (denied)
    return hw_rights_explain_ptrace (&rights);
  if (fd < 0)
    return _ ("it exited in the meantime.");
  /* Where the call is allowed at all, it says that the process is not being traced. */
  if (ptrace (PTRACE_PEEKUSER, pid, NULL, NULL) < 0 && errno != ESRCH)
    return _ (
        "a sandbox filters out the call. Give the container the SYS_PTRACE capability, or have Hotwick start the program.");
  return NULL;
}

gboolean
hw_stopper_check (guint32 pid, GError **error)
{
  const char *refusal = find_refusal (pid);

  if (refusal != NULL)
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED, _ ("Cannot sample %u with ptrace: %s"), pid,
                 refusal);
  return refusal == NULL;
}

static void
free_thread (gpointer data)
{
  hw_task_clear (&((Thread *) data)->task);
  g_free (data);
}

/* Without the scheduler's totals, a thread is taken to have run all the time. */
static gint64
read_cpu (HwStopper *self, Thread *thread)
{
  HwTaskCounters counters;

  return hw_task_read_counters (&thread->task, &counters) ? counters.cpu
                                                          : thread->charged + self->interval;
}

static void
list_threads (HwStopper *self)
{
  g_autoptr (GArray) tids = hw_process_list_threads (self->pid);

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
new_stop (HwStopKind kind, guint32 tid, gsize size)
{
  HwStop *stop = g_malloc (sizeof *stop + size);

  *stop = (HwStop){ kind, tid, hw_clock_read (CLOCK_MONOTONIC) };
  return stop;
}

/* Nothing tells of a new library or of exec(), and by the time a stop is unwound the process may
 * have moved on or gone. So this comes just before a stop, which it must not lengthen. */
static void
report_maps (HwStopper *self)
{
  g_autofree char *maps = NULL;
  gint64 start, cost_us;
  HwStop *stop;

  if (g_get_monotonic_time () < self->maps_expire)
    return;

  start = hw_clock_read (CLOCK_THREAD_CPUTIME_ID);
  maps = hw_process_read_maps (self->pid);
  cost_us = (hw_clock_read (CLOCK_THREAD_CPUTIME_ID) - start) / 1000;
  self->maps_expire = g_get_monotonic_time () + MIN (cost_us * MAPS_SHARE, LONGEST_MAPS_LIFE_US);
  if (maps == NULL || g_strcmp0 (maps, self->maps) == 0)
    return;

  stop = new_stop (HW_STOP_MAPS, self->pid, strlen (maps) + 1);
  memcpy (stop->bytes, maps, strlen (maps) + 1);
  g_async_queue_push (self->stops, stop);
  g_free (self->maps);
  self->maps = g_steal_pointer (&maps);
}

/* Returns TRUE if the thread has gone. One that has barely run since its last stop is left alone,
 * or on a busy machine it would never get anywhere. */
static gboolean
interrupt (gpointer tid, gpointer data, gpointer user_data)
{
  HwStopper *self = user_data;
  Thread *thread = data;
  pid_t id = (pid_t) thread->task.tid;
  HwTaskPlace place;
  HwTaskState state;

  if (read_cpu (self, thread) - thread->charged < self->interval / 2)
    return FALSE;

  report_maps (self);
  state = hw_task_read_state (&thread->task, &place);
  if (state == HW_TASK_GONE) {
    g_async_queue_push (self->stops, new_stop (HW_STOP_THREAD_ENDED, thread->task.tid, 0));
    return TRUE;
  }

  if (state == HW_TASK_HIDDEN) {
    g_atomic_int_set (&self->refusal, EPERM);
  } else if (state == HW_TASK_RUNNING) {
    /* A first thread that exited before the others would otherwise never report. */
    if (ptrace (PTRACE_SEIZE, id, NULL, (void *) PTRACE_O_TRACEEXIT) == 0)
      ptrace (PTRACE_INTERRUPT, id, NULL, NULL);
    else if (errno != ESRCH && hw_task_read_state (&thread->task, &place) != HW_TASK_GONE)
      g_atomic_int_set (&self->refusal, errno);
  }
  return FALSE;
}

static void
copy_thread (HwStopper *self, Thread *thread)
{
  struct user_regs_struct r;
  gint64 cpu = read_cpu (self, thread);
  HwStackCopy copy;
  guint64 start;
  HwStop *stop;
  gsize size;

  if (ptrace (PTRACE_GETREGS, thread->task.tid, NULL, &r) != 0 || cpu <= thread->charged)
    return;

  hw_stack_copy_set_registers (&copy,
                               (const guint64[HW_N_KERNEL_REGISTERS]){
                                   r.rax, r.rbx, r.rcx, r.rdx, r.rsi, r.rdi, r.rbp, r.rsp, r.rip,
                                   r.r8, r.r9, r.r10, r.r11, r.r12, r.r13, r.r14, r.r15 },
                               r.cs == CODE_SEGMENT_32);
  start = copy.sp - RED_ZONE;
  size = hw_task_read_memory (&thread->task, start, self->copy, sizeof self->copy);
  if (size == 0)
    size = hw_task_read_memory (&thread->task, start = copy.sp, self->copy, sizeof self->copy);

  stop = new_stop (HW_STOP_SAMPLE, thread->task.tid, size);
  memcpy (stop->bytes, self->copy, size);
  stop->copy = copy;
  stop->copy.stack = (HwUnwindView){ start, start + size, stop->bytes };
  stop->cpu = cpu - thread->charged;
  thread->charged = cpu;
  g_async_queue_push (self->stops, stop);
}

/* A stop is only peeked at. If it is for a signal and we are killed, the signal is then still
 * delivered. */
static void
release_threads (HwStopper *self)
{
  siginfo_t info;

  for (;;) {
    Thread *thread;
    gsize signal;

    if (waitid (P_ALL, 0, &info, WSTOPPED | WEXITED | WNOWAIT | OWN_TRACEES) != 0) {
      if (errno == EINTR)
        continue;
      return;
    }
    if (info.si_code != CLD_TRAPPED && info.si_code != CLD_STOPPED) {
      waitpid (info.si_pid, NULL, WNOHANG | OWN_TRACEES);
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

static void
clear (gpointer data)
{
  HwStopper *self = data;

  if (self->folder >= 0)
    close (self->folder);
  g_async_queue_unref (self->stops);
  g_hash_table_unref (self->threads);
  g_free (self->maps);
}

static gpointer
run (gpointer data)
{
  HwStopper *self = data;
  gint64 next_listing = 0;

  list_threads (self);
  g_hash_table_foreach (self->threads, skip_time, self);

  while (!g_atomic_int_get (&self->over) && faccessat (self->folder, "stat", F_OK, 0) == 0) {
    if (g_get_monotonic_time () >= next_listing) {
      list_threads (self);
      next_listing = g_get_monotonic_time () + LISTING_INTERVAL_US;
    }

    if (g_atomic_int_get (&self->paused)) {
      g_hash_table_foreach (self->threads, skip_time, self);
    } else if (g_async_queue_length (self->stops) < MAX_QUEUED) {
      g_hash_table_foreach_remove (self->threads, interrupt, self);
      release_threads (self);
    }
    g_usleep ((gulong) ((double) self->interval / 1000 * g_random_double_range (0.75, 1.25)));
  }

  g_atomic_rc_box_release_full (self, clear);
  return NULL;
}

HwStopper *
hw_stopper_new (guint32 pid, gint64 interval, gboolean all_threads)
{
  HwStopper *self = g_atomic_rc_box_new0 (HwStopper);
  g_autofree char *path = g_strdup_printf ("/proc/%u", pid);

  self->pid = pid;
  self->folder = open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  self->interval = interval;
  self->all_threads = all_threads;
  self->stops = g_async_queue_new_full (g_free);
  self->threads = g_hash_table_new_full (NULL, NULL, NULL, free_thread);
  g_thread_unref (g_thread_new ("hw-ptrace", run, g_atomic_rc_box_acquire (self)));
  return self;
}

void
hw_stopper_free (HwStopper *self)
{
  g_atomic_int_set (&self->over, TRUE);
  g_atomic_rc_box_release_full (self, clear);
}

void
hw_stopper_set_paused (HwStopper *self, gboolean paused)
{
  g_atomic_int_set (&self->paused, paused);
}

HwStop *
hw_stopper_take (HwStopper *self)
{
  return g_async_queue_try_pop (self->stops);
}

int
hw_stopper_get_refusal (HwStopper *self)
{
  return g_atomic_int_get (&self->refusal);
}
