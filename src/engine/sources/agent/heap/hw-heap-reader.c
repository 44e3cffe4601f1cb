/* The part that asks one agent for heap snapshots, and follows each from its beginning to its end.
 */

#include "config.h"

#include "engine/sources/agent/heap/hw-heap-intake.h"
#include "engine/sources/agent/hw-agent-part.h"

#include <glib/gi18n.h>

/* Enough for the most objects that a snapshot can hold, even if none is read meanwhile. Only the
 * part that waits to be read takes memory. */
#define DEFAULT_RING_SIZE (256u << 20)
/* The runtime collects before it reports anything. */
#define LONGEST_SILENCE (120 * HW_SECOND)

typedef struct {
  HwAgentContext *agent;
  HwHeapRequests *requests;
  gboolean is_ready;
  guint32 asked;
  gboolean is_awaited;
  gint64 heard_at; /* or asked */
  gboolean has_news;

  HwHeapIntake *intake; /* from a snapshot's beginning to its end */
  gint64 begun_at;
} Reader;

static void
configure (HwSettings *settings, const HwOptions *options)
{
  if (options->modes != HW_MODE_HEAP)
    return;
  settings->heap_limit = options->heap_limit_mib;
  if (options->buffer_mib == 0)
    settings->data_size = DEFAULT_RING_SIZE;
}

static gpointer
create (HwAgentContext *agent)
{
  if (agent->recording->options->modes != HW_MODE_HEAP)
    return NULL;
  return g_memdup2 (&(Reader){ agent, &agent->recording->heap }, sizeof (Reader));
}

static void
set_awaited (Reader *self, gboolean is_awaited)
{
  self->requests->n_awaited += is_awaited - self->is_awaited;
  self->is_awaited = is_awaited;
}

static void
free_reader (gpointer part)
{
  Reader *self = part;

  set_awaited (self, FALSE);
  g_clear_pointer (&self->intake, hw_heap_intake_free);
  g_free (self);
}

static void
start_intake (Reader *self)
{
  g_clear_pointer (&self->intake, hw_heap_intake_free);
  self->intake = hw_heap_intake_new (self->agent->recording->builder,
                                     hw_jit_code_get_names (self->agent->process->jit));
}

G_GNUC_PRINTF (2, 3)
static void
fail (Reader *self, const char *format, ...)
{
  g_autofree char *cause = NULL;
  va_list arguments;

  va_start (arguments, format);
  cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  self->requests->has_failed = TRUE;
  hw_recording_fail_to_register (self->agent->recording, _ ("No snapshot of “%s” was taken. %s"),
                                 self->agent->name, cause);
}

static void
finish (Reader *self, guint64 pause, const char *partial)
{
  HwRecording *recording = self->agent->recording;
  HwHeapSnapshot facts = {
    .time = self->begun_at,
    .pause = (gint64) MIN (pause, (guint64) hw_recording_now (recording)),
    .process = hw_thread_table_get_process_row (self->agent->process->threads),
  };

  if (!hw_heap_intake_finish (self->intake, &facts, partial))
    fail (self, "%s", partial != NULL ? partial : _ ("Its runtime reported no objects."));
  g_clear_pointer (&self->intake, hw_heap_intake_free);
}

static void
read_end (Reader *self, const HwHeapStepRecord *record)
{
  if (record->step == HW_HEAP_STEP_TOO_LARGE)
    fail (
        self,
        _ ("Its heap takes up to %lu MiB, and the limit is %u MiB, so the program was not paused. To allow a longer pause, raise the heap limit (--heap-limit)."),
        (gulong) (record->detail >> 20) + 1, self->agent->memory.settings.heap_limit);
  else if (record->step == HW_HEAP_STEP_FAILED)
    fail (
        self,
        _ ("Its runtime did not report the heap (error 0x%08x). That needs .NET 8 or later, or Mono 5.12 or later with the SGen collector."),
        (guint32) record->detail);
  else if (self->intake != NULL)
    finish (
        self, record->detail,
        record->step == HW_HEAP_STEP_DONE
            ? NULL
            : _ ("Objects were lost, because the program reported them faster than Hotwick could read them. Use a larger buffer (--buffer-size)."));

  g_clear_pointer (&self->intake, hw_heap_intake_free);
  if (record->request == self->asked)
    set_awaited (self, FALSE);
}

static gboolean
read_step (Reader *self, const HwHeapStepRecord *record)
{
  HwRecording *recording = self->agent->recording;

  switch (record->step) {
  case HW_HEAP_STEP_READY:
    self->is_ready = TRUE;
    if (!hw_heap_requests_are_open (self->requests, hw_recording_now (recording)))
      self->asked = self->requests->latest;
    return TRUE;
  case HW_HEAP_STEP_BEGUN:
    self->begun_at = hw_recording_convert_time (recording, record->time);
    G_GNUC_FALLTHROUGH;
  case HW_HEAP_STEP_RESTARTED:
    start_intake (self);
    return TRUE;
  case HW_HEAP_STEP_ONLY_STATICS:
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _ ("“%s” has assemblies that can be unloaded, which makes it unsafe to ask .NET for the roots. Its snapshots have every object and the static fields, but what a local variable or a handle holds is under [no known root]."),
        self->agent->name);
    return TRUE;
  default:
    if (record->step <= HW_HEAP_STEP_FAILED)
      read_end (self, record);
    return record->step <= HW_HEAP_STEP_FAILED;
  }
}

/* The beginning is missing if the ring was full. */
static gboolean
read_record (gpointer part, const HwRecord *record)
{
  Reader *self = part;

  self->has_news = TRUE;
  if (record->type == HW_RECORD_HEAP_STEP)
    return record->size == sizeof (HwHeapStepRecord) && read_step (self, (gconstpointer) record);
  return self->intake == NULL || hw_heap_intake_read (self->intake, record);
}

static void
drain (gpointer part, gboolean last)
{
  Reader *self = part;
  gint64 now = hw_recording_now (self->agent->recording);

  self->requests->has_runtime |= self->agent->runtime != NULL;
  if (last) {
    if (self->intake != NULL)
      finish (self, 0, _ ("The program or the recording ended during the snapshot."));
    return;
  }

  if (self->is_ready && self->asked != self->requests->latest) {
    self->asked = self->requests->latest;
    __atomic_store_n (&self->agent->memory.shared->heap_request, self->asked, __ATOMIC_RELAXED);
    self->requests->was_heard = self->has_news = TRUE;
    set_awaited (self, TRUE);
  }
  if (self->has_news)
    self->heard_at = now;
  self->has_news = FALSE;

  if (self->is_awaited &&
      now - self->heard_at > (self->intake != NULL ? LONGEST_SILENCE : HW_TIME_TO_BEGIN_SNAPSHOT)) {
    set_awaited (self, FALSE);
    fail (self, "%s", _ ("It does not answer. If it is stopped, let it go on and try again."));
  }
}

const HwAgentPart hw_heap_part = {
  .configure = configure,
  .create = create,
  .free = free_reader,
  .first_type = HW_RECORD_HEAP_STEP,
  .last_type = HW_RECORD_HEAP_SLOTS,
  .read = read_record,
  .drain = drain,
};
