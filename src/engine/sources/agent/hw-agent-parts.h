/* The table of parts, and their states for one agent. Each function calls every part that has it;
 * see HwAgentPart. Only for the recorder's thread. */
#pragma once

#include "engine/sources/agent/hw-agent-part.h"

typedef struct _HwAgentParts HwAgentParts;

void hw_agent_parts_configure (HwSettings *settings, const HwOptions *options);

/* @agent must outlast the result. */
HwAgentParts *hw_agent_parts_new (HwAgentContext *agent);
void hw_agent_parts_free (HwAgentParts *self);

/* Fails too if no part takes @record. */
gboolean hw_agent_parts_read (HwAgentParts *self, const HwRecord *record);
void hw_agent_parts_receive (HwAgentParts *self, HwDelivery *delivery);
void hw_agent_parts_peek (HwAgentParts *self, gboolean last);
void hw_agent_parts_drain (HwAgentParts *self, gboolean last);
void hw_agent_parts_poll (HwAgentParts *self);
void hw_agent_parts_thread (HwAgentParts *self, HwThreadChange change, guint32 tid, gint64 time,
                            gint64 cpu);
void hw_agent_parts_sample (HwAgentParts *self, guint32 tid, guint32 stack, HwTimes *times);
