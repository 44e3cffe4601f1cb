#include "launch/hw-processes.h"

#include "launch/hw-agent-gap.h"
#include "launch/hw-descendants.h"
#include "launch/hw-diagnosis.h"
#include "launch/hw-mark-socket.h"
#include "launch/hw-proc.h"
#include "wire/hw-socket.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The kernel's MAX_PID_NS_LEVEL, and the first one. */
#define MAX_PID_NAMESPACES 33
/* The higher descriptors are left for admitting agents. */
#define MAX_ENDING_FD 256

struct _HwMember {
  HwMember *next;
  pid_t pid;
  pid_t own_pid; /* as it sees it, which differs in a namespace; 0 until it is needed */
  bool is_gone;  /* before it was ever seen, so that @pid may be somebody else's */
  uint64_t cpu;
  int ending; /* see hw_proc_open_ending() */

  HwShared *header; /* NULL until it connects */
  uint64_t admitted_at;
  uint64_t program; /* the inode of the one that connected */
  HwAgentGap gap;
};

static HwMember *
find_member (HwProcesses *self, pid_t pid)
{
  HwMember *member = self->members;

  while (member != NULL && (member->pid != pid || member->is_gone))
    member = member->next;
  return member;
}

static HwMember *
intern_member (HwProcesses *self, pid_t pid)
{
  HwMember *member = find_member (self, pid);

  if (member == NULL && (member = malloc (sizeof *member)) != NULL) {
    *member = (HwMember){ .next = self->members, .pid = pid, .gap.since = hw_proc_now () };
    member->ending = hw_proc_open_ending (pid);
    if (member->ending > MAX_ENDING_FD) {
      close (member->ending);
      member->ending = -1;
    }
    self->members = member;
  }
  return member;
}

static void
set_header (HwMember *member, HwShared *header)
{
  if (member->header != NULL)
    munmap (member->header, HW_SHARED_HEADER_SIZE);
  member->header = header;
}

static void
remove_member (HwMember **place)
{
  HwMember *member = *place;

  *place = member->next;
  set_header (member, NULL);
  if (member->ending >= 0)
    close (member->ending);
  free (member);
}

/* The other samplers see every process by themselves, and an attach is to one process. */
static bool
expects_agents (const HwProcesses *self)
{
  return self->unrecorded_log != NULL;
}

static void
find_own_pid (HwMember *member)
{
  uint64_t ids[MAX_PID_NAMESPACES];
  size_t n_ids = hw_proc_get_status (member->pid, "NSpid", ids, MAX_PID_NAMESPACES);

  member->own_pid = n_ids > 0 ? (pid_t) ids[n_ids - 1] : member->pid;
}

static void
add_if_descendant (int pid, void *data)
{
  HwProcesses *self = data;

  if (find_member (self, pid) == NULL && hw_descendants_contain (pid) &&
      intern_member (self, pid) != NULL)
    self->last_found = hw_proc_now ();
}

static void
search_at_once (HwProcesses *self)
{
  self->pid_scan.rest_until = 0;
  hw_pid_scan_run (&self->pid_scan, add_if_descendant, self);
}

static HwMember *
add_gone_member (HwProcesses *self, pid_t pid)
{
  HwMember *member = intern_member (self, pid);

  if (member != NULL) {
    member->own_pid = pid;
    member->is_gone = true;
  }
  return member;
}

/* system() and popen() do not tell the id. If a search has found the process, it is known already.
 */
static HwMember *
place_nameless_entry (HwProcesses *self, uint64_t time)
{
  if (!self->children)
    return NULL;
  if (self->last_found < time)
    search_at_once (self);
  return self->last_found < time ? add_gone_member (self, 0) : NULL;
}

