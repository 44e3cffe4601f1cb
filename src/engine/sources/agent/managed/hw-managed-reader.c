/* The part that passes a runtime's hello, and its names of code, types and threads, to the process.
 */

#include "engine/runtimes/hw-runtimes.h"
#include "engine/sources/agent/hw-agent-part.h"

static gpointer
create (HwAgentContext *agent)
{
  return agent;
}

static void
free_part (gpointer part)
{
}

static gboolean
read_thread_name (HwAgentContext *agent, const HwTextRecord *record)
{
  HwThreadTable *threads = agent->process->threads;

  if (record->number == 0)
    return FALSE;
  if (agent->recording->options->threads || record->number == agent->first_tid) {
    hw_thread_table_note_alive (threads, record->number, hw_recording_now (agent->recording));
    hw_thread_table_rename (threads, record->number, record->text, TRUE);
  }
  return TRUE;
}

static gboolean
read_runtime (HwAgentContext *agent, const HwTextRecord *record)
{
  const HwRuntime *runtime = hw_runtimes_find_by_id (record->number);

  if (runtime == NULL)
    return FALSE;
  agent->runtime = runtime;
  hw_jit_code_set_traits (agent->process->jit, &runtime->jit);
  return TRUE;
}

static gboolean
read_code (HwAgentContext *agent, const HwCodeRecord *record)
{
  return hw_jit_code_announce (agent->process->jit, record,
                               hw_recording_convert_time (agent->recording, record->time));
}

static gboolean
read_record (gpointer part, const HwRecord *record)
{
  HwAgentContext *agent = part;
  gconstpointer whole = record;

  switch (record->type) {
  case HW_RECORD_RUNTIME:
    return record->size > sizeof (HwTextRecord) && read_runtime (agent, whole);
  case HW_RECORD_MANAGED_THREAD_NAME:
    return record->size > sizeof (HwTextRecord) && read_thread_name (agent, whole);
  case HW_RECORD_CODE:
    return record->size >= sizeof (HwCodeRecord) && read_code (agent, whole);
  default:
    return hw_managed_names_read (hw_jit_code_get_names (agent->process->jit), record);
  }
}

const HwAgentPart hw_managed_part = {
  .create = create,
  .free = free_part,
  .first_type = HW_RECORD_RUNTIME,
  .last_type = HW_RECORD_MANAGED_THREAD_NAME,
  .read = read_record,
};
