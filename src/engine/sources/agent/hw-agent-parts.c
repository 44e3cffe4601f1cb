#include "engine/sources/agent/hw-agent-parts.h"

extern const HwAgentPart hw_managed_part, hw_wall_part, hw_event_part, hw_silent_runtime_part,
    hw_call_part, hw_alloc_part, hw_wait_part;
extern const HwAgentPart hw_js_part, hw_async_part, hw_python_part;
extern const HwAgentPart hw_command_part;
extern const HwAgentPart hw_mark_part;
extern const HwAgentPart hw_heap_part;

static const HwAgentPart *const parts[] = {
  &hw_command_part,        /* the command line */
  &hw_managed_part,        /* a runtime's names */
  &hw_js_part,             /* places in JavaScript */
  &hw_wall_part,           /* a runtime's own wall-clock samples */
  &hw_event_part,          /* collections, exceptions and the like */
  &hw_mark_part,           /* the program's own marks and counters */
  &hw_silent_runtime_part, /* notices a runtime that did not load the agent */
  &hw_python_part,         /* the names of Python code */
  &hw_call_part,           /* calls and coverage */
  &hw_alloc_part,          /* allocations */
  &hw_heap_part,           /* snapshots of a managed heap */
  &hw_wait_part,           /* time off the processor */
  &hw_async_part,          /* chains of async methods, and their waits */
};

struct _HwAgentParts {
  const HwAgentContext *agent;
  gpointer states[G_N_ELEMENTS (parts)];
};

#define CALL_PARTS(self, function, ...)                                                            \
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++) {                                               \
    if ((self)->states[i] != NULL && parts[i]->function != NULL)                                   \
      parts[i]->function ((self)->states[i], ##__VA_ARGS__);                                       \
  }

void
hw_agent_parts_configure (HwSettings *settings, const HwOptions *options)
{
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++) {
    if (parts[i]->configure != NULL)
      parts[i]->configure (settings, options);
  }
}

HwAgentParts *
hw_agent_parts_new (HwAgentContext *agent)
{
  HwAgentParts *self = g_new (HwAgentParts, 1);

  self->agent = agent;
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    self->states[i] = parts[i]->create (agent);
  return self;
}

void
hw_agent_parts_free (HwAgentParts *self)
{
  CALL_PARTS (self, free)
  g_free (self);
}

gboolean
hw_agent_parts_read (HwAgentParts *self, const HwRecord *record)
{
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++) {
    if (self->states[i] != NULL && parts[i]->read != NULL && record->type >= parts[i]->first_type &&
        record->type <= parts[i]->last_type)
      return parts[i]->read (self->states[i], record);
  }
  return FALSE;
}

void
hw_agent_parts_receive (HwAgentParts *self, HwDelivery *delivery)
{
  CALL_PARTS (self, receive, delivery)
}

void
hw_agent_parts_peek (HwAgentParts *self, gboolean last)
{
  CALL_PARTS (self, peek, last)
}

/* Any of them may find the memory damaged. */
void
hw_agent_parts_drain (HwAgentParts *self, gboolean last)
{
  for (gsize i = 0; i < G_N_ELEMENTS (parts) && !self->agent->memory.damaged; i++) {
    if (self->states[i] != NULL && parts[i]->drain != NULL)
      parts[i]->drain (self->states[i], last);
  }
}

void
hw_agent_parts_poll (HwAgentParts *self)
{
  CALL_PARTS (self, poll)
}

void
hw_agent_parts_thread (HwAgentParts *self, HwThreadChange change, guint32 tid, gint64 time,
                       gint64 cpu)
{
  CALL_PARTS (self, thread, change, tid, time, cpu)
}

void
hw_agent_parts_sample (HwAgentParts *self, guint32 tid, guint32 stack, HwTimes *times)
{
  CALL_PARTS (self, sample, tid, stack, times)
}
