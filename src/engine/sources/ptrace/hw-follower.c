#include "engine/sources/ptrace/hw-follower.h"

#include "engine/linux/hw-clock.h"
#include "engine/linux/hw-program.h"
#include "engine/sources/ptrace/hw-outbox.h"
#include "engine/sources/ptrace/hw-tracee-calls.h"
#include "wire/hw-control.h"

#include <errno.h>
#include <linux/audit.h>
#include <poll.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The signal counts the periods that have passed, and so tells how many ticks it stands for. */
#define EVERY_TICK 20000
#define LONGEST_DELAY 40000000
/* While the recorder is suspended, samples wait up to this size, and other news up to twice it. */
#define MAX_WAITING ((gsize) 32 << 20)
/* The stops at a new process's system calls, which nearly always reach its exec(). */
#define N_WATCHED 256
#define STOPS_AT_ONCE 64
#define SYSCALL_STOP (SIGTRAP | 0x80)
/* The kernel's own result for a call that is to be made again, unless a handler runs. */
#define ERESTARTNOHAND 514

typedef struct {
  HwTracee tracee;
  guint64 code;   /* 0 if it cannot be given timers */
  GArray *spares; /* the timers of threads that have ended, which only the process can delete */
} Process;

typedef struct {
  HwTask task;
  Process *process; /* a reference; NULL until the first exec() */
  char name[16];
  gint64 charged;        /* its CPU time is accounted for up to here */
  gint64 dropped;        /* the part of that whose samples found no room */
  gint64 n_blocks;       /* as it would be, had it blocked only for us since its last sample */
  int timer;             /* -1 if it has none */
  guint64 timer_address; /* of the id, while that is being made */
  guint n_watched;
} Thread;

typedef struct {
  gint64 period;
  gboolean all_threads;
  gboolean children;
  guint n_filters;
  GHashTable *threads;
  HwOutbox outbox;
  gboolean has_begun;
  gboolean is_over;
} Follower;

static void
clear_process (gpointer data)
{
  Process *process = data;

  hw_tracee_clear (&process->tracee);
  g_array_unref (process->spares);
}

static void
release_process (Process *process)
{
  g_rc_box_release_full (process, clear_process);
}

static void
free_thread (gpointer data)
{
  Thread *thread = data;

  g_clear_pointer (&thread->process, release_process);
  hw_task_clear (&thread->task);
  g_free (thread);
}

static Thread *
find_thread (Follower *self, guint32 tid)
{
  return g_hash_table_lookup (self->threads, GUINT_TO_POINTER (tid));
}

static Thread *
add_thread (Follower *self, guint32 pid, guint32 tid)
{
  Thread *thread = g_new (Thread, 1);

  *thread = (Thread){ .timer = -1 };
  hw_task_init (&thread->task, pid, tid);
  g_hash_table_insert (self->threads, GUINT_TO_POINTER (tid), thread);
  return thread;
}

/* The result may be filled in until the next sending. */
static HwStop *
report (Follower *self, const Thread *thread, HwStopKind kind)
{
  static HwStop dropped;
  HwStop *stop = &dropped;

  if (!self->is_over && self->outbox.size < 2 * MAX_WAITING)
    stop = hw_outbox_add (&self->outbox, hw_stop_new (kind, thread->task.pid, thread->task.tid));
  memcpy (stop->name, thread->name, sizeof stop->name);
  return stop;
}

static gboolean
is_wanted (Follower *self, const Thread *thread)
{
  return thread->process != NULL && (self->all_threads || thread->task.tid == thread->task.pid);
}

/* Returns the CPU time since the last call, or @otherwise if the kernel keeps no count. */
static gint64
charge (Thread *thread, gint64 otherwise)
{
  HwTaskCounters counters;
  gint64 step = hw_task_read_counters (&thread->task, &counters)
                    ? MAX (counters.cpu - thread->charged, 0)
                    : otherwise;

  thread->charged += step;
  return step;
}

static void
report_dropped (Follower *self, Thread *thread)
{
  if (thread->dropped > 0)
    report (self, thread, HW_STOP_UNSAMPLED)->cpu = thread->dropped;
  thread->dropped = 0;
}

