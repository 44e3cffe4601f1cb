#include "config.h"

#include "engine/sources/kernel/hw-perf-open.h"

#include "engine/base/hw-error.h"
#include "engine/linux/hw-procfs.h"
#include "engine/linux/hw-rights.h"
#include "wire/hw-online.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MIB ((gsize) 1024 * 1024)
#define USUAL_RING (8 * MIB)
/* On a machine with many processors each gets less, but room for 32 samples at least. */
#define ALL_RINGS (128 * MIB)
#define MODEST_RING (2 * MIB)
#define SMALLEST_RING ((gsize) 128 * 1024)
#define TIME_TO_SETTLE_US 200000

static struct perf_event_attr
describe_event (const HwPerfRequest *request)
{
  struct perf_event_attr event = hw_perf_event_describe (request->scope == HW_PERF_SYSTEM,
                                                         request->interval, request->kernel_frames);

  event.enable_on_exec = request->scope == HW_PERF_NEXT_PROGRAM;
  return event;
}

static gboolean
refuse (const HwPerfRequest *request, GError **error)
{
  int needed = request->scope == HW_PERF_SYSTEM ? 0 : request->kernel_frames ? 1 : 2;
  HwRights rights = hw_rights_read ();
  g_autofree char *reason = hw_rights_explain_perf (&rights, needed);
  gboolean attaches = request->scope == HW_PERF_PROCESS;
  gboolean ptrace_would_do = request->scope != HW_PERF_SYSTEM && !request->kernel_frames;
  const char *no_ptrace = !ptrace_would_do ? NULL
                          : attaches       ? hw_rights_explain_no_attaching (request->pid)
                                           : hw_rights_explain_no_tracing ();

  if (no_ptrace != NULL)
    g_set_error (error, HW_ERROR, HW_ERROR_UNSUPPORTED,
                 _ ("%s Nothing can be sampled meanwhile, as ptrace cannot stand in for it: %s"),
                 reason, no_ptrace);
  else
    g_set_error_literal (error, HW_ERROR,
                         attaches && ptrace_would_do ? HW_ERROR_NO_PERF : HW_ERROR_UNSUPPORTED,
                         reason);
  return FALSE;
}

static gboolean
explain (const HwPerfRequest *request, int number, GError **error)
{
  if (number == EACCES || number == EPERM || number == ENOSYS)
    return refuse (request, error);

  if (number == EMFILE)
    g_set_error (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("The kernel sampler needs a descriptor for each thread and processor, and there are too few. Raise “ulimit -n”."));
  else if (number == ESRCH)
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                 _ ("Cannot attach to %u: it exited in the meantime."), request->pid);
  else
    g_set_error (error, HW_ERROR, HW_ERROR_UNSUPPORTED, _ ("Cannot start the kernel sampler: %s."),
                 g_strerror (number));
  return FALSE;
}

/* Time in the kernel is sampled where that is allowed, and @event keeps what has worked. */
static int
open_event (struct perf_event_attr *event, const HwPerfRequest *request, int tid, int processor)
{
  for (;;) {
    long fd = syscall (SYS_perf_event_open, event, tid, processor, -1, PERF_FLAG_FD_CLOEXEC);

    if (fd < 0 && errno == EINVAL && event->read_format != 0)
      event->read_format = 0;
    else if (fd < 0 && (errno == EACCES || errno == EPERM) && !event->exclude_kernel &&
             !request->kernel_frames)
      event->exclude_kernel = 1;
    else
      return (int) fd;
  }
}

static void
unmap_rings (HwPerfSet *self)
{
  for (guint i = 0; i < self->rings->len; i++) {
    const HwPerfRing *ring = &g_array_index (self->rings, HwPerfRing, i);

    munmap (ring->page, getpagesize () + ring->size);
  }
  g_array_set_size (self->rings, 0);
}

static gsize
choose_ring_size (const HwPerfRequest *request, guint n_rings)
{
  gsize size = request->ring_size != 0 ? request->ring_size
                                       : CLAMP (ALL_RINGS / n_rings, MODEST_RING, USUAL_RING);

  return (gsize) 1 << g_bit_nth_msf (size, -1);
}

/* The rings are locked memory. They get the largest size that all processors can have. */
static gboolean
map_rings (HwPerfSet *self, const GArray *leaders, gsize wanted, GError **error)
{
  for (gsize size = wanted; size >= SMALLEST_RING; size /= 2) {
    for (guint i = 0; i == self->rings->len && i < leaders->len; i++) {
      int fd = g_array_index (leaders, int, i);
      HwPerfRing ring = {
        mmap (NULL, getpagesize () + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0), size
      };

      if (ring.page != MAP_FAILED)
        g_array_append_val (self->rings, ring);
    }
    if (self->rings->len == leaders->len)
      return TRUE;
    unmap_rings (self);
    self->cramped = TRUE;
  }

  g_set_error (
      error, HW_ERROR, HW_ERROR_FAILED,
      _ ("The kernel sampler cannot lock enough memory. Raise “ulimit -l”, or end other profilers."));
  return FALSE;
}

