#include "config.h"

#include "engine/session/hw-launcher.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-host.h"
#include "engine/base/hw-paths.h"
#include "engine/linux/hw-program.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Flatpak's session helper loses a descriptor that reaches it under the very number that it is to
 * have. This one is always taken there. */
#define FORWARDED_FD 3

struct _HwLauncher {
  int socket;
  pid_t supervisor; /* or, in a Flatpak, the flatpak-spawn that stands for it */
  gboolean gone;
  gboolean about_to_exit; /* it will, as soon as we hang up */
  HwDelivery delivery;
};

/* Not GSubprocess: that resets signals and closes descriptors which the target should inherit. */
static int
spawn (HwLauncher *self, const char *path, int socket, gboolean isolate)
{
  int passed = hw_host_is_outside () ? FORWARDED_FD : socket;
  g_autofree char *number = g_strdup_printf ("%d", passed);
  g_autofree char *forward = g_strconcat ("--forward-fd=", number, NULL);
  const char *here[] = { path, number, NULL };
  /* Without --watch-bus, so that the target outlives the sandbox. */
  const char *outside[] = { "flatpak-spawn", "--host", forward, path, number, NULL };
  char **arguments = (char **) (hw_host_is_outside () ? outside : here);
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  /* flatpak-spawn passes on Ctrl+C only if its bus proxy survives that, so it is kept out of it. */
  short flags = hw_host_is_outside () ? POSIX_SPAWN_SETPGROUP : 0;
  sigset_t signals;
  int result;

  posix_spawn_file_actions_init (&actions);
  posix_spawn_file_actions_adddup2 (&actions, socket, passed);
  posix_spawnattr_init (&attributes);
  if (isolate) {
    sigfillset (&signals);
    posix_spawnattr_setsigdefault (&attributes, &signals);
    sigemptyset (&signals);
    posix_spawnattr_setsigmask (&attributes, &signals);
    flags |= POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK;
  }
  posix_spawnattr_setflags (&attributes, flags);

  result =
      posix_spawnp (&self->supervisor, arguments[0], &actions, &attributes, arguments, environ);
  posix_spawnattr_destroy (&attributes);
  posix_spawn_file_actions_destroy (&actions);
  return result;
}

static gboolean
start_supervisor (HwLauncher *self, const HwOptions *options, GError **error)
{
  g_autofree char *reached =
      hw_paths_find (HW_PATH_PRIVATE, "hotwick-supervisor", "src/launch/hotwick-supervisor");
  g_autofree char *path = hw_host_export (reached);
  int sockets[2];
  int number;

  if (socketpair (AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0) {
    number = errno;
  } else {
    self->socket = sockets[0];
    number = spawn (self, path, sockets[1], options->capture_output);
    close (sockets[1]);
  }
  if (number == 0)
    return TRUE;

  g_set_error (
      error, HW_ERROR, HW_ERROR_FAILED,
      _ ("Cannot start “%s”, which is part of Hotwick: %s. If it is missing, reinstall Hotwick."),
      path, g_strerror (number));
  return FALSE;
}

/* A text that is too long for a packet is too long for exec() as well, which will say so. */
static void
send_text (HwLauncher *self, HwControlType type, const char *text)
{
  HwControlPacket *packet = &self->delivery.packet;
  gsize length = strnlen (text, HW_CONTROL_MAX_TEXT);

  packet->control = (HwControl){ .type = type };
  memcpy (packet->text, text, length);
  hw_socket_send (self->socket, packet, sizeof packet->control + length, NULL, 0);
}

static void
send_program (HwLauncher *self, const HwPlan *plan, const HwOptions *options)
{
  send_text (self, HW_CONTROL_PROGRAM, plan->command.program);
  if (options->folder != NULL)
    send_text (self, HW_CONTROL_FOLDER, options->folder);
  if (options->input != NULL)
    send_text (self, HW_CONTROL_INPUT, options->input);
  for (gsize i = 0; plan->command.arguments[i] != NULL; i++)
    send_text (self, HW_CONTROL_ARGUMENT, plan->command.arguments[i]);
  for (gsize i = 0; plan->command.environment[i] != NULL; i++)
    send_text (self, HW_CONTROL_VARIABLE, plan->command.environment[i]);
}

static void
send_plan (HwLauncher *self, const HwPlan *plan, const HwOptions *options)
{
  HwControl order = { HW_CONTROL_START, options->target.pid, .start.settings = plan->settings };

  send_text (self, HW_CONTROL_SOCKET, plan->socket_name);
  if (plan->command.program != NULL)
    send_program (self, plan, options);

  order.start.tracer = plan->tracer;
  order.start.flags = (options->children ? HW_START_CHILDREN : 0) |
                      (options->capture_output ? HW_START_CAPTURE : 0);
  if (plan->command.program != NULL && options->capture_output && options->terminal)
    order.start.flags |= HW_START_TERMINAL;
  if (plan->command.program != NULL && !options->capture_output && !hw_host_is_outside ())
    order.start.flags |= HW_START_IN_JOB;
  hw_socket_send (self->socket, &order, sizeof order, NULL, 0);
}

static HwDelivery *
receive (HwLauncher *self, int flags)
{
  HwDelivery *delivery = &self->delivery;
  ssize_t size;

  hw_socket_close_fds (delivery->fds);
  size = hw_socket_receive (self->socket, &delivery->packet, sizeof delivery->packet - 1,
                            delivery->fds, flags);
  if (size < (ssize_t) sizeof (HwControl)) {
    self->gone = size >= 0 || errno != EAGAIN;
    return NULL;
  }

  delivery->text_length = size - sizeof (HwControl);
  if (delivery->packet.control.type == HW_CONTROL_ALL_EXITED ||
      delivery->packet.control.type == HW_CONTROL_FAILED)
    self->about_to_exit = TRUE;
  return delivery;
}

static void
refuse_input (const char *path, int number, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
               _ ("Cannot use “%s” as the input: %s. Choose another file."), name,
               g_strerror (number));
}

