#include "config.h"

#include "engine/sources/wait/hw-attached-waits.h"

#include "engine/base/hw-error.h"
#include "engine/linux/hw-procfs.h"
#include "engine/linux/hw-rights.h"
#include "engine/sources/wait/hw-wait-poller.h"

#include <errno.h>
#include <glib/gi18n.h>

typedef struct {
  HwWaitPoller *poller;
  GHashTable *clocks; /* of its threads, by id: a gint64, as far as samples have told */
} Followed;

struct _HwAttachedWaits {
  HwRecording *recording;
  GHashTable *processes; /* Followed, by pid */
};

gboolean
hw_attached_waits_check (guint32 pid, GError **error)
{
  g_autofree char *maps = hw_procfs_read_maps (pid);
  HwRights rights = hw_rights_read ();
  gboolean is_denied;
  HwTaskPlace place;
  HwTask task;
  char byte;

  hw_task_init (&task, pid, hw_procfs_find_living_thread (pid));
  is_denied = hw_task_read_state (&task, &place) == HW_TASK_HIDDEN ||
              (maps != NULL &&
               hw_task_read_memory (&task, g_ascii_strtoull (maps, NULL, 16), &byte, 1) == 0 &&
               (errno == EPERM || errno == EACCES));
  hw_task_clear (&task);

  if (is_denied)
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                 _ ("Cannot see where %u waits. That takes the right to debug it, and %s"), pid,
                 hw_rights_explain_ptrace (&rights));
  return !is_denied;
}

static void
free_followed (gpointer data)
{
  Followed *followed = data;

  hw_wait_poller_free (followed->poller);
  g_hash_table_unref (followed->clocks);
  g_free (followed);
}

HwAttachedWaits *
hw_attached_waits_new (HwRecording *recording)
{
  HwAttachedWaits *self = g_new (HwAttachedWaits, 1);

  *self = (HwAttachedWaits){ recording, g_hash_table_new_full (NULL, NULL, NULL, free_followed) };
  return self;
}

void
hw_attached_waits_free (HwAttachedWaits *self)
{
  g_hash_table_unref (self->processes);
  g_free (self);
}

static Followed *
find (const HwAttachedWaits *self, guint32 pid)
{
  return g_hash_table_lookup (self->processes, GUINT_TO_POINTER (pid));
}

static gint64 *
find_clock (const Followed *followed, guint32 tid)
{
  return followed != NULL ? g_hash_table_lookup (followed->clocks, GUINT_TO_POINTER (tid)) : NULL;
}

void
hw_attached_waits_start_thread (HwAttachedWaits *self, HwProcess *process, guint32 tid, gint64 time,
                                gint64 cpu)
{
  Followed *followed = find (self, process->pid);

  if (find_clock (followed, tid) != NULL)
    return;
  if (followed == NULL) {
    const char *name = hw_builder_get_string (self->recording->builder,
                                              hw_thread_table_get_process (process->threads)->name);

    followed = g_new (Followed, 1);
    *followed = (Followed){ hw_wait_poller_new (self->recording, process, name, NULL, NULL),
                            g_hash_table_new_full (NULL, NULL, NULL, g_free) };
    g_hash_table_insert (self->processes, GUINT_TO_POINTER (process->pid), followed);
  }

  g_hash_table_insert (followed->clocks, GUINT_TO_POINTER (tid), g_memdup2 (&cpu, sizeof cpu));
  hw_wait_poller_start_thread (followed->poller, tid, time, cpu);
}

gint64
hw_attached_waits_get_cpu (HwAttachedWaits *self, guint32 pid, guint32 tid)
{
  const gint64 *clock = find_clock (find (self, pid), tid);

  return clock != NULL ? *clock : 0;
}

void
hw_attached_waits_end_thread (HwAttachedWaits *self, guint32 pid, guint32 tid, gint64 time)
{
  Followed *followed = find (self, pid);
  const gint64 *clock = find_clock (followed, tid);

  if (clock == NULL)
    return;
  hw_wait_poller_end_thread (followed->poller, tid, time, *clock);
  g_hash_table_remove (followed->clocks, GUINT_TO_POINTER (tid));
  if (g_hash_table_size (followed->clocks) == 0)
    g_hash_table_remove (self->processes, GUINT_TO_POINTER (pid));
}

void
hw_attached_waits_end_process (HwAttachedWaits *self, guint32 pid, gint64 time)
{
  if (find (self, pid) != NULL)
    hw_wait_poller_end_threads (find (self, pid)->poller, time);
  g_hash_table_remove (self->processes, GUINT_TO_POINTER (pid));
}

void
hw_attached_waits_end_all (HwAttachedWaits *self, gint64 time)
{
  g_autoptr (GList) pids = g_hash_table_get_keys (self->processes);

  for (const GList *link = pids; link != NULL; link = link->next)
    hw_attached_waits_end_process (self, GPOINTER_TO_UINT (link->data), time);
}

gint64
hw_attached_waits_weigh (HwAttachedWaits *self, guint32 pid, guint32 tid, guint32 stack,
                         gint64 time, gint64 cpu)
{
  Followed *followed = find (self, pid);
  gint64 *clock = find_clock (followed, tid);

  if (clock == NULL)
    return cpu;
  hw_wait_poller_note_cpu (followed->poller, tid, *clock += cpu);
  return cpu + hw_wait_poller_take_late_sample (followed->poller, tid, stack, time);
}

void
hw_attached_waits_poll (HwAttachedWaits *self)
{
  GHashTableIter iter;
  Followed *followed;

  g_hash_table_iter_init (&iter, self->processes);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &followed))
    hw_wait_poller_poll (followed->poller);
}
