#include "config.h"

#include "engine/formats/json/hw-trace-events.h"

#include "engine/formats/hw-pairs.h"
#include "engine/formats/json/hw-slices.h"
#include "engine/formats/json/hw-trace-event.h"
#include "engine/model/hw-index.h"

#include <glib/gi18n.h>

typedef struct {
  HwTraceParser parser;
  HwImport *import;
  HwBuilder *builder;
  HwPairs worded_ids;
  HwPairs tids;        /* for samples that name no process, */
  GArray *tid_threads; /* the first thread that had each */
  guint64 n_events, n_unused, first_unused, n_untimed;

  HwSlices *slices; /* a track for each thread */
  HwSlices *async_slices;
  HwPairs async_tracks; /* a category, and a hash of an id and its process */

  /* V8's samples come in pieces. A key is a pid and an id. */
  HwPairs profile_keys;
  GPtrArray *profiles;
  GArray *profile_threads;
} Reader;

gboolean
hw_trace_events_sniff (const char *head, gsize length)
{
  static const char *const top_keys[] = { "traceEvents", "displayTimeUnit", "systemTraceEvents",
                                          "stackFrames", NULL };

  return hw_json_sniff (head, FALSE, top_keys) ||
         hw_json_sniff (head, TRUE, (const char *const[]){ "ph", NULL });
}

static const char *
get_text (Reader *self, HwString string)
{
  return hw_builder_get_string (self->builder, string);
}

static gboolean
is_called (Reader *self, const HwTraceEvent *event, const char *name)
{
  return g_str_equal (get_text (self, event->name), name);
}

static guint32
number_id (Reader *self, HwTraceId id)
{
  return id.word != 0 ? HW_FIRST_MADE_UP_ID + hw_pairs_intern (&self->worded_ids, id.word, 0)
                      : id.number;
}

static guint32
find_thread (Reader *self, const HwTraceEvent *event)
{
  guint32 n_known = hw_builder_count (self->builder, HW_TABLE_THREADS);
  guint32 pid = number_id (self, event->pid), tid = number_id (self, event->tid);
  guint32 thread = event->pid.is_given ? HW_NONE : hw_pairs_find (&self->tids, tid, 0);

  if (thread != HW_NONE)
    return g_array_index (self->tid_threads, guint32, thread);
  if ((thread = hw_import_thread (self->import, pid, tid)) < n_known)
    return thread;

  if (hw_pairs_intern (&self->tids, tid, 0) == self->tid_threads->len)
    g_array_append_val (self->tid_threads, thread);
  if (event->tid.word != 0)
    hw_import_name_thread (self->import, thread, get_text (self, event->tid.word), -1);
  if (event->pid.word != 0)
    hw_import_name_process (self->import, hw_import_process (self->import, pid),
                            get_text (self, event->pid.word), -1);
  return thread;
}

static void
use_metadata (Reader *self, const HwTraceEvent *event)
{
  const char *name = get_text (self, event->given_name);

  if (is_called (self, event, "process_name"))
    hw_import_name_process (
        self->import, hw_import_process (self->import, number_id (self, event->pid)), name, -1);
  else if (is_called (self, event, "thread_name"))
    hw_import_name_thread (self->import, find_thread (self, event), name, -1);
}

/* The chunks are written by another thread than the one that they describe. Any other event with a
 * profile has a whole one. */
static gboolean
use_profile_piece (Reader *self, const HwTraceEvent *event)
{
  gboolean is_start = event->phase == 'P' && is_called (self, event, "Profile");
  gboolean has_data = hw_cpuprofile_has_data (self->parser.piece);
  guint32 row;

  if (is_start || ((event->phase == 'P' || has_data) && is_called (self, event, "ProfileChunk")))
    row = hw_pairs_intern (&self->profile_keys, number_id (self, event->pid), event->id);
  else if (has_data)
    row = hw_pairs_intern (&self->profile_keys, HW_NONE, self->profiles->len);
  else
    return FALSE;

  if (row >= HW_MAX_IMPORTED_THREADS)
    hw_import_refuse (self->import, HW_LIMIT_IMPORTED_THREADS);
  if (row == self->profiles->len)
    g_ptr_array_add (self->profiles, hw_cpuprofile_new (self->import));
  if (row == self->profile_threads->len || is_start)
    g_array_index (g_array_set_size (self->profile_threads, self->profiles->len), guint32, row) =
        find_thread (self, event);
  hw_cpuprofile_absorb (self->profiles->pdata[row], self->parser.piece);
  return TRUE;
}

