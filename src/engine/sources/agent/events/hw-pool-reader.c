#include "config.h"

#include "engine/sources/agent/events/hw-pool-reader.h"

#include "engine/recording/hw-modes.h"
#include "engine/sources/agent/events/hw-gauge.h"
#include "engine/sources/agent/hw-runtime-work.h"

#include <glib/gi18n.h>

/* A longer starvation is cut into spans, so that it shows while it lasts. */
#define LONGEST_SPAN HW_SECOND
#define MAX_BLOCKED 256
#define DISPATCHER "System.Threading.ThreadPoolWorkQueue.Dispatch"

struct _HwPoolReader {
  HwAgentContext *agent;
  HwGauge queue;
  HwGauge threads;
  HwSpan blocked[MAX_BLOCKED]; /* the thread and stack of each worker, until the next reading */
  guint n_blocked;
  HwSpan starvation; /* that has no row yet, if its end is not 0 */
};

HwPoolReader *
hw_pool_reader_new (HwAgentContext *agent)
{
  HwPoolReader *self = g_new0 (HwPoolReader, 1);

  self->agent = agent;
  self->queue = (HwGauge){ agent->recording, HW_COUNTER_POOL_QUEUE };
  self->threads = (HwGauge){ agent->recording, HW_COUNTER_POOL_THREADS };
  return self;
}

void
hw_pool_reader_free (HwPoolReader *self)
{
  g_free (self);
}

/* A worker with nothing to do is blocked too, but outside the loop that runs the work. */
static gboolean
is_at_work (HwBuilder *builder, guint32 stack)
{
  while (stack != HW_NONE) {
    const HwStack *row = hw_builder_get (builder, HW_TABLE_STACKS, stack);
    const HwFrame *frame = hw_builder_get (builder, HW_TABLE_FRAMES, row->frame);

    for (guint32 at = frame->location; at != HW_NONE;) {
      const HwLocation *location = hw_builder_get (builder, HW_TABLE_LOCATIONS, at);
      const HwFunction *function = hw_builder_get (builder, HW_TABLE_FUNCTIONS, location->function);

      if (g_str_has_prefix (hw_builder_get_string (builder, function->name), DISPATCHER))
        return TRUE;
      at = location->caller;
    }
    stack = row->parent;
  }
  return FALSE;
}

static void
read_blocked (HwPoolReader *self, const HwEventRecord *record, gint64 time)
{
  HwAgentContext *agent = self->agent;
  HwBuilder *builder = agent->recording->builder;
  guint32 stack =
      hw_agent_context_intern_stack (agent, record->frames, record->n_frames, record->flags, time);

  if (self->n_blocked < MAX_BLOCKED && is_at_work (builder, stack))
    self->blocked[self->n_blocked++] = (HwSpan){
      .thread = hw_thread_table_find_row (agent->process->threads, record->tid),
      .stack = hw_runtime_work_find_caller (builder, stack),
    };
}

static HwSpan
find_commonest (const HwPoolReader *self)
{
  guint best = 0, most = 0;

  for (guint i = 0; i < self->n_blocked; i++) {
    guint count = 0;

    for (guint other = i; other < self->n_blocked; other++)
      count += self->blocked[other].stack == self->blocked[i].stack;
    if (count > most) {
      best = i;
      most = count;
    }
  }
  return self->blocked[best];
}

static void
flush (HwPoolReader *self)
{
  HwBuilder *builder = self->agent->recording->builder;
  HwSpan *span = &self->starvation;

  if (span->end == 0)
    return;
  span->category = hw_builder_intern_string (builder, "pool", -1);
  span->name = hw_builder_intern_string (builder, "Starvation", -1);
  hw_builder_add (builder, HW_TABLE_SPANS, span);
  span->end = 0;
}

static void
starve (HwPoolReader *self, gint64 start, gint64 end)
{
  HwSpan *span = &self->starvation;
  HwSpan blocked = find_commonest (self);

  if (span->end != start || span->stack != blocked.stack || start - span->start >= LONGEST_SPAN)
    flush (self);
  if (span->end == 0)
    *span = (HwSpan){ start, .thread = blocked.thread, .stack = blocked.stack };
  span->end = end;
}

void
hw_pool_reader_read (HwPoolReader *self, const HwEventRecord *record)
{
  gint64 start = hw_recording_convert_time (self->agent->recording, record->start);
  gint64 end = hw_recording_convert_time (self->agent->recording, record->end);

  if (record->n_frames > 0) {
    read_blocked (self, record, end);
    return;
  }

  /* A reading holds from the one before it, and until now there was no pool. */
  if (self->queue.written == 0 &&
      self->agent->recording->options->target.kind != HW_TARGET_PROCESS) {
    hw_gauge_set (&self->queue, end - 1, 0);
    hw_gauge_set (&self->threads, end - 1, 0);
  }
  hw_gauge_set (&self->queue, end, (gint64) MIN (record->values[HW_EVENT_POOL_QUEUE], G_MAXINT32));
  hw_gauge_set (&self->threads, end,
                (gint64) MIN (record->values[HW_EVENT_POOL_THREADS], G_MAXINT32));
  if (start < end && self->n_blocked > 0)
    starve (self, start, end);
  else
    flush (self);
  self->n_blocked = 0;
}

void
hw_pool_reader_finish (HwPoolReader *self)
{
  const HwAgentContext *agent = self->agent;
  HwEvents events = agent->recording->options->events;

  flush (self);
  hw_gauge_finish (&self->queue);
  hw_gauge_finish (&self->threads);
  if (agent->runtime != NULL && agent->runtime->id == HW_RUNTIME_MONO &&
      (events & HW_EVENTS_POOL) != 0 && (events & HW_DEFAULT_EVENTS) != HW_DEFAULT_EVENTS)
    hw_recording_say (
        agent->recording, HW_MESSAGE_WARNING,
        _ ("“%s” has no “pool” events, because Mono does not give them. .NET 6 and later do."),
        agent->name);
}
