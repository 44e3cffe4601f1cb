/* The memory shared with one agent, which may hold anything. Hands out private copies of its
 * records in an order where names come before their use. One thread at a time. */
#pragma once

#include "wire/hw-shared.h"

#include <glib.h>

typedef struct {
  HwShared *shared;
  HwSettings settings;
  HwRing log;
  HwRing data;
  gboolean damaged; /* nothing more is read */
} HwAgentMemory;

/* @record has its full size, and a NUL after it. Returns FALSE if it makes no sense. */
typedef gboolean (*HwRecordHandler) (gpointer data, const HwRecord *record);

/* Sets errno on failure. @fd stays the caller's. */
gboolean hw_agent_memory_map (HwAgentMemory *self, int fd, const HwSettings *settings);
void hw_agent_memory_unmap (HwAgentMemory *self);

/* Returns new room for the largest record, which any number of memories can share. */
HwRecord *hw_agent_memory_new_scratch (const HwSettings *settings);

/* The version in the agent's hello, or 0 if there has been none. */
guint32 hw_agent_memory_get_version (const HwAgentMemory *self);

void hw_agent_memory_drain (HwAgentMemory *self, gboolean last, HwRecord *scratch,
                            HwRecordHandler handler, gpointer data);