static void
settle (gpointer tid, gpointer thread, gpointer self)
{
  gint64 cpu = charge (thread, 0);

  report_dropped (self, thread);
  if (cpu > 0 && is_wanted (self, thread))
    report (self, thread, HW_STOP_MISSED)->cpu = cpu;
}

/* @status is as from wait(), or -1. */
static void
forget (Follower *self, Thread *thread, int status)
{
  if (thread->process != NULL) {
    settle (NULL, thread, self);
    report (self, thread, HW_STOP_THREAD_ENDED)->status = status;
    if (thread->timer >= 0)
      g_array_append_val (thread->process->spares, thread->timer);
  }
  g_hash_table_remove (self->threads, GUINT_TO_POINTER (thread->task.tid));
}

static void
let_go (Follower *self, Thread *thread, HwStopKind reason)
{
  guint32 tid = thread->task.tid;

  report (self, thread, reason);
  forget (self, thread, -1);
  ptrace (PTRACE_DETACH, tid, NULL, NULL);
}

static void
resume (Thread *thread, gsize signal)
{
  ptrace (thread->timer_address != 0 || thread->n_watched > 0 ? PTRACE_SYSCALL : PTRACE_CONT,
          thread->task.tid, NULL, signal);
}

/* A filter of the program's own may answer the calls with death. */
static gboolean
can_make_calls (Follower *self, const Thread *thread, const HwTraceeStatus *status)
{
  return thread->process->code != 0 && status->n_filters <= self->n_filters &&
         !status->has_shadow_stack;
}

static void
start_timer (Follower *self, Thread *thread, const HwTraceeStatus *status, gboolean is_loaded)
{
  GArray *spares = thread->process->spares;
  HwTimerRequest request = { status->own_tid, self->period, is_loaded, -1 };

  if (self->is_over || !is_wanted (self, thread))
    return;

  if (spares->len > 0) {
    request.spare = g_array_index (spares, int, spares->len - 1);
    g_array_set_size (spares, spares->len - 1);
  }
  if (can_make_calls (self, thread, status))
    thread->timer_address =
        hw_tracee_calls_start_timer (&thread->task, thread->process->code, &request);
  /* One that is being killed fails too. */
  if (thread->timer_address == 0 &&
      ptrace (PTRACE_GETEVENTMSG, thread->task.tid, NULL, &(gulong){ 0 }) == 0)
    report (self, thread, HW_STOP_REFUSED)->refusal = EPERM;
}

/* Returns FALSE if we may not look into it. @parent is 0 after an exec(). */
static gboolean
start_process (Follower *self, Thread *thread, guint32 parent)
{
  gboolean is_readable;

  g_clear_pointer (&thread->process, release_process);
  thread->process = g_rc_box_new0 (Process);
  thread->process->spares = g_array_new (FALSE, FALSE, sizeof (int));
  is_readable = hw_tracee_init (&thread->process->tracee, thread->task.tid);
  thread->process->code = hw_tracee_calls_install (&thread->task);
  report (self, thread, HW_STOP_PROGRAM_STARTED)->parent = parent;
  return is_readable;
}

/* A new thread or process has stopped before its first instruction. Returns NULL if it is left. */
static Thread *
adopt (Follower *self, guint32 tid)
{
  const Thread *first = NULL;
  HwTraceeStatus status;
  Thread *thread;

  if (!hw_tracee_read_status (tid, &status) ||
      (status.pid == tid ? !self->children : (first = find_thread (self, status.pid)) == NULL)) {
    ptrace (PTRACE_DETACH, tid, NULL, NULL);
    return NULL;
  }

  thread = add_thread (self, status.pid, tid);
  memcpy (thread->name, status.name, sizeof thread->name);
  if (first != NULL) {
    thread->process = g_rc_box_acquire (first->process);
    report (self, thread, HW_STOP_THREAD_STARTED);
  } else {
    start_process (self, thread, status.parent);
    thread->n_watched = N_WATCHED;
  }
  /* Go's child resets every signal to its default, and does nothing else but exec(). */
  if (first != NULL || !thread->process->tracee.is_go)
    start_timer (self, thread, &status, FALSE);
  return thread;
}

