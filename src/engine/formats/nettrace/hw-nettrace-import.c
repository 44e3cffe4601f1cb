/* Turns the runtime's events into samples and spans. They are gathered, sorted by time and then
 * replayed, since the file has them in no order and names their methods last. */

#include "config.h"

#include "engine/base/hw-compare.h"
#include "engine/formats/nettrace/hw-nettrace-code.h"
#include "engine/formats/nettrace/hw-nettrace-names.h"
#include "engine/formats/nettrace/hw-nettrace.h"

#include <glib/gi18n.h>
#include <math.h>

/* The ids of the runtime's events. The rundown has the same for methods and modules. */
enum {
  EVENT_GC_START = 1,
  EVENT_RESTART_END = 3,
  EVENT_SUSPEND_BEGIN = 9,
  EVENT_ALLOCATION_TICK = 10,
  EVENT_EXCEPTION = 80,
  EVENT_METHOD_LOAD = 143,
  EVENT_METHOD_UNLOAD = 144,
  EVENT_MODULE_LOAD = 152,
  EVENT_MODULE_UNLOAD = 153,
  EVENT_ALLOCATION_SAMPLED = 303,
};
#define RUNDOWN_MODULE_AT_START 153
#define RUNDOWN_MODULE_AT_END 154
#define EVENT_PIPE_PROCESS_INFO 1

#define SAMPLE_IN_MANAGED_CODE 2
#define SUSPEND_FOR_GC 1
#define SUSPEND_FOR_GC_PREP 6
#define GC_INDUCED(reason) ((reason) == 1 || (reason) == 7 || (reason) == 10 || (reason) == 11)
#define OLDEST_GENERATION 2
#define BYTES_PER_SAMPLE 102400.0

typedef enum {
  RECORD_SAMPLE,
  RECORD_ROUND, /* the sampler is about to stop the threads */
  RECORD_PAUSE,
  RECORD_COLLECTION,
  RECORD_RESUME,
  RECORD_EXCEPTION,
  RECORD_ALLOCATION,
} RecordKind;

typedef struct {
  gint64 time;
  guint32 kind; /* RecordKind */
  guint32 tid;
  guint32 stack; /* the stream's */
  HwString name;
  union {
    gboolean is_managed;
    HwString detail;
    gint64 bytes;
  };
  gint64 n_objects;
} Record;

typedef struct {
  gint64 sampled_at;
  guint64 round; /* in which that was; the first is 2 */
} Thread;

typedef struct {
  HwImport *import;
  HwBuilder *builder;
  HwNettraceStream stream;
  HwNettraceCode *code;

  GArray *records;
  GHashTable *type_names; /* the runtime's spelling → HwString */
  guint32 sampler;        /* its thread */
  gboolean has_samples, has_allocations, has_rundown;
  guint64 n_ignored;

  GArray *threads; /* Thread, for each row */
  guint64 round;
  gint64 round_time, round_length, round_asked_at;
  gboolean is_round_due;
  GHashTable *pause_starts; /* tid → the RECORD_PAUSE whose thread has not resumed yet */
  const Record *last_pause;
  const Record *collection; /* the last, until its pause ends */
  gint64 paused_until;
  guint32 wall, managed, samples, bytes, allocations;
} Importer;

gboolean
hw_nettrace_sniff (const char *head, gsize length)
{
  gsize magic = strlen (HW_NETTRACE_MAGIC);

  /* A small number of four bytes follows, which no text has. */
  return length >= magic + 4 && memcmp (head, HW_NETTRACE_MAGIC, magic) == 0 &&
         memcmp (head + magic + 1, "\0\0\0", 3) == 0;
}

static HwString
intern (Importer *self, const char *text)
{
  return hw_builder_intern_string (self->builder, text, -1);
}

static HwString
read_type_name (Importer *self, HwByteReader *payload)
{
  g_autofree char *raw = hw_nettrace_read_text (payload);
  HwString name = GPOINTER_TO_UINT (g_hash_table_lookup (self->type_names, raw));

  if (name == 0) {
    g_autofree char *spelt = hw_nettrace_spell_type (raw);

    name = intern (self, *spelt != '\0' ? spelt : "[unknown type]");
    g_hash_table_insert (self->type_names, g_steal_pointer (&raw), GUINT_TO_POINTER (name));
  }
  return name;
}

