/* What is known of one agent, for all that read from it. Only for the recorder's thread. */
#pragma once

#include "engine/recording/hw-recording.h"
#include "engine/runtimes/hw-runtime.h"
#include "engine/sources/agent/hw-agent-memory.h"
#include "wire/hw-records.h"

typedef struct {
  HwRecording *recording;
  HwProcess *process;
  HwAgentMemory memory;
  const char *name;
  int program_fd;           /* may be -1 */
  const HwRuntime *runtime; /* whose part of the agent has said hello, or NULL */
  GHashTable *modules;      /* the agent's number → row + 1 */
  guint32 first_tid;        /* 0 until a thread has been heard of */
  gboolean has_samples;

  /* One part may set these, to answer hw_agent_context_join_stack(). */
  guint32 (*join) (gpointer joiner, guint32 tid, guint32 stack, const guint32 *sample_flags);
  gpointer joiner;
} HwAgentContext;

/* Fails if @record makes no sense. */
gboolean hw_agent_context_read_module (HwAgentContext *self, const HwModuleRecord *record);

/* Returns the frame for the code that was at the agent's @word at @time. */
guint32 hw_agent_context_intern_frame (HwAgentContext *self, HwFrameWord word, gint64 time);
/* The same for a whole stack, innermost first. @flags are a sample's. */
guint32 hw_agent_context_intern_stack (HwAgentContext *self, const HwFrameWord *frames,
                                       guint32 n_frames, guint32 flags, gint64 time);
/* Returns @stack, which the thread has as of the last record read, under the async methods that led
 * to it; or as it is. @sample_flags is NULL unless the stack is a sample's. */
guint32 hw_agent_context_join_stack (HwAgentContext *self, guint32 tid, guint32 stack,
                                     const guint32 *sample_flags);
