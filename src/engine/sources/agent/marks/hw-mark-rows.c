#include "engine/sources/agent/marks/hw-mark-rows.h"

#include "engine/model/hw-marks.h"

#include <math.h>
#include <string.h>

/* For a whole recording. Frames are apart, so that a flood of other marks costs none of them. */
#define MAX_OF_A_KIND 1000000
#define MAX_COUNTERS 1024
#define MAX_MESSAGE 256
#define MAX_ALL_MESSAGES ((gsize) 32 * 1024 * 1024)
/* For one process. */
#define MAX_WAITING 65536

typedef struct {
  guint32 n_marks;
  guint32 n_frames;
  gsize message_bytes;
} Totals;

typedef struct {
  HwMarkCounter facts;
  gboolean is_double;
  guint32 row; /* HW_NONE until it has a reading */
} Counter;

typedef struct {
  gint64 time;
  guint32 id;
  guint64 bits;
} Value;

struct _HwMarkRows {
  HwRecording *recording;
  HwThreadTable *threads;
  Totals *totals;
  HwString categories[2]; /* of other marks, and of frames */
  GPtrArray *counters;
  GHashTable *latest; /* id → the Counter that last got it, from any sender */
  GArray *waiting;    /* of Value, for counters that their senders did not define */
  guint64 n_left_out;
};

HwMarkRows *
hw_mark_rows_new (HwRecording *recording, HwThreadTable *threads)
{
  HwMarkRows *self = g_new (HwMarkRows, 1);

  if (g_datalist_get_data (&recording->shared, "marks") == NULL)
    g_datalist_set_data_full (&recording->shared, "marks", g_new0 (Totals, 1), g_free);
  *self = (HwMarkRows){
    .recording = recording,
    .threads = threads,
    .totals = g_datalist_get_data (&recording->shared, "marks"),
    .categories = { hw_builder_intern_string (recording->builder, HW_CATEGORY_MARKS, -1),
                    hw_builder_intern_string (recording->builder, HW_CATEGORY_FRAMES, -1) },
    .counters = g_ptr_array_new_with_free_func (g_free),
    .latest = g_hash_table_new (NULL, NULL),
    .waiting = g_array_new (FALSE, FALSE, sizeof (Value)),
  };
  return self;
}

void
hw_mark_rows_free (HwMarkRows *self)
{
  g_ptr_array_unref (self->counters);
  g_hash_table_unref (self->latest);
  g_array_unref (self->waiting);
  g_free (self);
}

void
hw_mark_sender_clear (HwMarkSender *self)
{
  g_clear_pointer (&self->counters, g_hash_table_unref);
}

#define INTERN(self, text)                                                                         \
  hw_builder_intern_string ((self)->recording->builder, (text),                                    \
                            (gssize) strnlen ((text), sizeof (text)))

/* Releases of GTK differ in the first letter. */
static gboolean
is_frame (const HwMarkSpanRecord *record)
{
  return g_ascii_strncasecmp (record->name, "frame", sizeof record->name) == 0 ||
         g_ascii_strncasecmp (record->name, "frameclock cycle", sizeof record->name) == 0;
}

static HwString
intern_message (HwMarkRows *self, const HwMarkSpanRecord *record)
{
  HwBuilder *builder = self->recording->builder;
  gsize length = strnlen (record->message, MIN (record->record.size - sizeof *record, MAX_MESSAGE));
  guint32 n_strings = hw_builder_count_strings (builder);
  HwString message;

  if (length == 0)
    return 0;
  if (self->totals->message_bytes >= MAX_ALL_MESSAGES)
    return hw_builder_intern_string (builder, "…", -1);

  message = hw_builder_intern_string (builder, record->message, (gssize) length);
  self->totals->message_bytes += message >= n_strings ? length : 0;
  return message;
}

static void
read_span (HwMarkSender *sender, const HwMarkSpanRecord *record)
{
  HwMarkRows *self = sender->rows;
  HwRecording *recording = self->recording;
  gboolean frame = is_frame (record);
  guint32 *count = frame ? &self->totals->n_frames : &self->totals->n_marks;
  HwSpan span = { .stack = HW_NONE, .category = self->categories[frame] };
  guint64 start = MIN (record->record.time, G_MAXINT64);

  if (*count == MAX_OF_A_KIND) {
    self->n_left_out++;
    return;
  }
  span.end = hw_recording_convert_time (recording, start + MAX ((gint64) record->duration, 0));
  /* GTK sends some instants as if they had begun when the machine did. */
  span.start = start >= (guint64) recording->origin ? hw_recording_convert_time (recording, start)
                                                    : span.end;
  if (hw_recording_was_paused (recording, span.start))
    return;

  if (sender->thread == HW_NONE)
    sender->thread = hw_thread_table_get_row (self->threads, sender->tid);
  span.thread = sender->thread;
  span.group = INTERN (self, record->group);
  span.name = INTERN (self, record->name);
  span.detail = intern_message (self, record);
  hw_builder_add (recording->builder, HW_TABLE_SPANS, &span);
  ++*count;
}