/* Only until the set is cleared, or a program that the window starts later would inherit it. */
static void
raise_fd_limit (HwPerfSet *self)
{
  struct rlimit limit;

  if (getrlimit (RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < limit.rlim_max) {
    self->old_fd_limit = limit.rlim_cur;
    limit.rlim_cur = limit.rlim_max;
    setrlimit (RLIMIT_NOFILE, &limit);
  }
}

static GArray *
list_tasks (const HwPerfRequest *request)
{
  int only = request->scope == HW_PERF_SYSTEM ? -1 : (int) request->pid;

  if (request->scope == HW_PERF_PROCESS)
    return hw_procfs_list_threads (request->pid);
  return g_array_append_val (g_array_new (FALSE, FALSE, sizeof (int)), only);
}

/* Threads are listed oldest first. */
static gboolean
has_new_task (const HwPerfRequest *request, const GArray *tasks)
{
  g_autoptr (GArray) now = list_tasks (request);

  for (guint i = 0; now->len > 0 && i < tasks->len; i++) {
    if (g_array_index (tasks, int, i) == g_array_index (now, int, now->len - 1))
      return FALSE;
  }
  return now->len > 0;
}

static void
close_events (HwPerfSet *self)
{
  for (guint i = 0; i < self->fds->len; i++)
    close (g_array_index (self->fds, int, i));
  g_array_set_size (self->fds, 0);
}

/* Fills @leaders with the first event of each processor. */
static gboolean
open_events (HwPerfSet *self, const HwPerfRequest *request, struct perf_event_attr *event,
             const GArray *tasks, GArray *leaders, GError **error)
{
  close_events (self);
  g_array_set_size (leaders, 0);
  for (int processor = -1; (processor = hw_find_online_processor (processor + 1)) >= 0;) {
    guint n_before = self->fds->len;

    for (guint i = 0; i < tasks->len; i++) {
      int fd = request->grant != NULL
                   ? hw_grant_take_event (request->grant, processor)
                   : open_event (event, request, g_array_index (tasks, int, i), processor);

      /* A thread may have ended, and a processor may have gone offline. */
      if (fd < 0 && errno != ESRCH && errno != ENODEV)
        return explain (request, errno, error);
      if (fd >= 0)
        g_array_append_val (self->fds, fd);
    }
    if (self->fds->len > n_before)
      g_array_append_val (leaders, g_array_index (self->fds, int, n_before));
  }
  return leaders->len > 0 || explain (request, ESRCH, error);
}

gboolean
hw_perf_set_open (HwPerfSet *self, const HwPerfRequest *request, GError **error)
{
  struct perf_event_attr event = describe_event (request);
  g_autoptr (GArray) leaders = g_array_new (FALSE, FALSE, sizeof (int));
  gint64 deadline = g_get_monotonic_time () + TIME_TO_SETTLE_US;
  int leader = -1;

  self->fds = g_array_new (FALSE, FALSE, sizeof (int));
  self->rings = g_array_new (FALSE, FALSE, sizeof (HwPerfRing));
  if (request->scope == HW_PERF_PROCESS)
    raise_fd_limit (self);

  /* A thread that starts meanwhile may have inherited all, some or none of the events, and nothing
   * tells which. */
  for (gboolean again = TRUE; again;) {
    g_autoptr (GArray) tasks = list_tasks (request);

    if (!open_events (self, request, &event, tasks, leaders, error))
      return FALSE;
    again = has_new_task (request, tasks) && g_get_monotonic_time () < deadline;
  }
  if (!map_rings (self, leaders, choose_ring_size (request, leaders->len), error))
    return FALSE;

  for (guint i = 0, n_leaders = 0; i < self->fds->len; i++) {
    int fd = g_array_index (self->fds, int, i);

    if (n_leaders < leaders->len && fd == g_array_index (leaders, int, n_leaders))
      leader = g_array_index (leaders, int, n_leaders++);
    else if (ioctl (fd, PERF_EVENT_IOC_SET_OUTPUT, leader) != 0)
      return explain (request, errno, error);
    if (!event.enable_on_exec)
      ioctl (fd, PERF_EVENT_IOC_ENABLE, 0);
  }
  self->sees_kernel = !event.exclude_kernel;
  return TRUE;
}

void
hw_perf_set_clear (HwPerfSet *self)
{
  struct rlimit limit;

  unmap_rings (self);
  close_events (self);
  g_clear_pointer (&self->fds, g_array_unref);
  g_clear_pointer (&self->rings, g_array_unref);

  if (self->old_fd_limit != 0 && getrlimit (RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = self->old_fd_limit;
    setrlimit (RLIMIT_NOFILE, &limit);
  }
}

void
hw_perf_set_disable (HwPerfSet *self)
{
  for (guint i = 0; i < self->fds->len; i++)
    ioctl (g_array_index (self->fds, int, i), PERF_EVENT_IOC_DISABLE, 0);
}

HwPerfCounts
hw_perf_set_count (HwPerfSet *self)
{
  HwPerfCounts total = { 0 };

  for (guint i = 0; i < self->fds->len; i++) {
    HwPerfCounts counts = { 0 };

    if (read (g_array_index (self->fds, int, i), &counts, sizeof counts) > 0) {
      total.clock += counts.clock;
      total.n_lost += counts.n_lost;
    }
  }
  return total;
}