static HwTimeSlice
make_slice (Reader *self, const HwTraceEvent *event)
{
  guint32 thread = find_thread (self, event);
  gint64 start = hw_import_note_time (self->import, thread, event->time);
  gint64 duration = event->phase == 'X' ? MIN (event->duration, G_MAXINT64 / 2) : 0;

  return (HwTimeSlice){
    .start = start,
    .end = hw_import_note_time (self->import, thread, start + duration),
    .track = thread,
    .thread = thread,
    .frame = hw_import_named_frame (self->import, get_text (self, event->name), -1),
  };
}

/* Asynchronous events of one category and id nest. In the older form, the name counts too. */
static guint32
find_async_track (Reader *self, const HwTraceEvent *event)
{
  guint32 owner = event->has_global_id ? HW_NONE : number_id (self, event->pid);
  guint32 name = g_ascii_isupper (event->phase) ? event->name : 0;

  return hw_pairs_intern (&self->async_tracks, event->category,
                          hw_hash_pair (hw_hash_pair (event->id, name), owner));
}

/* Since version 19, clang writes the time in each included file as an asynchronous event, though it
 * nests among the thread's others. */
static gboolean
is_on_thread (Reader *self, const HwTraceEvent *event)
{
  return event->phase == 'B' || event->phase == 'E' ||
         (event->category == event->name && is_called (self, event, "Source"));
}

static void
use_mark (Reader *self, const HwTraceEvent *event, gboolean is_end)
{
  HwTimeSlice mark = make_slice (self, event);
  HwSlices *slices = self->slices;

  if (!is_on_thread (self, event)) {
    slices = self->async_slices;
    mark.track = find_async_track (self, event);
  }
  if (is_end && event->name == 0)
    mark.frame = HW_NONE;
  (is_end ? hw_slices_end : hw_slices_begin) (slices, &mark);
}

static void
use_complete (Reader *self, const HwTraceEvent *event)
{
  HwTimeSlice slice;

  /* clang ends with the sum for each kind of event, dressed as a thread. */
  if (event->has_average && g_str_has_prefix (get_text (self, event->name), "Total "))
    return;
  slice = make_slice (self, event);
  hw_slices_add (self->slices, &slice);
}

static void
use_instant (Reader *self, const HwTraceEvent *event)
{
  guint32 thread = find_thread (self, event);
  gint64 time = hw_import_note_time (self->import, thread, event->time);

  hw_builder_add (self->builder, HW_TABLE_SPANS,
                  &(HwSpan){ time, time, thread, HW_NONE, event->category, event->name });
}

static void
use_sample (Reader *self, const HwTraceEvent *event)
{
  hw_trace_samples_add (self->parser.samples, find_thread (self, event), event->time, event->node,
                        event->weight);
}

static gboolean
is_one_of (char phase, const char *phases)
{
  return phase != '\0' && strchr (phases, phase) != NULL;
}

static gboolean
use_event (Reader *self, const HwTraceEvent *event)
{
  if (use_profile_piece (self, event) && event->phase != 'X')
    return TRUE;

  if (event->phase == 'M')
    use_metadata (self, event);
  else if (event->has_time && is_one_of (event->phase, "BEbeSF"))
    use_mark (self, event, is_one_of (event->phase, "EeF"));
  else if (event->has_time && event->phase == 'X' && event->duration >= 0)
    use_complete (self, event);
  else if (event->has_time && is_one_of (event->phase, "IiRnTp"))
    use_instant (self, event);
  else if (event->has_time && event->phase == 'P' && event->node != HW_NONE)
    use_sample (self, event);
  else
    return FALSE;
  return TRUE;
}

static void
read_events (Reader *self)
{
  HwJson *json = self->parser.json;

  for (gboolean is_array = hw_json_enter_array (json);
       is_array && hw_json_next_record (json, HW_IMPORT_SAMPLES);) {
    HwTraceEvent event;

    /* An empty object stands at the end of some files, to follow the last comma. */
    self->n_events++;
    if (hw_trace_event_read (&self->parser, &event) && !use_event (self, &event) &&
        self->n_unused++ == 0)
      self->first_unused = self->n_events;
    hw_cpuprofile_absorb (NULL, self->parser.piece);
  }
}

static void
read_samples (Reader *self)
{
  HwJson *json = self->parser.json;

  for (gboolean is_array = hw_json_enter_array (json);
       is_array && hw_json_next_record (json, HW_IMPORT_SAMPLES);) {
    HwTraceEvent sample;

    if (!hw_trace_event_read (&self->parser, &sample))
      continue;
    if (sample.has_time)
      use_sample (self, &sample);
    else
      self->n_untimed++;
    hw_cpuprofile_absorb (NULL, self->parser.piece);
  }
}

