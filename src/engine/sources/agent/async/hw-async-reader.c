/* The part that takes the steps of .NET's tasks, for --events=async. */

#include "config.h"

#include "engine/sources/agent/async/hw-async-chains.h"
#include "engine/sources/agent/hw-agent-part.h"

#include <glib/gi18n.h>

/* A busy service takes several hundred thousand steps a second, of about 100 bytes. */
#define USUAL_RING_SIZE (32u << 20)

typedef struct {
  HwAgentContext *agent;
  HwAwaitRows *rows; /* these two are NULL until .NET has said hello */
  HwAsyncChains *chains;
} Async;

static gboolean
is_sampled (const HwOptions *options)
{
  return (options->modes & (HW_MODE_CPU | HW_MODE_WALL)) != 0;
}

static void
configure (HwSettings *settings, const HwOptions *options)
{
  if (!is_sampled (options))
    settings->events &= ~HW_EVENTS_ASYNC;
  else if ((options->events & HW_EVENTS_ASYNC) != 0 && options->buffer_mib == 0)
    settings->data_size = MAX (settings->data_size, USUAL_RING_SIZE);
}

static gpointer
create (HwAgentContext *agent)
{
  Async *self;

  if ((agent->recording->options->events & HW_EVENTS_ASYNC) == 0)
    return NULL;
  if (!is_sampled (agent->recording->options)) {
    hw_recording_say (
        agent->recording, HW_MESSAGE_WARNING, "%s",
        _ ("The “async” events were left out, since they need the mode “cpu” or “wall”."));
    return NULL;
  }

  self = g_new0 (Async, 1);
  self->agent = agent;
  return self;
}

static void
free_part (gpointer part)
{
  Async *self = part;

  self->agent->join = NULL;
  g_clear_pointer (&self->chains, hw_async_chains_free);
  g_clear_pointer (&self->rows, hw_await_rows_free);
  g_free (self);
}

static guint32
join (gpointer joiner, guint32 tid, guint32 stack, const guint32 *sample_flags)
{
  return hw_async_chains_join (joiner, tid, stack, sample_flags);
}

static void
start (Async *self)
{
  if (self->chains != NULL)
    return;

  self->rows = hw_await_rows_new (self->agent->recording, self->agent->process->threads);
  self->chains = hw_async_chains_new (self->agent, self->rows);
  self->agent->join = join;
  self->agent->joiner = self->chains;
}

static gboolean
read_step (gpointer part, const HwRecord *header)
{
  const HwAsyncRecord *record = (const HwAsyncRecord *) header;
  Async *self = part;

  if (header->size < sizeof *record ||
      header->size != sizeof *record + record->n_frames * sizeof (HwFrameWord) ||
      (guint64) record->n_kept + record->n_frames > self->agent->memory.settings.depth ||
      record->step >= HW_ASYNC_N_STEPS || record->tid == 0)
    return FALSE;

  start (self);
  return hw_async_chains_read (self->chains, record);
}

static void
follow_thread (gpointer part, HwThreadChange change, guint32 tid, gint64 time, gint64 cpu)
{
  Async *self = part;

  if (change == HW_THREAD_ENDED && self->chains != NULL)
    hw_async_chains_end_thread (self->chains, tid);
}

static void
finish (Async *self)
{
  HwAgentContext *agent = self->agent;
  guint64 exit_time = __atomic_load_n (&agent->memory.shared->exit_time, __ATOMIC_ACQUIRE);
  gint64 end = hw_recording_convert_time (agent->recording, exit_time > 0 ? exit_time : G_MAXINT64);

  hw_async_chains_finish (self->chains, end);
  hw_await_rows_finish (self->rows, end);
  if (__atomic_load_n (&agent->memory.shared->lost_events, __ATOMIC_RELAXED) > 0)
    hw_recording_say (
        agent->recording, HW_MESSAGE_WARNING,
        _ ("Lost events broke async chains of “%s”. Work that cannot be placed is under [broken async chain], and some await time is missing."),
        agent->name);
}

static void
drain (gpointer part, gboolean last)
{
  Async *self = part;
  const HwRuntime *runtime = self->agent->runtime;

  if (runtime != NULL && runtime->id == HW_RUNTIME_DOTNET)
    start (self);
  else if (runtime != NULL && last)
    hw_recording_say (self->agent->recording, HW_MESSAGE_WARNING,
                      _ ("“%s” runs on %s, which has no “async” events. Only .NET has them."),
                      self->agent->name, runtime->title);

  if (self->chains != NULL && last)
    finish (self);
  else if (self->chains != NULL)
    hw_await_rows_flush (self->rows);
}

const HwAgentPart hw_async_part = {
  .configure = configure,
  .create = create,
  .free = free_part,
  .first_type = HW_RECORD_ASYNC,
  .last_type = HW_RECORD_ASYNC,
  .read = read_step,
  .drain = drain,
  .thread = follow_thread,
};
