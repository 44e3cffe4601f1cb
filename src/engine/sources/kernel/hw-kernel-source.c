/* Samples through the kernel, for programs that have no agent: static ones, running ones, and the
 * whole system. It follows their threads and mappings, and keeps only each sample's stack id. */

#include "config.h"

#include "engine/base/hw-error.h"
#include "engine/linux/hw-procfs.h"
#include "engine/linux/hw-rights.h"
#include "engine/process/hw-copy-walker.h"
#include "engine/process/hw-kernel-symbols.h"
#include "engine/process/hw-task-records.h"
#include "engine/recording/hw-source.h"
#include "engine/sources/kernel/hw-missed-time.h"
#include "engine/sources/kernel/hw-perf-events.h"
#include "engine/sources/wait/hw-attached-waits.h"

#include <glib/gi18n.h>

#define SWEEP_INTERVAL HW_SECOND
#define NOTABLE_SAMPLES 20
#define NOTABLE_CPU (200 * HW_MILLISECOND)

typedef struct {
  HwSource source;
  HwPerfEvents *events;
  HwProcessTable *processes;
  HwCopyWalker *walker;
  HwKernelSymbols *symbols; /* NULL unless kernel frames are shown */
  HwMissedTime *missed;     /* NULL for the whole system, whose events miss no thread */
  HwAttachedWaits *waits;   /* NULL outside wall-clock mode */
  /* The helper's events for a program follow all that we start. These are the ids of the processes
   * that they have told of, each with whether it is the program's. NULL for other events. */
  GHashTable *is_ours;
  guint32 target;
  gint64 n_python; /* samples of Python, and those of them whose frames were not read */
  gint64 n_python_missed;
  gint64 next_sweep;
  gint64 used_cpu; /* by a program that we started, once all of it has exited */
} KernelSource;

static HwProcess *
get_process (KernelSource *self, guint32 pid)
{
  return hw_process_table_get (self->processes, pid);
}

static gboolean
is_foreign (KernelSource *self, guint32 pid)
{
  gpointer is_ours;

  return self->is_ours != NULL &&
         g_hash_table_lookup_extended (self->is_ours, GUINT_TO_POINTER (pid), NULL, &is_ours) &&
         !is_ours;
}

static gboolean
is_wanted (KernelSource *self, guint32 pid, guint32 tid)
{
  const HwOptions *options = self->source.recording->options;

  return pid != 0 && pid != G_MAXUINT32 && (options->threads || tid == pid) &&
         (options->children || options->target.kind == HW_TARGET_SYSTEM || pid == self->target) &&
         !is_foreign (self, pid);
}

/* Returns HW_NONE for a thread that is not to be recorded. */
static guint32
get_row (gpointer data, guint32 pid, guint32 tid)
{
  KernelSource *self = data;

  return is_wanted (self, pid, tid)
             ? hw_thread_table_get_row (get_process (self, pid)->threads, tid)
             : HW_NONE;
}

