#include "config.h"

#include "engine/formats/json/hw-trace-events.h"

#include "engine/formats/hw-pairs.h"
#include "engine/formats/json/hw-cpuprofile.h"
#include "engine/formats/json/hw-slices.h"

#include <glib/gi18n.h>
#include <string.h>

#define MICROSECOND_EXPONENT 3
/* Ids that are not numbers are numbered from here, above any real one. */
#define FIRST_MADE_UP_ID 1000000000U

typedef struct {
  char phase;
  HwString name, category;
  guint32 id;          /* a hash */
  HwString given_name; /* args.name */
  guint32 pid, tid;
  HwString process_name, thread_name; /* when the ids are words */
  gint64 time, duration, thread_duration;
  gboolean has_time;
} Event;

typedef struct {
  HwImport *import;
  HwBuilder *builder;
  HwJson *json;
  HwSlices *slices;
  HwPairs worded_ids;
  guint64 n_events, n_unused, first_unused;

  /* V8's samples come in pieces. A key is a pid and an id. */
  HwCpuProfile *piece;
  HwPairs profile_keys;
  GPtrArray *profiles;
  GArray *profile_threads;
} Reader;

gboolean
hw_trace_events_sniff (const char *head, gsize length)
{
  static const char *const top_keys[] = { "traceEvents", "displayTimeUnit", "systemTraceEvents",
                                          NULL };

  return hw_json_sniff (head, FALSE, top_keys) ||
         hw_json_sniff (head, TRUE, (const char *const[]){ "ph", NULL });
}

static HwString
take_string (Reader *self)
{
  return hw_builder_intern_string (self->builder, hw_json_take_text (self->json), -1);
}

/* Some tools write a name, or a number too large, for a pid or a tid. */
static guint32
take_id (Reader *self, HwString *name)
{
  const char *text = hw_json_take_text (self->json);
  HwDecimal number;

  if (hw_decimal_parse (text, strlen (text), &number) && number.exponent == 0 &&
      number.digits >= 0 && number.digits < FIRST_MADE_UP_ID)
    return (guint32) number.digits;

  *name = hw_builder_intern_string (self->builder, text, -1);
  return FIRST_MADE_UP_ID + hw_pairs_intern (&self->worded_ids, *name, 0);
}

static void
read_data (Reader *self)
{
  const char *key;

  while ((key = hw_json_next_key (self->json)) != NULL) {
    if (g_str_equal (key, "cpuProfile"))
      hw_cpuprofile_read (self->piece, self->json);
    else if (g_str_equal (key, "timeDeltas") || g_str_equal (key, "startTime"))
      hw_cpuprofile_read_member (self->piece, self->json, key);
    else
      hw_json_skip (self->json);
  }
}

static void
read_arguments (Reader *self, Event *event)
{
  gboolean is_object = hw_json_enter_object (self->json);
  const char *key;

  while (is_object && (key = hw_json_next_key (self->json)) != NULL) {
    if (g_str_equal (key, "name"))
      event->given_name = take_string (self);
    else if (!g_str_equal (key, "data"))
      hw_json_skip (self->json);
    else if (hw_json_enter_object (self->json))
      read_data (self);
  }
}

static void
read_member (Reader *self, Event *event, const char *key)
{
  if (g_str_equal (key, "ph"))
    event->phase = hw_json_take_text (self->json)[0];
  else if (g_str_equal (key, "name"))
    event->name = take_string (self);
  else if (g_str_equal (key, "pid"))
    event->pid = take_id (self, &event->process_name);
  else if (g_str_equal (key, "tid"))
    event->tid = take_id (self, &event->thread_name);
  else if (g_str_equal (key, "ts"))
    event->has_time = hw_json_take_scaled (self->json, MICROSECOND_EXPONENT, &event->time);
  else if (g_str_equal (key, "dur"))
    hw_json_take_scaled (self->json, MICROSECOND_EXPONENT, &event->duration);
  else if (g_str_equal (key, "tdur"))
    hw_json_take_scaled (self->json, MICROSECOND_EXPONENT, &event->thread_duration);
  else if (g_str_equal (key, "cat"))
    event->category = take_string (self);
  else if (g_str_equal (key, "id"))
    event->id = g_str_hash (hw_json_take_text (self->json));
  else if (g_str_equal (key, "args"))
    read_arguments (self, event);
  else
    hw_json_skip (self->json);
}

static const char *
get_text (Reader *self, HwString string)
{
  return hw_builder_get_string (self->builder, string);
}

static guint32
find_thread (Reader *self, const Event *event)
{
  guint32 n_known = hw_builder_count (self->builder, HW_TABLE_THREADS);
  guint32 thread = hw_import_thread (self->import, event->pid, event->tid);

  if (thread == n_known && event->thread_name != 0)
    hw_import_name_thread (self->import, thread, get_text (self, event->thread_name), -1);
  if (thread == n_known && event->process_name != 0)
    hw_import_name_process (self->import, hw_import_process (self->import, event->pid),
                            get_text (self, event->process_name), -1);
  return thread;
}

static void
use_metadata (Reader *self, const Event *event)
{
  const char *name = get_text (self, event->given_name);

  if (g_str_equal (get_text (self, event->name), "process_name"))
    hw_import_name_process (self->import, hw_import_process (self->import, event->pid), name, -1);
  else if (g_str_equal (get_text (self, event->name), "thread_name"))
    hw_import_name_thread (self->import, find_thread (self, event), name, -1);
}

