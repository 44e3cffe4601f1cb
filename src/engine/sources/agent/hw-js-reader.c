/* The part that passes an agent's places in JavaScript to the process. */

#include "engine/sources/agent/hw-agent-part.h"

static gpointer
create (HwAgentContext *agent)
{
  return agent->process->js;
}

static void
free_part (gpointer part)
{
}

static gboolean
read_record (gpointer part, const HwRecord *record)
{
  return hw_js_places_read (part, record);
}

const HwAgentPart hw_js_part = {
  .create = create,
  .free = free_part,
  .first_type = HW_RECORD_JS_PLACE,
  .last_type = HW_RECORD_JS_PLACE,
  .read = read_record,
};
