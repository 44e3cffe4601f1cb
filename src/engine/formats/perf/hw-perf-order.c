#include "engine/formats/perf/hw-perf-order.h"

#include "engine/base/hw-compare.h"

/* Past this, the older half is handed over even if an earlier record may follow. */
#define MAX_HELD ((gsize) 512 << 20)
#define FOLDER_BATCH ((gsize) 4 << 20)
#define RECORDS_IN_A_TURN 64
#define TURNS_IN_A_REPORT 64
#define ENDED G_MAXUINT64

typedef struct {
  guint64 time;
  struct perf_event_header *record;
  HwPerfOrigin origin;
} Entry;

typedef struct {
  HwPerfFile *file;
  HwPerfRecordReader reader;
  gpointer data;
  GArray *entries;
  gsize held;         /* bytes */
  guint64 latest;     /* of all records so far */
  guint64 round_end;  /* and at the last mark */
  guint64 *part_time; /* how far each has been read, or ENDED */
} Queue;

static int
compare_times (gconstpointer first, gconstpointer second)
{
  return HW_COMPARE (((const Entry *) first)->time, ((const Entry *) second)->time);
}

static void
deliver (Queue *self, const Entry *entry)
{
  if (!hw_import_has_failed (self->file->import) &&
      !self->reader (self->data, entry->record, entry->time))
    hw_perf_fail_damaged (self->file->import, entry->origin);
  g_free (entry->record);
}

/* Hands over the records up to @time, and more until at most @room bytes are held. */
static void
flush (Queue *self, guint64 time, gsize room)
{
  guint n = 0;

  g_array_sort (self->entries, compare_times);
  for (; n < self->entries->len; n++) {
    const Entry *entry = &g_array_index (self->entries, Entry, n);

    if (entry->time > time && self->held <= room)
      break;
    self->held -= sizeof *entry + entry->record->size;
    deliver (self, entry);
  }
  g_array_remove_range (self->entries, 0, n);
}

static void
read_record (Queue *self, guint index)
{
  HwPerfPart *part = self->file->parts->pdata[index];
  Entry entry = { .record = hw_perf_part_read (part) };

  if (entry.record == NULL) {
    self->part_time[index] = ENDED;
    return;
  }

  entry.origin = hw_perf_part_get_origin (part);
  if (entry.record->type < HW_PERF_RECORD_ATTR)
    entry.time = hw_perf_attrs_get_time (&self->file->attrs, entry.record);
  if (entry.record->type == HW_PERF_RECORD_FINISHED_ROUND && self->file->parts->len == 1) {
    flush (self, self->round_end, MAX_HELD);
    self->round_end = self->latest;
  }
  if (entry.time == 0 || entry.time == G_MAXUINT64) {
    entry.time = 0;
    deliver (self, &entry);
    return;
  }

  self->part_time[index] = entry.time;
  self->latest = MAX (self->latest, entry.time);
  self->held += sizeof entry + entry.record->size;
  g_array_append_val (self->entries, entry);
  if (self->held > MAX_HELD)
    flush (self, 0, MAX_HELD / 2);
}

static guint
find_earliest_part (const Queue *self)
{
  guint earliest = 0;

  for (guint i = 1; i < self->file->parts->len; i++)
    earliest = self->part_time[i] < self->part_time[earliest] ? i : earliest;
  return earliest;
}

static void
report_progress (const HwPerfFile *file)
{
  double done = 0;

  for (guint i = 0; i < file->parts->len; i++)
    done += (double) hw_perf_part_get_origin (file->parts->pdata[i]).offset;
  if (file->size > 0)
    hw_input_report_progress (file->input, MIN (done / (double) file->size, 1));
}

void
hw_perf_read_in_order (HwPerfFile *file, HwPerfRecordReader reader, gpointer data)
{
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autofree guint64 *part_time = g_new0 (guint64, file->parts->len);
  Queue self = { file, reader, data, entries, .part_time = part_time };
  gsize next_flush = FOLDER_BATCH;

  for (guint turn = 0, part;
       part_time != NULL && part_time[part = find_earliest_part (&self)] != ENDED; turn++) {
    if (file->parts->len > 1 && self.held >= next_flush) {
      flush (&self, part_time[part], MAX_HELD);
      next_flush = 2 * self.held + FOLDER_BATCH;
    }
    for (int i = 0; i < RECORDS_IN_A_TURN && part_time[part] != ENDED; i++)
      read_record (&self, part);
    if (turn % TURNS_IN_A_REPORT == 0)
      report_progress (file);
  }
  flush (&self, G_MAXUINT64, 0);
}