static Counter *
intern_counter (HwMarkRows *self, const HwCounterDefinition *definition)
{
  Counter counter = { .is_double = definition->is_double != 0, .row = HW_NONE };

  if (self->counters->len == MAX_COUNTERS)
    return NULL;

  counter.facts =
      (HwMarkCounter){ hw_thread_table_get_process_row (self->threads),
                       INTERN (self, definition->group), INTERN (self, definition->name),
                       INTERN (self, definition->description) };
  for (guint i = 0; i < self->counters->len; i++) {
    if (memcmp (self->counters->pdata[i], &counter, offsetof (Counter, row)) == 0)
      return self->counters->pdata[i];
  }
  g_ptr_array_add (self->counters, g_memdup2 (&counter, sizeof counter));
  return self->counters->pdata[self->counters->len - 1];
}

/* Each collector counts its ids from the same number. */
static void
define_counter (HwMarkSender *sender, const HwCounterDefinition *definition)
{
  HwMarkRows *self = sender->rows;
  Counter *counter =
      g_hash_table_size (self->latest) < MAX_WAITING ? intern_counter (self, definition) : NULL;

  if (counter == NULL)
    return;
  if (sender->counters == NULL)
    sender->counters = g_hash_table_new (NULL, NULL);
  g_hash_table_insert (sender->counters, GUINT_TO_POINTER (definition->id), counter);
  g_hash_table_insert (self->latest, GUINT_TO_POINTER (definition->id), counter);
}

static gboolean
has_room_for_reading (const HwMarkRows *self, const Counter *counter)
{
  HwBuilder *builder = self->recording->builder;

  return counter != NULL && hw_builder_count (builder, HW_TABLE_MARK_READINGS) < MAX_OF_A_KIND &&
         (counter->row != HW_NONE ||
          hw_builder_count (builder, HW_TABLE_MARK_COUNTERS) < MAX_COUNTERS);
}

static void
add_reading (HwMarkRows *self, Counter *counter, const Value *value)
{
  HwBuilder *builder = self->recording->builder;
  HwMarkReading reading = { value->time, (double) (gint64) value->bits };

  if (!has_room_for_reading (self, counter)) {
    self->n_left_out++;
    return;
  }
  if (counter->is_double)
    memcpy (&reading.value, &value->bits, sizeof reading.value);
  if (!isfinite (reading.value) || hw_recording_was_paused (self->recording, value->time))
    return;

  if (counter->row == HW_NONE)
    counter->row = hw_builder_add (builder, HW_TABLE_MARK_COUNTERS, &counter->facts);
  reading.counter = counter->row;
  hw_builder_add (builder, HW_TABLE_MARK_READINGS, &reading);
}

/* A definition has only 24 bits of an id. */
static void
set_counters (HwMarkSender *sender, gint64 time, const HwCounterValues *values)
{
  HwMarkRows *self = sender->rows;

  for (gsize i = 0; i < G_N_ELEMENTS (values->ids) && values->ids[i] != 0; i++) {
    Value value = { time, values->ids[i] & 0xffffff, values->values[i] };
    Counter *counter = sender->counters != NULL
                           ? g_hash_table_lookup (sender->counters, GUINT_TO_POINTER (value.id))
                           : NULL;

    if (counter == NULL && self->waiting->len < MAX_WAITING)
      g_array_append_val (self->waiting, value);
    else
      add_reading (self, counter, &value);
  }
}

static gboolean
read_counters (HwMarkSender *sender, const HwCountersRecord *record)
{
  gboolean defines = record->record.type == HW_MARK_DEFINE_COUNTERS;
  gsize item_size = defines ? sizeof (HwCounterDefinition) : sizeof (HwCounterValues);
  gint64 time = hw_recording_convert_time (sender->rows->recording, record->record.time);

  if (record->record.size < sizeof *record ||
      record->record.size - sizeof *record < record->n_items * item_size)
    return FALSE;

  for (guint i = 0; i < record->n_items; i++) {
    gconstpointer item = (const char *) (record + 1) + i * item_size;

    if (defines)
      define_counter (sender, item);
    else
      set_counters (sender, time, item);
  }
  return TRUE;
}

gboolean
hw_mark_sender_read (gpointer sender, const HwMarkRecord *record)
{
  if (record->type == HW_MARK_DEFINE_COUNTERS || record->type == HW_MARK_SET_COUNTERS)
    return read_counters (sender, (const HwCountersRecord *) record);
  if (record->type != HW_MARK_SPAN)
    return record->type != 0;
  if (record->size < sizeof (HwMarkSpanRecord))
    return FALSE;
  read_span (sender, (const HwMarkSpanRecord *) record);
  return TRUE;
}

void
hw_mark_rows_flush (HwMarkRows *self)
{
  for (guint i = 0; i < self->waiting->len; i++) {
    const Value *value = &g_array_index (self->waiting, Value, i);

    add_reading (self, g_hash_table_lookup (self->latest, GUINT_TO_POINTER (value->id)), value);
  }
  g_array_set_size (self->waiting, 0);
}

guint64
hw_mark_rows_count_left_out (const HwMarkRows *self)
{
  return self->n_left_out;
}