static void
explain_failure (const HwDelivery *delivery, const HwPlan *plan, const HwOptions *options,
                 GError **error)
{
  int number = delivery != NULL ? delivery->packet.control.failure.error : EPIPE;
  HwStartStep step = delivery != NULL ? delivery->packet.control.failure.step : HW_STEP_PREPARE;

  if (step == HW_STEP_EXEC)
    g_propagate_error (error, hw_program_explain_failure (plan->command.program, number));
  else if (step == HW_STEP_FOLDER)
    hw_plan_refuse_folder (options->folder, number, error);
  else if (step == HW_STEP_INPUT)
    refuse_input (options->input, number, error);
  else if (step == HW_STEP_TRACE)
    g_set_error (
        error, HW_ERROR, HW_ERROR_UNSUPPORTED,
        _ ("Cannot sample the program with ptrace: %s. A security policy may forbid it, or Hotwick is being traced itself. Use the kernel sampler, as with “hotwick-cli record --ask-rights”."),
        g_strerror (number));
  else
    g_set_error (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("Cannot prepare the recording: %s. Check the limits on processes and open files."),
        g_strerror (number));
}

HwLauncher *
hw_launcher_new (const HwOptions *options, GError **error)
{
  g_autoptr (HwLauncher) self = g_new0 (HwLauncher, 1);

  self->socket = self->delivery.fds[0] = self->delivery.fds[1] = -1;
  return start_supervisor (self, options, error) ? g_steal_pointer (&self) : NULL;
}

guint32
hw_launcher_get_supervisor (HwLauncher *self)
{
  return self->supervisor;
}

gboolean
hw_launcher_start (HwLauncher *self, const HwPlan *plan, const HwOptions *options,
                   HwControl *started, GError **error)
{
  const HwDelivery *delivery;

  send_plan (self, plan, options);
  delivery = receive (self, 0);
  if (delivery == NULL || delivery->packet.control.type != HW_CONTROL_STARTED) {
    explain_failure (delivery, plan, options, error);
    return FALSE;
  }

  *started = delivery->packet.control;
  return TRUE;
}

int
hw_launcher_take_terminal (HwLauncher *self)
{
  return g_steal_fd (&self->delivery.fds[0]);
}

static gpointer
wait_for_supervisor (gpointer data)
{
  while (waitpid (GPOINTER_TO_INT (data), NULL, 0) < 0 && errno == EINTR)
    ;
  return NULL;
}

void
hw_launcher_free (HwLauncher *self)
{
  gpointer supervisor = GINT_TO_POINTER (self->supervisor);

  hw_socket_close_fds (self->delivery.fds);
  if (self->socket >= 0)
    close (self->socket);

  /* Waiting here lets whoever times us count the target's CPU time. */
  if (self->supervisor > 0 && self->about_to_exit)
    wait_for_supervisor (supervisor);
  else if (self->supervisor > 0)
    g_thread_unref (g_thread_new ("hw-reaper", wait_for_supervisor, supervisor));
  g_free (self);
}

int
hw_launcher_get_fd (HwLauncher *self)
{
  return self->socket;
}

HwDelivery *
hw_launcher_receive (HwLauncher *self)
{
  return receive (self, MSG_DONTWAIT);
}

gboolean
hw_launcher_is_gone (HwLauncher *self)
{
  return self->gone;
}

void
hw_launcher_send (HwLauncher *self, HwControlType type, guint64 number)
{
  HwControl control = { .type = type, .number = number };

  hw_socket_send (self->socket, &control, sizeof control, NULL, MSG_DONTWAIT);
}
