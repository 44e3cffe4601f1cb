/* The part of a reader that keeps the threads, their samples and the account of their CPU time. */

#include "config.h"

#include "engine/base/hw-host.h"
#include "engine/record/hw-agent-reader-private.h"
#include "engine/record/hw-clock.h"
#include "engine/record/wait/hw-wait-reader.h"

#include <glib/gi18n.h>

/* Unsampled time beyond this has a cause that the user should hear of. */
#define NOTABLE_GAP (200 * HW_MILLISECOND)
#define NOTABLE_IN_STEP (40 * HW_MILLISECOND)

void
hw_agent_thread_free (gpointer data)
{
  HwAgentThread *thread = data;

  hw_tick_account_clear (&thread->ticks);
  g_array_unref (thread->stacks);
  g_free (thread);
}

static HwThread *
edit_thread (HwAgentReader *self, const HwAgentThread *thread)
{
  return hw_builder_edit (self->recording->builder, HW_TABLE_THREADS, thread->row);
}

HwAgentThread *
hw_agent_reader_intern_thread (HwAgentReader *self, guint32 tid)
{
  HwAgentThread *thread = g_hash_table_lookup (self->threads, GUINT_TO_POINTER (tid));
  HwThread row = {
    .start = hw_recording_now (self->recording), .end = -1, .process = self->process, .tid = tid
  };

  if (thread != NULL)
    return thread;

  thread = g_new (HwAgentThread, 1);
  *thread = self->first_tid == 0 ? self->first : (HwAgentThread){ .row = HW_NONE };
  thread->stacks = g_array_new (FALSE, FALSE, sizeof (guint32));
  if (thread->row == HW_NONE)
    thread->row = hw_builder_add (self->recording->builder, HW_TABLE_THREADS, &row);
  else
    edit_thread (self, thread)->end = -1;

  if (self->first_tid == 0) {
    self->first_tid = tid;
    self->first.row = thread->row;
  }
  g_hash_table_insert (self->threads, GUINT_TO_POINTER (tid), thread);
  g_hash_table_insert (self->thread_rows, GUINT_TO_POINTER (tid),
                       GUINT_TO_POINTER (thread->row + 1));
  return thread;
}

guint32
hw_agent_reader_get_thread_row (HwAgentReader *self, guint32 tid)
{
  gpointer row = g_hash_table_lookup (self->thread_rows, GUINT_TO_POINTER (tid));

  return row != NULL ? GPOINTER_TO_UINT (row) - 1 : hw_agent_reader_intern_thread (self, tid)->row;
}

/* Moves the thread's account up to @cpu, and returns by how much. */
static gint64
advance (HwAgentReader *self, HwAgentThread *thread, gint64 cpu)
{
  gint64 step = MAX (cpu - thread->cpu, 0);

  thread->cpu += step;
  self->cpu += step;
  if (thread->row == self->first.row)
    self->first.cpu = thread->cpu;
  return step;
}

static void
warn_of_gap (HwAgentReader *self)
{
  if (self->recording->cpu_metric != HW_NONE && self->memory.shared->lost_samples == 0)
    hw_recording_say (
        self->recording, HW_MESSAGE_WARNING,
        _ ("Part of “%s” ran without being sampled, and its time is under [unsampled]. It started threads, or blocked signals, without going through the C library."),
        self->name);
}

static void
count_in_step (HwAgentReader *self, gint64 cpu)
{
  if (cpu <= 0 || self->recording->cpu_metric == HW_NONE)
    return;

  self->in_step_cpu += cpu;
  hw_builder_get_info (self->recording->builder)->in_step_cpu += cpu;
  if (self->in_step_cpu > NOTABLE_IN_STEP && self->in_step_cpu > self->cpu / 20)
    hw_recording_say (
        self->recording, HW_MESSAGE_WARNING,
        _ ("“%s” runs in step with the kernel’s tick, so the timer cannot tell where some of its time went. That time is under [unsampled]. The kernel sampler can: record it again with “hotwick-cli record --ask-rights”."),
        self->name);
}

static void
add_unsampled (HwAgentReader *self, gint64 time, guint32 row, gint64 cpu)
{
  HwTimes times = { .cpu = cpu };
  guint32 stack;

  if (cpu <= 0 || self->recording->cpu_metric == HW_NONE)
    return;

  stack = hw_recording_intern_marker (self->recording, HW_NAME_UNSAMPLED);
  hw_wait_reader_weigh (self, 0, stack, &times);
  hw_recording_add_times (self->recording, time, row, stack, &times);
}

