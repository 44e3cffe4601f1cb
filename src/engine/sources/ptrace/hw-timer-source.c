/* Samples a program that cannot load the agent, where the kernel sampler is not allowed: the tracer
 * follows it, and gives each of its threads a timer. */

#include "config.h"

#include "engine/process/hw-copy-walker.h"
#include "engine/recording/hw-source.h"
#include "engine/sources/agent/ticks/hw-tick-account.h"
#include "engine/sources/ptrace/hw-stopper.h"

#include <glib/gi18n.h>

#define NOTABLE_IN_STEP (80 * HW_MILLISECOND)
#define NOTABLE_MISSED (200 * HW_MILLISECOND)

typedef struct {
  gint64 cpu;
  HwTickAccount ticks;
} Thread;

typedef struct {
  HwSource source;
  HwCopyWalker *walker;
  HwStopper *stopper;
  GHashTable *threads; /* the living ones that have samples, by id */
  guint32 left_row;    /* of a process that the tracer let go of, or HW_NONE */
  gint64 cpu;          /* that the tracer has told of */
  gint64 missed_cpu;
  gint64 used_cpu; /* once all of the program has exited */
} TimerSource;

static void
free_thread (gpointer data)
{
  hw_tick_account_clear (&((Thread *) data)->ticks);
  g_free (data);
}

static gboolean
prepare (HwSource *source, HwPlan *plan, GError **error)
{
  TimerSource *self = (TimerSource *) source;
  HwRecording *recording = source->recording;

  if (!hw_stopper_check_start (error)) {
    if (plan->why_no_agent != NULL)
      g_prefix_error (error, "%s ", plan->why_no_agent);
    return FALSE;
  }

  self->stopper = hw_stopper_new (recording->options,
                                  hw_builder_get_info (recording->builder)->interval, error);
  if (self->stopper != NULL)
    plan->tracer = hw_stopper_get_tracer (self->stopper);
  return self->stopper != NULL;
}

static void
receive (HwSource *source, HwDelivery *delivery)
{
  const HwControl *control = &delivery->packet.control;

  if (control->type == HW_CONTROL_STARTED) {
    source->recording->has_data = TRUE;
    hw_builder_get_info (source->recording->builder)->sampler = g_strdup ("ptrace");
  } else if (control->type == HW_CONTROL_ALL_EXITED) {
    ((TimerSource *) source)->used_cpu = (gint64) control->exit.cpu;
  }
}

static void
add_marked (TimerSource *self, gint64 time, guint32 row, const char *marker, gint64 cpu)
{
  HwRecording *recording = self->source.recording;

  if (cpu > 0)
    hw_recording_add_times (recording, time, row,
                            hw_builder_intern_marker (recording->builder, marker),
                            &(HwTimes){ .cpu = cpu });
}

static void
settle (TimerSource *self, Thread *thread, gboolean all)
{
  HwRecording *recording = self->source.recording;
  gint64 change = hw_tick_account_settle (&thread->ticks, recording, all);

  hw_builder_get_info (recording->builder)->in_step_cpu += change;
}

static void
end_thread (TimerSource *self, guint32 tid)
{
  Thread *thread = g_hash_table_lookup (self->threads, GUINT_TO_POINTER (tid));

  if (thread != NULL)
    settle (self, thread, TRUE);
  g_hash_table_remove (self->threads, GUINT_TO_POINTER (tid));
}