static gboolean
connect_to (HwSource *source, const HwPlan *plan, guint32 supervisor, GError **error)
{
  KernelSource *self = (KernelSource *) source;
  const HwOptions *options = source->recording->options;
  static const HwPerfScope scopes[] = {
    [HW_TARGET_PROGRAM] = HW_PERF_NEXT_PROGRAM,
    [HW_TARGET_PROCESS] = HW_PERF_PROCESS,
    [HW_TARGET_SYSTEM] = HW_PERF_SYSTEM,
  };
  const HwTarget *target = &options->target;
  HwPerfRequest request = {
    .scope = scopes[target->kind],
    .pid = target->kind == HW_TARGET_PROCESS ? target->pid : supervisor,
    .interval = (guint64) options->interval_us * 1000,
    .kernel_frames = options->kernel,
    .ring_size = (gsize) options->buffer_mib << 20,
    .grant = options->grant,
    .max_frames = options->depth,
  };

  if (self->waits != NULL && !hw_attached_waits_check (target->pid, error))
    return FALSE;
  self->events = hw_perf_events_open (&request, error);
  if (self->events == NULL) {
    if (plan->why_no_agent != NULL)
      g_prefix_error (error, "%s ", plan->why_no_agent);
    return FALSE;
  }

  if (target->kind != HW_TARGET_SYSTEM)
    self->missed = hw_missed_time_new (source->recording, self->events, get_row, self);
  if (target->kind == HW_TARGET_PROGRAM && options->grant != NULL) {
    self->is_ours = g_hash_table_new (NULL, NULL);
    g_hash_table_insert (self->is_ours, GUINT_TO_POINTER (supervisor), GINT_TO_POINTER (FALSE));
    hw_missed_time_attach (self->missed, supervisor);
  }

  /* While the process is surely still there. */
  if (target->kind == HW_TARGET_PROCESS) {
    hw_missed_time_attach (self->missed, target->pid);
    hw_process_get_space (get_process (self, target->pid));
    hw_lineage_look_up (source->recording->lineage, get_process (self, target->pid));
    hw_thread_table_get_process_row (get_process (self, target->pid)->threads);
  }
  return TRUE;
}

/* Those that start later are in the events' records. */
static void
follow_first_waits (KernelSource *self, guint32 pid)
{
  g_autoptr (GArray) tids = hw_procfs_list_threads (pid);

  for (guint i = 0; i < tids->len; i++) {
    guint32 tid = g_array_index (tids, guint32, i);
    gint64 cpu = hw_procfs_get_thread_cpu (pid, tid);

    if (cpu >= 0 && is_wanted (self, pid, tid))
      hw_attached_waits_start_thread (self->waits, get_process (self, pid), tid, 0, cpu);
  }
}

static void
start (KernelSource *self)
{
  HwRecording *recording = self->source.recording;
  HwRights rights = hw_rights_read ();

  recording->has_data = TRUE;
  hw_builder_get_info (recording->builder)->sampler = g_strdup ("kernel");
  if (self->waits != NULL)
    follow_first_waits (self, self->target);

  if (!hw_perf_events_see_kernel (self->events))
    hw_recording_say (
        recording, HW_MESSAGE_WARNING, "%s",
        _ ("Time in system calls and page faults is under [kernel, not sampled], because the kernel sampler may see only user code. To see who spent it, run hotwick-cli with sudo, or run “sudo sysctl kernel.perf_event_paranoid=1”."));
  if (recording->options->kernel &&
      (self->symbols = hw_kernel_symbols_new (
           recording->builder, hw_grant_take_symbols (recording->options->grant))) == NULL)
    hw_recording_say (recording, HW_MESSAGE_WARNING, _ ("Cannot show the kernel’s frames: %s"),
                      hw_rights_explain_kernel_names (&rights));
}

static void
receive (HwSource *source, HwDelivery *delivery)
{
  KernelSource *self = (KernelSource *) source;

  if (delivery->packet.control.type == HW_CONTROL_STARTED) {
    self->target = delivery->packet.control.pid;
    start (self);
  } else if (delivery->packet.control.type == HW_CONTROL_ALL_EXITED) {
    self->used_cpu = (gint64) delivery->packet.control.exit.cpu;
  }
}

static guint32
add_kernel_frames (KernelSource *self, guint32 stack, const HwPerfSample *sample)
{
  for (guint64 i = sample->n_kernel_frames; i-- > 0;) {
    guint64 address = sample->kernel_frames[i];
    gboolean is_innermost = i == 0 || sample->kernel_frames[i - 1] >= PERF_CONTEXT_MAX;

    if (address < PERF_CONTEXT_MAX)
      stack = hw_builder_intern_stack (
          self->source.recording->builder, stack,
          hw_kernel_symbols_get_frame (self->symbols, address - !is_innermost));
  }
  return stack;
}

