/* Has a running .NET process load the agent, and sees that it unloads it again. The agent's own
 * source does the rest. All that can be checked is checked before the process is asked anything. */

#include "config.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-paths.h"
#include "engine/linux/hw-procfs.h"
#include "engine/recording/hw-source.h"
#include "engine/runtimes/hw-diagnostics.h"
#include "wire/hw-managed-records.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#define AGENT_NAME "libhotwick-attach.so"
/* The runtime looks after 0.3 s whether it can unload a profiler, and then every 5 s. */
#define TIME_TO_UNLOAD (12 * G_TIME_SPAN_SECOND)
#define TIME_FOR_LAST_RECORDING (3 * G_TIME_SPAN_SECOND)
#define TIME_TO_EXIT (200 * G_TIME_SPAN_MILLISECOND)
#define POLL_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)

#define RUNTIME_UNINITIALIZED 0x80131371u
#define NOT_YET_AVAILABLE 0x8013135bu
#define PROFILER_ALREADY_ACTIVE 0x8013136au

typedef struct {
  HwSource source;
  guint32 pid; /* 0 if Hotwick starts the program */
  char *agent;
} AttachSource;

/* As "ps" shows it, or 'X' if the process has gone. */
static char
get_state (guint32 pid)
{
  g_autofree char *text = hw_procfs_read (pid, "stat", NULL);
  const char *rest = text != NULL ? strrchr (text, ')') : NULL;

  return rest != NULL && rest[1] != '\0' && rest[2] != 'Z' ? rest[2] : 'X';
}

static gboolean
is_stopped (guint32 pid)
{
  return g_ascii_tolower (get_state (pid)) == 't';
}

static gboolean
has_mapped (guint32 pid, const char *name)
{
  g_autofree char *maps = hw_procfs_read (pid, "maps", NULL);

  return maps != NULL && strstr (maps, name) != NULL;
}

static gboolean
wait_for_unloading (guint32 pid, GTimeSpan patience)
{
  gint64 deadline = g_get_monotonic_time () + patience;

  while (has_mapped (pid, "/" AGENT_NAME)) {
    if (is_stopped (pid) || g_get_monotonic_time () > deadline)
      return FALSE;
    g_usleep (POLL_INTERVAL);
  }
  return TRUE;
}

/* Whatever went wrong, an exit explains it best. A process that is exiting has no mappings. */
G_GNUC_PRINTF (3, 4)
static gboolean
refuse (AttachSource *self, GError **error, const char *format, ...)
{
  g_autofree char *cause = NULL;
  va_list arguments;

  va_start (arguments, format);
  cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  if (!has_mapped (self->pid, "/"))
    g_set_error (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("Cannot attach to %u: it exited meanwhile. To record a short program, have Hotwick start it."),
        self->pid);
  else
    g_set_error (error, HW_ERROR, HW_ERROR_NO_AGENT, _ ("Cannot attach to the .NET process %u. %s"),
                 self->pid, cause);
  return FALSE;
}

static gboolean
is_same_file (const char *first, const char *second)
{
  struct stat one, other;

  return stat (first, &one) == 0 && stat (second, &other) == 0 && one.st_dev == other.st_dev &&
         one.st_ino == other.st_ino;
}

static gboolean
shares_namespace (guint32 pid, const char *kind)
{
  g_autofree char *ours = g_strconcat ("/proc/self/ns/", kind, NULL);
  g_autofree char *theirs = g_strdup_printf ("/proc/%u/ns/%s", pid, kind);

  return access (ours, F_OK) != 0 || is_same_file (ours, theirs);
}

static gboolean
sees_same_file (guint32 pid, const char *path)
{
  g_autofree char *inside = g_strdup_printf ("/proc/%u/root%s", pid, path);

  return is_same_file (path, inside);
}

/* The agent and the supervisor trust only their own user. */
static gboolean
check_user (AttachSource *self, GError **error)
{
  g_autofree char *folder = g_strdup_printf ("/proc/%u", self->pid);
  g_autofree char *name = NULL;
  const struct passwd *user;
  struct stat status;

  if (stat (folder, &status) != 0 || status.st_uid == geteuid ())
    return TRUE;
  user = getpwuid (status.st_uid);
  name = user != NULL ? g_utf8_make_valid (user->pw_name, -1)
                      : g_strdup_printf ("'#%u'", status.st_uid);
  return refuse (self, error,
                 _ ("It belongs to another user. Run hotwick-cli as that user, with “sudo -u %s”."),
                 name);
}

static gboolean
check_surroundings (AttachSource *self, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (self->agent);
  g_autofree char *shown = g_filename_display_name (folder);

  if (!shares_namespace (self->pid, "pid") || !shares_namespace (self->pid, "net"))
    return refuse (
        self, error, "%s",
        _ ("It is in a container, with process ids or a network of its own. Run hotwick-cli inside that container."));
  if (!sees_same_file (self->pid, self->agent))
    return refuse (
        self, error,
        _ ("It has a mount namespace or a root of its own, where Hotwick’s agent cannot be seen. Mount “%s” there under the same name, or run hotwick-cli inside."),
        shown);
  return TRUE;
}

