/* The part that turns a runtime's events into spans. */

#include "config.h"

#include "engine/recording/hw-modes.h"
#include "engine/sources/agent/events/hw-gauge.h"
#include "engine/sources/agent/events/hw-pool-reader.h"
#include "engine/sources/agent/hw-agent-part.h"
#include "engine/sources/agent/hw-runtime-work.h"
#include "wire/hw-event-records.h"

#include <glib/gi18n.h>

/* A program can make millions of transitions a second. This many take 56 MB. */
#define MAX_PER_CATEGORY 1000000

typedef struct {
  HwAgentContext *agent;
  guint32 counts[32]; /* by the category's bit */
  guint32 background; /* the span of a collection that has yet to end */
  HwGauge heap;
  HwPoolReader *pool; /* NULL until it is needed */
} Events;

static gpointer
create (HwAgentContext *agent)
{
  Events *self = g_new0 (Events, 1);

  self->agent = agent;
  self->background = HW_NONE;
  self->heap = (HwGauge){ agent->recording, HW_COUNTER_MANAGED_HEAP };
  return self;
}

static void
free_part (gpointer part)
{
  hw_pool_reader_free (((Events *) part)->pool);
  g_free (part);
}

static HwPoolReader *
get_pool (Events *self)
{
  if (self->pool == NULL)
    self->pool = hw_pool_reader_new (self->agent);
  return self->pool;
}

static HwString
intern_name (HwAgentContext *agent, const HwEventRecord *record, const char *text)
{
  if (record->method != 0)
    return hw_managed_names_intern_method (hw_jit_code_get_names (agent->process->jit),
                                           record->method);
  if (record->type != 0)
    return hw_managed_names_intern_type (hw_jit_code_get_names (agent->process->jit), record->type);
  return hw_builder_intern_string (agent->recording->builder, text, -1);
}

static gboolean
has_room (Events *self, const HwChoice *category)
{
  guint32 *count = &self->counts[g_bit_nth_lsf (category->flags, -1)];

  if (*count == MAX_PER_CATEGORY)
    hw_recording_say (
        self->agent->recording, HW_MESSAGE_WARNING,
        _ ("Only the first million “%s” events of “%s” were kept. Record a shorter run to see them all."),
        category->name, self->agent->name);
  *count = MIN (*count, MAX_PER_CATEGORY) + 1;
  return *count <= MAX_PER_CATEGORY;
}

static gint64
read_size (Events *self, gint64 time, guint64 size)
{
  if (size == 0 || size > HW_GAUGE_MAX)
    return 0;
  hw_gauge_set (&self->heap, time, (gint64) size);
  return (gint64) size;
}

static void
end_background (Events *self, const HwEventRecord *record)
{
  HwRecording *recording = self->agent->recording;
  gint64 size = read_size (self, hw_recording_convert_time (recording, record->end),
                           record->values[HW_EVENT_SIZE_AFTER]);

  if (self->background != HW_NONE)
    ((HwSpan *) hw_builder_edit (recording->builder, HW_TABLE_SPANS, self->background))
        ->size_after = size;
  self->background = HW_NONE;
}

static void
add_collection (Events *self, HwSpan *span, const HwEventRecord *record)
{
  HwBuilder *builder = self->agent->recording->builder;
  guint32 row;

  span->stack = hw_runtime_work_find_caller (builder, span->stack);
  span->size_before = read_size (self, span->start, record->values[HW_EVENT_SIZE_BEFORE]);
  span->size_after = read_size (self, span->end, record->values[HW_EVENT_SIZE_AFTER]);
  row = hw_builder_add (builder, HW_TABLE_SPANS, span);
  if (span->size_before > 0 && span->size_after == 0)
    self->background = row;
}

static gboolean
read_event (gpointer part, const HwRecord *header)
{
  Events *self = part;
  HwAgentContext *agent = self->agent;
  HwBuilder *builder = agent->recording->builder;
  const HwEventRecord *record = (const HwEventRecord *) header;
  const char *end = (const char *) header + header->size;
  const HwChoice *category;
  const char *name, *detail;
  HwSpan span = { 0 };

  if (header->size < sizeof *record ||
      header->size - sizeof *record <= (guint64) record->n_frames * sizeof (HwFrameWord))
    return FALSE;
  name = (const char *) (record->frames + record->n_frames);
  detail = name + strlen (name) + 1;
  category = hw_choices_find (hw_events_list (), record->category);
  if (detail >= end || category == NULL)
    return FALSE;
  if (record->category == HW_EVENTS_POOL) {
    hw_pool_reader_read (get_pool (self), record);
    return TRUE;
  }
  if (record->category == HW_EVENTS_GC && g_str_equal (name, HW_EVENT_BACKGROUND_ENDED)) {
    end_background (self, record);
    return TRUE;
  }
  if (!has_room (self, category))
    return TRUE;

  span.start = hw_recording_convert_time (agent->recording, record->start);
  span.end = hw_recording_convert_time (agent->recording, MAX (record->start, record->end));
  span.thread = hw_thread_table_find_row (agent->process->threads, record->tid);
  span.stack = hw_agent_context_intern_stack (agent, record->frames, record->n_frames,
                                              record->flags, span.end);
  /* Other kinds can be sent once their thread has moved on. */
  if (record->category == HW_EVENTS_EXCEPTIONS)
    span.stack = hw_agent_context_join_stack (agent, record->tid, span.stack, NULL);
  span.category = hw_builder_intern_string (builder, category->name, -1);
  span.name = intern_name (agent, record, name);
  span.detail = hw_builder_intern_string (builder, detail, -1);
  if (record->category == HW_EVENTS_GC)
    add_collection (self, &span, record);
  else
    hw_builder_add (builder, HW_TABLE_SPANS, &span);
  return TRUE;
}

static void
drain (gpointer part, gboolean last)
{
  HwAgentContext *agent = ((Events *) part)->agent;
  guint64 n_lost = __atomic_load_n (&agent->memory.shared->lost_events, __ATOMIC_RELAXED);

  if (last) {
    hw_gauge_finish (&((Events *) part)->heap);
    hw_pool_reader_finish (get_pool (part));
  }
  if (last && n_lost > 0)
    hw_recording_say (
        agent->recording, HW_MESSAGE_WARNING,
        _ ("Events of “%s” were lost because its buffer was full: %lu in all. Use a larger buffer, or record fewer kinds of event."),
        agent->name, (gulong) n_lost);
}

const HwAgentPart hw_event_part = {
  .create = create,
  .first_type = HW_RECORD_EVENT,
  .last_type = HW_RECORD_EVENT,
  .read = read_event,
  .drain = drain,
  .free = free_part,
};
