#include "engine/formats/perf/hw-perf-fields.h"

#include "engine/formats/perf/hw-perf-cursor.h"

/* Newer than the oldest headers that we build with. */
#define FORMAT_LOST (1U << 4)
#define BRANCH_COUNTERS (1U << 19)

static gconstpointer
take_words (HwPerfCursor *cursor, guint64 count)
{
  return hw_perf_cursor_take (cursor, count, sizeof (guint64));
}

/* Takes a word for each of @fields that is in @type. */
static void
skip_fields (HwPerfCursor *cursor, guint64 type, guint64 fields)
{
  take_words (cursor, __builtin_popcountll (type & fields));
}

static void
read_counts (HwPerfFields *self, HwPerfCursor *cursor, guint64 format)
{
  gsize n_times = __builtin_popcountll (
      format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
  gboolean is_group = (format & PERF_FORMAT_GROUP) != 0;
  guint64 count = is_group ? hw_perf_cursor_read (cursor, 8) : 1;

  /* The times come before a group's counts, but between a single count and its id. */
  take_words (cursor, is_group ? n_times : 0);
  self->count_id = 1 + (is_group ? 0 : n_times);
  self->count_stride =
      self->count_id + __builtin_popcountll (format & (PERF_FORMAT_ID | FORMAT_LOST));
  self->counts =
      (gconstpointer) hw_perf_cursor_take (cursor, count, self->count_stride * sizeof (guint64));
  self->n_counts = (format & PERF_FORMAT_ID) != 0 ? count : 0;
}

static void
read_branches (HwPerfFields *self, HwPerfCursor *cursor, guint64 type)
{
  guint64 count = hw_perf_cursor_read (cursor, 8);

  skip_fields (cursor, type, PERF_SAMPLE_BRANCH_HW_INDEX);
  self->calls = (gconstpointer) hw_perf_cursor_take (cursor, count, sizeof *self->calls);
  self->n_calls = (type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0 ? count : 0;
  take_words (cursor, (type & BRANCH_COUNTERS) != 0 ? count : 0);
}

static void
read_stack (HwPerfFields *self, HwPerfCursor *cursor)
{
  guint64 room = hw_perf_cursor_read (cursor, 8);

  self->stack = hw_perf_cursor_take (cursor, room, 1);
  self->stack_size = room > 0 ? hw_perf_cursor_read (cursor, 8) : 0;
  cursor->failed |= self->stack_size > room;
}

gboolean
hw_perf_fields_parse (HwPerfFields *self, const struct perf_event_attr *attr,
                      const struct perf_event_header *record)
{
  HwPerfCursor cursor = { (const guint8 *) (record + 1), record->size - sizeof *record };
  guint64 type = attr->sample_type;

  *self = (HwPerfFields){
    .mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK,
    .pid = G_MAXUINT32,
    .tid = G_MAXUINT32,
    .period = attr->sample_period,
    .register_mask = attr->sample_regs_user,
  };

  skip_fields (&cursor, type, PERF_SAMPLE_IDENTIFIER);
  if ((type & PERF_SAMPLE_IP) != 0)
    self->ip = hw_perf_cursor_read (&cursor, 8);
  if ((type & PERF_SAMPLE_TID) != 0) {
    self->pid = hw_perf_cursor_read (&cursor, 4);
    self->tid = hw_perf_cursor_read (&cursor, 4);
  }
  skip_fields (&cursor, type,
               PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                   PERF_SAMPLE_CPU);
  if ((type & PERF_SAMPLE_PERIOD) != 0)
    self->period = hw_perf_cursor_read (&cursor, 8);
  if ((type & PERF_SAMPLE_READ) != 0)
    read_counts (self, &cursor, attr->read_format);
  if ((type & PERF_SAMPLE_CALLCHAIN) != 0) {
    self->chain_length = hw_perf_cursor_read (&cursor, 8);
    self->chain = take_words (&cursor, self->chain_length);
  }
  if ((type & PERF_SAMPLE_RAW) != 0) {
    hw_perf_cursor_take (&cursor, hw_perf_cursor_read (&cursor, 4), 1);
    hw_perf_cursor_take (&cursor, -(guintptr) cursor.at % sizeof (guint64), 1);
  }
  if ((type & PERF_SAMPLE_BRANCH_STACK) != 0)
    read_branches (self, &cursor, attr->branch_sample_type);
  if ((type & PERF_SAMPLE_REGS_USER) != 0 &&
      (self->abi = hw_perf_cursor_read (&cursor, 8)) != PERF_SAMPLE_REGS_ABI_NONE)
    self->registers = take_words (&cursor, __builtin_popcountll (self->register_mask));
  if ((type & PERF_SAMPLE_STACK_USER) != 0)
    read_stack (self, &cursor);
  return !cursor.failed;
}
