#include "config.h"

#include "engine/sources/ptrace/hw-stopper.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-paths.h"
#include "engine/linux/hw-procfs.h"
#include "engine/linux/hw-rights.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_QUEUED 1024
#define FULL_QUEUE_REST_US 4000
#define TRACER_KEY "\nTracerPid:"

struct _HwStopper {
  GPid tracer;
  int socket;
  guint8 paused;
  GThread *reader;
  GAsyncQueue *stops;
  int over; /* these two are atomic */
  int failed;
};

static const char *
find_refusal (guint32 pid)
{
  guint32 tid = hw_procfs_find_living_thread (pid);
  g_autofree char *path = g_strdup_printf ("/proc/%u/mem", tid);
  g_autofree char *status = hw_procfs_read (tid, "status", NULL);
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

static gboolean
receive (HwStopper *self, void *bytes, gsize size)
{
  for (gsize done = 0; done < size;) {
    ssize_t length = TEMP_FAILURE_RETRY (read (self->socket, (char *) bytes + done, size - done));

    if (length <= 0)
      return FALSE;
    done += length;
  }
  return TRUE;
}

static HwStop *
receive_stop (HwStopper *self)
{
  g_autofree HwStop *stop = g_new (HwStop, 1);

  if (!receive (self, stop, sizeof *stop))
    return NULL;
  stop = g_realloc (stop, sizeof *stop + stop->size);
  return receive (self, stop->bytes, stop->size) ? g_steal_pointer (&stop) : NULL;
}

static gpointer
gather (gpointer data)
{
  HwStopper *self = data;
  HwStop *stop;

  while ((stop = receive_stop (self)) != NULL && stop->kind != HW_STOP_PROCESS_ENDED) {
    g_async_queue_push (self->stops, stop);
    while (g_async_queue_length (self->stops) >= MAX_QUEUED && !g_atomic_int_get (&self->over))
      g_usleep (FULL_QUEUE_REST_US);
  }
  g_atomic_int_set (&self->failed, stop == NULL);
  g_free (stop);
  return NULL;
}

static gboolean
start_tracer (HwStopper *self, guint32 pid, gint64 interval, gboolean all_threads, GError **error)
{
  g_autofree char *path =
      hw_paths_find (HW_PATH_PRIVATE, "hotwick-tracer", "src/engine/sources/hotwick-tracer");
  g_autofree char *pid_text = g_strdup_printf ("%u", pid);
  g_autofree char *interval_text = g_strdup_printf ("%" G_GINT64_FORMAT, interval);
  const char *arguments[] = { path, pid_text, interval_text, all_threads ? "all" : "first", NULL };
  g_autoptr (GError) failure = NULL;
  g_autofree HwStop *ready = NULL;
  int sockets[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED, _ ("Cannot prepare the recording: %s."),
                 g_strerror (errno));
    return FALSE;
  }
  self->socket = sockets[0];
  g_spawn_async_with_pipes_and_fds (
      NULL, arguments, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
      sockets[1], -1, -1, NULL, NULL, 0, &self->tracer, NULL, NULL, NULL, &failure);
  close (sockets[1]);

  if (failure == NULL && (ready = receive_stop (self)) != NULL)
    return TRUE;
  g_set_error (
      error, HW_ERROR, HW_ERROR_FAILED,
      _ ("Cannot start “%s”, which is part of Hotwick: %s. If it is missing, reinstall Hotwick."),
      path, failure != NULL ? failure->message : g_strerror (EPIPE));
  return FALSE;
}

HwStopper *
hw_stopper_new (guint32 pid, gint64 interval, gboolean all_threads, GError **error)
{
  HwStopper *self = g_new0 (HwStopper, 1);

  self->socket = -1;
  self->stops = g_async_queue_new_full (g_free);
  if (!start_tracer (self, pid, interval, all_threads, error)) {
    hw_stopper_free (self);
    return NULL;
  }
  self->reader = g_thread_new ("hw-ptrace", gather, self);
  return self;
}

/* It is killed, since it may be waiting for a thread that is stuck in the kernel. */
void
hw_stopper_free (HwStopper *self)
{
  g_atomic_int_set (&self->over, TRUE);
  /* If we ignore SIGCHLD, the id of one that has exited may be another's by now. */
  if (self->tracer > 0 && waitpid (self->tracer, NULL, WNOHANG) == 0) {
    kill (self->tracer, SIGKILL);
    TEMP_FAILURE_RETRY (waitpid (self->tracer, NULL, 0));
  }
  if (self->reader != NULL)
    g_thread_join (self->reader);
  if (self->socket >= 0)
    close (self->socket);
  g_async_queue_unref (self->stops);
  g_free (self);
}

void
hw_stopper_set_paused (HwStopper *self, gboolean paused)
{
  guint8 order = paused != FALSE;

  if (order != self->paused && send (self->socket, &order, 1, MSG_DONTWAIT | MSG_NOSIGNAL) == 1)
    self->paused = order;
}

HwStop *
hw_stopper_take (HwStopper *self)
{
  return g_async_queue_try_pop (self->stops);
}

gboolean
hw_stopper_has_failed (HwStopper *self)
{
  return g_atomic_int_get (&self->failed);
}