static HwMember *
place_entry (HwProcesses *self, pid_t pid)
{
  HwMember *member = find_member (self, pid);
  uint64_t cpu;

  if (member != NULL || !self->children)
    return member;
  if (hw_descendants_contain (pid))
    return intern_member (self, pid);

  /* An id that is a stranger's, or long gone, may be from another namespace. */
  if (hw_proc_get_cpu (pid, &cpu) || pid < self->target)
    search_at_once (self);
  for (member = self->members; member != NULL; member = member->next) {
    if (member->own_pid == 0 && !member->is_gone)
      find_own_pid (member);
    if (member->own_pid == pid)
      return member;
  }
  return add_gone_member (self, pid);
}

static void
read_entry (HwProcesses *self, const HwUnrecordedEntry *entry)
{
  HwAgentGap gap = { .since = entry->time,
                     .first_cpu = entry->cpu,
                     .is_foreseen = true,
                     .obstacle = entry->obstacle,
                     .is_certain = true };
  HwMember *member = entry->pid != 0 ? place_entry (self, (pid_t) entry->pid)
                                     : place_nameless_entry (self, entry->time);

  if (member == NULL || member->gap.is_reported)
    return;

  memcpy (gap.name, entry->name, sizeof gap.name);
  if (entry->obstacle == HW_OBSTACLE_NONE)
    member->gap = (HwAgentGap){ .since = member->header != NULL ? 0 : entry->time };
  /* Its parent may have been slower to write this than it was to go on to another program. */
  else if (entry->time > member->admitted_at)
    member->gap = gap;
}

static void
read_unrecorded_log (HwProcesses *self)
{
  static union {
    HwUnrecordedEntry entry;
    char room[HW_UNRECORDED_LOG_RING_SIZE];
  } copy;
  const HwUnrecordedEntry *entry = &copy.entry;
  uint64_t head = expects_agents (self) ? hw_ring_get_head (&self->unrecorded_ring) : 0;

  while (head != 0 &&
         hw_ring_read (&self->unrecorded_ring, head, false, &copy.entry.record) == HW_RING_RECORD) {
    if (entry->record.size == sizeof *entry && (pid_t) entry->pid >= 0 && entry->time != 0 &&
        entry->obstacle < HW_N_OBSTACLES)
      read_entry (self, entry);
  }
}

static bool
prepare_memory (HwProcesses *self, const HwSettings *settings)
{
  if (memcmp (&self->next.settings, settings, sizeof *settings) != 0)
    hw_next_memory_clear (&self->next);
  return self->next.header != NULL || hw_next_memory_create (&self->next, settings);
}

static HwSettings
fit_settings (const HwProcesses *self, pid_t pid)
{
  HwSettings settings = hw_memory_fit (self->settings, pid);

  /* The perf clock was tried under our filters, but not under any further one. */
  if ((settings.flags & HW_SETTING_SECCOMP) != 0 && hw_diagnosis_has_more_filters (pid))
    settings.flags &= ~HW_SETTING_SECCOMP;
  return settings;
}

static void
admit (HwProcesses *self, int connection, pid_t pid)
{
  HwControl control = { .type = HW_CONTROL_PROCESS,
                        .pid = pid,
                        .process.settings = fit_settings (self, pid) };
  int fds[HW_SOCKET_MAX_FDS] = { -1, -1 };
  HwMember *member = intern_member (self, pid);
  struct stat program;
  pid_t parent;

  if (member == NULL || !prepare_memory (self, &control.process.settings)) {
    control = (HwControl){ .type = HW_CONTROL_REFUSED, .pid = pid, .failure.error = errno };
    hw_send_queue_push (self->queue, control, NULL, 0, NULL);
    return;
  }
  fds[0] = self->next.fd;
  set_header (member, self->next.header);
  member->header->state = self->state;
  self->next.header = NULL;
  if (member->gap.obstacle != HW_OBSTACLE_NONE)
    hw_proc_get_cpu (pid, &member->cpu);
  hw_agent_gap_end (&member->gap, self->queue, pid, member->cpu, true);

  /* The process is waiting for us, so however short its life, these are still the right ones. */
  parent = hw_proc_get_name_and_parent (pid, control.process.name, sizeof control.process.name);
  control.process.parent = parent != getpid () ? parent : 0;
  fds[1] = hw_proc_open_program (pid);
  member->program = fstat (fds[1], &program) == 0 ? program.st_ino : hw_proc_get_inode (pid, "exe");
  /* The packet's time must come before the agent's first record. */
  member->admitted_at = control.time = hw_proc_now ();
  hw_socket_send (connection, "", 1,
                  (int[]){ fds[0], self->unrecorded_log != NULL ? self->unrecorded_fd : -1 },
                  MSG_DONTWAIT);
  hw_send_queue_push (self->queue, control, NULL, 0, fds);

  /* Where there is one child, more are likely to follow. */
  if (pid != self->target)
    prepare_memory (self, &control.process.settings);
}