static void
account_gap (HwAgentReader *self, HwAgentThread *thread, gint64 time, gint64 cpu, gboolean expected)
{
  gint64 interval = self->memory.settings.interval;
  gint64 gap = advance (self, thread, cpu);

  add_unsampled (self, time, thread->row, gap);
  if (!expected && gap > NOTABLE_GAP + 4 * interval)
    warn_of_gap (self);
}

/* Nothing can have used more CPU time than the machine has had since it started. */
static gboolean
is_plausible_cpu (HwAgentReader *self, guint64 cpu)
{
  return cpu <= (guint64) (self->recording->origin + hw_recording_now (self->recording));
}

gboolean
hw_agent_reader_read_thread (HwAgentReader *self, const HwThreadRecord *record)
{
  gint64 time = hw_recording_convert_time (self->recording, record->time);
  HwAgentThread *thread;

  if (record->tid == 0 || !is_plausible_cpu (self, record->cpu))
    return FALSE;

  thread = hw_agent_reader_intern_thread (self, record->tid);
  if (record->record.type == HW_RECORD_THREAD_CLOCK) {
    advance (self, thread, (gint64) record->cpu);
  } else if (record->record.type == HW_RECORD_THREAD_START) {
    HwThread *row = edit_thread (self, thread);

    row->start = MIN (row->start, time);
    account_gap (self, thread, time, (gint64) record->cpu, TRUE);
    hw_wait_reader_start_thread (self, record->tid, time, (gint64) record->cpu);
  } else {
    gboolean missed = (record->flags & HW_THREAD_MISSED_TICKS) != 0;
    gint64 gap = (gint64) record->cpu - thread->cpu;
    HwThread *row = edit_thread (self, thread);

    row->start = MIN (row->start, time);
    row->end = time;
    account_gap (self, thread, time, (gint64) record->cpu, missed);
    count_in_step (self, (missed ? gap : 0) +
                             hw_tick_account_settle (&thread->ticks, self->recording, TRUE));
    hw_wait_reader_end_thread (self, record->tid, time, (gint64) record->cpu);
    g_hash_table_remove (self->threads, GUINT_TO_POINTER (record->tid));
  }
  return TRUE;
}

static guint32
intern_stack (HwAgentReader *self, HwAgentThread *thread, const HwSampleRecord *record, gint64 time)
{
  guint32 stack = HW_NONE;

  if (record->n_kept > 0)
    stack = g_array_index (thread->stacks, guint32, record->n_kept - 1);
  else if ((record->thread.flags & HW_SAMPLE_TRUNCATED) != 0)
    stack = hw_recording_intern_marker (self->recording, HW_NAME_TRUNCATED);

  g_array_set_size (thread->stacks, record->n_kept + record->n_frames);
  for (guint32 i = 0; i < record->n_frames; i++) {
    guint32 frame =
        hw_agent_reader_intern_frame (self, record->frames[record->n_frames - 1 - i], time);

    stack = hw_symbolizer_extend_stack (self->recording->symbolizer, stack, frame);
    g_array_index (thread->stacks, guint32, record->n_kept + i) = stack;
  }
  return stack;
}

static void
add_sample (HwAgentReader *self, guint32 tid, guint32 row, gint64 time, guint32 stack,
            HwTimes *times)
{
  hw_wait_reader_weigh (self, tid, stack, times);
  hw_recording_add_times (self->recording, time, row, stack, times);
}

static void
add_tick_sample (HwAgentReader *self, HwAgentThread *thread, const HwSampleRecord *record,
                 gint64 time, guint32 stack, HwTimes *times)
{
  HwTickSample sample = {
    .time = time,
    .cpu = thread->cpu,
    .owed = times->cpu,
    .seen = (gint64) MIN (record->seen, (guint64) hw_recording_now (self->recording)),
    .slept = (record->thread.flags & HW_SAMPLE_AFTER_SLEEP) != 0,
  };

  hw_tick_account_weigh (&thread->ticks, &sample);
  add_unsampled (self, MAX (time - sample.weight, 0), thread->row, sample.owed - sample.weight);
  count_in_step (self, sample.owed - sample.weight);
  times->cpu = sample.weight;
  add_sample (self, record->thread.tid, thread->row, time, stack, times);
  hw_tick_account_add (&thread->ticks, self->recording, &sample, thread->row, stack);
}

