#include "config.h"

#include "engine/sources/agent/hw-cpu-account.h"

#include "engine/base/hw-host.h"
#include "engine/linux/hw-clock.h"
#include "engine/sources/agent/hw-runtime-work.h"
#include "engine/sources/agent/ticks/hw-tick-account.h"

#include <glib/gi18n.h>

/* Unsampled time beyond this has a cause that the user should hear of. */
#define NOTABLE_GAP (200 * HW_MILLISECOND)
#define NOTABLE_IN_STEP (80 * HW_MILLISECOND)

typedef struct {
  guint32 tid;
  guint32 row;
  gint64 cpu;     /* accounted for up to here */
  GArray *stacks; /* the last sample's, for each depth from the root */
  HwTickAccount ticks;
} Thread;

struct _HwCpuAccount {
  HwAgentContext *agent;
  HwRecording *recording;
  HwAgentParts *parts;
  GHashTable *threads; /* the living ones, by id */

  gint64 cpu;
  gint64 first_cpu;    /* the first thread's part, which it takes through exec() */
  gint64 in_step_cpu;  /* the part that ticks could not attribute */
  gint64 clock;        /* the process's CPU time, as last read from outside, or 0 */
  gint64 missed_clock; /* how much of that the ticks did not see */
};

static void
free_thread (gpointer data)
{
  Thread *thread = data;

  hw_tick_account_clear (&thread->ticks);
  g_array_unref (thread->stacks);
  g_free (thread);
}

HwCpuAccount *
hw_cpu_account_new (HwAgentContext *agent, HwAgentParts *parts, const HwCpuAccount *previous)
{
  HwCpuAccount *self = g_new (HwCpuAccount, 1);

  *self = (HwCpuAccount){ agent, agent->recording, parts,
                          g_hash_table_new_full (NULL, NULL, NULL, free_thread) };
  if (previous != NULL) {
    self->cpu = previous->cpu;
    self->first_cpu = previous->first_cpu;
    self->in_step_cpu = previous->in_step_cpu;
  }
  return self;
}

void
hw_cpu_account_free (HwCpuAccount *self)
{
  g_hash_table_unref (self->threads);
  g_free (self);
}

gint64
hw_cpu_account_get_total (const HwCpuAccount *self)
{
  return self->cpu;
}

void
hw_cpu_account_skip (HwCpuAccount *self, gint64 cpu)
{
  self->cpu = MAX (self->cpu, cpu);
  if (cpu > 0)
    self->first_cpu = cpu;
}

static Thread *
intern_thread (HwCpuAccount *self, guint32 tid)
{
  Thread *thread = g_hash_table_lookup (self->threads, GUINT_TO_POINTER (tid));
  HwThreadTable *table = self->agent->process->threads;

  if (thread != NULL)
    return thread;

  hw_thread_table_note_alive (table, tid, hw_recording_now (self->recording));
  thread = g_new (Thread, 1);
  *thread = (Thread){ tid, hw_thread_table_get_row (table, tid),
                      .stacks = g_array_new (FALSE, FALSE, sizeof (guint32)) };
  if (self->agent->first_tid == 0) {
    self->agent->first_tid = tid;
    thread->cpu = self->first_cpu;
  }
  g_hash_table_insert (self->threads, GUINT_TO_POINTER (tid), thread);
  return thread;
}

/* Moves the thread's account up to @cpu, and returns by how much. */
static gint64
advance (HwCpuAccount *self, Thread *thread, gint64 time, gint64 cpu)
{
  gint64 step = MAX (cpu - thread->cpu, 0);

  thread->cpu += step;
  self->cpu += step;
  if (thread->tid == self->agent->first_tid)
    self->first_cpu = thread->cpu;
  if (step > 0)
    hw_agent_parts_thread (self->parts, HW_THREAD_RAN, thread->tid, time, thread->cpu);
  return step;
}

static void
warn_of_gap (HwCpuAccount *self)
{
  if (self->recording->cpu_metric != HW_NONE && self->agent->memory.shared->lost_samples == 0)
    hw_recording_say (
        self->recording, HW_MESSAGE_WARNING,
        _ ("Part of “%s” ran without being sampled, and its time is under [unsampled]. It started threads, or blocked signals, without going through the C library."),
        self->agent->name);
}

static void
count_in_step (HwCpuAccount *self, gint64 cpu)
{
  if (cpu == 0 || self->recording->cpu_metric == HW_NONE)
    return;

  self->in_step_cpu += cpu;
  hw_builder_get_info (self->recording->builder)->in_step_cpu += cpu;
  if (self->in_step_cpu > NOTABLE_IN_STEP && self->in_step_cpu > self->cpu / 10)
    hw_tick_account_warn (self->recording, self->agent->name);
}

