#include "config.h"

#include "engine/linux/hw-grant.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-paths.h"
#include "wire/hw-perf-event.h"
#include "wire/hw-socket.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PKEXEC_DISMISSED 126
#define PKEXEC_REFUSED 127

struct _HwGrant {
  int *events; /* by processor, or -1 */
  guint n_processors;
  guint n_granted;
  char *symbols;
  int failure; /* the helper's errno, or 0 */
};

gboolean
hw_grant_is_denied (HwGrantRequest request)
{
  struct perf_event_attr event = hw_perf_event_describe (
      request.system, (guint64) request.interval_us * 1000, request.kernel_frames);
  long fd;

  event.exclude_kernel = !request.kernel_frames && !request.may_ask;
  fd = syscall (SYS_perf_event_open, &event, request.system ? -1 : 0, sched_getcpu (), -1,
                PERF_FLAG_FD_CLOEXEC);
  if (fd >= 0)
    close ((int) fd);
  return fd < 0 && (errno == EACCES || errno == EPERM || errno == ENOSYS);
}

/* In a sandbox that forbids new privileges, pkexec can gain none. */
gboolean
hw_grant_is_needed (HwGrantRequest request)
{
  return request.may_ask && prctl (PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1 &&
         hw_grant_is_denied (request);
}

static HwGrant *
grant_new (void)
{
  HwGrant *self = g_atomic_rc_box_new0 (HwGrant);

  self->n_processors = sysconf (_SC_NPROCESSORS_CONF);
  self->events = g_new (int, self->n_processors);
  for (guint i = 0; i < self->n_processors; i++)
    self->events[i] = -1;
  return self;
}

HwGrant *
hw_grant_ref (HwGrant *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_grant (gpointer data)
{
  HwGrant *self = data;

  for (guint i = 0; i < self->n_processors; i++) {
    if (self->events[i] >= 0)
      close (self->events[i]);
  }
  g_free (self->events);
  g_free (self->symbols);
}

void
hw_grant_unref (HwGrant *self)
{
  g_atomic_rc_box_release_full (self, clear_grant);
}

int
hw_grant_take_event (HwGrant *self, guint processor)
{
  errno = ENODEV;
  return processor < self->n_processors ? g_steal_fd (&self->events[processor]) : -1;
}

char *
hw_grant_take_symbols (HwGrant *self)
{
  return self != NULL ? g_steal_pointer (&self->symbols) : NULL;
}

static char *
read_all (int fd)
{
  GString *text = g_string_new (NULL);
  char part[4096];
  ssize_t size;

  while ((size = TEMP_FAILURE_RETRY (read (fd, part, sizeof part))) > 0)
    g_string_append_len (text, part, size);
  return g_string_free (text, size < 0);
}

/* Returns FALSE once the helper has hung up. */
static gboolean
receive (HwGrant *self, int socket)
{
  int fds[HW_SOCKET_MAX_FDS];
  HwGrantPacket packet = { 0 };
  ssize_t size = hw_socket_receive (socket, &packet, sizeof packet, fds, 0);
  gboolean is_event = packet.type == HW_GRANT_EVENT && packet.number < self->n_processors &&
                      self->events[packet.number] < 0;

  if (packet.type == HW_GRANT_FAILED) {
    self->failure = (int) packet.number;
  } else if (is_event && fds[0] < 0) {
    /* The kernel drops a descriptor for which we have no room. */
    self->failure = EMFILE;
  } else if (is_event) {
    self->events[packet.number] = g_steal_fd (&fds[0]);
    self->n_granted++;
  } else if (packet.type == HW_GRANT_SYMBOLS && self->symbols == NULL) {
    self->symbols = read_all (fds[0]);
  }
  hw_socket_close_fds (fds);
  return size > 0;
}

static const char *
get_sudo_command (HwGrantRequest request)
{
  return request.system ? "sudo hotwick-cli record --all"
                        : "sudo hotwick-cli record --sampler=kernel";
}

static GSubprocess *
start_helper (HwGrantRequest request, gboolean in_terminal, int socket, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autofree char *pkexec = g_find_program_in_path ("pkexec");
  g_autofree char *interval = g_strdup_printf ("%u", request.interval_us);
  g_autofree char *helper =
      hw_paths_find (HW_PATH_PRIVATE, "hotwick-perf-helper", "src/rights/hotwick-perf-helper");
  const char *scope = request.system ? "system" : "program";
  const char *frames = request.kernel_frames ? "kernel" : "user";

  g_subprocess_launcher_take_stdin_fd (launcher, socket);
  if (pkexec == NULL) {
    g_set_error (
        error, HW_ERROR, HW_ERROR_UNSUPPORTED,
        _ ("This recording needs an administrator’s rights, and pkexec, which asks for them, is not installed. Install it, or run “%s”."),
        get_sudo_command (request));
    return NULL;
  }
  if (in_terminal)
    return g_subprocess_launcher_spawn (launcher, error, pkexec, helper, scope, interval, frames,
                                        NULL);
  /* Its own agent would ask on a terminal that the user may not be looking at. */
  return g_subprocess_launcher_spawn (launcher, error, pkexec, "--disable-internal-agent", helper,
                                      scope, interval, frames, NULL);
}

/* @said is what pkexec or the helper printed. pkexec does not translate it. */
static void
explain (const HwGrant *self, HwGrantRequest request, int status, const char *said, GError **error)
{
  g_autofree char *line = g_strstrip (g_utf8_make_valid (said, (gssize) strcspn (said, "\n")));
  g_autofree char *cause = NULL;

  if (status == PKEXEC_DISMISSED) {
    g_set_error_literal (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("The authorisation was cancelled, so nothing was recorded. This recording needs an administrator’s password."));
    return;
  }

  if (g_str_has_suffix (line, "."))
    *strrchr (line, '.') = '\0';
  if (self->failure != 0)
    cause = g_strdup_printf (
        _ ("The kernel’s sampling events cannot be opened even with an administrator’s rights: %s."),
        g_strerror (self->failure));
  else if (status == PKEXEC_REFUSED && strstr (line, "Not authorized") != NULL)
    cause = g_strdup (_ ("The authorisation was refused."));
  else if (status == PKEXEC_REFUSED && strstr (line, "No authentication agent") != NULL)
    cause = g_strdup (_ (
        "This desktop runs no polkit agent, so nothing can ask for an administrator’s password."));
  else if (*line != '\0')
    cause = g_strdup_printf (_ ("The rights for this recording could not be had (%s)."), line);
  else
    cause = g_strdup (_ ("Hotwick’s helper ended without opening the sampling events."));

  if (self->failure != 0)
    g_set_error_literal (error, HW_ERROR, HW_ERROR_UNSUPPORTED, cause);
  else
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                 _ ("%s An administrator can record from a terminal instead, with “%s”."), cause,
                 get_sudo_command (request));
}

/* Not with a GSocket: that ignores SIGPIPE for good, and the program would inherit it. */
static void
receive_all (HwGrant *self, int socket, GCancellable *cancellable)
{
  GPollFD fds[2] = { { socket, G_IO_IN } };
  gboolean has_second = g_cancellable_make_pollfd (cancellable, &fds[1]);

  while (!g_cancellable_is_cancelled (cancellable)) {
    if (g_poll (fds, has_second ? 2 : 1, -1) > 0 && fds[0].revents != 0 && !receive (self, socket))
      break;
  }
  if (has_second)
    g_cancellable_release_fd (cancellable);
}

static HwGrant *
collect (HwGrantRequest request, GSubprocess *helper, int socket, GCancellable *cancellable,
         GError **error)
{
  g_autoptr (HwGrant) self = grant_new ();
  g_autoptr (GBytes) printed = NULL;
  g_autofree char *said = NULL;
  int status;

  receive_all (self, socket, cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !g_subprocess_communicate (helper, NULL, cancellable, NULL, &printed, error)) {
    /* This takes the password dialog away. A helper that is already root finds the socket shut. */
    g_subprocess_send_signal (helper, SIGTERM);
    return NULL;
  }

  status = g_subprocess_get_if_exited (helper) ? g_subprocess_get_exit_status (helper) : -1;
  if (status == 0 && self->failure == 0 && self->n_granted > 0)
    return g_steal_pointer (&self);

  said = g_strndup (g_bytes_get_data (printed, NULL), g_bytes_get_size (printed));
  explain (self, request, status, said != NULL ? said : "", error);
  return NULL;
}

static HwGrant *
ask (HwGrantRequest request, gboolean in_terminal, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSubprocess) helper = NULL;
  HwGrant *self;
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED, _ ("Cannot prepare the recording: %s."),
                 g_strerror (errno));
    return NULL;
  }
  helper = start_helper (request, in_terminal, ends[1], error);
  self = helper != NULL ? collect (request, helper, ends[0], cancellable, error) : NULL;
  close (ends[0]);
  return self;
}

HwGrant *
hw_grant_ask_in_terminal (HwGrantRequest request, GError **error)
{
  return ask (request, TRUE, NULL, error);
}

/* pkexec ends with the thread that started it, so that thread waits for it. */
static void
ask_in_thread (GTask *task, gpointer source, gpointer request, GCancellable *cancellable)
{
  GError *error = NULL;
  HwGrant *self = ask (*(HwGrantRequest *) request, FALSE, cancellable, &error);

  if (self != NULL)
    g_task_return_pointer (task, self, (GDestroyNotify) hw_grant_unref);
  else
    g_task_return_error (task, error);
}

void
hw_grant_ask (HwGrantRequest request, GCancellable *cancellable, GAsyncReadyCallback callback,
              gpointer data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, data);

  g_task_set_task_data (task, g_memdup2 (&request, sizeof request), g_free);
  g_task_run_in_thread (task, ask_in_thread);
}

HwGrant *
hw_grant_ask_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
