#include "engine/sources/kernel/hw-missed-time.h"

#include "engine/linux/hw-clock.h"
#include "engine/linux/hw-procfs.h"

#include <unistd.h>

/* Reading the clocks rests for this many times as long as it took. */
#define REST_AFTER_READING 30
/* The clock of a running thread is behind by up to one tick, of 100 Hz at the slowest. */
#define MAX_CLOCK_LAG (10 * HW_MILLISECOND)
#define SLICE (10 * HW_MILLISECOND)
#define NEVER G_MAXINT64

typedef struct {
  guint32 pid, tid;
  guint32 row;    /* only once it has ended */
  gint64 since;   /* the start of the period that is not yet accounted for */
  gint64 end;     /* or NEVER */
  gint64 sampled; /* in this period */
  gint64 used;    /* in this period, by its clock */
  gboolean is_read, is_gone;

  gint64 clock, system_clock; /* as last read */
  gint64 owed;                /* used in earlier periods, and neither sampled nor added */
  gint64 system_owed;         /* system time that has not been added */
  double missed_rate;         /* the share of the last period that it ran without samples */
} Thread;

struct _HwMissedTime {
  HwRecording *recording;
  HwPerfEvents *events;
  HwMissedTimeGetRow get_row;
  gpointer data;
  gint64 interval;
  gint64 n_processors;

  GHashTable *living; /* by thread id */
  GPtrArray *ended;   /* in this period */
  gint64 read_at;     /* the end of this period; NEVER until the clocks are read */
  gint64 next_reading;
  HwPerfCounts counts;
  gint64 unexplained; /* counted by the events, and not known to be any thread's */
  gboolean has_loss;  /* in this period */

  gint64 accounted; /* sampled or added, in all */
  gint64 unsampled;
  guint32 last_ended_row;
};

HwMissedTime *
hw_missed_time_new (HwRecording *recording, HwPerfEvents *events, HwMissedTimeGetRow get_row,
                    gpointer data)
{
  HwMissedTime *self = g_new (HwMissedTime, 1);

  *self = (HwMissedTime){
    .recording = recording,
    .events = events,
    .get_row = get_row,
    .data = data,
    .interval = (gint64) recording->options->interval_us * 1000,
    .n_processors = sysconf (_SC_NPROCESSORS_ONLN),
    .living = g_hash_table_new_full (NULL, NULL, NULL, g_free),
    .ended = g_ptr_array_new_with_free_func (g_free),
    .read_at = NEVER,
    .last_ended_row = HW_NONE,
  };
  return self;
}

void
hw_missed_time_free (HwMissedTime *self)
{
  g_hash_table_unref (self->living);
  g_ptr_array_unref (self->ended);
  g_free (self);
}

static Thread *
intern_thread (HwMissedTime *self, guint32 pid, guint32 tid, gint64 time)
{
  Thread *thread = g_hash_table_lookup (self->living, GUINT_TO_POINTER (tid));

  if (thread == NULL) {
    thread = g_new (Thread, 1);
    *thread = (Thread){ .pid = pid, .tid = tid, .since = time, .end = NEVER };
    g_hash_table_insert (self->living, GUINT_TO_POINTER (tid), thread);
  }
  return thread;
}

static void
read_thread (Thread *thread)
{
  gint64 clock = hw_procfs_get_thread_cpu (thread->pid, thread->tid);

  thread->is_gone = clock < 0;
  thread->is_read = clock >= 0;
  if (clock > thread->clock) {
    gint64 system_clock = hw_procfs_get_thread_system_cpu (thread->pid, thread->tid);

    thread->used += clock - thread->clock;
    thread->clock = clock;
    thread->system_owed += MAX (system_clock - thread->system_clock, 0);
    thread->system_clock = MAX (system_clock, thread->system_clock);
  }
}

static void
start_counting_now (Thread *thread)
{
  read_thread (thread);
  thread->used = thread->system_owed = 0;
  thread->is_read = FALSE;
}

void
hw_missed_time_attach (HwMissedTime *self, guint32 pid)
{
  g_autoptr (GArray) tids = hw_procfs_list_threads (pid);

  for (guint i = 0; i < tids->len; i++)
    start_counting_now (intern_thread (self, pid, g_array_index (tids, guint32, i), 0));
}

void
hw_missed_time_start_thread (HwMissedTime *self, guint32 pid, guint32 tid, gint64 time)
{
  intern_thread (self, pid, tid, time);
}

