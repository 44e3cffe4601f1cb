#include "config.h"

#include "engine/record/hw-launcher.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-host.h"
#include "engine/base/hw-paths.h"
#include "engine/record/hw-program.h"
#include "engine/record/managed/hw-runtimes.h"
#include "engine/record/remote/hw-process-facts.h"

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
  HwMail mail;
};

static gboolean
fail_for_folder (const char *folder, int number, GError **error)
{
  g_autofree char *name = g_filename_display_name (folder);

  g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
               _ ("Cannot use “%s” as the working folder: %s. Choose another."), name,
               g_strerror (number));
  return FALSE;
}

/* An assembly needs no execute bit, and no “./” unless a command has the same name. */
static gboolean
find_program (HwPlan *self, const char *folder, GError **error)
{
  const char *name = self->arguments[0];
  g_autoptr (GError) failure = NULL;
  g_autofree char *path =
      hw_program_find (name, folder, g_environ_getenv (self->environment, "PATH"), &failure);
  g_autofree char *file = hw_program_locate (path != NULL ? path : name, folder);

  if (strchr (name, '/') != NULL && hw_host_is_hidden (file))
    return hw_program_refuse (
        error, HW_ERROR_NOT_FOUND,
        _ ("Cannot run “%s”: the Flatpak cannot see that folder. Move the program to your home folder."),
        file);
  if (hw_runtimes_may_be_assembly (file))
    return hw_runtimes_plan_assembly (self, file, error);
  if (path == NULL) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  self->program = g_steal_pointer (&path);
  return hw_runtimes_plan_apphost (self, file, error);
}

static gboolean
check_program (HwPlan *self, const char *folder, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (hw_program_check (self->program, folder, &failure)) {
    if (self->sampler == HW_SAMPLER_AUTO)
      self->sampler = HW_SAMPLER_AGENT;
    return TRUE;
  }
  if (failure->code != HW_ERROR_NO_AGENT || self->sampler == HW_SAMPLER_AGENT ||
      hw_host_is_outside ()) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  self->sampler = HW_SAMPLER_KERNEL;
  self->why_no_agent = g_strdup (failure->message);
  return TRUE;
}

gboolean
hw_plan_init (HwPlan *self, const HwOptions *options, GError **error)
{
  g_autofree char *unique = g_uuid_string_random ();

  *self = (HwPlan){
    .sampler = hw_options_get_sampler (options),
    .arguments = g_strdupv (options->command),
    .environment = hw_host_get_environment (error),
    .socket_name = g_strconcat ("hotwick-", unique, NULL),
  };
  if (self->environment == NULL)
    return FALSE;
  if (options->command == NULL)
    return options->pid == 0 || (hw_process_check (options->pid, error) &&
                                 hw_runtimes_plan_attach (self, options, error));

  if (hw_host_is_outside ()) {
    g_autofree char *here = g_get_current_dir ();

    hw_plan_set (self, "PWD", here);
  }
  if (options->folder != NULL) {
    g_autofree char *reached = hw_host_locate (options->folder);
    g_autofree char *inside = g_build_filename (reached, ".", NULL);
    g_autofree char *absolute = g_canonicalize_filename (options->folder, NULL);

    if (access (inside, X_OK) != 0)
      return fail_for_folder (options->folder, errno, error);
    hw_plan_set (self, "PWD", absolute);
  }

  for (gsize i = 0; options->environment != NULL && options->environment[i] != NULL; i++) {
    g_auto (GStrv) parts = g_strsplit (options->environment[i], "=", 2);

    hw_plan_set (self, parts[0], parts[1]);
  }

  return find_program (self, options->folder, error) &&
         check_program (self, options->folder, error);
}

void
hw_plan_set (HwPlan *self, const char *variable, const char *value)
{
  self->environment = g_environ_setenv (self->environment, variable, value, TRUE);
}

void
hw_plan_prepend (HwPlan *self, const char *variable, const char *value)
{
  const char *old = g_environ_getenv (self->environment, variable);
  g_autofree char *joined = g_strjoin (":", value, old != NULL && *old != '\0' ? old : NULL, NULL);

  hw_plan_set (self, variable, joined);
}

void
hw_plan_clear (HwPlan *self)
{
  g_free (self->why_no_agent);
  g_free (self->program);
  g_strfreev (self->arguments);
  g_strfreev (self->environment);
  g_free (self->socket_name);
}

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
  HwControlPacket *packet = &self->mail.packet;
  gsize length = strnlen (text, HW_CONTROL_MAX_TEXT);

  packet->control = (HwControl){ .type = type };
  memcpy (packet->text, text, length);
  hw_socket_send (self->socket, packet, sizeof packet->control + length, NULL, 0);
}

static void
send_program (HwLauncher *self, const HwPlan *plan, const HwOptions *options)
{
  send_text (self, HW_CONTROL_PROGRAM, plan->program);
  if (options->folder != NULL)
    send_text (self, HW_CONTROL_FOLDER, options->folder);
  for (gsize i = 0; plan->arguments[i] != NULL; i++)
    send_text (self, HW_CONTROL_ARGUMENT, plan->arguments[i]);
  for (gsize i = 0; plan->environment[i] != NULL; i++)
    send_text (self, HW_CONTROL_VARIABLE, plan->environment[i]);
}

static void
send_plan (HwLauncher *self, const HwPlan *plan, const HwOptions *options)
{
  HwControl order = { HW_CONTROL_START, options->pid, .start.settings = plan->settings };

  send_text (self, HW_CONTROL_SOCKET, plan->socket_name);
  if (plan->program != NULL)
    send_program (self, plan, options);

  order.start.flags = (options->children ? HW_START_CHILDREN : 0) |
                      (options->capture_output ? HW_START_CAPTURE : 0);
  if (plan->program != NULL && !options->capture_output && !hw_host_is_outside ())
    order.start.flags |= HW_START_IN_JOB;
  hw_socket_send (self->socket, &order, sizeof order, NULL, 0);
}

static HwMail *
receive (HwLauncher *self, int flags)
{
  HwMail *mail = &self->mail;
  ssize_t size;

  hw_socket_close_fds (mail->fds);
  size = hw_socket_receive (self->socket, &mail->packet, sizeof mail->packet - 1, mail->fds, flags);
  if (size < (ssize_t) sizeof (HwControl)) {
    self->gone = size >= 0 || errno != EAGAIN;
    return NULL;
  }

  mail->text_length = size - sizeof (HwControl);
  if (mail->packet.control.type == HW_CONTROL_ALL_EXITED ||
      mail->packet.control.type == HW_CONTROL_FAILED)
    self->about_to_exit = TRUE;
  return mail;
}

static void
explain_failure (const HwMail *mail, const HwPlan *plan, const HwOptions *options, GError **error)
{
  int number = mail != NULL ? mail->packet.control.failure.error : EPIPE;
  HwStartStep step = mail != NULL ? mail->packet.control.failure.step : HW_STEP_PREPARE;

  if (step == HW_STEP_EXEC)
    g_propagate_error (error, hw_program_explain_failure (plan->program, number));
  else if (step == HW_STEP_FOLDER)
    fail_for_folder (options->folder, number, error);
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

  self->socket = self->mail.fds[0] = self->mail.fds[1] = -1;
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
  const HwMail *mail;

  send_plan (self, plan, options);
  mail = receive (self, 0);
  if (mail == NULL || mail->packet.control.type != HW_CONTROL_STARTED) {
    explain_failure (mail, plan, options, error);
    return FALSE;
  }

  *started = mail->packet.control;
  return TRUE;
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

  hw_socket_close_fds (self->mail.fds);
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

HwMail *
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
