#include "config.h"

#include "engine/linux/hw-procfs.h"

#include "engine/base/hw-error.h"
#include "engine/linux/hw-clock.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <unistd.h>

#define DELETED_SUFFIX " (deleted)"
#define STAT_CHILD_FAULTS 11
#define STAT_USER_TIME 14
#define STAT_SYSTEM_TIME 15

char *
hw_procfs_read (guint32 pid, const char *name, gsize *length)
{
  g_autofree char *path = g_strdup_printf ("/proc/%u/%s", pid, name);
  char *contents = NULL;

  g_file_get_contents (path, &contents, length, NULL);
  return contents;
}

/* Returns the last word on the line of /proc/PID/status that @key starts, as a number. */
static guint32
get_status_number (guint32 pid, const char *key)
{
  g_autofree char *status = hw_procfs_read (pid, "status", NULL);
  char *line = status != NULL ? strstr (status, key) : NULL;

  if (line == NULL)
    return 0;
  line[1 + strcspn (line + 1, "\n")] = '\0';
  return g_ascii_strtoull (strrchr (line, '\t'), NULL, 10);
}

guint32
hw_procfs_get_parent (guint32 pid)
{
  return get_status_number (pid, "\nPPid:\t");
}

guint32
hw_procfs_find_living_thread (guint32 pid)
{
  g_autoptr (GArray) tids = hw_procfs_list_threads (pid);

  for (guint i = 0; i < tids->len; i++) {
    guint32 tid = g_array_index (tids, guint32, i);
    g_autofree char *status = hw_procfs_read (tid, "status", NULL);

    if (status != NULL && strstr (status, "\nState:\tZ") == NULL &&
        strstr (status, "\nState:\tX") == NULL)
      return tid;
  }
  return 0;
}

char *
hw_procfs_read_maps (guint32 pid)
{
  g_autofree char *maps = hw_procfs_read (pid, "maps", NULL);

  if (maps != NULL && *maps != '\0')
    return g_steal_pointer (&maps);
  return hw_procfs_read (hw_procfs_find_living_thread (pid), "maps", NULL);
}

gboolean
hw_procfs_strip_deleted (char *path)
{
  if (!g_str_has_suffix (path, DELETED_SUFFIX))
    return FALSE;
  path[strlen (path) - strlen (DELETED_SUFFIX)] = '\0';
  return TRUE;
}

gboolean
hw_procfs_check (guint32 pid, GError **error)
{
  guint32 living = hw_procfs_find_living_thread (pid);
  g_autofree char *maps = g_strdup_printf ("/proc/%u/maps", living);
  guint32 leader = get_status_number (pid, "\nTgid:\t");
  int fd = open (maps, O_RDONLY | O_CLOEXEC);
  gboolean denied = fd < 0 && (errno == EACCES || errno == EPERM);

  if (fd >= 0)
    close (fd);

  if (leader == 0)
    g_set_error (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("Cannot attach to %u: there is no such process. It may have exited; check its id with “ps”."),
        pid);
  else if (leader != pid)
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                 _ ("Cannot attach to %u: it is a thread. Attach to its process, %u."), pid,
                 leader);
  else if (living == 0)
    g_set_error (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("Cannot attach to %u: it has exited. To record a short run, have Hotwick start the program."),
        pid);
  else if (denied)
    g_set_error (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("Cannot attach to %u: permission is denied, because it belongs to another user or has more rights. Run hotwick-cli as that user or with sudo."),
        pid);
  return leader == pid && living != 0 && !denied;
}

GStrv
hw_procfs_get_command (guint32 pid)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *name = hw_procfs_get_thread_name (pid, pid);
  gsize length = 0;
  g_autofree char *text = hw_procfs_read (pid, "cmdline", &length);

  for (gsize at = 0; at < length; at += strlen (text + at) + 1)
    g_strv_builder_add (words, text + at);
  if (length == 0 && name != NULL)
    g_strv_builder_add (words, name);
  return g_strv_builder_end (words);
}

GArray *
hw_procfs_list_threads (guint32 pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%u/task", pid);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  GArray *tids = g_array_new (FALSE, FALSE, sizeof (guint32));
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL) {
    guint32 tid = g_ascii_strtoull (name, NULL, 10);

    g_array_append_val (tids, tid);
  }
  return tids;
}

char *
hw_procfs_get_thread_name (guint32 pid, guint32 tid)
{
  g_autofree char *entry = g_strdup_printf ("task/%u/comm", tid);
  char *name = hw_procfs_read (pid, entry, NULL);

  return name != NULL ? g_strchomp (name) : NULL;
}

/* Returns field @number of the thread's stat file, or -1. */
static gint64
get_stat (guint32 pid, guint32 tid, guint number)
{
  g_autofree char *entry = g_strdup_printf ("task/%u/stat", tid);
  g_autofree char *text = hw_procfs_read (pid, entry, NULL);
  /* The second field is a name, which may hold anything. */
  const char *field = text != NULL ? strrchr (text, ')') : NULL;

  for (guint i = 2; field != NULL && i < number; i++)
    field = strchr (field + 1, ' ');
  return field != NULL ? g_ascii_strtoll (field, NULL, 10) : -1;
}

/* The same for a field that counts ticks, as nanoseconds. */
static gint64
get_stat_time (guint32 pid, guint32 tid, guint number)
{
  return MAX (get_stat (pid, tid, number) * (1000000000 / sysconf (_SC_CLK_TCK)), -1);
}

/* No process runs without a page fault, and a parent adds up those of the children it reaps. */
char *
hw_procfs_describe_children (guint32 pid)
{
  g_autofree char *entry = g_strdup_printf ("task/%u/children", pid);
  g_autofree char *living = hw_procfs_read (pid, entry, NULL);
  gint64 n_faults = get_stat (pid, pid, STAT_CHILD_FAULTS);

  return n_faults >= 0
             ? g_strdup_printf ("%s/%" G_GINT64_FORMAT, living != NULL ? living : "", n_faults)
             : NULL;
}

gint64
hw_procfs_get_thread_system_cpu (guint32 pid, guint32 tid)
{
  return get_stat_time (pid, tid, STAT_SYSTEM_TIME);
}

gint64
hw_procfs_get_start (guint32 pid)
{
  gint64 ticks = get_stat (pid, pid, 22);

  if (ticks < 0)
    return -1;
  return g_get_real_time () - hw_clock_read (CLOCK_BOOTTIME) / 1000 +
         ticks * G_USEC_PER_SEC / sysconf (_SC_CLK_TCK);
}

gint64
hw_procfs_get_thread_cpu (guint32 pid, guint32 tid)
{
  g_autofree char *entry = g_strdup_printf ("task/%u/schedstat", tid);
  g_autofree char *text = hw_procfs_read (pid, entry, NULL);
  gint64 user;

  if (text != NULL)
    return g_ascii_strtoll (text, NULL, 10);

  /* A kernel may be built without that file. */
  user = get_stat_time (pid, tid, STAT_USER_TIME);
  return user >= 0 ? user + MAX (get_stat_time (pid, tid, STAT_SYSTEM_TIME), 0) : -1;
}

guint32
hw_procfs_get_own_pid (guint32 pid)
{
  guint32 own = get_status_number (pid, "\nNSpid:\t");

  return own != 0 ? own : pid;
}

int
hw_kernel_get_setting (const char *name, int fallback)
{
  g_autofree char *path = g_strconcat ("/proc/sys/kernel/", name, NULL);
  g_autofree char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) ? (int) g_ascii_strtoll (text, NULL, 10)
                                                       : fallback;
}