/* A tick comes with the object that crosses each 100 KB, and stands for all the bytes since the
 * last. */
static void
read_allocation_tick (Importer *self, HwNettraceEvent *event, Record *record)
{
  HwByteReader *payload = &event->payload;
  guint64 bytes = hw_byte_reader_read (payload, 4), size = 0;

  if (event->version >= 2) {
    hw_byte_reader_take (payload, 6); /* the kind of heap, and the runtime's instance */
    bytes = hw_nettrace_read_wide (payload, 8);
    hw_byte_reader_take (payload, self->stream.pointer_size);
    record->name = read_type_name (self, payload);
  }
  if (event->version >= 4) {
    hw_byte_reader_take (payload, 4 + self->stream.pointer_size); /* the heap, and the address */
    size = hw_nettrace_read_wide (payload, 8);
  }
  record->bytes = (gint64) MIN (bytes, G_MAXINT64);
  record->n_objects = size > 0 ? MAX (1, (gint64) ((record->bytes + size / 2) / size)) : 0;
}

/* Each byte had the same chance to be picked, so an object stands for the inverse of its own. */
static void
read_allocation_sample (Importer *self, HwByteReader *payload, Record *record)
{
  double size, chance;

  hw_byte_reader_take (payload,
                       6 + self->stream.pointer_size); /* the heap, instance and type's id */
  record->name = read_type_name (self, payload);
  hw_byte_reader_take (payload, self->stream.pointer_size); /* the address */
  size = (double) hw_nettrace_read_wide (payload, 8);
  size = CLAMP (size, 1, 0x1p62);
  chance = -expm1 (size * log1p (-1 / BYTES_PER_SAMPLE));
  record->bytes = llround (size / chance);
  record->n_objects = llround (1 / chance);
}

static void
read_collection (Importer *self, HwByteReader *payload, Record *record)
{
  g_autofree char *name = NULL;
  guint32 generation, reason;

  hw_byte_reader_take (payload, 4); /* its number */
  generation = hw_byte_reader_read (payload, 4);
  reason = hw_byte_reader_read (payload, 4);
  name = g_strdup_printf ("Generation %u", MIN (generation, OLDEST_GENERATION));
  record->name = intern (self, name);
  record->detail = GC_INDUCED (reason) ? intern (self, "Asked for by the program") : 0;
}

/* Returns whether @event makes a @record. */
static gboolean
read_runtime_event (Importer *self, HwNettraceEvent *event, Record *record)
{
  g_autofree char *message = NULL;
  guint32 reason;

  switch (event->id) {
  case EVENT_SUSPEND_BEGIN:
    reason = hw_byte_reader_read (&event->payload, 4);
    record->kind =
        reason == SUSPEND_FOR_GC || reason == SUSPEND_FOR_GC_PREP ? RECORD_PAUSE : RECORD_ROUND;
    return TRUE;
  case EVENT_GC_START:
    record->kind = RECORD_COLLECTION;
    read_collection (self, &event->payload, record);
    return TRUE;
  case EVENT_RESTART_END:
    record->kind = RECORD_RESUME;
    return !self->has_samples || event->tid != self->sampler;
  case EVENT_EXCEPTION:
    record->kind = RECORD_EXCEPTION;
    record->name = read_type_name (self, &event->payload);
    message = hw_nettrace_read_text (&event->payload);
    record->detail = intern (self, message);
    return TRUE;
  case EVENT_ALLOCATION_TICK:
  case EVENT_ALLOCATION_SAMPLED:
    record->kind = RECORD_ALLOCATION;
    if (event->id == EVENT_ALLOCATION_TICK)
      read_allocation_tick (self, event, record);
    else
      read_allocation_sample (self, &event->payload, record);
    return self->has_allocations = TRUE;
  case EVENT_METHOD_LOAD:
  case EVENT_METHOD_UNLOAD:
    hw_nettrace_code_add_method (self->code, event);
    return FALSE;
  case EVENT_MODULE_LOAD:
  case EVENT_MODULE_UNLOAD:
    hw_nettrace_code_add_module (self->code, event);
    return FALSE;
  default:
    self->n_ignored++;
    return FALSE;
  }
}

