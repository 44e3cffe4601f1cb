#include "config.h"

#include "engine/linux/hw-process-list.h"

#include "engine/base/hw-compare.h"
#include "engine/base/hw-error.h"
#include "engine/linux/hw-clock.h"
#include "engine/linux/hw-procfs.h"

#include <glib/gi18n.h>
#include <unistd.h>

#define MAX_COMMAND 1024
/* The kernel cuts a process's name to this many bytes. */
#define LONGEST_NAME 15

/* The fields of /proc/PID/stat, counted from the one after the name. */
enum {
  FIELD_USER_TIME = 11,
  FIELD_SYSTEM_TIME = 12,
  FIELD_START_TIME = 19,
  FIELD_SIZE = 20,
};

static void
clear_process (gpointer data)
{
  HwListedProcess *process = data;

  g_free (process->name);
  g_free (process->command);
}

/* Fails for what has no address space: a kernel thread, or a process that has exited. */
static gboolean
read_stat (HwListedProcess *process)
{
  g_autofree char *text = hw_procfs_read (process->pid, "stat", NULL);
  const char *name = text != NULL ? strchr (text, '(') : NULL;
  const char *end = name != NULL ? g_strrstr (name, ") ") : NULL;
  g_auto (GStrv) fields = g_strsplit (end != NULL ? end + 2 : "", " ", FIELD_SIZE + 2);

  if (end == NULL || g_strv_length (fields) <= FIELD_SIZE)
    return FALSE;
  process->ticks = g_ascii_strtoull (fields[FIELD_USER_TIME], NULL, 10) +
                   g_ascii_strtoull (fields[FIELD_SYSTEM_TIME], NULL, 10);
  process->birth = g_ascii_strtoull (fields[FIELD_START_TIME], NULL, 10) + 1;
  process->size = g_ascii_strtoull (fields[FIELD_SIZE], NULL, 10);
  if (process->size == 0)
    return FALSE;
  process->name = g_strndup (name + 1, end - name - 1);
  return TRUE;
}

/* Fails if the process may not be looked into. */
static gboolean
read_runtime (HwListedProcess *process, HwRuntimeFinder find_runtime)
{
  g_autofree char *maps = hw_procfs_read (process->pid, "maps", NULL);

  process->runtime = find_runtime (maps);
  return maps != NULL;
}

static void
read_command (HwListedProcess *process)
{
  g_auto (GStrv) words = hw_procfs_get_command (process->pid);
  g_autofree char *command = g_strjoinv (" ", words);
  g_autofree char *program = g_path_get_basename (words[0] != NULL ? words[0] : "");

  process->command = g_strndup (command, MIN (strlen (command), MAX_COMMAND));
  if (strlen (process->name) == LONGEST_NAME && g_str_has_prefix (program, process->name)) {
    g_free (process->name);
    process->name = g_steal_pointer (&program);
  }
}

static void
add_process (HwProcessList *self, const HwProcessList *before, guint32 pid,
             HwRuntimeFinder find_runtime)
{
  const HwListedProcess *old = before != NULL ? hw_process_list_find (before, pid) : NULL;
  double rate = (double) sysconf (_SC_CLK_TCK);
  HwListedProcess process = { pid };
  double elapsed;

  if (!read_stat (&process))
    return;
  if (old != NULL && old->birth != process.birth)
    old = NULL;

  /* Reading the mappings holds up a process that is changing them, so it is done no more than
   * needed. */
  if (old != NULL && old->size == process.size) {
    process.runtime = old->runtime;
  } else if (!read_runtime (&process, find_runtime)) {
    clear_process (&process);
    return;
  }

  read_command (&process);
  elapsed = self->time - (old != NULL ? before->time : (double) (process.birth - 1) / rate);
  process.cpu = (double) (process.ticks - (old != NULL ? MIN (old->ticks, process.ticks) : 0)) /
                MAX (elapsed * rate, 1);
  g_array_append_val (self->processes, process);
}

static int
compare_pids (gconstpointer first, gconstpointer second)
{
  return HW_COMPARE (((const HwListedProcess *) first)->pid,
                     ((const HwListedProcess *) second)->pid);
}

HwProcessList *
hw_process_list_read (const HwProcessList *before, HwRuntimeFinder find_runtime)
{
  HwProcessList *self = g_atomic_rc_box_new0 (HwProcessList);
  g_autoptr (GDir) folder = g_dir_open ("/proc", 0, NULL);
  const char *name;

  self->time = (double) hw_clock_read (CLOCK_BOOTTIME) / 1e9;
  self->processes = g_array_new (FALSE, FALSE, sizeof (HwListedProcess));
  g_array_set_clear_func (self->processes, clear_process);

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL) {
    guint64 pid;

    if (g_ascii_string_to_unsigned (name, 10, 1, G_MAXINT32, &pid, NULL) &&
        pid != (guint64) getpid ())
      add_process (self, before, pid, find_runtime);
  }
  g_array_sort (self->processes, compare_pids);
  return self;
}

HwProcessList *
hw_process_list_ref (HwProcessList *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_list (gpointer data)
{
  g_array_unref (((HwProcessList *) data)->processes);
}

void
hw_process_list_unref (HwProcessList *self)
{
  g_atomic_rc_box_release_full (self, clear_list);
}

const HwListedProcess *
hw_process_list_find (const HwProcessList *self, guint32 pid)
{
  guint index;

  if (!g_array_binary_search (self->processes, &(HwListedProcess){ pid }, compare_pids, &index))
    return NULL;
  return &g_array_index (self->processes, HwListedProcess, index);
}

char *
hw_process_list_dup_name (guint32 pid)
{
  HwListedProcess process = { pid };

  if (read_stat (&process))
    read_command (&process);
  g_free (process.command);
  return process.name;
}

gboolean
hw_process_list_check_birth (guint32 pid, guint64 birth, GError **error)
{
  HwListedProcess process = { pid };
  gboolean same = read_stat (&process) && process.birth == birth;

  clear_process (&process);
  if (!same)
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                 _ ("Cannot attach to %u: that process has exited. Choose another."), pid);
  return same;
}
