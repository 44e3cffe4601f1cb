#include "launch/hw-processes.h"

#include "launch/hw-proc.h"
#include "wire/hw-socket.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct _HwMember {
  HwMember *next;
  pid_t pid;
  uint64_t cpu;
  HwShared *header; /* NULL until it connects */
};

static HwMember *
intern_member (HwProcesses *self, pid_t pid)
{
  HwMember *member = self->members;

  while (member != NULL && member->pid != pid)
    member = member->next;
  if (member == NULL && (member = malloc (sizeof *member)) != NULL) {
    *member = (HwMember){ .next = self->members, .pid = pid };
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
  free (member);
}

/* The seals mean that the target cannot shrink the memory under the recorder. */
static HwShared *
create_memory (HwProcesses *self, int *fd)
{
  HwShared *header;

  *fd = memfd_create ("hotwick", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (*fd < 0 || fchmod (*fd, S_IRUSR | S_IWUSR) != 0 ||
      ftruncate (*fd, (off_t) hw_shared_size (&self->settings)) != 0 ||
      fcntl (*fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
    return NULL;

  header = mmap (NULL, HW_SHARED_HEADER_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
  if (header == MAP_FAILED)
    return NULL;

  header->magic = HW_WIRE_MAGIC;
  header->version = HW_WIRE_VERSION;
  header->state = self->state;
  header->settings = self->settings;
  return header;
}

static void
admit (HwProcesses *self, int connection, pid_t pid)
{
  HwControl control = { .type = HW_CONTROL_PROCESS, .pid = pid };
  int fds[HW_SOCKET_MAX_FDS] = { -1, -1 };
  HwMember *member = intern_member (self, pid);
  HwShared *header = member != NULL ? create_memory (self, &fds[0]) : NULL;
  char *name = control.process.name;
  int memory = header != NULL ? dup (fds[0]) : -1;

  if (memory < 0) {
    control = (HwControl){ .type = HW_CONTROL_REFUSED, .pid = pid, .failure.error = errno };
    if (header != NULL)
      munmap (header, HW_SHARED_HEADER_SIZE);
    hw_socket_close_fds (fds);
    hw_outbox_post (self->outbox, control, NULL, 0, NULL);
    return;
  }
  set_header (member, header);

  /* The process is waiting for us, so however short its life, these are still the right ones. */
  if (hw_proc_read (pid, "comm", name, sizeof control.process.name))
    name[strcspn (name, "\n")] = '\0';
  fds[1] = hw_proc_open_program (pid);

  /* The packet's time must come before the agent's first record. */
  hw_outbox_post (self->outbox, control, NULL, 0, fds);
  fds[0] = memory;
  fds[1] = -1;
  hw_socket_send (connection, "", 1, fds, MSG_DONTWAIT);
  hw_socket_close_fds (fds);
}

bool
hw_processes_listen (HwProcesses *self, const char *socket_name)
{
  struct sockaddr_un address;
  socklen_t length = hw_socket_address (socket_name, &address);

  self->state = HW_STATE_RECORDING;
  self->listener = socket (AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  return self->listener >= 0 && bind (self->listener, (struct sockaddr *) &address, length) == 0 &&
         listen (self->listener, SOMAXCONN) == 0;
}

void
hw_processes_set_target (HwProcesses *self, pid_t target)
{
  self->target = target;
  intern_member (self, target);
}

void
hw_processes_accept (HwProcesses *self)
{
  int connection = accept4 (self->listener, NULL, NULL, SOCK_CLOEXEC);
  struct ucred peer;
  socklen_t size = sizeof peer;

  if (connection < 0)
    return;

  if (getsockopt (connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
      peer.uid == geteuid () && (self->children || peer.pid == self->target))
    admit (self, connection, peer.pid);
  close (connection);
}

void
hw_processes_poll (HwProcesses *self)
{
  HwControl control = { .type = HW_CONTROL_USAGE };

  for (HwMember **place = &self->members; *place != NULL;) {
    HwMember *member = *place;

    if (hw_proc_get_cpu (member->pid, &member->cpu)) {
      control.usage.target_cpu += member->cpu;
      control.usage.resident += hw_proc_get_resident (member->pid);
      place = &member->next;
      continue;
    }

    /* Many processes come and go between two readings. */
    if (member->header != NULL && member->header->exit_cpu > member->cpu)
      member->cpu = member->header->exit_cpu;
    self->past_cpu += member->cpu;
    hw_outbox_post (self->outbox, (HwControl){ HW_CONTROL_PROCESS_ENDED, member->pid }, NULL, 0,
                    NULL);
    remove_member (place);
  }

  control.usage.target_cpu += self->past_cpu;
  control.usage.system_cpu = hw_proc_get_system_cpu ();
  if (!hw_outbox_is_full (self->outbox))
    hw_outbox_post (self->outbox, control, NULL, 0, NULL);
}

void
hw_processes_set_state (HwProcesses *self, HwState state)
{
  if (self->state == HW_STATE_STOPPED)
    return;

  self->state = state;
  for (HwMember *member = self->members; member != NULL; member = member->next) {
    if (member->header != NULL)
      __atomic_store_n (&member->header->state, state, __ATOMIC_RELAXED);
  }

  if (state == HW_STATE_STOPPED) {
    while (self->members != NULL)
      remove_member (&self->members);
    close (self->listener);
    self->listener = -1;
  }
}