static void
read_rundown_event (Importer *self, HwNettraceEvent *event)
{
  self->has_rundown = TRUE;
  if (event->id == EVENT_METHOD_LOAD || event->id == EVENT_METHOD_UNLOAD)
    hw_nettrace_code_add_method (self->code, event);
  else if (event->id == RUNDOWN_MODULE_AT_START || event->id == RUNDOWN_MODULE_AT_END)
    hw_nettrace_code_add_module (self->code, event);
}

/* The runtime joins the words with spaces, and on Linux does not quote them. */
static void
read_command (Importer *self, HwByteReader *payload)
{
  g_autofree char *line = hw_nettrace_read_text (payload);
  HwInfo *info = hw_builder_get_info (self->builder);
  g_autofree char *name = NULL;
  char **program;

  if (*line == '\0' || info->command != NULL)
    return;
  info->command = g_strsplit (line, " ", -1);
  for (program = info->command; *program != NULL && !g_str_has_suffix (*program, ".dll");)
    program++;
  name = g_path_get_basename (*program != NULL ? *program : info->command[0]);
  hw_import_name_process (self->import, hw_import_process (self->import, self->stream.pid), name,
                          -1);
}

static void
gather (HwNettraceEvent *event, gpointer data)
{
  Importer *self = data;
  Record record = { event->time, RECORD_SAMPLE, event->tid, event->stack };
  gboolean is_kept = FALSE;

  if (event->provider == HW_NETTRACE_SAMPLER) {
    record.is_managed = hw_byte_reader_read (&event->payload, 4) == SAMPLE_IN_MANAGED_CODE;
    self->sampler = event->writer;
    is_kept = self->has_samples = TRUE;
  } else if (event->provider == HW_NETTRACE_RUNTIME) {
    is_kept = read_runtime_event (self, event, &record);
  } else if (event->provider == HW_NETTRACE_RUNDOWN) {
    read_rundown_event (self, event);
  } else if (event->provider == HW_NETTRACE_EVENT_PIPE && event->id == EVENT_PIPE_PROCESS_INFO) {
    read_command (self, &event->payload);
  } else {
    self->n_ignored++;
  }
  if (is_kept && hw_import_count (self->import, HW_IMPORT_SAMPLES, 1))
    g_array_append_val (self->records, record);
}

/* Returns the stack of @record without the innermost frames whose names start with @prefix. */
static guint32
intern_stack (Importer *self, const Record *record, const char *prefix)
{
  guint32 stack = hw_nettrace_code_intern_stack (self->code, record->stack, record->time);

  while (stack != HW_NONE && prefix != NULL &&
         hw_import_count (self->import, HW_IMPORT_VALUES, 1)) {
    const HwStack *row = hw_builder_get (self->builder, HW_TABLE_STACKS, stack);
    const HwFrame *frame = hw_builder_get (self->builder, HW_TABLE_FRAMES, row->frame);
    const HwLocation *place = hw_builder_get (self->builder, HW_TABLE_LOCATIONS, frame->location);
    const HwFunction *function =
        hw_builder_get (self->builder, HW_TABLE_FUNCTIONS, place->function);

    if (row->parent == HW_NONE ||
        !g_str_has_prefix (hw_builder_get_string (self->builder, function->name), prefix))
      break;
    stack = row->parent;
  }
  return stack;
}

static guint32
note_thread (Importer *self, const Record *record)
{
  guint32 row = hw_import_thread (self->import, self->stream.pid, record->tid);

  hw_import_note_time (self->import, row, record->time);
  if (row >= self->threads->len)
    g_array_set_size (self->threads, row + 1);
  return row;
}

static void
begin_round (Importer *self, gint64 time)
{
  self->round_length = self->round_time >= 0 ? time - self->round_time : self->stream.interval;
  self->round_time = time;
  self->round++;
  self->is_round_due = FALSE;
}

/* The sampler visits each thread that has managed frames, and sleeps. A round takes far longer than
 * the interval on a busy machine, so a sample weighs the time that really passed. */
