/* Turns the records of one program in one process into rows of the profile, and accounts for all of
 * its CPU time: what no sample stands for goes under [unsampled]. Only for the recorder's thread.
 */
#pragma once

#include "engine/record/hw-agent-memory.h"
#include "engine/record/hw-recording.h"

typedef struct _HwAgentReader HwAgentReader;
typedef struct _HwSleepers HwSleepers;

typedef struct {
  gint64 cpu;      /* the process's CPU time that has been accounted for */
  guint32 process; /* rows that hold next to nothing and can be used again, or HW_NONE */
  guint32 thread;
} HwHandover;

/* Takes over @memory and @program_fd, which may be -1. @previous, unless NULL, read the program
 * that the process ran before, and has been finished. */
HwAgentReader *hw_agent_reader_new (HwRecording *recording, const HwAgentMemory *memory,
                                    guint32 pid, const char *name, int program_fd,
                                    const HwAgentReader *previous);
void hw_agent_reader_free (HwAgentReader *self);

void hw_agent_reader_drain (HwAgentReader *self, HwRecord *scratch);
/* In wall-clock mode, at every interval: sees which threads wait, and where. */
void hw_agent_reader_look (HwAgentReader *self, HwRecord *scratch, HwSleepers *sleepers);
/* Takes the last records. @end is when the program was seen to have gone, or -1 if it runs on. */
void hw_agent_reader_finish (HwAgentReader *self, HwRecord *scratch, gint64 end);

/* Finishes a reader whose process runs on unrecorded since @time, when it had used @cpu. */
HwHandover hw_agent_reader_hand_over (HwAgentReader *self, HwRecord *scratch, gint64 time,
                                      guint64 cpu);
/* For a new reader: the first @cpu of the process's time has been accounted for as unrecorded. */
void hw_agent_reader_skip_cpu (HwAgentReader *self, gint64 cpu);