static void
read_sample (KernelSource *self, gint64 time, const HwPerfSample *sample)
{
  HwRecording *recording = self->source.recording;
  guint32 row = get_row (self, sample->pid, sample->tid);
  gint64 cpu = (gint64) recording->options->interval_us * 1000;
  HwTimes times = { cpu, cpu, 1 };
  guint32 stack = HW_NONE;

  if (row == HW_NONE)
    return;

  if (sample->user.python != NULL && sample->user.python->build == HW_PYTHON_KNOWN) {
    self->n_python++;
    self->n_python_missed += sample->user.python->state == HW_PYTHON_STACK_MISSED;
  }
  if (sample->in_kernel ? hw_process_has_stack (get_process (self, sample->pid), &sample->user)
                        : sample->user.arch != NULL)
    stack = hw_copy_walker_intern_stack (self->walker, get_process (self, sample->pid),
                                         &sample->user, time, &times.truncated);
  if (self->symbols != NULL)
    stack = add_kernel_frames (self, stack, sample);
  if (stack == HW_NONE)
    stack = hw_builder_intern_marker (recording->builder, HW_NAME_KERNEL);

  if (self->waits != NULL)
    times.wall = hw_attached_waits_weigh (self->waits, sample->pid, sample->tid, stack, time, cpu);
  hw_recording_add_times (recording, time, row, stack, &times);
}

static void
follow_ownership (KernelSource *self, const struct perf_event_header *record)
{
  gconstpointer whole = record;
  const HwTaskRecord *task = whole;
  const HwCommRecord *name = whole;

  if (record->type == PERF_RECORD_FORK)
    g_hash_table_insert (self->is_ours, GUINT_TO_POINTER (task->pid),
                         GINT_TO_POINTER (!is_foreign (self, task->parent_pid)));
  /* The events begin at an exec(), so one with no fork before it is of a child of our own. */
  else if (hw_task_record_is_exec (record) &&
           (name->pid == self->target ||
            !g_hash_table_contains (self->is_ours, GUINT_TO_POINTER (name->pid))))
    g_hash_table_insert (self->is_ours, GUINT_TO_POINTER (name->pid),
                         GINT_TO_POINTER (name->pid == self->target));
}

/* A program's processes are listed even if they get no sample. */
static void
follow_lineage (KernelSource *self, const struct perf_event_header *record)
{
  HwLineage *lineage = self->source.recording->lineage;
  const HwTaskRecord *task = (gconstpointer) record;
  const HwCommRecord *name = (gconstpointer) record;

  if (self->source.recording->options->target.kind == HW_TARGET_SYSTEM)
    return;
  if (record->type == PERF_RECORD_FORK && task->pid == task->tid &&
      is_wanted (self, task->pid, task->pid) && hw_lineage_has_room (lineage)) {
    hw_thread_table_get_process_row (get_process (self, task->pid)->threads);
  } else if (hw_task_record_is_exec (record) && is_wanted (self, name->pid, name->pid)) {
    hw_lineage_look_up (lineage, get_process (self, name->pid));
    if (hw_lineage_has_room (lineage))
      hw_thread_table_get_process_row (get_process (self, name->pid)->threads);
  }
}

/* Takes the place of hw_task_record_apply(), which may replace a process that is being polled. */
static void
apply_with_waits (KernelSource *self, const struct perf_event_header *record, gint64 time)
{
  const HwTaskRecord *task = (gconstpointer) record;
  const HwCommRecord *name = (gconstpointer) record;
  gboolean is_exec = hw_task_record_is_exec (record);
  guint32 tid;
  gint64 cpu;

  if (!is_exec && record->type != PERF_RECORD_FORK && record->type != PERF_RECORD_EXIT) {
    hw_task_record_apply (record, self->processes, time);
    return;
  }

  tid = is_exec ? name->tid : task->tid;
  cpu = is_exec ? hw_attached_waits_get_cpu (self->waits, task->pid, tid) : 0;
  if (is_exec || (record->type == PERF_RECORD_FORK && task->pid != task->parent_pid))
    hw_attached_waits_end_process (self->waits, task->pid, time);
  else
    hw_attached_waits_end_thread (self->waits, task->pid, tid, time);
  hw_task_record_apply (record, self->processes, time);
  if (record->type != PERF_RECORD_EXIT && is_wanted (self, task->pid, tid))
    hw_attached_waits_start_thread (self->waits, get_process (self, task->pid), tid, time, cpu);
}

