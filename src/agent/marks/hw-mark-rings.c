#include "agent/marks/hw-mark-rings.h"

#include "agent/core/hw-arch.h"
#include "agent/core/hw-link.h"
#include "agent/core/hw-maps.h"
#include "agent/core/hw-thread.h"
#include "wire/hw-mark-ring.h"
#include "wire/hw-socket.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define MAX_PER_THREAD 16
/* Once a process has this many rings, further ones are as small as can be. */
#define N_LARGE 8
#define MAX_FIRST_COPY 4096
#define SEALS (F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)
#define NAME "hotwick-marks-"
#define PATH_START "/memfd:"

typedef struct {
  HwMarkHeader *header; /* with the body, but not twice over as the collector has it */
  uint32_t size;
  uint32_t tail; /* as last seen */
  char path[sizeof PATH_START NAME + 8];
} Ring;

struct _HwThreadRings {
  unsigned length;
  Ring rings[MAX_PER_THREAD];
};

extern void check_leaks (void) __asm__("__lsan_do_leak_check")
    __attribute__ ((weak, visibility ("default")));

__thread HwThreadRings *hw_thread_rings;

static pthread_key_t exit_key;
static bool has_exit_key;
static unsigned n_alive;
static uint32_t n_made;

bool
hw_mark_rings_are_wanted (void)
{
  const HwLink *link = hw_link_get ();

  if (link == NULL || (link->settings.events & HW_EVENTS_MARKS) == 0)
    return false;
  if (hw_seccomp_allows_marks ())
    return true;
  hw_link_notice (link, HW_NOTICE_NO_MARKS, 0);
  return false;
}

/* A child finds the collector's mapping by this name. */
static const char *
choose_name (Ring *ring)
{
  uint32_t serial = __atomic_add_fetch (&n_made, 1, __ATOMIC_RELAXED);
  char *next = mempcpy (ring->path, PATH_START NAME, sizeof PATH_START NAME - 1);

  for (int shift = 28; shift >= 0; shift -= 4)
    *next++ = "0123456789abcdef"[serial >> shift & 15];
  *next = '\0';
  return ring->path + sizeof PATH_START - 1;
}