static void
add_unsampled (HwCpuAccount *self, gint64 time, guint32 row, gint64 cpu)
{
  HwTimes times = { .cpu = cpu };
  guint32 stack;

  if (cpu <= 0 || self->recording->cpu_metric == HW_NONE)
    return;

  stack = hw_builder_intern_marker (self->recording->builder, HW_NAME_UNSAMPLED);
  hw_agent_parts_sample (self->parts, 0, stack, &times);
  hw_recording_add_times (self->recording, time, row, stack, &times);
}

static void
account_gap (HwCpuAccount *self, Thread *thread, gint64 time, gint64 cpu, gboolean expected)
{
  gint64 interval = self->agent->memory.settings.interval;
  gint64 gap = advance (self, thread, time, cpu);

  add_unsampled (self, time, thread->row, gap);
  if (!expected && gap > NOTABLE_GAP + 4 * interval)
    warn_of_gap (self);
}

/* Nothing can have used more CPU time than the machine has had since it started. */
static gboolean
is_plausible_cpu (HwCpuAccount *self, guint64 cpu)
{
  return cpu <= (guint64) (self->recording->origin + hw_recording_now (self->recording));
}

gboolean
hw_cpu_account_read_thread (HwCpuAccount *self, const HwThreadRecord *record)
{
  gint64 time = hw_recording_convert_time (self->recording, record->time),
         cpu = (gint64) record->cpu;
  gboolean missed = (record->flags & HW_THREAD_MISSED_TICKS) != 0;
  HwThreadTable *table = self->agent->process->threads;
  Thread *thread;

  if (record->tid == 0 || !is_plausible_cpu (self, record->cpu))
    return FALSE;

  thread = intern_thread (self, record->tid);
  if (record->record.type == HW_RECORD_THREAD_CLOCK) {
    advance (self, thread, time, cpu);
  } else if (record->record.type == HW_RECORD_THREAD_START) {
    hw_thread_table_note_alive (table, record->tid, time);
    account_gap (self, thread, time, cpu, TRUE);
    hw_agent_parts_thread (self->parts, HW_THREAD_STARTED, record->tid, time, cpu);
  } else {
    gint64 in_step = missed ? MAX (cpu - thread->cpu, 0) : 0;

    hw_thread_table_note_alive (table, record->tid, time);
    hw_thread_table_end (table, record->tid, time);
    account_gap (self, thread, time, cpu, missed);
    count_in_step (self, in_step + hw_tick_account_settle (&thread->ticks, self->recording, TRUE));
    hw_agent_parts_thread (self->parts, HW_THREAD_ENDED, record->tid, time, cpu);
    g_hash_table_remove (self->threads, GUINT_TO_POINTER (record->tid));
  }
  return TRUE;
}

static guint32
intern_stack (HwCpuAccount *self, Thread *thread, const HwSampleRecord *record, gint64 time)
{
  guint32 stack = HW_NONE;

  if (record->n_kept > 0)
    stack = g_array_index (thread->stacks, guint32, record->n_kept - 1);
  else if ((record->thread.flags & HW_SAMPLE_TRUNCATED) != 0)
    stack = hw_builder_intern_marker (self->recording->builder, HW_NAME_TRUNCATED);

  g_array_set_size (thread->stacks, record->n_kept + record->n_frames);
  for (guint32 i = 0; i < record->n_frames; i++) {
    guint32 frame =
        hw_agent_context_intern_frame (self->agent, record->frames[record->n_frames - 1 - i], time);

    stack = hw_symbolizer_extend_stack (self->recording->symbolizer, stack, frame);
    g_array_index (thread->stacks, guint32, record->n_kept + i) = stack;
  }
  stack = hw_agent_context_join_stack (self->agent, thread->tid, stack, &record->thread.flags);
  return hw_runtime_work_mark (self->recording->builder, stack, thread->row, record->thread.flags);
}

static void
add_sample (HwCpuAccount *self, guint32 tid, guint32 row, gint64 time, guint32 stack,
            HwTimes *times)
{
  hw_agent_parts_sample (self->parts, tid, stack, times);
  hw_recording_add_times (self->recording, time, row, stack, times);
}