static void
forget_process (gpointer data, guint32 pid)
{
  KernelSource *self = data;

  if (self->waits != NULL)
    hw_attached_waits_end_process (self->waits, pid, hw_recording_now (self->source.recording));
  if (self->is_ours != NULL)
    g_hash_table_remove (self->is_ours, GUINT_TO_POINTER (pid));
}

static void
follow_missed_time (HwMissedTime *missed, gint64 time, const struct perf_event_header *record,
                    const HwPerfSample *sample)
{
  gconstpointer whole = record;
  const HwTaskRecord *task = whole;
  const HwCommRecord *name = whole;

  hw_missed_time_advance (missed, time);
  if (record->type == PERF_RECORD_SAMPLE)
    hw_missed_time_count_sample (missed, sample->pid, sample->tid, time);
  else if (record->type == PERF_RECORD_FORK)
    hw_missed_time_start_thread (missed, task->pid, task->tid, time);
  else if (hw_task_record_is_exec (record))
    hw_missed_time_start_thread (missed, name->pid, name->tid, time);
  else if (record->type == PERF_RECORD_EXIT)
    hw_missed_time_end_thread (missed, task->tid, time);
  else if (record->type == PERF_RECORD_THROTTLE || record->type == PERF_RECORD_UNTHROTTLE)
    hw_missed_time_note_loss (missed);
}

static void
read_record (gpointer data, guint64 monotonic, const struct perf_event_header *record,
             const HwPerfSample *sample)
{
  KernelSource *self = data;
  gint64 time = hw_recording_convert_time (self->source.recording, monotonic);

  if (self->missed != NULL)
    follow_missed_time (self->missed, time, record, sample);
  if (time >= self->next_sweep) {
    hw_process_table_sweep (self->processes, time, hw_recording_now (self->source.recording),
                            forget_process, self);
    self->next_sweep = time + SWEEP_INTERVAL;
  }

  switch (record->type) {
  case PERF_RECORD_SAMPLE:
    read_sample (self, time, sample);
    break;
  case PERF_RECORD_THROTTLE:
    hw_builder_get_info (self->source.recording->builder)->lacks_data |= self->missed == NULL;
    hw_recording_say (
        self->source.recording, HW_MESSAGE_WARNING, "%s",
        self->missed != NULL
            ? _ ("The kernel slowed the sampling down, so some time is under [unsampled]. Use a longer interval.")
            : _ ("The kernel slowed the sampling down, so the totals are too low. Use a longer interval."));
    break;
  default:
    if (self->is_ours != NULL)
      follow_ownership (self, record);
    if (self->waits != NULL)
      apply_with_waits (self, record, time);
    else
      hw_task_record_apply (record, self->processes, time);
    follow_lineage (self, record);
    break;
  }
}

static void
take_records (KernelSource *self, gboolean last)
{
  HwRecording *recording = self->source.recording;
  guint64 n_lost = hw_perf_events_drain (self->events, last, read_record, self);

  hw_builder_get_info (recording->builder)->lost_samples += (gint64) n_lost;
  if (n_lost == 0)
    return;

  /* News of mappings may have been among them. */
  hw_process_table_doubt_spaces (self->processes);
  if (self->missed != NULL)
    hw_missed_time_note_loss (self->missed);
  hw_recording_say (recording, HW_MESSAGE_WARNING, "%s %s",
                    self->missed != NULL
                        ? _ ("Samples were lost, and their time is under [unsampled].")
                        : _ ("Samples were lost, so the totals are too low."),
                    hw_perf_events_are_cramped (self->events)
                        ? _ ("Use a longer interval, or raise “ulimit -l” for larger buffers.")
                        : _ ("Use a longer interval, or give hotwick-cli a larger buffer size."));
}

