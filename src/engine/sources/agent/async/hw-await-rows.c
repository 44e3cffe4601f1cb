#include "engine/sources/agent/async/hw-await-rows.h"

/* Waits in one stack that end this close together share a row. */
#define ROW_LENGTH (10 * HW_MILLISECOND)
/* A long wait is cut up, so that a range of time holds its own part. */
#define MAX_PIECES 256

typedef struct {
  guint64 key; /* the time in row lengths, and the stack */
  gint64 time;
  gint64 weight;
} Row;

struct _HwAwaitRows {
  HwRecording *recording;
  HwThreadTable *threads;
  guint32 metric;
  guint32 thread; /* HW_NONE until there is a row */
  GHashTable *rows;
};

static guint
hash_row (gconstpointer data)
{
  const Row *row = data;

  return (guint) (row->key >> 32) * 2654435761u + (guint) row->key;
}

HwAwaitRows *
hw_await_rows_new (HwRecording *recording, HwThreadTable *threads)
{
  HwAwaitRows *self = g_new (HwAwaitRows, 1);

  *self = (HwAwaitRows){
    .recording = recording,
    .threads = threads,
    .metric = hw_builder_intern_metric (recording->builder, "await", HW_UNIT_NANOSECONDS),
    .thread = HW_NONE,
    .rows = g_hash_table_new_full (hash_row, g_int64_equal, g_free, NULL),
  };
  return self;
}

void
hw_await_rows_free (HwAwaitRows *self)
{
  g_hash_table_unref (self->rows);
  g_free (self);
}

static void
add_pieces (HwAwaitRows *self, guint32 stack, gint64 start, gint64 end)
{
  gint64 length = MAX (ROW_LENGTH, (end - start) / MAX_PIECES);

  for (gint64 time = end; time > start; time -= length) {
    Row new = { (guint64) (time / ROW_LENGTH) << 32 | stack };
    Row *row = g_hash_table_lookup (self->rows, &new);

    if (row == NULL) {
      row = g_memdup2 (&new, sizeof new);
      g_hash_table_add (self->rows, row);
    }
    row->time = MAX (row->time, time);
    row->weight += MIN (length, time - start);
  }
}

void
hw_await_rows_add (HwAwaitRows *self, guint32 stack, gint64 start, gint64 end)
{
  const GArray *pauses = self->recording->pauses;

  for (guint i = 0; i <= pauses->len; i += 2)
    add_pieces (self, stack, i > 0 ? MAX (start, g_array_index (pauses, gint64, i - 1)) : start,
                i < pauses->len ? MIN (end, g_array_index (pauses, gint64, i)) : end);
}

static void
add_thread (HwAwaitRows *self)
{
  HwBuilder *builder = self->recording->builder;
  guint32 first = hw_thread_table_get_first_row (self->threads);
  HwThread thread = {
    .end = -1,
    .process = hw_thread_table_get_process_row (self->threads),
    .name = hw_builder_intern_string (builder, HW_NAME_AWAITING, -1),
  };

  if (first != HW_NONE)
    thread.start = ((const HwThread *) hw_builder_get (builder, HW_TABLE_THREADS, first))->start;
  self->thread = hw_builder_add (builder, HW_TABLE_THREADS, &thread);
}

void
hw_await_rows_flush (HwAwaitRows *self)
{
  gint64 weights[HW_MAX_METRICS] = { 0 };
  GHashTableIter iter;
  const Row *row;

  g_hash_table_iter_init (&iter, self->rows);
  while (g_hash_table_iter_next (&iter, (gpointer *) &row, NULL)) {
    if (self->thread == HW_NONE)
      add_thread (self);
    weights[self->metric] = row->weight;
    hw_builder_add_sample (self->recording->builder, row->time, self->thread, (guint32) row->key, 0,
                           weights);
  }
  g_hash_table_remove_all (self->rows);
}

void
hw_await_rows_finish (HwAwaitRows *self, gint64 time)
{
  hw_await_rows_flush (self);
  if (self->thread != HW_NONE) {
    HwThread *thread = hw_builder_edit (self->recording->builder, HW_TABLE_THREADS, self->thread);

    thread->end = MAX (time, thread->start);
  }
}