static void
read_document (Reader *self)
{
  HwJson *json = self->parser.json;
  const char *key;

  if (hw_json_is_at_array (json)) {
    read_events (self);
  } else if (hw_json_enter_object (json)) {
    while ((key = hw_json_next_key (json)) != NULL) {
      if (g_str_equal (key, "traceEvents"))
        read_events (self);
      else if (g_str_equal (key, "samples"))
        read_samples (self);
      else if (g_str_equal (key, "stackFrames"))
        hw_trace_samples_read_frames (self->parser.samples, json);
      else if (!g_str_equal (key, "systemTraceEvents"))
        hw_json_skip (json);
      else if (hw_json_take_text (json)[0] != '\0')
        hw_import_warn (self->import, _ ("The kernel’s events in the trace were left out."));
    }
  }
  hw_json_finish (json, TRUE);
}

static void
warn_of_unused (Reader *self)
{
  if (self->n_untimed > 0)
    hw_import_warn (self->import,
                    ngettext ("Left out %llu sample that has no time.",
                              "Left out %llu samples that have no time.", self->n_untimed),
                    (unsigned long long) self->n_untimed);
  if (self->n_unused > 0)
    hw_import_warn (
        self->import,
        ngettext (
            "Left out %llu event that is not a span or a sample, such as a counter or a flow: number %llu.",
            "Left out %llu events that are not spans or samples, such as counters and flows. The first is number %llu.",
            self->n_unused),
        (unsigned long long) self->n_unused, (unsigned long long) self->first_unused);
}

/* They overlap their thread's work and each other, so they have a metric of their own. */
static void
add_async (Reader *self)
{
  const HwTimeSlice *slices;
  guint n_slices;

  if (self->async_tracks.pairs == NULL)
    return;

  slices = hw_slices_add_samples (self->async_slices, &n_slices);
  for (guint i = 0; i < n_slices; i++) {
    const HwTimeSlice *slice = &slices[i];
    const HwPair *track = &self->async_tracks.pairs[slice->track];
    const HwFrame *frame = hw_builder_get (self->builder, HW_TABLE_FRAMES, slice->frame);
    const HwLocation *location =
        hw_builder_get (self->builder, HW_TABLE_LOCATIONS, frame->location);
    const HwFunction *function =
        hw_builder_get (self->builder, HW_TABLE_FUNCTIONS, location->function);

    hw_builder_add (self->builder, HW_TABLE_SPANS,
                    &(HwSpan){ slice->start, slice->end, slice->thread, HW_NONE, track->first,
                               function->name });
  }
}

static void
add_samples (Reader *self)
{
  hw_slices_add_samples (self->slices, &(guint){ 0 });
  for (guint i = 0; i < self->profiles->len && !hw_import_has_failed (self->import); i++)
    hw_cpuprofile_add_samples (self->profiles->pdata[i],
                               g_array_index (self->profile_threads, guint32, i));
  hw_trace_samples_finish (self->parser.samples);
  add_async (self);
}

HwProfile *
hw_trace_events_import (HwInput *input, GError **error)
{
  g_autoptr (HwImport) import = hw_import_new (input, "trace-events");
  g_autoptr (HwJson) json = hw_json_new (input, import);
  g_autoptr (HwSlices) slices = hw_slices_new (import, FALSE);
  g_autoptr (HwSlices) async_slices = hw_slices_new (import, TRUE);
  g_autoptr (HwCpuProfile) piece = hw_cpuprofile_new (import);
  g_autoptr (HwTraceSamples) samples = hw_trace_samples_new (import);
  g_autoptr (GPtrArray) profiles =
      g_ptr_array_new_with_free_func ((GDestroyNotify) hw_cpuprofile_free);
  g_autoptr (GArray) profile_threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) tid_threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  Reader self = {
    .parser = { import, json, piece, samples },
    .import = import,
    .builder = hw_import_get_builder (import),
    .tid_threads = tid_threads,
    .slices = slices,
    .async_slices = async_slices,
    .profiles = profiles,
    .profile_threads = profile_threads,
  };

  read_document (&self);
  warn_of_unused (&self);
  if (!hw_import_has_failed (import))
    add_samples (&self);

  hw_pairs_clear (&self.worded_ids);
  hw_pairs_clear (&self.tids);
  hw_pairs_clear (&self.async_tracks);
  hw_pairs_clear (&self.profile_keys);
  return hw_import_finish (import, error);
}
