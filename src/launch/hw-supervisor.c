/* hotwick-supervisor FD: starts the target for the recorder at the other end of the socket FD.
 *
 * It is the target's parent and the reader of its output, and it stays until the last descendant
 * has gone. So the target does not notice when the recorder stops, hangs or dies. */

#include "launch/hw-descendants.h"
#include "launch/hw-job-control.h"
#include "launch/hw-mark-socket.h"
#include "launch/hw-proc.h"
#include "launch/hw-processes.h"
#include "launch/hw-relay.h"
#include "launch/hw-spawn.h"
#include "launch/hw-terminal.h"
#include "wire/hw-digits.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MILLISECOND UINT64_C (1000000)
#define POLL_INTERVAL (50 * MILLISECOND)
#define TIME_TO_TERMINATE (2000 * MILLISECOND)

typedef struct {
  HwSpawn target;
  HwSendQueue queue;
  HwProcesses processes;
  HwRelay relay;
  HwJobControl job;
  char *socket_name;

  pid_t pid;     /* the target's, until it has been waited for */
  pid_t watched; /* a process that is not our child, or 0 */
  int watched_status;
  int signals;

  uint64_t next_poll;
  uint64_t kill_at; /* 0 unless the program is being ended */
  bool all_exited;
} Supervisor;

static HwControlPacket packet;

static void
post (Supervisor *self, HwControl control)
{
  hw_send_queue_push (&self->queue, control, NULL, 0, NULL);
}

static bool
receive (Supervisor *self)
{
  ssize_t size = recv (self->queue.socket, &packet, sizeof packet - 1, 0);

  if (size < (ssize_t) sizeof packet.control)
    return false;
  packet.text[size - sizeof packet.control] = '\0';
  return true;
}

static bool
keep_text (char **place)
{
  free (*place);
  *place = strdup (packet.text);
  return *place != NULL;
}

/* Reads up to the order to start, which is left in the packet. */
static bool
read_plan (Supervisor *self)
{
  HwSpawn *target = &self->target;
  bool good = true;

  while (good && receive (self)) {
    switch (packet.control.type) {
    case HW_CONTROL_PROGRAM:
      good = keep_text (&target->program);
      break;
    case HW_CONTROL_FOLDER:
      good = keep_text (&target->folder);
      break;
    case HW_CONTROL_INPUT:
      good = keep_text (&target->input);
      break;
    case HW_CONTROL_SOCKET:
      good = keep_text (&self->socket_name);
      break;
    case HW_CONTROL_ARGUMENT:
      good = hw_strings_append (&target->arguments, packet.text);
      break;
    case HW_CONTROL_VARIABLE:
      good = hw_strings_append (&target->variables, packet.text);
      break;
    default:
      return packet.control.type == HW_CONTROL_START && self->socket_name != NULL &&
             (target->program == NULL || target->arguments.length > 0);
    }
  }
  return false;
}

/* A signal for the whole process group, such as Ctrl+C, is meant for the target and the recorder.
 */