static void
turn_away (HwProcesses *self, int connection, pid_t pid, HwObstacle obstacle)
{
  HwMember *member = expects_agents (self) ? intern_member (self, pid) : NULL;

  if (member != NULL && !member->gap.is_certain) {
    member->gap = (HwAgentGap){
      .since = hw_proc_now (), .obstacle = obstacle, .is_certain = true, .is_foreseen = true
    };
    hw_proc_get_name (pid, member->gap.name, sizeof member->gap.name);
  }
  hw_socket_send (connection, &(char){ (char) obstacle }, 1, NULL, MSG_DONTWAIT);
}

static void
open_unrecorded_log (HwProcesses *self)
{
  self->unrecorded_log =
      hw_memory_create (HW_UNRECORDED_LOG_SIZE, HW_UNRECORDED_LOG_SIZE, &self->unrecorded_fd);
  if (self->unrecorded_log != NULL) {
    self->unrecorded_log->is_open = true;
    self->unrecorded_log->inodes =
        (HwSupervisorInodes){ hw_proc_get_inode (getpid (), "ns/net"),
                              hw_proc_get_inode (getpid (), "root" HW_SYSTEM_LOADER) };
    self->unrecorded_ring = hw_unrecorded_log_get_ring (self->unrecorded_log);
  }
}

bool
hw_processes_listen (HwProcesses *self, const char *socket_name)
{
  hw_pid_scan_run (&self->pid_scan, NULL, NULL);
  self->state = HW_STATE_RECORDING;
  self->listener = hw_socket_listen (socket_name);
  self->mark_listener = self->listener >= 0 ? hw_mark_socket_listen (socket_name) : -1;
  return self->listener >= 0;
}

void
hw_processes_set_target (HwProcesses *self, pid_t target)
{
  self->target = target;
  intern_member (self, target);
  if (self->settings.data_size != 0 && hw_proc_get_parent (target) == getpid ())
    open_unrecorded_log (self);
}

/* An agent waits for its answer, so the last descriptor is for that rather than for marks. */
static int
accept_agent (HwProcesses *self)
{
  int connection = accept4 (self->listener, NULL, NULL, SOCK_CLOEXEC);

  if (connection >= 0 || errno != EMFILE || self->mark_listener < 0)
    return connection;
  close (self->mark_listener);
  self->mark_listener = -1;
  return accept4 (self->listener, NULL, NULL, SOCK_CLOEXEC);
}