static void
read_sample (TimerSource *self, HwProcess *process, const HwStop *stop, gint64 time)
{
  HwRecording *recording = self->source.recording;
  Thread *thread = g_hash_table_lookup (self->threads, GUINT_TO_POINTER (stop->tid));
  HwTickSample sample = {
    .time = time, .owed = stop->cpu, .seen = stop->seen, .slept = stop->slept
  };
  gboolean truncated;
  HwStackCopy copy;
  guint32 row, stack;

  if (thread == NULL)
    g_hash_table_insert (self->threads, GUINT_TO_POINTER (stop->tid), thread = g_new0 (Thread, 1));
  sample.cpu = thread->cpu += stop->cpu;
  if (hw_recording_was_paused (recording, time))
    return;

  hw_thread_table_rename (process->threads, stop->tid, stop->name, FALSE);
  row = hw_thread_table_get_row (process->threads, stop->tid);
  hw_stop_get_copy (stop, &copy);
  stack = hw_copy_walker_intern_stack (self->walker, process, &copy, time, &truncated);

  hw_tick_account_weigh (&thread->ticks, &sample);
  add_marked (self, MAX (time - sample.weight, 0), row, HW_NAME_UNSAMPLED,
              sample.owed - sample.weight);
  hw_builder_get_info (recording->builder)->in_step_cpu += sample.owed - sample.weight;
  hw_recording_add_sample (recording, time, row, stack, sample.weight, truncated);
  hw_tick_account_add (&thread->ticks, recording, &sample, row, stack);
}

static void
note_unrecorded (TimerSource *self, HwProcess *process, const HwStop *stop)
{
  HwRecording *recording = self->source.recording;
  g_autofree char *name = g_utf8_make_valid (stop->name, -1);

  hw_builder_get_info (recording->builder)->lacks_data = TRUE;
  if (stop->kind == HW_STOP_REFUSED) {
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _ ("A thread of “%s” could not be given a timer: %s. Its time is under [unsampled]. The program may have a seccomp filter, be undumpable, or have reached “ulimit -i”."),
        name, g_strerror (stop->refusal));
    return;
  }

  self->left_row = hw_thread_table_get_row (process->threads, stop->tid);
  hw_recording_say (
      recording, HW_MESSAGE_WARNING,
      stop->kind == HW_STOP_GAINS_RIGHTS
          ? _ ("“%s” and its children were not recorded, because it is set-uid or gains other rights, which it would lose while traced.")
      : stop->kind == HW_STOP_USES_PTRACE
          ? _ ("“%s” and its children were not recorded, because it needs ptrace for itself, as a debugger or LeakSanitizer does. Use the kernel sampler.")
          : _ ("“%s” and its children were not recorded, because Hotwick may not look into it. If it is set-uid, it ran without those rights."),
      name);
}

static void
note_program (HwRecording *recording, HwProcess *process, const HwStop *stop, gint64 time)
{
  const HwProcess *parent = hw_process_table_find (recording->processes, stop->parent);

  hw_lineage_begin (process, stop->parent, time);
  if (parent != NULL)
    hw_lineage_set_command (
        recording->lineage, process,
        hw_builder_get_string (recording->builder,
                               hw_thread_table_get_process (parent->threads)->command));
  else
    hw_lineage_look_up (recording->lineage, process);
  if (hw_lineage_has_room (recording->lineage))
    hw_thread_table_get_process_row (process->threads);
}

static void
read_stop (TimerSource *self, const HwStop *stop)
{
  HwRecording *recording = self->source.recording;
  gint64 time = hw_recording_convert_time (recording, stop->time);
  HwProcess *process =
      stop->kind == HW_STOP_PROGRAM_STARTED
          ? hw_process_table_exec (recording->processes, stop->pid, stop->name, time, FALSE)
          : hw_process_table_get (recording->processes, stop->pid);

  self->cpu += stop->cpu;
  switch (stop->kind) {
  case HW_STOP_PROGRAM_STARTED:
    end_thread (self, stop->tid);
    hw_process_reset_space (process, NULL);
    note_program (recording, process, stop, time);
    G_GNUC_FALLTHROUGH;
  case HW_STOP_THREAD_STARTED:
    hw_thread_table_start (process->threads, stop->tid,
                           hw_builder_intern_string (recording->builder, stop->name, -1), time);
    break;
  case HW_STOP_MAPS:
    hw_address_space_set_maps (hw_process_get_space (process), (const char *) stop->bytes);
    break;
  case HW_STOP_SAMPLE:
    read_sample (self, process, stop, time);
    break;
  case HW_STOP_UNSAMPLED:
  case HW_STOP_MISSED:
    add_marked (self, time, hw_thread_table_get_row (process->threads, stop->tid),
                HW_NAME_UNSAMPLED, stop->cpu);
    if (stop->kind == HW_STOP_MISSED)
      self->missed_cpu += stop->cpu;
    else
      hw_recording_say (
          recording, HW_MESSAGE_WARNING, "%s",
          _ ("No samples were taken while Hotwick was suspended or could not keep up. That time is under [unsampled]."));
    break;
  case HW_STOP_THREAD_ENDED:
    end_thread (self, stop->tid);
    hw_thread_table_end (process->threads, stop->tid, time);
    hw_thread_table_forget_ended (process->threads, time);
    if (stop->tid == stop->pid) {
      hw_lineage_end (process, stop->status, time);
      hw_process_table_remove (recording->processes, stop->pid);
    }
    break;
  default:
    note_unrecorded (self, process, stop);
    break;
  }
}

