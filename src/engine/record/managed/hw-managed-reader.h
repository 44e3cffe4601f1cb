/* The part of a reader that names a .NET or Mono runtime's frames and threads. */
#pragma once

#include "engine/record/hw-agent-reader-private.h"
#include "engine/record/managed/hw-code-map.h"
#include "engine/record/managed/hw-managed-names.h"

/* CoreCLR reports every method, but not the few instructions that it puts between them. */
#define HW_NAME_RUNTIME_STUB "[runtime stub]"

extern const HwAgentPart hw_managed_part;

/* The results belong to @reader. */
HwCodeMap *hw_managed_reader_get_code_map (HwAgentReader *reader);
HwManagedNames *hw_managed_reader_get_names (HwAgentReader *reader);

/* The runtime whose agent has said hello, or 0. */
HwRuntimeId hw_managed_reader_get_runtime (HwAgentReader *reader);

/* As hw_agent_reader_intern_frame(), for a method's word or an address outside every module. The
 * frame of an address that is not yet known gets its name when that is announced. */
guint32 hw_managed_reader_intern_frame (HwAgentReader *reader, HwFrameWord word, gint64 time);