/* The row is taken now, as the thread will soon be forgotten. */
static void
add_ended (HwMissedTime *self, Thread *thread, gint64 time)
{
  thread->end = MAX (time, thread->since);
  thread->row = self->get_row (self->data, thread->pid, thread->tid);
  g_ptr_array_add (self->ended, thread);
  if (thread->row != HW_NONE)
    self->last_ended_row = thread->row;
}

void
hw_missed_time_end_thread (HwMissedTime *self, guint32 tid, gint64 time)
{
  gpointer thread;

  if (g_hash_table_steal_extended (self->living, GUINT_TO_POINTER (tid), NULL, &thread))
    add_ended (self, thread, time);
}

void
hw_missed_time_count_sample (HwMissedTime *self, guint32 pid, guint32 tid, gint64 time)
{
  gboolean is_known = g_hash_table_contains (self->living, GUINT_TO_POINTER (tid));
  Thread *thread = intern_thread (self, pid, tid, time);

  /* The news of its start was lost, so it may be older than the recording. */
  if (!is_known)
    start_counting_now (thread);
  thread->sampled += self->interval;
  if (self->get_row (self->data, pid, tid) != HW_NONE)
    self->accounted += self->interval;
}

void
hw_missed_time_note_loss (HwMissedTime *self)
{
  self->has_loss = TRUE;
}

/* In slices, so that a range of the timeline gets its part. */
static void
add_time (HwMissedTime *self, guint32 row, const char *name, gint64 cpu, gint64 from, gint64 to)
{
  gint64 n_slices = MAX (MIN (cpu / self->interval, (to - from) / SLICE), 1);
  guint32 stack;

  if (cpu <= 0 || row == HW_NONE)
    return;

  self->accounted += cpu;
  if (g_str_equal (name, HW_NAME_UNSAMPLED))
    self->unsampled += cpu;
  stack = hw_builder_intern_marker (self->recording->builder, name);
  for (gint64 left = n_slices; left > 0; left--) {
    HwTimes times = { .wall = cpu / left, .cpu = cpu / left };

    hw_recording_add_times (self->recording, to - (to - from) / n_slices * (left - 1), row, stack,
                            &times);
    cpu -= times.cpu;
  }
}

/* Adds what @thread is owed, up to @limit, and returns how much that was.
 *
 * On each processor it may be up to one interval short of its next sample, and that is kept back
 * until the @last period. What is beyond it was the kernel's, unless samples were lost. The
 * kernel's own figure for system time comes from its tick, and is used only for the rest. */
static gint64
pay (HwMissedTime *self, Thread *thread, gint64 limit, gboolean last)
{
  gint64 owed = MIN (thread->owed, limit);
  gint64 certain = MIN (thread->owed - self->n_processors * self->interval, limit);
  gint64 to = MIN (thread->end, self->read_at);
  gint64 kernel = 0, unsampled;
  guint32 row;

  if (!hw_perf_events_see_kernel (self->events))
    kernel = MAX (MAX (MIN (owed, thread->system_owed), self->has_loss ? 0 : certain), 0);
  unsampled = MAX ((last ? owed : certain) - kernel, 0);
  if (kernel + unsampled < (last ? 1 : self->interval))
    return 0;

  row = thread->end != NEVER ? thread->row : self->get_row (self->data, thread->pid, thread->tid);
  add_time (self, row, HW_NAME_KERNEL_NOT_SAMPLED, kernel, thread->since, to);
  add_time (self, row, HW_NAME_UNSAMPLED, unsampled, thread->since, to);
  thread->owed -= kernel + unsampled;
  thread->system_owed -= kernel;
  return kernel + unsampled;
}

static void
settle_living (HwMissedTime *self, gboolean last)
{
  GHashTableIter iter;
  gpointer value;
  gint64 owed = 0;

  for (g_hash_table_iter_init (&iter, self->living);
       g_hash_table_iter_next (&iter, NULL, &value);) {
    Thread *thread = value;

    if (thread->is_read) {
      self->unexplained -= thread->used;
      thread->owed += thread->used - thread->sampled;
      thread->missed_rate = (double) MAX (thread->used - thread->sampled, 0) /
                            (double) MAX (self->read_at - thread->since, self->interval);
      thread->used = thread->sampled = 0;
      owed += thread->owed;
    } else if (thread->is_gone) {
      g_hash_table_iter_steal (&iter);
      add_ended (self, thread, self->read_at);
    }
  }

  /* Threads that take turns on a processor share one count, so one may get another's sample. Only
   * what is missing from all of them together is added. */
  for (g_hash_table_iter_init (&iter, self->living);
       g_hash_table_iter_next (&iter, NULL, &value);) {
    Thread *thread = value;

    if (thread->is_read) {
      owed -= pay (self, thread, owed, last);
      thread->since = self->read_at;
      thread->is_read = FALSE;
    }
  }
}