static void
take_stops (TimerSource *self, gboolean all)
{
  HwRecording *recording = self->source.recording;
  HwInfo *info = hw_builder_get_info (recording->builder);
  GHashTableIter iter;
  gpointer thread;
  HwStop *stop;

  while ((stop = all ? hw_stopper_take_last (self->stopper) : hw_stopper_take (self->stopper)) !=
         NULL) {
    read_stop (self, stop);
    g_free (stop);
  }
  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, &thread))
    settle (self, thread, all);

  if (info->in_step_cpu > MAX (NOTABLE_IN_STEP, self->cpu / 10))
    hw_tick_account_warn (recording, info->command[0]);
  info->lacks_data |= hw_stopper_has_failed (self->stopper);
  if (hw_stopper_has_failed (self->stopper))
    hw_recording_say (recording, HW_MESSAGE_WARNING, "%s",
                      _ ("The samples end early, because Hotwick’s tracer process was killed."));
}

static void
drain (HwSource *source)
{
  take_stops ((TimerSource *) source, FALSE);
}

static void
stop (HwSource *source)
{
  TimerSource *self = (TimerSource *) source;
  HwRecording *recording = source->recording;
  const HwOptions *options = recording->options;

  take_stops (self, TRUE);
  if (self->left_row != HW_NONE && options->children && options->threads &&
      !hw_stopper_has_failed (self->stopper))
    add_marked (self, hw_recording_now (recording), self->left_row, HW_NAME_NOT_RECORDED,
                self->used_cpu - self->cpu);
  if (self->missed_cpu > MAX (NOTABLE_MISSED, self->cpu / 4))
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _ ("%.1f s of the %.1f s of CPU time used is under [unsampled]. The timer misses threads and processes that run for less than a tick of the kernel, or that block its signal."),
        (double) self->missed_cpu / HW_SECOND, (double) self->cpu / HW_SECOND);
  g_clear_pointer (&self->stopper, hw_stopper_free);
}

static void
free_source (HwSource *source)
{
  TimerSource *self = (TimerSource *) source;

  g_clear_pointer (&self->stopper, hw_stopper_free);
  g_hash_table_unref (self->threads);
  hw_copy_walker_free (self->walker);
  g_free (self);
}

HwSourceNew hw_timer_source_new;

HwSource *
hw_timer_source_new (HwRecording *recording)
{
  static const HwSourceClass class = {
    .prepare = prepare,
    .receive = receive,
    .drain = drain,
    .stop = stop,
    .free = free_source,
  };
  TimerSource *self;

  if (recording->options->target.kind != HW_TARGET_PROGRAM)
    return NULL;

  self = g_new0 (TimerSource, 1);
  self->source = (HwSource){ &class, recording };
  self->walker =
      hw_copy_walker_new (recording->builder, recording->symbolizer, recording->options->depth);
  self->threads = g_hash_table_new_full (NULL, NULL, NULL, free_thread);
  self->left_row = HW_NONE;
  return &self->source;
}