static void
drain (HwSource *source)
{
  KernelSource *self = (KernelSource *) source;

  take_records (self, FALSE);
  if (self->missed != NULL)
    hw_missed_time_poll (self->missed);
}

static gboolean
poll_waits (HwSource *source)
{
  KernelSource *self = (KernelSource *) source;

  if (self->waits == NULL)
    return FALSE;
  take_records (self, FALSE);
  hw_attached_waits_poll (self->waits);
  return TRUE;
}

static void
add_missed_time (KernelSource *self)
{
  HwRecording *recording = self->source.recording;
  const HwOptions *options = recording->options;
  gboolean is_whole = options->children && options->threads && recording->pauses->len == 0;
  gint64 unsampled = hw_missed_time_finish (self->missed, is_whole ? self->used_cpu : 0);

  if (is_whole && self->used_cpu > 0 && unsampled > MAX (NOTABLE_CPU, self->used_cpu / 4) &&
      hw_builder_get_info (recording->builder)->lost_samples == 0)
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _ ("%.1f s of the %.1f s of CPU time used is under [unsampled]. The kernel sampler misses set-uid programs, and threads and processes that run for less than one interval."),
        (double) unsampled / HW_SECOND, (double) self->used_cpu / HW_SECOND);
}

static void
stop (HwSource *source)
{
  KernelSource *self = (KernelSource *) source;
  HwBuilder *builder = source->recording->builder;

  take_records (self, TRUE);
  if (self->waits != NULL)
    hw_attached_waits_end_all (self->waits, hw_recording_now (source->recording));
  if (self->missed != NULL)
    add_missed_time (self);
  if (hw_builder_get_info (builder)->truncated_samples * 100 > hw_builder_count_samples (builder))
    hw_recording_say (
        source->recording, HW_MESSAGE_WARNING, "%s",
        _ ("Some stacks are cut off. They run through code that cannot be unwound, or pass the innermost 64 KB that the kernel sampler sees; the agent has no such limit."));
  if (self->n_python_missed > MAX (self->n_python / 20, NOTABLE_SAMPLES))
    hw_recording_say (
        source->recording, HW_MESSAGE_WARNING, "%s",
        _ ("Some time is under [Python, not read], because threads had gone to sleep or moved on before their Python frames could be read. The agent and the ptrace sampler miss none."));
  g_clear_pointer (&self->missed, hw_missed_time_free);
  g_clear_pointer (&self->events, hw_perf_events_free);
}

static void
free_source (HwSource *source)
{
  KernelSource *self = (KernelSource *) source;

  g_clear_pointer (&self->missed, hw_missed_time_free);
  g_clear_pointer (&self->waits, hw_attached_waits_free);
  g_clear_pointer (&self->is_ours, g_hash_table_unref);
  g_clear_pointer (&self->events, hw_perf_events_free);
  g_clear_pointer (&self->symbols, hw_kernel_symbols_free);
  hw_copy_walker_free (self->walker);
  g_free (self);
}

HwSourceNew hw_kernel_source_new;

HwSource *
hw_kernel_source_new (HwRecording *recording)
{
  static const HwSourceClass class = {
    .connect = connect_to,
    .receive = receive,
    .drain = drain,
    .stop = stop,
    .free = free_source,
    .poll = poll_waits,
  };
  KernelSource *self = g_new0 (KernelSource, 1);

  self->source = (HwSource){ &class, recording };
  self->processes = recording->processes;
  if (recording->wall_metric != HW_NONE)
    self->waits = hw_attached_waits_new (recording);
  self->walker =
      hw_copy_walker_new (recording->builder, recording->symbolizer, recording->options->depth);
  return &self->source;
}