static void
add_sample (Importer *self, const Record *record)
{
  guint32 row = note_thread (self, record);
  Thread *thread = &g_array_index (self->threads, Thread, row);
  /* A thread goes there only to be stopped for the sample. */
  guint32 stack = intern_stack (self, record, "System.Threading.Thread.PollGC");
  guint32 sample = hw_import_sample (self->import, record->time, row, stack);
  HwDecimal time;

  if (self->is_round_due || self->round_time < 0 || thread->round == self->round)
    begin_round (self, record->time);
  time = (HwDecimal){ thread->round + 1 == self->round ? record->time - thread->sampled_at
                                                       : self->round_length };
  thread->round = self->round;
  thread->sampled_at = record->time;

  hw_import_weigh (self->import, sample, self->wall, time);
  if (record->is_managed)
    hw_import_weigh (self->import, sample, self->managed, time);
  hw_import_weigh (self->import, sample, self->samples, (HwDecimal){ 1 });
  hw_builder_get_info (self->builder)->truncated_samples +=
      hw_nettrace_code_is_truncated (self->code, record->stack);
}

static void
add_allocation (Importer *self, const Record *record)
{
  static const gint64 nothing[HW_MAX_METRICS];
  guint32 row = note_thread (self, record);
  guint32 stack = intern_stack (self, record, NULL);
  guint32 sample = hw_builder_count_samples (self->builder);

  if (stack == HW_NONE)
    stack = hw_builder_intern_stack (self->builder, HW_NONE,
                                     hw_import_named_frame (self->import, HW_NAME_UNKNOWN, -1));
  hw_builder_add_sample (self->builder, record->time, row, stack, record->name, nothing);
  hw_import_weigh (self->import, sample, self->bytes, (HwDecimal){ record->bytes });
  hw_import_weigh (self->import, sample, self->allocations, (HwDecimal){ record->n_objects });
}

/* As in a recording, a collection is the time for which it stopped the program. Only one thread at
 * a time can do that, but others may be asking to. The server collector starts a collection on a
 * thread of its own, and the pause that starts a background one can hold a younger one too. */
static void
end_pause (Importer *self, const Record *pause, gint64 time)
{
  const Record *collection = g_steal_pointer (&self->collection);
  HwSpan span = {
    .start = MAX (pause->time, self->paused_until),
    .end = time,
    .thread = note_thread (self, pause),
    .stack = HW_NONE,
    .category = intern (self, "gc"),
    .name = collection != NULL ? collection->name : intern (self, "Other pause"),
    .detail = collection != NULL ? collection->detail : 0,
  };

  hw_builder_add (self->builder, HW_TABLE_SPANS, &span);
  self->paused_until = hw_import_note_time (self->import, span.thread, time);
}

static void
add_exception (Importer *self, const Record *record)
{
  HwSpan span = {
    .start = record->time,
    .end = record->time,
    .thread = note_thread (self, record),
    .stack = intern_stack (self, record, "System.Runtime.EH."),
    .category = intern (self, "exceptions"),
    .name = record->name,
    .detail = record->detail,
  };

  hw_builder_add (self->builder, HW_TABLE_SPANS, &span);
}

static void
replay (Importer *self, const Record *record)
{
  gpointer tid = GUINT_TO_POINTER (record->tid);
  const Record *pause = g_hash_table_lookup (self->pause_starts, tid);

  switch ((RecordKind) record->kind) {
  case RECORD_SAMPLE:
    add_sample (self, record);
    break;
  case RECORD_ROUND:
    /* The time of a round that found no managed frames belongs to no sample. */
    if (record->tid == self->sampler && self->is_round_due)
      begin_round (self, self->round_asked_at);
    if (record->tid == self->sampler) {
      self->is_round_due = TRUE;
      self->round_asked_at = record->time;
    }
    break;
  case RECORD_PAUSE:
    g_hash_table_insert (self->pause_starts, tid, (gpointer) record);
    self->last_pause = record;
    break;
  case RECORD_COLLECTION:
    if (self->collection != NULL && self->last_pause != NULL)
      end_pause (self, pause != NULL ? pause : self->last_pause, record->time);
    self->collection = record;
    break;
  case RECORD_RESUME:
    if (g_hash_table_remove (self->pause_starts, tid))
      end_pause (self, pause, record->time);
    break;
  case RECORD_EXCEPTION:
    add_exception (self, record);
    break;
  case RECORD_ALLOCATION:
    add_allocation (self, record);
    break;
  }
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return HW_COMPARE (((const Record *) a)->time, ((const Record *) b)->time);
}

