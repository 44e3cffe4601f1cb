/* Reads the agent of one program in one process, and hands each record to what it is for. Only for
 * the recorder's thread. */
#pragma once

#include "engine/recording/hw-source.h"
#include "engine/sources/agent/hw-agent-memory.h"

typedef struct _HwAgentReader HwAgentReader;

typedef struct {
  gint64 cpu;         /* the process's CPU time that has been accounted for */
  gboolean keep_rows; /* its rows hold next to nothing, and can be used again */
} HwHandover;

/* Takes over @memory and @program_fd, which may be -1. @previous, unless NULL, read the program
 * that the process ran before, and has been finished. */
HwAgentReader *hw_agent_reader_new (HwRecording *recording, const HwAgentMemory *memory,
                                    guint32 pid, const char *name, int program_fd,
                                    const HwAgentReader *previous);
void hw_agent_reader_free (HwAgentReader *self);
/* It belongs to @self. */
HwAgentMemory *hw_agent_reader_get_memory (HwAgentReader *self);

/* A packet from the supervisor, with something from this agent. */
void hw_agent_reader_receive (HwAgentReader *self, HwDelivery *delivery);
void hw_agent_reader_drain (HwAgentReader *self, HwRecord *scratch);
/* In wall-clock mode, at every interval: sees which threads wait, and where. */
void hw_agent_reader_poll (HwAgentReader *self, HwRecord *scratch);
/* Takes the last records. @end is when the program was seen to have gone, or -1 if it runs on. */
void hw_agent_reader_finish (HwAgentReader *self, HwRecord *scratch, gint64 end);

/* Finishes a reader whose process runs on unrecorded since @time, when it had used @cpu. */
HwHandover hw_agent_reader_hand_over (HwAgentReader *self, HwRecord *scratch, gint64 time,
                                      guint64 cpu);
/* For a new reader: the first @cpu of the process's time has been accounted for as unrecorded. */
void hw_agent_reader_skip_cpu (HwAgentReader *self, gint64 cpu);