static gboolean
gains_rights (const char *path, const HwTraceeStatus *status)
{
  return path != NULL && status->may_gain_rights &&
         hw_program_gains_rights (path, status->user, status->group);
}

/* The kernel has withheld the rights of a set-uid program, as it was traced. It has not run yet, so
 * it can be loaded again. */
static void
follow_exec (Follower *self, Thread *thread)
{
  guint32 pid = thread->task.tid;
  g_autofree char *path = g_strdup_printf ("/proc/%u/exe", pid);
  HwTraceeStatus status = { 0 };
  gulong former = pid;
  gboolean is_readable;

  /* Another thread may have made the call, and has then taken the first one's id. The kernel
   * answers no request about it until the stop has been taken. */
  waitid (P_PID, pid, &(siginfo_t){ 0 }, WSTOPPED | WNOHANG | __WALL);
  ptrace (PTRACE_GETEVENTMSG, pid, NULL, &former);
  if (former != pid && find_thread (self, former) != NULL) {
    thread->charged = find_thread (self, former)->charged;
    g_hash_table_remove (self->threads, GUINT_TO_POINTER (former));
    hw_task_clear (&thread->task);
    hw_task_init (&thread->task, pid, pid);
  }

  hw_tracee_read_status (pid, &status);
  memcpy (thread->name, status.name, sizeof thread->name);
  thread->timer = -1;
  thread->timer_address = thread->n_watched = 0;
  is_readable = start_process (self, thread, 0);
  settle (NULL, thread, self);

  if (!is_readable && ptrace (PTRACE_GETEVENTMSG, pid, NULL, &former) == 0) {
    let_go (self, thread, HW_STOP_UNREADABLE);
  } else if (gains_rights (path, &status)) {
    gboolean is_again = can_make_calls (self, thread, &status) &&
                        hw_tracee_calls_exec_again (&thread->task, thread->process->code);

    let_go (self, thread, is_again ? HW_STOP_GAINS_RIGHTS : HW_STOP_UNREADABLE);
  } else if (thread->process->tracee.uses_ptrace) {
    let_go (self, thread, HW_STOP_USES_PTRACE);
  } else {
    start_timer (self, thread, &status, TRUE);
    resume (thread, 0);
  }
}

/* Returns whether a new process is to be left before this call. That is the only way for a set-uid
 * program that may not be read. */
static gboolean
leave_before (Follower *self, Thread *thread, const struct __ptrace_syscall_info *call)
{
  gboolean is_32_bit = call->arch == AUDIT_ARCH_I386;
  g_autofree char *path = NULL;
  HwTraceeStatus status;

  if (call->entry.nr == hw_tracee_call_number (HW_CALL_PTRACE, is_32_bit)) {
    let_go (self, thread, HW_STOP_USES_PTRACE);
    return TRUE;
  }
  if (call->entry.nr != hw_tracee_call_number (HW_CALL_EXECVE, is_32_bit) ||
      !hw_tracee_read_status (thread->task.tid, &status) ||
      !gains_rights (path = hw_task_read_path (&thread->task, call->entry.args[0]), &status))
    return FALSE;

  g_strlcpy (thread->name, strrchr (path, '/') + 1, sizeof thread->name);
  report (self, thread, HW_STOP_PROGRAM_STARTED);
  let_go (self, thread, HW_STOP_GAINS_RIGHTS);
  return TRUE;
}

static void
follow_call (Follower *self, Thread *thread)
{
  struct __ptrace_syscall_info call = { 0 };

  ptrace (PTRACE_GET_SYSCALL_INFO, thread->task.tid, sizeof call, &call);
  if (call.op == PTRACE_SYSCALL_INFO_EXIT && thread->timer_address != 0 &&
      hw_tracee_calls_hold (thread->process->code, call.instruction_pointer)) {
    hw_task_read_memory (&thread->task, thread->timer_address, &thread->timer,
                         sizeof thread->timer);
    thread->timer_address = 0;
    if (call.exit.is_error)
      report (self, thread, HW_STOP_REFUSED)->refusal = (int) -call.exit.rval;
  } else if (thread->n_watched > 0) {
    thread->n_watched--;
    if (call.op == PTRACE_SYSCALL_INFO_ENTRY && leave_before (self, thread, &call))
      return;
  }
  resume (thread, 0);
}

