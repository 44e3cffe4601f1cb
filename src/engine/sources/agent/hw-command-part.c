/* The part that takes the command line that an agent reports. */

#include "engine/sources/agent/hw-agent-part.h"

G_STATIC_ASSERT (HW_COMMAND_MARK == HW_WORD_MARK && HW_MAX_COMMAND - 1 > HW_MAX_COMMAND_SIZE);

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
read_record (gpointer part, const HwRecord *header)
{
  const HwTextRecord *record = (const HwTextRecord *) header;
  HwAgentContext *agent = part;

  if (header->size <= sizeof *record ||
      memchr (record->text, '\0', header->size - sizeof *record) == NULL)
    return FALSE;

  /* The supervisor knows no parent for a child that was orphaned at once. */
  hw_lineage_begin (agent->process, record->number, G_MAXINT64);
  hw_lineage_set_command (agent->recording->lineage, agent->process, record->text);
  return TRUE;
}

const HwAgentPart hw_command_part = {
  .create = create,
  .free = free_part,
  .first_type = HW_RECORD_COMMAND,
  .last_type = HW_RECORD_COMMAND,
  .read = read_record,
};
