/* What the parts of a reader share. To read more from an agent, write a part and add a row to the
 * table in hw-agent-reader.c. Only for the recorder's thread. */
#pragma once

#include "engine/record/hw-agent-reader.h"
#include "engine/record/ticks/hw-tick-account.h"
#include "wire/hw-records.h"

#define HW_MAX_AGENT_PARTS 8

typedef struct {
  guint32 row;
  gint64 cpu;     /* accounted for up to here */
  GArray *stacks; /* the last sample's, for each depth from the root */
  HwTickAccount ticks;
  gboolean has_managed_name; /* which the kernel's does not replace */
} HwAgentThread;

/* Any function but create() and free() may be NULL. */
typedef struct {
  /* Returns the part's state for one reader, or NULL if this recording has no use for it. */
  gpointer (*create) (HwAgentReader *reader);
  /* Gets the records whose types are in this range. */
  HwRecordType first_type;
  HwRecordType last_type;
  HwRecordHandler read;
  /* Before the rings are drained. */
  void (*peek) (gpointer part, gboolean last);
  /* After the rings have been drained. */
  void (*drain) (gpointer part, gboolean last);
  GDestroyNotify free;
} HwAgentPart;

struct _HwAgentReader {
  HwRecording *recording;
  HwAgentMemory memory;
  guint32 process;
  const char *name;
  int program_fd;

  GHashTable *modules;     /* the agent's number → row + 1 */
  GHashTable *threads;     /* the living ones, by id */
  GHashTable *thread_rows; /* any id that has been seen → its latest row + 1 */
  HwAgentThread first;     /* its row and CPU time so far, which it takes through exec() */
  guint32 first_tid;

  gint64 cpu;
  gint64 in_step_cpu;  /* of that, what ticks could not attribute */
  gint64 clock;        /* the process's CPU time, as last read from outside, or 0 */
  gint64 missed_clock; /* how much of that the ticks did not see */
  gint64 n_samples;
  gint64 n_lost;

  gpointer parts[HW_MAX_AGENT_PARTS];
};

/* Returns the state that @part created for @self, or NULL. */
gpointer hw_agent_reader_get_part (HwAgentReader *self, const HwAgentPart *part);

/* Returns the frame for the code that was at @word at @time. */
guint32 hw_agent_reader_intern_frame (HwAgentReader *self, HwFrameWord word, gint64 time);
/* The same for a whole stack, innermost first. @flags are a sample's. */
guint32 hw_agent_reader_intern_stack (HwAgentReader *self, const HwFrameWord *frames,
                                      guint32 n_frames, guint32 flags, gint64 time);

/* In hw-agent-threads.c. The thread belongs to @self, until the record of its end. */
HwAgentThread *hw_agent_reader_intern_thread (HwAgentReader *self, guint32 tid);
/* The row of the latest thread with @tid, even if it has ended. */
guint32 hw_agent_reader_get_thread_row (HwAgentReader *self, guint32 tid);
gboolean hw_agent_reader_read_thread (HwAgentReader *self, const HwThreadRecord *record);
gboolean hw_agent_reader_read_thread_name (HwAgentReader *self, const HwTextRecord *record);
gboolean hw_agent_reader_read_sample (HwAgentReader *self, const HwSampleRecord *record);
/* Corrects the samples by ticks that are old enough, or @all. */
void hw_agent_reader_settle_ticks (HwAgentReader *self, gboolean all);
void hw_agent_reader_read_clocks (HwAgentReader *self);
void hw_agent_reader_account_remainder (HwAgentReader *self, guint64 exit_cpu, gint64 end);
void hw_agent_reader_end_threads (HwAgentReader *self, gint64 end);
void hw_agent_thread_free (gpointer data);