/* Growing a file past the limit would raise SIGXFSZ. */
static int
create_file (Ring *ring)
{
  uint32_t size = HW_MARK_HEADER_SIZE + ring->size;
  struct rlimit64 limit = { 0 };
  long fd;

  hw_syscall (SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
  if (limit.rlim_cur < size)
    return -1;

  fd = hw_syscall (SYS_memfd_create, choose_name (ring), MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (fd < 0)
    return -1;
  if (hw_syscall (SYS_ftruncate, fd, size) == 0 &&
      hw_syscall (SYS_fcntl, fd, F_ADD_SEALS, SEALS) == 0)
    return (int) fd;
  hw_syscall (SYS_close, fd);
  return -1;
}

static void *
map_file (const Ring *ring, void *address, int fd)
{
  return hw_map (
      address, HW_MARK_HEADER_SIZE + ring->size, PROT_READ | PROT_WRITE,
      (fd >= 0 ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS) | (address != NULL ? MAP_FIXED : 0), fd);
}

/* No tail ever gets near that head. */
static void
write_header (HwMarkHeader *header, uint32_t size)
{
  *header = (HwMarkHeader){ .head = UINT32_MAX, .offset = HW_MARK_HEADER_SIZE, .size = size };
}

static bool
send_file (int fd)
{
  uint32_t tid = (uint32_t) hw_syscall (SYS_gettid);
  int socket = hw_link_connect_at_once (HW_MARK_SOCKET_END);
  bool is_sent =
      socket >= 0 && hw_socket_send (socket, &tid, sizeof tid, (int[]){ fd, -1 }, MSG_DONTWAIT);

  if (socket >= 0)
    hw_syscall (SYS_close, socket);
  return is_sent;
}

static void
remove_last (HwThreadRings *list)
{
  const Ring *ring = &list->rings[--list->length];

  hw_syscall (SYS_munmap, ring->header, HW_MARK_HEADER_SIZE + ring->size);
  __atomic_sub_fetch (&n_alive, 1, __ATOMIC_RELAXED);
}

static void
on_thread_exit (void *data)
{
  HwThreadRings *list = data;

  hw_thread_rings = NULL;
  while (list->length > 0)
    remove_last (list);
  hw_syscall (SYS_munmap, list, sizeof *list);
}

/* The collector would go on writing to its parent's ring. It has the header and the body, and then
 * the body again; so the second mapping here covers the header of the first. */
static void
replace_file (Ring *ring)
{
  char *theirs = (char *) hw_maps_find_other (ring->path, (uintptr_t) ring->header);
  int fd = theirs != NULL && hw_mark_rings_are_wanted () ? create_file (ring) : -1;

  map_file (ring, ring->header, fd);
  ring->tail = 0;
  if (theirs != NULL) {
    map_file (ring, theirs + ring->size, fd);
    map_file (ring, theirs, fd);
    write_header ((HwMarkHeader *) theirs, ring->size);
  }
  if (fd >= 0) {
    send_file (fd);
    hw_syscall (SYS_close, fd);
  }
}

static void
on_fork_child (void)
{
  int saved_errno = errno;

  n_alive = hw_thread_rings != NULL ? hw_thread_rings->length : 0;
  for (unsigned i = 0; i < n_alive; i++)
    replace_file (&hw_thread_rings->rings[i]);
  errno = saved_errno;
}

static void
follow_threads_and_forks (void)
{
  has_exit_key = pthread_key_create (&exit_key, on_thread_exit) == 0;
  pthread_atfork (NULL, NULL, on_fork_child);
}

static HwThreadRings *
get_list (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, follow_threads_and_forks);
  if (hw_thread_rings == NULL && has_exit_key) {
    hw_thread_rings = hw_map (NULL, sizeof (HwThreadRings), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1);
    pthread_setspecific (exit_key, hw_thread_rings);
  }
  return hw_thread_rings;
}

static uint32_t
choose_size (const HwLink *link)
{
  uint32_t size = link->settings.data_size;

  if (size < HW_MARK_MIN_BODY || __atomic_load_n (&n_alive, __ATOMIC_RELAXED) >= N_LARGE)
    return HW_MARK_MIN_BODY;
  return size < HW_MARK_MAX_BODY ? size : HW_MARK_MAX_BODY;
}

/* It leaves the program three quarters of its descriptors, with the numbers that it expects. */
int
hw_mark_rings_copy (int fd)
{
  struct rlimit64 limit = { 0 };
  rlim64_t first;
  long seals = hw_syscall (SYS_fcntl, fd, F_GET_SEALS);

  if (seals < 0 || (seals & SEALS) != SEALS)
    return -1;

  hw_syscall (SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
  first = limit.rlim_cur / 4 * 3;
  return (int) hw_syscall (SYS_fcntl, fd, F_DUPFD_CLOEXEC,
                           first < MAX_FIRST_COPY ? first : MAX_FIRST_COPY);
}

static int
add (HwThreadRings *list, uint32_t size)
{
  Ring ring = { .size = size };
  int fd = create_file (&ring);
  int copy;

  if (fd < 0)
    return -1;

  /* There must be room for the collector's. */
  if ((copy = hw_mark_rings_copy (fd)) >= 0) {
    hw_syscall (SYS_close, copy);
    ring.header = map_file (&ring, NULL, fd);
  }
  if (ring.header != NULL) {
    write_header (ring.header, size);
    list->rings[list->length++] = ring;
    __atomic_add_fetch (&n_alive, 1, __ATOMIC_RELAXED);
    if (send_file (fd))
      return fd;
    remove_last (list);
  }
  hw_syscall (SYS_close, fd);
  return -1;
}

/* An older collector leaks a block when its thread ends, for which a sanitizer fails the program.
 */
static bool
would_fail_leak_check (void)
{
  return check_leaks != NULL && hw_syscall (SYS_gettid) != hw_syscall (SYS_getpid);
}

int
hw_mark_rings_add (void)
{
  int saved_errno = errno;
  const HwLink *link = hw_link_get ();
  HwThreadRings *list;
  int fd = -1;

  if (link == NULL ||
      (hw_thread_get () == NULL && (link->settings.flags & HW_SETTING_THREADS) == 0))
    return -1;

  list = hw_mark_rings_are_wanted () && !would_fail_leak_check () ? get_list () : NULL;
  if (list != NULL && list->length < MAX_PER_THREAD)
    fd = add (list, choose_size (link));
  if (fd < 0)
    hw_link_notice (link, HW_NOTICE_NO_MARKS, 0);
  errno = saved_errno;
  return fd;
}

static void *
get_body (const Ring *ring, uint32_t offset)
{
  return (char *) ring->header + HW_MARK_HEADER_SIZE + (offset & (ring->size - 8));
}

/* An older collector leaves the ids that it does not use as the last lap left them. */
static void
clear_counter_ids (const Ring *ring, uint32_t record_size)
{
  for (uint32_t item = sizeof (HwCountersRecord); item + sizeof (HwCounterValues) <= record_size;
       item += sizeof (HwCounterValues)) {
    for (uint32_t i = 0; i < offsetof (HwCounterValues, values); i += sizeof (HwU64))
      *(HwU64 *) get_body (ring, ring->tail + item + i) = 0;
  }
}

static void
count_record (Ring *ring, uint32_t tail)
{
  HwMarkHeader *header = ring->header;
  unsigned shift = __builtin_ctz (ring->size / HW_MARK_N_SEGMENTS);
  HwMarkPlace place = { header->latest.position + ((tail - ring->tail) & (ring->size - 1)),
                        header->latest.n_records + 1 };

  if (tail >> shift != ring->tail >> shift)
    header->segments[(tail >> shift) % HW_MARK_N_SEGMENTS] = place;
  header->latest.n_records = place.n_records;
  __atomic_store_n (&header->latest.position, place.position, __ATOMIC_RELEASE);
  ring->tail = tail;
}

void
hw_mark_rings_note_record (void)
{
  HwThreadRings *list = hw_thread_rings;

  for (Ring *ring = list->rings; ring < list->rings + list->length; ring++) {
    uint32_t tail = __atomic_load_n (&ring->header->tail, __ATOMIC_RELAXED);
    const HwMarkRecord *record = get_body (ring, tail);

    if (tail != ring->tail)
      count_record (ring, tail);
    if (*(uint8_t *) get_body (ring, tail + offsetof (HwMarkRecord, type)) == HW_MARK_SET_COUNTERS)
      clear_counter_ids (ring, record->size);
  }
}
