/* Wall-clock time of a running process where the kernel sampler is not allowed. Its waits are seen
 * as usual. Its running time is counted but has no stacks: the only other way to get those is to
 * stop its threads, which can make their calls fail. */

#include "config.h"

#include "engine/linux/hw-procfs.h"
#include "engine/linux/hw-rights.h"
#include "engine/recording/hw-source.h"
#include "engine/sources/wait/hw-attached-waits.h"

#include <glib/gi18n.h>

/* Listing the threads rests for this many times as long as it took. */
#define REST_AFTER_SCAN 20

typedef struct {
  gint64 cpu;
  gint64 seen_at;
} Thread;

typedef struct {
  HwSource source;
  HwAttachedWaits *waits;
  HwProcess *process;
  GHashTable *threads; /* by id */
  gint64 next_scan;
  char *children; /* as they were at the start */
} WaitSource;

static gboolean
connect_to (HwSource *source, const HwPlan *plan, guint32 supervisor, GError **error)
{
  return hw_attached_waits_check (source->recording->options->target.pid, error);
}

/* A thread that is new to a later scan began since the one before. */
static void
read_thread (WaitSource *self, guint32 tid, gint64 now, gboolean is_first)
{
  HwRecording *recording = self->source.recording;
  Thread *thread = g_hash_table_lookup (self->threads, GUINT_TO_POINTER (tid));
  gint64 cpu = hw_procfs_get_thread_cpu (self->process->pid, tid);
  guint32 stack;

  if (cpu < 0)
    return;
  if (thread == NULL) {
    gint64 start = is_first ? 0 : MAX (now - cpu, 0);
    g_autofree char *name = hw_procfs_get_thread_name (self->process->pid, tid);

    thread = g_memdup2 (&(Thread){ is_first ? cpu : 0 }, sizeof (Thread));
    g_hash_table_insert (self->threads, GUINT_TO_POINTER (tid), thread);
    hw_thread_table_start (self->process->threads, tid,
                           hw_builder_intern_string (recording->builder, name, -1), start);
    hw_attached_waits_start_thread (self->waits, self->process, tid, start, thread->cpu);
  }
  thread->seen_at = now;
  if (cpu <= thread->cpu)
    return;

  stack = hw_builder_intern_marker (recording->builder, HW_NAME_UNSAMPLED);
  hw_recording_add_times (recording, now, hw_thread_table_get_row (self->process->threads, tid),
                          stack,
                          &(HwTimes){ hw_attached_waits_weigh (self->waits, self->process->pid, tid,
                                                               stack, now, cpu - thread->cpu),
                                      cpu - thread->cpu });
  thread->cpu = cpu;
}

static void
scan (WaitSource *self, gboolean is_first)
{
  HwRecording *recording = self->source.recording;
  gint64 now = hw_recording_now (recording);
  g_autoptr (GArray) tids = hw_procfs_list_threads (self->process->pid);
  GHashTableIter iter;
  gpointer tid, thread;

  for (guint i = 0; i < tids->len; i++) {
    if (recording->options->threads || g_array_index (tids, guint32, i) == self->process->pid)
      read_thread (self, g_array_index (tids, guint32, i), now, is_first);
  }

  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, &tid, &thread)) {
    if (((Thread *) thread)->seen_at == now)
      continue;
    hw_attached_waits_end_thread (self->waits, self->process->pid, GPOINTER_TO_UINT (tid), now);
    hw_thread_table_end (self->process->threads, GPOINTER_TO_UINT (tid), now);
    g_hash_table_iter_remove (&iter);
  }
  hw_thread_table_forget_ended (self->process->threads, now);
  self->next_scan = now + REST_AFTER_SCAN * (hw_recording_now (recording) - now);
  self->next_scan = CLAMP (self->next_scan, now + 10 * HW_MILLISECOND, now + HW_SECOND / 4);
}

static void
receive (HwSource *source, HwDelivery *delivery)
{
  WaitSource *self = (WaitSource *) source;
  HwRecording *recording = source->recording;
  HwRights rights;
  g_autofree char *remedy = NULL;

  if (delivery->packet.control.type != HW_CONTROL_STARTED)
    return;

  rights = hw_rights_read ();
  remedy = hw_rights_explain_perf (&rights, 2);
  recording->has_data = TRUE;
  hw_builder_get_info (recording->builder)->sampler = g_strdup ("waits");
  hw_recording_say (
      recording, HW_MESSAGE_WARNING,
      _ ("Only waits have stacks. The time in which the process ran is under [unsampled], and its children are not recorded. %s"),
      remedy);

  self->process = hw_process_table_get (recording->processes, recording->options->target.pid);
  self->children = hw_procfs_describe_children (self->process->pid);
  hw_lineage_look_up (recording->lineage, self->process);
  scan (self, TRUE);
}

static gboolean
poll_threads (HwSource *source)
{
  WaitSource *self = (WaitSource *) source;

  if (hw_recording_now (source->recording) >= self->next_scan)
    scan (self, FALSE);
  hw_attached_waits_poll (self->waits);
  return TRUE;
}

static void
drain (HwSource *source)
{
  WaitSource *self = (WaitSource *) source;
  g_autofree char *children = hw_procfs_describe_children (self->process->pid);

  if (source->recording->options->children && children != NULL &&
      g_strcmp0 (children, self->children) != 0)
    hw_builder_get_info (source->recording->builder)->lacks_data = TRUE;
}

static void
stop (HwSource *source)
{
  WaitSource *self = (WaitSource *) source;

  scan (self, FALSE);
  hw_attached_waits_end_all (self->waits, hw_recording_now (source->recording));
}

static void
free_source (HwSource *source)
{
  WaitSource *self = (WaitSource *) source;

  hw_attached_waits_free (self->waits);
  g_hash_table_unref (self->threads);
  g_free (self->children);
  g_free (self);
}

HwSourceNew hw_wait_source_new;

HwSource *
hw_wait_source_new (HwRecording *recording)
{
  static const HwSourceClass class = {
    .connect = connect_to,
    .receive = receive,
    .drain = drain,
    .stop = stop,
    .free = free_source,
    .poll = poll_threads,
  };
  WaitSource *self = g_new0 (WaitSource, 1);

  self->source = (HwSource){ &class, recording };
  self->waits = hw_attached_waits_new (recording);
  self->threads = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return &self->source;
}