gboolean
hw_agent_reader_read_sample (HwAgentReader *self, const HwSampleRecord *record)
{
  gint64 time = hw_recording_convert_time (self->recording, record->thread.time);
  guint64 depth = (guint64) record->n_kept + record->n_frames;
  gint64 cpu = (gint64) record->thread.cpu;
  HwTimes times = {
    .cpu = (gint64) record->weight,
    .n_samples = 1,
    .truncated = (record->thread.flags & HW_SAMPLE_TRUNCATED) != 0,
  };
  HwAgentThread *thread;
  guint32 stack;

  if (record->thread.record.size != sizeof *record + record->n_frames * sizeof (HwFrameWord) ||
      depth == 0 || depth > self->memory.settings.depth || record->thread.tid == 0 ||
      !is_plausible_cpu (self, record->thread.cpu) || record->weight > record->thread.cpu)
    return FALSE;

  thread = hw_agent_reader_intern_thread (self, record->thread.tid);
  if (record->n_kept > thread->stacks->len)
    return FALSE;

  account_gap (self, thread, time, cpu - (gint64) record->weight, FALSE);
  advance (self, thread, cpu);
  stack = intern_stack (self, thread, record, time);
  if ((record->thread.flags & HW_SAMPLE_BY_TICK) != 0 && self->recording->cpu_metric != HW_NONE &&
      !hw_recording_was_paused (self->recording, time))
    add_tick_sample (self, thread, record, time, stack, &times);
  else
    add_sample (self, record->thread.tid, thread->row, time, stack, &times);
  self->n_samples++;
  return TRUE;
}

gboolean
hw_agent_reader_read_thread_name (HwAgentReader *self, const HwTextRecord *record)
{
  HwString name = hw_builder_intern_string (self->recording->builder, record->text, -1);

  if (record->number != 0 &&
      !hw_agent_reader_intern_thread (self, record->number)->has_managed_name)
    edit_thread (self, hw_agent_reader_intern_thread (self, record->number))->name = name;
  return record->number != 0;
}

void
hw_agent_reader_settle_ticks (HwAgentReader *self, gboolean all)
{
  GHashTableIter iter;
  HwAgentThread *thread;

  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    count_in_step (self, hw_tick_account_settle (&thread->ticks, self->recording, all));
}

/* A process that is killed cannot say how much it has used. */
void
hw_agent_reader_read_clocks (HwAgentReader *self)
{
  const HwProcessInfo *process =
      hw_builder_get (self->recording->builder, HW_TABLE_PROCESSES, self->process);
  gint64 clock, seen;

  if (self->recording->cpu_metric == HW_NONE || self->recording->options->pid != 0 ||
      hw_host_is_outside ())
    return;

  clock = hw_clock_read (hw_clock_for_process (process->pid, FALSE));
  seen = hw_clock_read (hw_clock_for_process (process->pid, TRUE));
  if (clock > self->clock) {
    self->clock = clock;
    self->missed_clock = clock - seen;
  }
}

/* Threads that were alive at the exit, or that the agent never saw, leave a remainder. */
void
hw_agent_reader_account_remainder (HwAgentReader *self, guint64 exit_cpu, gint64 end)
{
  gint64 n_processors = hw_builder_get_info (self->recording->builder)->n_processors;
  gint64 remainder;

  if (!self->recording->options->threads || self->first.row == HW_NONE ||
      exit_cpu <= (guint64) self->cpu || !is_plausible_cpu (self, exit_cpu / n_processors))
    return;

  remainder = (gint64) exit_cpu - self->cpu;
  self->cpu += remainder;
  add_unsampled (self, end, self->first.row, remainder);
  if (remainder > NOTABLE_IN_STEP && self->missed_clock - self->in_step_cpu > remainder / 2)
    count_in_step (self, remainder);
  else if (remainder > NOTABLE_GAP && remainder > self->cpu / 4)
    warn_of_gap (self);
}

void
hw_agent_reader_end_threads (HwAgentReader *self, gint64 end)
{
  GHashTableIter iter;
  gpointer thread;

  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, &thread)) {
    HwThread *row = edit_thread (self, thread);

    row->end = MAX (row->start, end);
  }
}