static void
add_tick_sample (HwCpuAccount *self, Thread *thread, const HwSampleRecord *record, gint64 time,
                 guint32 stack, HwTimes *times)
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
hw_cpu_account_read_sample (HwCpuAccount *self, const HwSampleRecord *record)
{
  gint64 time = hw_recording_convert_time (self->recording, record->thread.time);
  guint64 depth = (guint64) record->n_kept + record->n_frames;
  gint64 cpu = (gint64) record->thread.cpu;
  HwTimes times = {
    .cpu = (gint64) record->weight,
    .n_samples = 1,
    .truncated = (record->thread.flags & HW_SAMPLE_TRUNCATED) != 0,
  };
  Thread *thread;
  guint32 stack;

  if (record->thread.record.size != sizeof *record + record->n_frames * sizeof (HwFrameWord) ||
      depth == 0 || depth > self->agent->memory.settings.depth || record->thread.tid == 0 ||
      !is_plausible_cpu (self, record->thread.cpu) || record->weight > record->thread.cpu)
    return FALSE;

  thread = intern_thread (self, record->thread.tid);
  if (record->n_kept > thread->stacks->len)
    return FALSE;

  account_gap (self, thread, time, cpu - (gint64) record->weight, FALSE);
  advance (self, thread, time, cpu);
  stack = intern_stack (self, thread, record, time);
  if ((record->thread.flags & HW_SAMPLE_BY_TICK) != 0 && self->recording->cpu_metric != HW_NONE &&
      !hw_recording_was_paused (self->recording, time))
    add_tick_sample (self, thread, record, time, stack, &times);
  else
    add_sample (self, record->thread.tid, thread->row, time, stack, &times);
  self->agent->has_samples = TRUE;
  return TRUE;
}

gboolean
hw_cpu_account_read_name (HwCpuAccount *self, const HwTextRecord *record)
{
  if (record->number == 0)
    return FALSE;
  hw_thread_table_rename (self->agent->process->threads, intern_thread (self, record->number)->tid,
                          record->text, FALSE);
  return TRUE;
}

static void
settle_ticks (HwCpuAccount *self, gboolean all)
{
  GHashTableIter iter;
  Thread *thread;

  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    count_in_step (self, hw_tick_account_settle (&thread->ticks, self->recording, all));
}

/* A process that is killed cannot say how much it has used. */
static void
read_clocks (HwCpuAccount *self)
{
  guint32 pid = self->agent->process->pid;
  guint64 own = __atomic_load_n (&self->agent->memory.shared->own_cpu, __ATOMIC_RELAXED);
  gint64 clock =
      hw_clock_read (hw_clock_for_process (pid, FALSE)) - (gint64) MIN (own, G_MAXINT64 / 2);
  gint64 seen = hw_clock_read (hw_clock_for_process (pid, TRUE));

  if (clock > self->clock) {
    self->clock = clock;
    self->missed_clock = clock - seen;
  }
}

void
hw_cpu_account_update (HwCpuAccount *self)
{
  settle_ticks (self, FALSE);
  if (self->recording->cpu_metric != HW_NONE &&
      self->recording->options->target.kind != HW_TARGET_PROCESS && !hw_host_is_outside ())
    read_clocks (self);
}

/* Threads that were alive at the exit, or that the agent never saw, leave a remainder. */
static void
account_remainder (HwCpuAccount *self, guint64 exit_cpu, gint64 end)
{
  gint64 n_processors = hw_builder_get_info (self->recording->builder)->n_processors;
  guint32 first_row = hw_thread_table_get_first_row (self->agent->process->threads);
  gint64 remainder;

  if (!self->recording->options->threads || first_row == HW_NONE ||
      exit_cpu <= (guint64) self->cpu || !is_plausible_cpu (self, exit_cpu / n_processors))
    return;

  remainder = (gint64) exit_cpu - self->cpu;
  self->cpu += remainder;
  add_unsampled (self, end, first_row, remainder);
  if (remainder > NOTABLE_IN_STEP && self->missed_clock - self->in_step_cpu > remainder / 2)
    count_in_step (self, remainder);
  else if (remainder > NOTABLE_GAP && remainder > self->cpu / 4)
    warn_of_gap (self);
}

void
hw_cpu_account_close (HwCpuAccount *self, guint64 total, gint64 time)
{
  GHashTableIter iter;
  Thread *thread;

  settle_ticks (self, TRUE);
  if (total != 0 || !self->agent->memory.damaged)
    account_remainder (self, total != 0 ? total : (guint64) self->clock, time);

  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    hw_agent_parts_thread (self->parts, HW_THREAD_ENDED, thread->tid, time, thread->cpu);
}
