/* The part that takes CoreCLR's own wall-clock samples, for the runtime sampler. */

#include "config.h"

#include "engine/sources/agent/hw-agent-part.h"
#include "engine/sources/agent/hw-runtime-work.h"
#include "wire/hw-managed-records.h"

#include <glib/gi18n.h>

#define SAMPLER_NAME "suspend"

typedef struct {
  HwAgentContext *agent;
  GHashTable *stacks; /* a thread's id → its last stack + 1 */
} Wall;

static void
configure (HwSettings *settings, const HwOptions *options)
{
  if (options->sampler == HW_SAMPLER_RUNTIME)
    settings->flags |= HW_SETTING_SUSPEND;
}

static gpointer
create (HwAgentContext *agent)
{
  Wall *self;

  if ((agent->recording->options->modes & HW_MODE_WALL) == 0)
    return NULL;

  self = g_new (Wall, 1);
  self->agent = agent;
  self->stacks = g_hash_table_new (NULL, NULL);
  return self;
}

static void
free_part (gpointer part)
{
  g_hash_table_unref (((Wall *) part)->stacks);
  g_free (part);
}

static void
explain_samples (HwRecording *recording)
{
  HwInfo *info = hw_builder_get_info (recording->builder);

  g_free (info->sampler);
  info->sampler = g_strdup (SAMPLER_NAME);
  hw_recording_say (
      recording, HW_MESSAGE_WARNING, "%s",
      _ ("These wall-clock samples fall on safe points, where .NET lets a thread be stopped. Waiting is measured well, but a short method’s time goes to its caller, and native frames are not shown. Use the CPU time metric to compare running code."));
}

static gboolean
read_sample (gpointer part, const HwRecord *header)
{
  Wall *self = part;
  HwAgentContext *agent = self->agent;
  HwRecording *recording = agent->recording;
  HwInfo *info = hw_builder_get_info (recording->builder);
  const HwWallRecord *record = (const HwWallRecord *) header;
  gpointer tid, stack;
  guint32 n_frames;
  gint64 time;

  if (header->size < sizeof *record || record->weight > (guint64) G_MAXINT64 ||
      (gint64) record->weight > hw_recording_now (recording) + info->interval)
    return FALSE;

  n_frames = (header->size - sizeof *record) / sizeof (HwFrameWord);
  time = hw_recording_convert_time (recording, record->time);
  tid = GUINT_TO_POINTER (record->tid);
  if (n_frames > 0)
    g_hash_table_insert (
        self->stacks, tid,
        GUINT_TO_POINTER (
            hw_agent_context_intern_stack (agent, record->frames, n_frames, record->flags, time) +
            1));
  stack = g_hash_table_lookup (self->stacks, tid);
  if (stack == NULL || record->tid == 0)
    return FALSE;

  if (g_strcmp0 (info->sampler, SAMPLER_NAME) != 0)
    explain_samples (recording);
  hw_recording_add_times (recording, time,
                          hw_thread_table_get_row (agent->process->threads, record->tid),
                          hw_runtime_work_mark_managed (
                              recording->builder, GPOINTER_TO_UINT (stack) - 1, record->flags),
                          &(HwTimes){ .wall = (gint64) record->weight,
                                      .n_samples = 1,
                                      .truncated = (record->flags & HW_SAMPLE_TRUNCATED) != 0 });
  agent->has_samples = TRUE;
  return TRUE;
}

const HwAgentPart hw_wall_part = {
  .configure = configure,
  .create = create,
  .first_type = HW_RECORD_WALL_SAMPLE,
  .last_type = HW_RECORD_WALL_SAMPLE,
  .read = read_sample,
  .free = free_part,
};