/* Of the time that an ended thread ran without samples since its clock was read. */
static double
guess_missed (const HwMissedTime *self, const Thread *thread)
{
  gint64 span = thread->end - thread->since;

  if (thread->clock > 0)
    return 1 + thread->missed_rate * (double) span;
  return 1 + (double) MIN (thread->sampled + self->interval, MAX (span - thread->sampled, 0));
}

static void
settle_ended (HwMissedTime *self)
{
  gint64 room = 0, missed, kernel = 0;
  double guessed = 0;

  for (guint i = 0; i < self->ended->len; i++) {
    const Thread *thread = self->ended->pdata[i];

    self->unexplained -= thread->sampled;
    room += MAX (thread->end - thread->since - thread->sampled, 0);
    guessed += guess_missed (self, thread);
  }
  missed = CLAMP (self->unexplained, 0, room);
  self->unexplained -= missed;
  /* Each may have ended just short of a sample. */
  if (!hw_perf_events_see_kernel (self->events) && !self->has_loss)
    kernel = MAX (missed - self->ended->len * self->interval, 0);

  for (guint i = 0; i < self->ended->len; i++) {
    Thread *thread = self->ended->pdata[i];
    double share = guess_missed (self, thread) / guessed;

    pay (self, thread, G_MAXINT64, TRUE);
    add_time (self, thread->row, HW_NAME_KERNEL_NOT_SAMPLED, (gint64) (share * (double) kernel),
              thread->since, thread->end);
    add_time (self, thread->row, HW_NAME_UNSAMPLED, (gint64) (share * (double) (missed - kernel)),
              thread->since, thread->end);
  }
  g_ptr_array_set_size (self->ended, 0);
}

static void
settle (HwMissedTime *self, gboolean last)
{
  gint64 lag = self->n_processors * MAX_CLOCK_LAG;

  settle_living (self, last);
  settle_ended (self);
  /* The clocks and the events also drift apart, as only one counts a hypervisor's time. */
  self->unexplained = CLAMP (self->unexplained, -lag, lag);
  self->has_loss = FALSE;
  self->read_at = NEVER;
}

void
hw_missed_time_advance (HwMissedTime *self, gint64 time)
{
  if (time > self->read_at)
    settle (self, FALSE);
}

static void
read_clocks (HwMissedTime *self)
{
  HwPerfCounts counts;
  GHashTableIter iter;
  gpointer thread;

  for (g_hash_table_iter_init (&iter, self->living); g_hash_table_iter_next (&iter, NULL, &thread);)
    read_thread (thread);

  counts = hw_perf_events_count (self->events);
  self->unexplained += (gint64) (counts.clock - self->counts.clock);
  self->has_loss |= counts.n_lost > self->counts.n_lost;
  self->counts = counts;
  self->read_at = hw_recording_now (self->recording);
}

void
hw_missed_time_poll (HwMissedTime *self)
{
  gint64 began;

  hw_missed_time_advance (
      self, hw_recording_convert_time (self->recording, hw_perf_events_get_horizon (self->events)));
  if (self->read_at != NEVER || hw_recording_now (self->recording) < self->next_reading)
    return;

  began = hw_clock_read (CLOCK_THREAD_CPUTIME_ID);
  read_clocks (self);
  self->next_reading =
      self->read_at + REST_AFTER_READING * (hw_clock_read (CLOCK_THREAD_CPUTIME_ID) - began);
}

gint64
hw_missed_time_finish (HwMissedTime *self, gint64 used)
{
  gint64 now = hw_recording_now (self->recording);

  hw_missed_time_advance (self, NEVER);
  read_clocks (self);
  settle (self, TRUE);
  /* The events do not count a process before its first exec(), nor while it frees its memory. */
  add_time (self, self->last_ended_row, HW_NAME_UNSAMPLED, used - self->accounted, now, now);
  return self->unsampled;
}
