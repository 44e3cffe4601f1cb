#include "config.h"

#include "engine/sources/ptrace/hw-stopper.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-paths.h"
#include "engine/linux/hw-rights.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_QUEUED 1024
#define FULL_QUEUE_REST_US 4000
#define TIME_TO_END_US (5 * G_USEC_PER_SEC)

struct _HwStopper {
  GPid tracer;
  int socket;
  guint8 paused;
  GThread *reader;
  GAsyncQueue *stops;
  int over; /* these three are atomic */
  int drained;
  int failed;
};

gboolean
hw_stopper_check (guint32 pid, GError **error)
{
  const char *refusal = hw_rights_explain_no_attaching (pid);

  if (refusal != NULL)
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED, _ ("Cannot sample %u with ptrace: %s"), pid,
                 refusal);
  return refusal == NULL;
}

gboolean
hw_stopper_check_start (GError **error)
{
  const char *refusal = hw_rights_explain_no_tracing ();

  if (refusal != NULL)
    g_set_error (error, HW_ERROR, HW_ERROR_UNSUPPORTED,
                 _ ("Cannot sample the program with ptrace: %s"), refusal);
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

  while ((stop = receive_stop (self)) != NULL && stop->kind != HW_STOP_LAST) {
    g_async_queue_push (self->stops, stop);
    while (g_async_queue_length (self->stops) >= MAX_QUEUED && !g_atomic_int_get (&self->over))
      g_usleep (FULL_QUEUE_REST_US);
  }
  g_atomic_int_set (&self->failed, stop == NULL);
  g_atomic_int_set (&self->drained, TRUE);
  g_free (stop);
  return NULL;
}

static gboolean
start_tracer (HwStopper *self, const HwOptions *options, gint64 interval, GError **error)
{
  g_autofree char *path =
      hw_paths_find (HW_PATH_PRIVATE, "hotwick-tracer", "src/engine/sources/hotwick-tracer");
  g_autofree char *pid_text = options->target.kind == HW_TARGET_PROCESS
                                  ? g_strdup_printf ("%u", options->target.pid)
                                  : g_strdup ("next");
  g_autofree char *interval_text = g_strdup_printf ("%" G_GINT64_FORMAT, interval);
  const char *arguments[] = { path,
                              pid_text,
                              interval_text,
                              options->threads ? "all" : "first",
                              options->children ? "children" : NULL,
                              NULL };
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
      NULL, arguments, NULL,
      G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
      NULL, sockets[1], -1, -1, NULL, NULL, 0, &self->tracer, NULL, NULL, NULL, &failure);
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
hw_stopper_new (const HwOptions *options, gint64 interval, GError **error)
{
  HwStopper *self = g_new0 (HwStopper, 1);

  self->socket = -1;
  self->stops = g_async_queue_new_full (g_free);
  if (!start_tracer (self, options, interval, error)) {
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

guint32
hw_stopper_get_tracer (HwStopper *self)
{
  return self->tracer;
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

HwStop *
hw_stopper_take_last (HwStopper *self)
{
  HwStop *stop = hw_stopper_take (self);

  shutdown (self->socket, SHUT_WR);
  for (int waited = 0; stop == NULL && waited < TIME_TO_END_US; waited += 1000) {
    if (g_atomic_int_get (&self->drained))
      return hw_stopper_take (self);
    stop = g_async_queue_timeout_pop (self->stops, 1000);
  }
  return stop;
}

gboolean
hw_stopper_has_failed (HwStopper *self)
{
  return g_atomic_int_get (&self->failed);
}
