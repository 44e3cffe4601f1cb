#include "engine/process/hw-hold-ups.h"

#include "engine/linux/hw-task.h"

/* More of a gap than this, if the scheduler's queue does not explain it, was a sleep. On a busy
 * machine the queue may take most of a gap that also holds one. */
#define MOST_UNEXPLAINED (20 * G_GINT64_CONSTANT (1000000))

typedef struct {
  gint64 sampled_at; /* 0 until it has been */
  gint64 read_at;
  gint64 delay;  /* the scheduler's total, as of then */
  gint64 credit; /* the part of it that no gap has used */
  gint64 n_blocks;
  gint64 awake_since; /* the first reading that found that many, or 0 */
  gboolean was_held_up;
} Thread;

struct _HwHoldUps {
  HwBuilder *builder;
  GArray *threads; /* by row */
};

HwHoldUps *
hw_hold_ups_new (HwBuilder *builder)
{
  HwHoldUps *self = g_new (HwHoldUps, 1);

  self->builder = builder;
  self->threads = g_array_new (FALSE, TRUE, sizeof (Thread));
  return self;
}

void
hw_hold_ups_free (HwHoldUps *self)
{
  g_array_unref (self->threads);
  g_free (self);
}

static void
read_totals (HwHoldUps *self, guint32 row, gint64 now)
{
  const HwThread *facts = hw_builder_get (self->builder, HW_TABLE_THREADS, row);
  const HwProcessInfo *process = hw_builder_get (self->builder, HW_TABLE_PROCESSES, facts->process);
  Thread *thread = &g_array_index (self->threads, Thread, row);
  HwTask task = { process->pid, facts->tid, -1 };
  gint64 n_blocks = hw_task_count_blocks (&task);
  HwTaskCounters counters;

  /* What is left from before the gap began was spent on waking. */
  thread->credit = CLAMP (thread->read_at - thread->sampled_at, 0, thread->credit);
  thread->read_at = now;

  /* A thread that has just ended is taken to have gone on as it was. */
  if (n_blocks < 0) {
    thread->awake_since = thread->was_held_up ? thread->sampled_at : 0;
    return;
  }
  if (n_blocks != thread->n_blocks || thread->awake_since == 0)
    thread->awake_since = now;
  thread->n_blocks = n_blocks;

  if (hw_task_read_counters (&task, &counters)) {
    thread->credit += MAX (counters.delay - thread->delay, 0);
    thread->credit = MIN (thread->credit, MAX (now - thread->sampled_at, 0));
    thread->delay = counters.delay;
  }
}

/* Samples come in batches, and one reading covers a whole batch. */
static void
judge_gap (HwHoldUps *self, guint32 row, gint64 time, gint64 gap, gint64 now)
{
  Thread *thread = &g_array_index (self->threads, Thread, row);

  if (thread->read_at < time)
    read_totals (self, row, now);
  thread->was_held_up = thread->credit >= gap - MIN (gap / 4, MOST_UNEXPLAINED) ||
                        (thread->awake_since > 0 && thread->awake_since <= thread->sampled_at);
}

gint64
hw_hold_ups_add_sample (HwHoldUps *self, guint32 row, gint64 time, gint64 cpu, gint64 now)
{
  gint64 last, gap;
  Thread *thread;

  if (row >= self->threads->len)
    g_array_set_size (self->threads, row + 1);
  thread = &g_array_index (self->threads, Thread, row);
  last = thread->sampled_at;
  gap = last > 0 ? time - last - cpu : 0;

  /* A shorter gap is not told from the clock's jitter. */
  if (gap > cpu)
    judge_gap (self, row, time, gap, now);
  if (gap <= cpu || thread->was_held_up)
    thread->credit = MAX (thread->credit - MAX (gap, 0), 0);
  thread->sampled_at = time;
  return gap > cpu && thread->was_held_up ? last : -1;
}