/* The chunks are written by another thread than the one that they describe. */
static gboolean
use_profile_piece (Reader *self, const Event *event)
{
  gboolean is_start = g_str_equal (get_text (self, event->name), "Profile");
  guint32 row;

  if (!is_start && !g_str_equal (get_text (self, event->name), "ProfileChunk"))
    return FALSE;

  row = hw_pairs_intern (&self->profile_keys, event->pid, event->id);
  if (row == self->profiles->len)
    g_ptr_array_add (self->profiles, hw_cpuprofile_new (self->import));
  if (row == self->profile_threads->len || is_start)
    g_array_index (g_array_set_size (self->profile_threads, self->profiles->len), guint32, row) =
        find_thread (self, event);
  hw_cpuprofile_absorb (self->profiles->pdata[row], self->piece);
  return TRUE;
}

static void
use_timed (Reader *self, const Event *event, gint64 duration)
{
  guint32 thread = find_thread (self, event);
  gint64 start = hw_import_note_time (self->import, thread, event->time);
  gint64 end = hw_import_note_time (self->import, thread, start + MIN (duration, G_MAXINT64 / 2));
  guint32 frame = hw_import_named_frame (self->import, get_text (self, event->name), -1);

  if (event->phase == 'B')
    hw_slices_begin (self->slices, thread, start, frame);
  else if (event->phase == 'E')
    hw_slices_end (self->slices, thread, start, event->name != 0 ? frame : HW_NONE);
  else if (event->phase == 'X')
    hw_slices_add (self->slices, thread, start, end, frame);
  else
    hw_builder_add (self->builder, HW_TABLE_SPANS,
                    &(HwSpan){ start, start, thread, HW_NONE, event->category, event->name });
}

static gboolean
use_event (Reader *self, const Event *event)
{
  gint64 duration = event->duration >= 0 ? event->duration : event->thread_duration;

  switch (event->phase) {
  case 'M':
    use_metadata (self, event);
    return TRUE;
  case 'P':
    return use_profile_piece (self, event);
  case 'B':
  case 'E':
  case 'I':
  case 'i':
  case 'R':
    duration = 0;
    G_GNUC_FALLTHROUGH;
  case 'X':
    if (event->has_time && duration >= 0)
      use_timed (self, event, duration);
    return event->has_time && duration >= 0;
  default:
    return FALSE;
  }
}

static void
read_events (Reader *self)
{
  if (!hw_json_enter_array (self->json))
    return;

  while (hw_json_next_record (self->json, HW_TALLY_SAMPLES)) {
    Event event = { .duration = -1, .thread_duration = -1 };
    gboolean is_object = hw_json_enter_object (self->json), is_empty = is_object;
    const char *key;

    for (; is_object && (key = hw_json_next_key (self->json)) != NULL; is_empty = FALSE)
      read_member (self, &event, key);

    /* An empty object stands at the end of some files, to follow the last comma. */
    self->n_events++;
    if (!hw_json_has_run_out (self->json) && !is_empty && !use_event (self, &event) &&
        self->n_unused++ == 0)
      self->first_unused = self->n_events;
    hw_cpuprofile_absorb (NULL, self->piece);
  }
}

static void
read_document (Reader *self)
{
  gboolean has_samples = FALSE;
  const char *key;

  if (hw_json_is_at_array (self->json)) {
    read_events (self);
  } else if (hw_json_enter_object (self->json)) {
    while ((key = hw_json_next_key (self->json)) != NULL) {
      if (g_str_equal (key, "traceEvents"))
        read_events (self);
      else if (!g_str_equal (key, "samples"))
        hw_json_skip (self->json);
      else if (hw_json_enter_array (self->json))
        for (; hw_json_next_item (self->json); hw_json_skip (self->json))
          has_samples = TRUE;
    }
  }
  hw_json_finish (self->json, TRUE);

  if (has_samples)
    hw_import_warn (self->import, _ ("The trace’s separate list of “samples” was left out."));
  if (self->n_unused > 0)
    hw_import_warn (
        self->import,
        ngettext (
            "Left out %llu event that is not a span of one thread, such as a counter or an asynchronous event: number %llu.",
            "Left out %llu events that are not spans of one thread, such as counters and asynchronous events. The first is number %llu.",
            self->n_unused),
        (unsigned long long) self->n_unused, (unsigned long long) self->first_unused);
}

HwProfile *
hw_trace_events_import (HwInput *input, GError **error)
{
  g_autoptr (HwImport) import = hw_import_new (input, "trace-events");
  g_autoptr (HwJson) json = hw_json_new (input, import);
  g_autoptr (HwSlices) slices = hw_slices_new (import);
  g_autoptr (HwCpuProfile) piece = hw_cpuprofile_new (import);
  g_autoptr (GPtrArray) profiles =
      g_ptr_array_new_with_free_func ((GDestroyNotify) hw_cpuprofile_free);
  g_autoptr (GArray) threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  Reader self = {
    .import = import,
    .builder = hw_import_get_builder (import),
    .json = json,
    .slices = slices,
    .piece = piece,
    .profiles = profiles,
    .profile_threads = threads,
  };

  read_document (&self);
  if (!hw_import_has_failed (import))
    hw_slices_add_samples (slices);
  for (guint i = 0; i < profiles->len && !hw_import_has_failed (import); i++)
    hw_cpuprofile_add_samples (profiles->pdata[i], g_array_index (threads, guint32, i));

  hw_pairs_clear (&self.worded_ids);
  hw_pairs_clear (&self.profile_keys);
  return hw_import_finish (import, error);
}
