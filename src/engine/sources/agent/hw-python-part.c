/* The part that passes an agent's names of Python code to the process. */

#include "config.h"

#include "engine/sources/agent/hw-agent-part.h"

#include <glib/gi18n.h>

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
read_code (HwAgentContext *agent, const HwPythonCodeRecord *record)
{
  if (agent->process->python_names == NULL && (agent->memory.settings.modes & HW_MODE_ALLOC) != 0)
    hw_recording_say (
        agent->recording, HW_MESSAGE_INFO, "%s",
        _ ("Python’s objects of up to 512 bytes are counted by the arena of 1 MiB, unless the program is run with PYTHONMALLOC=malloc. What is left when a script ends counts as leaked."));
  return hw_python_names_read (hw_process_get_python_names (agent->process), record);
}

static gboolean
read_build (HwAgentContext *agent, const HwTextRecord *record)
{
  if (record->detail == HW_PYTHON_KNOWN || record->detail >= HW_PYTHON_N_BUILDS)
    return FALSE;
  hw_python_explain_build (agent->recording->builder, hw_recording_now (agent->recording),
                           record->text, record->number, record->detail);
  return TRUE;
}

static gboolean
read_record (gpointer part, const HwRecord *record)
{
  gconstpointer whole = record;

  if (record->type == HW_RECORD_PYTHON_CODE)
    return record->size > sizeof (HwPythonCodeRecord) && read_code (part, whole);
  return record->size > sizeof (HwTextRecord) && read_build (part, whole);
}

const HwAgentPart hw_python_part = {
  .create = create,
  .free = free_part,
  .first_type = HW_RECORD_PYTHON_CODE,
  .last_type = HW_RECORD_PYTHON_BUILD,
  .read = read_record,
};