void
hw_processes_accept (HwProcesses *self)
{
  int connection = accept_agent (self);
  struct ucred peer;
  socklen_t size = sizeof peer;

  if (connection < 0)
    return;

  read_unrecorded_log (self);
  if (getsockopt (connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
      (self->children || peer.pid == self->target)) {
    HwObstacle obstacle =
        peer.uid == geteuid () ? hw_diagnosis_find_emulator (peer.pid) : HW_OBSTACLE_USER;

    if (obstacle == HW_OBSTACLE_NONE)
      admit (self, connection, peer.pid);
    else if (hw_descendants_contain (peer.pid))
      turn_away (self, connection, peer.pid, obstacle);
  }
  close (connection);
}

static bool
has_left_program (const HwMember *member)
{
  uint64_t program = member->program != 0 ? hw_proc_get_inode (member->pid, "exe") : 0;

  return program != 0 && program != member->program;
}

/* @last_cpu is the reading before this one. */
static void
watch_for_gap (HwProcesses *self, HwMember *member, uint64_t last_cpu)
{
  const HwMember *parent;

  /* Go, for one, calls exec() without the C library, and so behind the agent's back. */
  if (member->gap.since == 0 && has_left_program (member))
    member->gap = (HwAgentGap){ .since = hw_proc_now (), .first_cpu = last_cpu };
  if (member->gap.since == 0)
    return;

  parent = member->gap.is_certain ? NULL : find_member (self, hw_proc_get_parent (member->pid));
  hw_agent_gap_update (&member->gap, self->queue, member->pid, member->cpu,
                       parent != NULL && parent->gap.is_certain ? parent->gap.obstacle
                                                                : HW_OBSTACLE_NONE);
}

static void
end_member (HwProcesses *self, HwMember *member)
{
  HwControl control = { HW_CONTROL_PROCESS_ENDED, member->pid, .exit.status = -1 };

  if (!member->is_gone && !hw_proc_get_ending (member->ending, &control.exit.status) &&
      member->header != NULL && member->header->exit_time != 0)
    control.exit.status = W_EXITCODE ((uint8_t) member->header->exit_status, 0);

  hw_mark_socket_forward (self->mark_listener, self->queue);
  /* Many processes come and go between two readings. */
  if (member->header != NULL && member->header->exit_cpu > member->cpu)
    member->cpu = member->header->exit_cpu;
  if (member->gap.first_cpu > member->cpu)
    member->cpu = member->gap.first_cpu;
  self->past_cpu += member->cpu;

  if (expects_agents (self))
    hw_agent_gap_end (&member->gap, self->queue, member->pid, member->cpu, false);
  hw_send_queue_push (self->queue, control, NULL, 0, NULL);
}

void
hw_processes_poll (HwProcesses *self)
{
  HwControl control = { .type = HW_CONTROL_USAGE };

  if (expects_agents (self) && self->children)
    hw_pid_scan_run (&self->pid_scan, add_if_descendant, self);
  read_unrecorded_log (self);

  for (HwMember **place = &self->members; *place != NULL;) {
    HwMember *member = *place;
    uint64_t last_cpu = member->cpu;

    if (member->is_gone || !hw_proc_get_cpu (member->pid, &member->cpu)) {
      end_member (self, member);
      remove_member (place);
      continue;
    }

    control.usage.target_cpu += member->cpu;
    control.usage.resident += hw_proc_get_resident (member->pid);
    if (expects_agents (self))
      watch_for_gap (self, member, last_cpu);
    place = &member->next;
  }

  control.usage.target_cpu += self->past_cpu;
  control.usage.system_cpu = hw_proc_get_system_cpu ();
  if (!hw_send_queue_is_full (self->queue))
    hw_send_queue_push (self->queue, control, NULL, 0, NULL);
}

static void
stop (HwProcesses *self)
{
  if (expects_agents (self))
    hw_processes_poll (self);
  while (self->members != NULL)
    remove_member (&self->members);
  hw_next_memory_clear (&self->next);
  hw_mark_socket_forward (self->mark_listener, self->queue);
  close (self->listener);
  close (self->mark_listener);
  self->listener = self->mark_listener = -1;
}

void
hw_processes_set_state (HwProcesses *self, HwState state)
{
  if (self->state == HW_STATE_STOPPED)
    return;

  self->state = state;
  if (self->unrecorded_log != NULL)
    __atomic_store_n (&self->unrecorded_log->is_open, state != HW_STATE_STOPPED, __ATOMIC_SEQ_CST);
  for (HwMember *member = self->members; member != NULL; member = member->next) {
    if (member->header != NULL)
      __atomic_store_n (&member->header->state, state, __ATOMIC_RELAXED);
  }

  if (state == HW_STATE_STOPPED)
    stop (self);
}
