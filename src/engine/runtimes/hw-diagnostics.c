/* The messages are those of ipc-protocol.md in dotnet/diagnostics, and are little-endian. */

#include "config.h"

#include "engine/runtimes/hw-diagnostics.h"

#include "engine/base/hw-error.h"
#include "engine/linux/hw-procfs.h"
#include "wire/hw-managed-records.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define MAGIC "DOTNET_IPC_V1"
#define PROFILER_COMMANDS 0x03
#define ATTACH_PROFILER 0x01
#define PATIENCE_SECONDS 10
/* Counted from the state, which follows the name. */
#define START_TIME_FIELD 19

typedef struct {
  char magic[sizeof MAGIC];
  guint16 size;
  guint8 set;
  guint8 command;
  guint16 reserved;
} Header;

static char *
get_variable (guint32 pid, const char *name)
{
  gsize length = 0;
  g_autofree char *text = hw_procfs_read (pid, "environ", &length);

  for (gsize at = 0; at < length; at += strlen (text + at) + 1) {
    if (g_str_has_prefix (text + at, name) && text[at + strlen (name)] == '=')
      return g_strdup (text + at + strlen (name) + 1);
  }
  return NULL;
}

char *
hw_diagnostics_find_switch (guint32 pid, const char *feature)
{
  static const char *const prefixes[] = { "DOTNET", "COMPlus" };

  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++) {
    g_autofree char *name = g_strconcat (prefixes[i], "_EnableDiagnostics", feature, NULL);
    g_autofree char *value = get_variable (pid, name);

    /* The runtime reads the older name only if the newer is not set. */
    if (value != NULL)
      return g_str_equal (value, "0") ? g_steal_pointer (&name) : NULL;
  }
  return NULL;
}

gboolean
hw_diagnostics_is_listening (guint32 pid)
{
  int connection = hw_diagnostics_connect (pid, NULL);

  if (connection >= 0)
    close (connection);
  return connection >= 0;
}

static char *
get_temporary_folder (guint32 pid)
{
  g_autofree char *folder = get_variable (pid, "TMPDIR");

  return folder != NULL && folder[0] != '\0' ? g_steal_pointer (&folder) : g_strdup ("/tmp");
}

/* The name holds the process's start time, so one that an earlier owner of the pid left is never
 * taken for it. */
static char *
get_socket_name (guint32 pid)
{
  g_autofree char *text = hw_procfs_read (pid, "stat", NULL);
  const char *rest = text != NULL ? strrchr (text, ')') : NULL;
  g_auto (GStrv) fields = g_strsplit (rest != NULL ? rest + 2 : "", " ", -1);

  return g_strdup_printf ("dotnet-diagnostic-%u-%s-socket", hw_procfs_get_own_pid (pid),
                          g_strv_length (fields) > START_TIME_FIELD ? fields[START_TIME_FIELD]
                                                                    : "0");
}