static gboolean
is_leaving_call (const struct user_regs_struct *registers, HwTraceeCall call)
{
  return registers->orig_rax == hw_tracee_call_number (call, hw_tracee_is_32_bit (registers));
}

/* A traced thread is woken even for a signal that it ignores, and a few calls such as epoll_wait()
 * then fail. @signal is 0 for a stop that the thread would not have made at all. */
static void
undo_interruption (Thread *thread, int signal)
{
  struct user_regs_struct r;
  HwTraceeStatus status;

  if (ptrace (PTRACE_GETREGS, thread->task.tid, NULL, &r) == 0 && (gint32) r.orig_rax >= 0 &&
      (hw_tracee_is_32_bit (&r) ? (gint32) r.rax : (gint64) r.rax) == -EINTR &&
      !is_leaving_call (&r, HW_CALL_CLOSE) &&
      (signal == 0 || (hw_tracee_read_status (thread->task.tid, &status) &&
                       (status.ignored >> (signal - 1) & 1) != 0)))
    ptrace (PTRACE_POKEUSER, thread->task.tid, offsetof (struct user, regs.rax),
            (long) -ERESTARTNOHAND);
}

static void
take_sample (Follower *self, Thread *thread, const siginfo_t *signal)
{
  gint64 seen = ((gint64) signal->si_overrun + 1) * self->period;
  HwTracee *tracee = &thread->process->tracee;
  struct user_regs_struct registers;
  HwTraceeStatus status;
  gboolean has_maps = tracee->maps != NULL;
  HwStop *stop = NULL;

  if (self->is_over || ptrace (PTRACE_GETREGS, thread->task.tid, NULL, &registers) != 0 ||
      !hw_tracee_read_status (thread->task.tid, &status)) {
    resume (thread, 0);
    return;
  }

  memcpy (thread->name, status.name, sizeof thread->name);
  if (self->outbox.size > MAX_WAITING) {
    thread->dropped += charge (thread, seen);
  } else if (hw_tracee_calls_hold (thread->process->code, registers.rip) ||
             (is_leaving_call (&registers, HW_CALL_SIGPROCMASK) &&
              seen > self->period + LONGEST_DELAY)) {
    /* The signal was blocked, and stands for other code than this. */
    settle (NULL, thread, self);
  } else {
    report_dropped (self, thread);
    stop = hw_tracee_copy_thread (tracee, &thread->task, &registers);
    memcpy (stop->name, thread->name, sizeof stop->name);
    stop->cpu = charge (thread, seen);
    stop->seen = seen;
    stop->slept = status.n_blocks > thread->n_blocks;
  }
  thread->n_blocks = status.n_blocks;

  /* A brief process may be gone as soon as it goes on. */
  if (has_maps)
    resume (thread, 0);
  if (stop != NULL)
    hw_outbox_add (&self->outbox, hw_tracee_read_maps (tracee, thread->task.pid));
  if (!has_maps)
    resume (thread, 0);
  hw_outbox_add (&self->outbox, stop);
}

static void
follow_stop (Follower *self, Thread *thread, int signal, int event)
{
  siginfo_t details;

  thread->n_blocks++;
  if (event == PTRACE_EVENT_EXEC) {
    follow_exec (self, thread);
  } else if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
    /* The whole process has been suspended, and stays so until it gets SIGCONT. */
    ptrace (PTRACE_LISTEN, thread->task.tid, NULL, NULL);
  } else if (event != 0) {
    if (event == PTRACE_EVENT_STOP)
      undo_interruption (thread, 0);
    resume (thread, 0);
  } else if (signal == SYSCALL_STOP) {
    follow_call (self, thread);
  } else if (signal == HW_TIMER_SIGNAL && thread->process != NULL &&
             ptrace (PTRACE_GETSIGINFO, thread->task.tid, NULL, &details) == 0 &&
             hw_tracee_calls_is_timer (&details)) {
    take_sample (self, thread, &details);
  } else {
    undo_interruption (thread, signal);
    resume (thread, signal);
  }
}