static gboolean
prepare (HwSource *source, HwPlan *plan, GError **error)
{
  AttachSource *self = (AttachSource *) source;
  g_autofree char *variable = NULL;

  if (self->pid == 0)
    return TRUE;

  self->agent = hw_paths_find (HW_PATH_PRIVATE, AGENT_NAME, "src/agent/" AGENT_NAME);
  if (access (self->agent, R_OK) != 0) {
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                 _ ("Cannot read Hotwick’s agent, “%s”: %s. Reinstall Hotwick."), self->agent,
                 g_strerror (errno));
    return FALSE;
  }
  if (!check_user (self, error) || !check_surroundings (self, error))
    return FALSE;
  if (is_stopped (self->pid))
    return refuse (self, error,
                   _ ("It is stopped. Let it go on with “kill -CONT %u”, or from its debugger."),
                   self->pid);
  if ((variable = hw_diagnostics_find_switch (self->pid, "_Profiler")) != NULL)
    return refuse (self, error, _ ("Its diagnostics are turned off. Start it again without %s=0."),
                   variable);
  if (!wait_for_unloading (self->pid, TIME_FOR_LAST_RECORDING))
    return refuse (self, error, "%s",
                   _ ("Hotwick is already attached to it. Stop that recording first."));

  if ((plan->settings.events & HW_EVENTS_TRANSITIONS) != 0)
    hw_builder_add_message (
        source->recording->builder, HW_MESSAGE_WARNING, 0, "%s",
        _ (".NET reports no transitions after an attach. To record them, have Hotwick start the program."));
  plan->settings.events &= ~HW_EVENTS_TRANSITIONS;
  return TRUE;
}

static gboolean
explain_result (AttachSource *self, guint32 result, GError **error)
{
  switch (result) {
  case PROFILER_ALREADY_ACTIVE:
    if (has_mapped (self->pid, "/libhotwick-agent"))
      return refuse (
          self, error, "%s",
          _ ("Hotwick started it, and that profiler stays until it exits; .NET loads only one. Start it again without Hotwick."));
    return refuse (
        self, error, "%s",
        _ ("Another profiler is loaded, and .NET loads only one. Detach that, or start the program without the CORECLR_ variables."));
  case RUNTIME_UNINITIALIZED:
  case NOT_YET_AVAILABLE:
    return refuse (self, error, "%s",
                   _ ("Its runtime is still starting, or is shutting down. Try again."));
  case HW_ATTACH_OTHER_VERSION:
    return refuse (
        self, error, "%s",
        _ ("Another version of Hotwick has been attached to it. Use that one, or start the program again."));
  case HW_ATTACH_NO_LINK:
    return refuse (
        self, error, "%s",
        _ ("The agent was loaded but got no memory from Hotwick. Check that the process is not sandboxed, and its limits on memory and open files."));
  case HW_ATTACH_NO_RESOURCES:
    return refuse (self, error, "%s", _ ("It has no memory to spare. Raise its “ulimit -v”."));
  default:
    return refuse (
        self, error,
        _ ("The runtime did not load the agent, and gave error 0x%08x. Check that it is a 64-bit .NET 8 or later that uses glibc, and that profilers are allowed in its runtimeconfig.json."),
        result);
  }
}

static gboolean
attach (HwSource *source, const HwPlan *plan, GError **error)
{
  AttachSource *self = (AttachSource *) source;
  g_autoptr (GError) cause = NULL;
  guint32 result = 0;
  int connection, number;

  if (self->pid == 0)
    return TRUE;

  connection = hw_diagnostics_connect (self->pid, &cause);
  if (connection < 0) {
    /* A runtime removes its socket as it begins to exit. */
    for (GTimeSpan waited = 0; waited < TIME_TO_EXIT && has_mapped (self->pid, "/");
         waited += POLL_INTERVAL)
      g_usleep (POLL_INTERVAL);
    return refuse (self, error, "%s", cause->message);
  }
  number = hw_diagnostics_attach (connection, self->agent, plan->socket_name, &result) ? 0 : errno;
  close (connection);

  if (number != 0)
    return refuse (
        self, error,
        _ ("Its runtime did not answer: %s. It may be exiting, or busy with another tool. Try again."),
        g_strerror (number == EAGAIN ? ETIMEDOUT : number));
  return result == 0 || explain_result (self, result, error);
}

static gboolean
detach (HwSource *source, GError **error)
{
  AttachSource *self = (AttachSource *) source;

  if (self->pid == 0 || wait_for_unloading (self->pid, TIME_TO_UNLOAD))
    return TRUE;

  g_set_error (
      error, HW_ERROR, HW_ERROR_FAILED,
      is_stopped (self->pid)
          ? _ ("Process %u has not unloaded Hotwick’s agent, because it is stopped. The agent records nothing more, and leaves when the process goes on.")
          : _ ("Process %u has not unloaded Hotwick’s agent. The agent records nothing more. If attaching again fails, start the program again."),
      self->pid);
  return FALSE;
}

static void
free_source (HwSource *source)
{
  g_free (((AttachSource *) source)->agent);
  g_free (source);
}

HwSourceNew hw_dotnet_attach_source_new;

HwSource *
hw_dotnet_attach_source_new (HwRecording *recording)
{
  static const HwSourceClass class = {
    .prepare = prepare,
    .attach = attach,
    .detach = detach,
    .free = free_source,
  };
  AttachSource *self = g_new0 (AttachSource, 1);

  self->source = (HwSource){ &class, recording };
  self->pid = recording->options->target.pid;
  return &self->source;
}
