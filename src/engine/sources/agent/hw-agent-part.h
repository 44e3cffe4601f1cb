/* Reads one kind of data from an agent. Parts know nothing of each other. To add one, write a file
 * that defines an HwAgentPart, and add a row to hw-agent-parts.c. Only for the recorder's thread.
 */
#pragma once

#include "engine/recording/hw-source.h"
#include "engine/sources/agent/hw-agent-context.h"

typedef enum {
  HW_THREAD_STARTED,
  HW_THREAD_RAN,
  HW_THREAD_ENDED, /* or the recording has */
} HwThreadChange;

/* Any function but create() and free() may be NULL. */
typedef struct {
  /* Before the target starts: asks the agents for what the part needs. */
  void (*configure) (HwSettings *settings, const HwOptions *options);
  /* Returns the part's state for one agent, or NULL if this recording has no use for it. */
  gpointer (*create) (HwAgentContext *agent);
  GDestroyNotify free;

  /* Gets the records whose types are in this range. */
  HwRecordType first_type;
  HwRecordType last_type;
  HwRecordHandler read;
  /* Gets what the agent has sent by way of the supervisor. */
  void (*receive) (gpointer part, HwDelivery *delivery);
  /* Before the rings are drained, and after. */
  void (*peek) (gpointer part, gboolean last);
  void (*drain) (gpointer part, gboolean last);
  /* In wall-clock mode, at every interval. */
  void (*poll) (gpointer part);

  /* @cpu is the thread's own clock at @time. */
  void (*thread) (gpointer part, HwThreadChange change, guint32 tid, gint64 time, gint64 cpu);
  /* May add to @times, CPU time in @stack that is about to get a row. @tid is 0 for time that was
   * not sampled. */
  void (*sample) (gpointer part, guint32 tid, guint32 stack, HwTimes *times);
} HwAgentPart;