/* A stop is only peeked at. If it is for a signal and we are killed, the signal is then still
 * delivered. Returns 1 if there was one, 0 if not, and -1 if nobody is left. */
static int
follow_next (Follower *self)
{
  siginfo_t info = { 0 };
  Thread *thread;

  if (waitid (P_ALL, 0, &info, WSTOPPED | WEXITED | WNOWAIT | WNOHANG | __WALL) != 0)
    return -1;
  if (info.si_pid == 0)
    return 0;

  thread = find_thread (self, info.si_pid);
  if (info.si_code != CLD_TRAPPED && info.si_code != CLD_STOPPED) {
    if (thread != NULL)
      forget (self, thread,
              info.si_code == CLD_EXITED ? W_EXITCODE (info.si_status, 0) : info.si_status);
    waitpid (info.si_pid, NULL, WNOHANG | __WALL);
  } else if (thread != NULL || (thread = adopt (self, info.si_pid)) != NULL) {
    follow_stop (self, thread, info.si_status & 0xff, info.si_status >> 8);
  }
  return 1;
}

static void
begin (Follower *self, guint32 pid)
{
  gsize options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE |
                  (self->children ? PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK : 0);
  int refusal = ptrace (PTRACE_SEIZE, pid, NULL, options) == 0 ? 0 : errno;

  self->has_begun = TRUE;
  add_thread (self, pid, pid);
  sigqueue ((pid_t) pid, HW_TRACE_SIGNAL, (union sigval){ .sival_int = refusal });
}

/* The timers that stay behind do nothing. Taking them away would mean waking every thread. */
static void
end (Follower *self)
{
  if (self->is_over)
    return;
  g_hash_table_foreach (self->threads, settle, self);
  hw_outbox_add (&self->outbox, hw_stop_new (HW_STOP_LAST, 0, 0));
  self->is_over = TRUE;
}

static void
wait_for_news (Follower *self, int signals, gboolean is_idle)
{
  short wanted = (self->is_over ? 0 : POLLIN) | (self->outbox.size > 0 ? POLLOUT : 0);
  struct pollfd fds[] = { { signals, POLLIN }, { STDIN_FILENO, wanted } };
  struct signalfd_siginfo info;
  guint8 order;

  poll (fds, G_N_ELEMENTS (fds), is_idle ? -1 : 0);
  if (fds[0].revents != 0 && read (signals, &info, sizeof info) > 0 &&
      (int) info.ssi_signo == HW_TRACE_SIGNAL && info.ssi_code == SI_QUEUE && !self->has_begun)
    begin (self, info.ssi_pid);
  if ((fds[1].revents & ~POLLOUT) != 0 && read (STDIN_FILENO, &order, 1) <= 0)
    end (self);
}

void
hw_follower_run (gint64 interval, gboolean all_threads, gboolean children)
{
  static Follower self;
  HwTraceeStatus own = { 0 };
  int signals, found = 0;
  sigset_t set;

  hw_tracee_read_status (getpid (), &own);
  self = (Follower){
    .period = interval > hw_clock_get_tick () ? interval : EVERY_TICK,
    .all_threads = all_threads,
    .children = children,
    .n_filters = own.n_filters,
    .threads = g_hash_table_new_full (NULL, NULL, NULL, free_thread),
  };

  sigemptyset (&set);
  sigaddset (&set, SIGCHLD);
  sigaddset (&set, HW_TRACE_SIGNAL);
  sigprocmask (SIG_BLOCK, &set, NULL);
  signal (SIGCHLD, SIG_DFL);
  if ((signals = signalfd (-1, &set, 0)) < 0)
    return;

  hw_outbox_add (&self.outbox, hw_stop_new (HW_STOP_READY, 0, 0));
  while (hw_outbox_send (&self.outbox, MSG_DONTWAIT) && (!self.is_over || self.outbox.size > 0)) {
    wait_for_news (&self, signals, found <= 0);
    for (int i = 0; i < STOPS_AT_ONCE && (found = follow_next (&self)) > 0; i++)
      ;
    if (found < 0 && self.has_begun)
      end (&self);
  }
}
