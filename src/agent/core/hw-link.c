#include "agent/core/hw-link.h"

#include "agent/core/hw-arch.h"
#include "wire/hw-socket.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

/* The supervisor answers at once, unless somebody has stopped it. */
static const struct timeval patience = { .tv_sec = 5 };

/* In a page that every kind of fork wipes, so a child never writes to its parent's rings. */
static HwLink *current;
static uint32_t n_links;
static uint32_t notices_sent;
static HwObstacle obstacle;
/* Unlike the link, these stay in a child. */
static HwUnrecordedLog *unrecorded_log;
static HwSupervisorInodes inodes;
static const char *supervisor_name;

/* Once the supervisor has gone, anybody can take its socket's name. */
static bool
is_trusted (int socket, uint32_t *pid)
{
  struct ucred peer = { 0 };
  socklen_t size = sizeof peer;

  if (hw_syscall (SYS_getsockopt, socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
    return false;
  *pid = peer.pid;
  return peer.uid == (uid_t) hw_syscall (HW_SYS_GETEUID);
}

int
hw_link_request (const char *socket_name)
{
  struct sockaddr_un address;
  socklen_t length = hw_socket_address (socket_name, &address);
  int socket = (int) hw_syscall (SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

  obstacle = HW_OBSTACLE_NONE;
  supervisor_name = socket_name;
  if (socket < 0) {
    obstacle =
        socket == -EMFILE || socket == -ENFILE ? HW_OBSTACLE_DESCRIPTORS : HW_OBSTACLE_UNKNOWN;
    return -1;
  }

  hw_syscall (SYS_setsockopt, socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  if (hw_syscall (SYS_connect, socket, &address, length) == 0)
    return socket;
  hw_syscall (SYS_close, socket);
  return -1;
}

static void
receive_memory (int socket, int fds[HW_SOCKET_MAX_FDS])
{
  char answer = HW_OBSTACLE_NONE;

  hw_syscall (SYS_setsockopt, socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  if (is_trusted (socket, &current->supervisor) &&
      hw_socket_receive (socket, &answer, 1, fds, 0) == 1)
    obstacle =
        answer == HW_OBSTACLE_NONE && fds[0] < 0 ? HW_OBSTACLE_DESCRIPTORS : (HwObstacle) answer;
}

static HwShared *
map_memory (int fd)
{
  long size = hw_syscall (SYS_lseek, fd, 0, SEEK_END);
  HwShared *shared = NULL;

  if (size >= (long) HW_SHARED_HEADER_SIZE)
    shared = hw_map (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
  if (shared == NULL) {
    obstacle = HW_OBSTACLE_MEMORY;
    return NULL;
  }

  if (shared->magic == HW_WIRE_MAGIC) {
    __atomic_store_n (&shared->agent_version, HW_WIRE_VERSION, __ATOMIC_RELEASE);
    if (shared->version == HW_WIRE_VERSION && hw_shared_size (&shared->settings) == (size_t) size) {
      hw_syscall (SYS_madvise, shared, size, MADV_DONTFORK);
      hw_syscall (SYS_madvise, shared, size, MADV_DONTDUMP);
      return shared;
    }
  }
  hw_syscall (SYS_munmap, shared, size);
  return NULL;
}

static bool
clear_link (void)
{
  if (current == NULL) {
    current = hw_map (NULL, HW_PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (current == NULL)
      return false;
    hw_syscall (SYS_madvise, current, HW_PAGE_SIZE, MADV_WIPEONFORK);
  }
  *current = (HwLink){ 0 };
  return true;
}

bool
hw_link_open (int request)
{
  int fds[HW_SOCKET_MAX_FDS] = { -1, -1 };
  bool is_clear = clear_link ();
  HwShared *shared;

  if (request < 0)
    return false;
  if (is_clear)
    receive_memory (request, fds);
  hw_syscall (SYS_close, request);

  if (unrecorded_log == NULL && fds[1] >= 0 &&
      (unrecorded_log = hw_map (NULL, HW_UNRECORDED_LOG_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
                                fds[1])) != NULL)
    inodes = unrecorded_log->inodes;
  shared = fds[0] >= 0 ? map_memory (fds[0]) : NULL;
  hw_socket_close_fds (fds);
  if (shared == NULL)
    return false;

  notices_sent = 0;
  current->serial = ++n_links;
  current->settings = shared->settings;
  hw_shared_get_rings (shared, &current->settings, &current->log, &current->data);
  current->shared = shared;
  return true;
}

int
hw_link_connect_at_once (const char *ending)
{
  struct sockaddr_un address;
  socklen_t length = hw_socket_address (supervisor_name, &address);
  size_t added = hw_text_length (ending);
  uint32_t pid;
  int socket;

  if (length + added > sizeof address)
    return -1;

  memcpy ((char *) &address + length, ending, added);
  socket = (int) hw_syscall (SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (socket < 0)
    return -1;
  if (hw_syscall (SYS_connect, socket, &address, length + added) == 0 && is_trusted (socket, &pid))
    return socket;
  hw_syscall (SYS_close, socket);
  return -1;
}

HwObstacle
hw_link_get_obstacle (void)
{
  return obstacle;
}

const HwSupervisorInodes *
hw_link_get_supervisor_inodes (void)
{
  return &inodes;
}

bool
hw_link_can_log_unrecorded (void)
{
  return unrecorded_log != NULL &&
         __atomic_load_n (&unrecorded_log->is_open, __ATOMIC_RELAXED) != 0;
}

void
hw_link_log_unrecorded (const HwUnrecordedEntry *entry)
{
  HwRing ring;
  HwUnrecordedEntry *record;

  if (!hw_link_can_log_unrecorded ())
    return;

  ring = hw_unrecorded_log_get_ring (unrecorded_log);
  record = hw_ring_reserve (&ring, sizeof *record);
  if (record != NULL) {
    memcpy (&record->time, &entry->time, sizeof *entry - offsetof (HwUnrecordedEntry, time));
    hw_ring_commit (record, HW_UNRECORDED_ENTRY);
  }
}

void
hw_link_stop (void)
{
  const HwLink *link = hw_link_get ();

  if (link != NULL)
    __atomic_store_n (&link->shared->state, HW_STATE_STOPPED, __ATOMIC_RELAXED);
}

void
hw_link_close (void)
{
  HwShared *shared = current->shared;

  current->shared = NULL;
  if (shared != NULL)
    hw_syscall (SYS_munmap, shared, hw_shared_size (&current->settings));
}

/* Gives shared memory back, without a fault in a thread that is still writing. */
static void
blank (void *start, size_t size)
{
  hw_map (start, size, PROT_READ | PROT_WRITE,
          MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1);
}

const HwLink *
hw_link_get (void)
{
  if (current == NULL || current->shared == NULL)
    return NULL;
  if (__atomic_load_n (&current->shared->state, __ATOMIC_RELAXED) != HW_STATE_STOPPED)
    return current;

  if (!__atomic_exchange_n (&current->released, true, __ATOMIC_RELAXED)) {
    blank (current->shared, hw_shared_size (&current->settings));
    if (unrecorded_log != NULL && !hw_link_can_log_unrecorded ())
      blank (unrecorded_log, HW_UNRECORDED_LOG_SIZE);
  }
  return NULL;
}

bool
hw_link_is_paused (const HwLink *self)
{
  return __atomic_load_n (&self->shared->state, __ATOMIC_RELAXED) == HW_STATE_PAUSED;
}

void
hw_link_count_lost_sample (const HwLink *self)
{
  __atomic_fetch_add (&self->shared->lost_samples, 1, __ATOMIC_RELAXED);
}

bool
hw_link_send_text (const HwLink *self, HwRecordType type, uint32_t number, uint32_t detail,
                   const char *text)
{
  size_t length = hw_text_length (text);
  HwTextRecord *record = hw_ring_reserve (&self->log, sizeof *record + length + 1);

  if (record == NULL)
    return false;

  record->number = number;
  record->detail = detail;
  memcpy (record->text, text, length + 1);
  hw_ring_commit (record, type);
  return true;
}

bool
hw_link_send_thread (const HwLink *self, HwRecordType type, uint32_t tid, uint64_t cpu,
                     uint32_t flags)
{
  HwThreadRecord *record = hw_ring_reserve (&self->data, sizeof *record);

  if (record == NULL)
    return false;

  record->time = hw_read_clock (CLOCK_MONOTONIC);
  record->cpu = cpu;
  record->tid = tid;
  record->flags = flags;
  hw_ring_commit (record, type);
  return true;
}

void
hw_link_notice (const HwLink *self, HwNotice notice, uint32_t detail)
{
  uint32_t bit = 1u << notice;

  if ((__atomic_fetch_or (&notices_sent, bit, __ATOMIC_RELAXED) & bit) == 0)
    hw_link_send_text (self, HW_RECORD_NOTICE, notice, detail, "");
}

size_t
hw_text_length (const char *text)
{
  /* Volatile keeps the compiler from turning the loop back into strlen(). */
  const volatile char *end = text;

  while (*end != '\0')
    end++;
  return end - text;
}