static bool
take_signals (Supervisor *self, bool in_job)
{
  sigset_t set;

  sigfillset (&set);
  sigprocmask (SIG_BLOCK, &set, &self->target.mask);
  sigaction (SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &self->target.child_action);

  sigemptyset (&set);
  sigaddset (&set, SIGCHLD);
  if (in_job)
    hw_job_control_init (&self->job, &set);
  self->signals = signalfd (-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
  return self->signals >= 0;
}

static void
close_if_inherited (int fd, void *data)
{
  int flags = fcntl (fd, F_GETFD);

  if (flags < 0 || (flags & FD_CLOEXEC) != 0)
    return;
  if (fd > STDERR_FILENO)
    close (fd);
  else
    dup2 (*(int *) data, fd);
}

/* Whoever reads the target's output through a pipe must see its end when the target closes it. */
static void
let_go_of_inheritance (void)
{
  int nothing = open ("/dev/null", O_RDWR | O_CLOEXEC);
  struct rlimit limit;

  hw_proc_for_each_number ("/proc/self/fd", close_if_inherited, &nothing);

  if (getrlimit (RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit (RLIMIT_NOFILE, &limit);
  }
}

static bool
start (Supervisor *self)
{
  HwControl order = packet.control;
  HwControl failure = { .type = HW_CONTROL_FAILED, .failure.step = HW_STEP_PREPARE };
  int terminal;

  self->target.capture = (order.start.flags & HW_START_CAPTURE) != 0;
  self->target.terminal = (order.start.flags & HW_START_TERMINAL) != 0;
  self->target.tracer = (pid_t) order.start.tracer;
  if (self->target.capture)
    setsid ();

  if (!take_signals (self, (order.start.flags & HW_START_IN_JOB) != 0) ||
      !hw_processes_listen (&self->processes, self->socket_name)) {
    failure.failure.error = errno;
    post (self, failure);
    return false;
  }

  order.start.settings.flags |= hw_spawn_probe_perf (order.start.settings.interval);
  /* A running process's filter is not the one that perf was tried under. */
  if (self->target.program == NULL)
    order.start.settings.flags &= ~HW_SETTING_SECCOMP;
  self->processes.settings = order.start.settings;
  self->processes.children = (order.start.flags & HW_START_CHILDREN) != 0;

  prctl (PR_SET_CHILD_SUBREAPER, 1);
  if (self->target.program != NULL)
    order.pid = self->pid = hw_spawn_start (&self->target, &self->relay.pipe, &failure);
  else
    self->watched = (pid_t) order.pid;
  self->watched_status = self->watched != 0 ? hw_proc_open_status (self->watched) : -1;
  if (self->pid < 0) {
    post (self, failure);
    return false;
  }

  if (self->relay.pipe >= 0)
    fcntl (self->relay.pipe, F_SETFL, O_NONBLOCK);
  terminal = self->target.terminal ? fcntl (self->relay.pipe, F_DUPFD_CLOEXEC, 0) : -1;
  order.type = HW_CONTROL_STARTED;
  hw_send_queue_push (&self->queue, order, NULL, 0, (int[]){ terminal, -1 });
  if (order.pid != 0)
    hw_processes_set_target (&self->processes, (pid_t) order.pid);
  let_go_of_inheritance ();
  return true;
}

static uint64_t
get_children_cpu (void)
{
  struct rusage usage = { 0 };

  getrusage (RUSAGE_CHILDREN, &usage);
  return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000 * MILLISECOND +
         (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
}

static void
reap (Supervisor *self)
{
  HwControl control = { 0 };
  struct signalfd_siginfo info;
  int status;
  pid_t pid;

  while (read (self->signals, &info, sizeof info) > 0)
    hw_job_control_hear (&self->job, self->pid, &info);
  /* Then it was the child that tried out the perf clock. */
  if (self->target.program == NULL)
    return;

  while ((pid = waitpid (-1, &status, WNOHANG | WUNTRACED | WCONTINUED)) > 0) {
    if (self->target.terminal)
      hw_terminal_follow (pid, status);
    if (pid == self->pid)
      hw_job_control_follow (&self->job, status);
    if (pid == self->pid && (WIFEXITED (status) || WIFSIGNALED (status))) {
      control.pid = pid;
      control.exit.status = status;
      self->pid = 0;
    }
  }

  self->all_exited = pid < 0;
  control.exit.children_left = !self->all_exited;
  control.exit.cpu = get_children_cpu ();
  if (self->all_exited) {
    hw_relay_finish (&self->relay);
    if (self->processes.state != HW_STATE_STOPPED)
      hw_processes_poll (&self->processes);
  }

  control.type = HW_CONTROL_TARGET_EXITED;
  if (control.pid != 0)
    post (self, control);
  control.type = HW_CONTROL_ALL_EXITED;
  if (self->all_exited)
    post (self, control);
}

static void
obey (Supervisor *self)
{
  if (!receive (self)) {
    hw_send_queue_close (&self->queue);
    hw_processes_set_state (&self->processes, HW_STATE_STOPPED);
    return;
  }

  switch (packet.control.type) {
  case HW_CONTROL_SET_STATE:
    hw_processes_set_state (&self->processes, packet.control.number);
    if (packet.control.number == HW_STATE_STOPPED) {
      hw_relay_finish (&self->relay);
      post (self, (HwControl){ .type = HW_CONTROL_STOPPED });
    }
    break;
  case HW_CONTROL_SIGNAL:
    if (self->pid > 0)
      kill (self->pid, (int) packet.control.number);
    break;
  case HW_CONTROL_END_PROGRAM:
    if (self->kill_at == 0) {
      self->kill_at = hw_proc_now () + TIME_TO_TERMINATE;
      hw_descendants_signal (SIGTERM);
      hw_descendants_signal (SIGCONT);
    }
    break;
  default:
    break;
  }
}

static void
check_watched (Supervisor *self)
{
  if (self->watched != 0 && !hw_proc_is_running (self->watched_status)) {
    post (self, (HwControl){ .type = HW_CONTROL_ALL_EXITED });
    self->all_exited = true;
  }
}

/* Does what is due, and returns the milliseconds until the next time, or -1. */
static int
keep_time (Supervisor *self)
{
  bool recording = self->processes.state != HW_STATE_STOPPED;
  uint64_t now = hw_proc_now ();

  if (self->all_exited || (!recording && self->kill_at == 0))
    return -1;

  if (now >= self->next_poll) {
    self->next_poll = now + POLL_INTERVAL;
    if (recording)
      hw_processes_poll (&self->processes);
    check_watched (self);
    if (self->kill_at != 0 && now >= self->kill_at)
      hw_descendants_signal (SIGKILL);
  }
  return (int) ((self->next_poll - now) / MILLISECOND) + 1;
}

/* It waits for the recorder to hang up, since closing a socket with unread packets in it would make
 * the recorder's next read fail. */
static void
run (Supervisor *self)
{
  while ((self->target.program != NULL && !self->all_exited) || self->queue.socket >= 0) {
    enum {
      CONTROL,
      LISTENER,
      MARKS,
      OUTPUT,
      SIGNALS,
      N_FDS
    };
    int timeout = keep_time (self);
    struct pollfd fds[N_FDS] = {
      [CONTROL] = { self->queue.socket, self->queue.first != NULL ? POLLIN | POLLOUT : POLLIN },
      [LISTENER] = { self->processes.listener, POLLIN },
      [MARKS] = { self->processes.mark_listener, POLLIN },
      [OUTPUT] = { self->relay.pipe, POLLIN },
      [SIGNALS] = { self->signals, POLLIN },
    };

    if (poll (fds, N_FDS, timeout) <= 0)
      continue;

    /* A program's marks come before the agent of the one that it has gone on to. */
    if (fds[MARKS].revents != 0)
      hw_mark_socket_forward (self->processes.mark_listener, &self->queue);
    if (fds[LISTENER].revents != 0)
      hw_processes_accept (&self->processes);
    if (fds[OUTPUT].revents != 0)
      hw_relay_read (&self->relay);
    if (fds[SIGNALS].revents != 0)
      reap (self);
    if ((fds[CONTROL].revents & POLLOUT) != 0)
      hw_send_queue_flush (&self->queue);
    hw_relay_offer (&self->relay);
    if ((fds[CONTROL].revents & ~POLLOUT) != 0)
      obey (self);
  }
}

int
main (int argc, char **argv)
{
  static Supervisor self;

  self.processes.queue = self.relay.queue = &self.queue;
  self.relay.pipe = -1;
  self.queue.socket = argc == 2 ? (int) hw_digits_read (argv[1], NULL) : -1;
  if (fcntl (self.queue.socket, F_SETFD, FD_CLOEXEC) != 0) {
    fputs ("hotwick-supervisor is started by Hotwick, and is of no use alone.\n", stderr);
    return 2;
  }
  if (!read_plan (&self) || !start (&self))
    return 1;

  run (&self);
  return 0;
}