static void
replay_all (Importer *self)
{
  if (self->has_samples || !self->has_allocations) {
    self->wall = hw_import_metric (self->import, "wall", HW_UNIT_NANOSECONDS);
    self->managed = hw_import_metric (self->import, "managed", HW_UNIT_NANOSECONDS);
    self->samples = hw_import_metric (self->import, "samples", HW_UNIT_COUNT);
  }
  if (self->has_allocations) {
    self->bytes = hw_import_metric (self->import, "bytes", HW_UNIT_BYTES);
    self->allocations = hw_import_metric (self->import, "allocations", HW_UNIT_COUNT);
    hw_builder_use_types (self->builder);
  }

  hw_import_note_time (self->import, HW_NONE, 0);
  hw_nettrace_code_start (self->code);
  g_array_sort (self->records, compare_times);
  for (guint i = 0; i < self->records->len && !hw_import_has_failed (self->import); i++)
    replay (self, &g_array_index (self->records, Record, i));
  hw_nettrace_code_finish (self->code);
}

static void
describe (Importer *self)
{
  HwInfo *info = hw_builder_get_info (self->builder);

  info->started_at = self->stream.started_at;
  info->n_processors = self->stream.n_processors;
  info->interval = self->has_samples ? self->stream.interval : 0;
  info->complete = !self->stream.is_cut_short;

  if (self->stream.is_cut_short && hw_builder_count (self->builder, HW_TABLE_THREADS) == 0)
    hw_import_fail (
        self->import,
        _ ("The .NET trace is cut short before its first sample. Let the program or dotnet-trace end by itself."));
  if (self->stream.is_cut_short)
    hw_import_warn (
        self->import,
        _ ("The trace is cut short, as when its program is killed, so the end is missing."));
  if (hw_nettrace_code_has_unknown (self->code) &&
      (self->stream.is_cut_short || !self->has_rundown))
    hw_import_warn (
        self->import,
        _ ("Some methods are shown as “%s”, because their names are written only as a trace ends. Let the program or dotnet-trace end by itself, with the rundown on."),
        HW_NAME_UNKNOWN);
  if (self->stream.n_lost > 0)
    hw_import_warn (
        self->import,
        _ ("The runtime dropped events because its buffer was full: %llu in all. Raise DOTNET_EventPipeCircularMB, or dotnet-trace’s --buffersize."),
        (unsigned long long) self->stream.n_lost);
  if (self->n_ignored > 0)
    hw_builder_add_message (
        self->builder, HW_MESSAGE_INFO, 0,
        _ ("Only samples, collections, exceptions and allocations are shown. The trace’s other events were left out: %llu in all."),
        (unsigned long long) self->n_ignored);
}

HwProfile *
hw_nettrace_import (HwInput *input, GError **error)
{
  g_autoptr (HwImport) import = hw_import_new (input, "nettrace");
  g_autoptr (GArray) records = g_array_new (FALSE, FALSE, sizeof (Record));
  g_autoptr (GArray) threads = g_array_new (FALSE, TRUE, sizeof (Thread));
  g_autoptr (GHashTable) type_names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) pause_starts = g_hash_table_new (NULL, NULL);
  Importer self = {
    .import = import,
    .builder = hw_import_get_builder (import),
    .records = records,
    .type_names = type_names,
    .threads = threads,
    .round = 1,
    .round_time = -1,
    .pause_starts = pause_starts,
  };
  HwProfile *profile = NULL;

  self.code = hw_nettrace_code_new (import, &self.stream);
  if (hw_nettrace_stream_read (&self.stream, input, import, gather, &self, error)) {
    replay_all (&self);
    describe (&self);
    profile = hw_import_finish (import, error);
  }
  hw_nettrace_code_free (self.code);
  hw_nettrace_stream_clear (&self.stream);
  return profile;
}