/* The folder is opened as the process sees it. Going by descriptor also keeps the address short. */
static int
connect_in (guint32 pid, const char *folder, const char *name)
{
  g_autofree char *path =
      g_strdup_printf ("/proc/%u/%s/%s", pid, folder[0] == '/' ? "root" : "cwd", folder);
  struct timeval patience = { .tv_sec = PATIENCE_SECONDS };
  struct sockaddr_un address = { .sun_family = AF_UNIX };
  int place = open (path, O_PATH | O_DIRECTORY | O_CLOEXEC);
  int connection = place >= 0 ? socket (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
  int number = errno;

  g_snprintf (address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", place, name);
  if (connection >= 0) {
    setsockopt (connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt (connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (connect (connection, (struct sockaddr *) &address, sizeof address) != 0) {
      number = errno;
      close (g_steal_fd (&connection));
    }
  }
  if (place >= 0)
    close (place);
  errno = number;
  return connection;
}

static gboolean
leads_to (int connection, guint32 pid)
{
  struct ucred peer;
  socklen_t size = sizeof peer;

  return getsockopt (connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (guint32) peer.pid == pid;
}

static void
explain_absence (guint32 pid, const char *folder, int number, GError **error)
{
  g_autofree char *shown = g_filename_display_name (folder);
  g_autofree char *variable = hw_diagnostics_find_switch (pid, "");

  if (variable == NULL)
    variable = hw_diagnostics_find_switch (pid, "_IPC");

  if (variable != NULL)
    g_set_error (error, HW_ERROR, HW_ERROR_UNSUPPORTED,
                 _ ("Its diagnostics are turned off. Start it again without %s=0."), variable);
  else if (number == ENOENT)
    g_set_error (
        error, HW_ERROR, HW_ERROR_UNSUPPORTED,
        _ ("It has no diagnostics socket in its temporary folder, “%s”. It may be exiting. If it has only just started, try again. Otherwise start it again, with diagnostics allowed in its runtimeconfig.json and a TMPDIR that it can write to and that is not cleaned."),
        shown);
  else if (number == ECONNREFUSED)
    g_set_error (
        error, HW_ERROR, HW_ERROR_UNSUPPORTED,
        _ ("The diagnostics socket in “%s” is stale: this process is not listening on it. Start the program again."),
        shown);
  else
    g_set_error (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("Its diagnostics socket in “%s” cannot be reached: %s. Check that folder’s permissions."),
        shown, g_strerror (number));
}

int
hw_diagnostics_connect (guint32 pid, GError **error)
{
  g_autofree char *folder = get_temporary_folder (pid);
  g_autofree char *name = get_socket_name (pid);
  int connection = connect_in (pid, folder, name);

  if (connection >= 0 && !leads_to (connection, pid)) {
    close (g_steal_fd (&connection));
    errno = ECONNREFUSED;
  }
  if (connection < 0)
    explain_absence (pid, folder, errno, error);
  return connection;
}

static void
add_number (GByteArray *message, guint32 number)
{
  number = GUINT32_TO_LE (number);
  g_byte_array_append (message, (const guint8 *) &number, sizeof number);
}

static void
add_array (GByteArray *message, gconstpointer items, guint32 n_items, guint32 item_size)
{
  add_number (message, n_items);
  g_byte_array_append (message, items, n_items * item_size);
}

gboolean
hw_diagnostics_attach (int connection, const char *library, const char *data, guint32 *result)
{
  static const guint8 class[] = HW_CORECLR_CLASS_BYTES;
  g_autoptr (GByteArray) message = g_byte_array_new ();
  Header header = { MAGIC, 0, PROFILER_COMMANDS, ATTACH_PROFILER };
  glong length = 0;
  g_autofree gunichar2 *path = g_utf8_to_utf16 (library, -1, NULL, &length, NULL);
  struct {
    Header header;
    guint32 result;
  } answer;
  gssize size;

  if (path == NULL) {
    errno = EILSEQ;
    return FALSE;
  }
  add_number (message, PATIENCE_SECONDS * 1000);
  g_byte_array_append (message, class, sizeof class);
  add_array (message, path, length + 1, sizeof *path);
  add_array (message, data, strlen (data) + 1, 1);
  header.size = GUINT16_TO_LE (sizeof header + message->len);
  g_byte_array_prepend (message, (const guint8 *) &header, sizeof header);

  if (TEMP_FAILURE_RETRY (send (connection, message->data, message->len, MSG_NOSIGNAL)) < 0 ||
      (size = TEMP_FAILURE_RETRY (recv (connection, &answer, sizeof answer, MSG_WAITALL))) < 0)
    return FALSE;
  if (size != sizeof answer || memcmp (answer.header.magic, MAGIC, sizeof MAGIC) != 0) {
    errno = ECONNRESET;
    return FALSE;
  }
  *result = GUINT32_FROM_LE (answer.result);
  return TRUE;
}
