/* The part of a reader that adds, in wall-clock mode, the time that a native or Mono program's
 * threads spend off the processor. Every function does nothing in other modes.
 *
 * Once CoreCLR has started in a process, its own sampler gives all of that process's wall-clock
 * time, and this part gives none. */
#pragma once

#include "engine/record/hw-agent-reader-private.h"

extern const HwAgentPart hw_wait_part;

/* @cpu is the thread's own clock at @time. */
void hw_wait_reader_start_thread (HwAgentReader *reader, guint32 tid, gint64 time, gint64 cpu);
void hw_wait_reader_end_thread (HwAgentReader *reader, guint32 tid, gint64 time, gint64 cpu);
void hw_wait_reader_end_threads (HwAgentReader *reader, gint64 time);

/* Completes @times, which hold CPU time that was spent in @stack. @tid is 0 if it was not sampled.
 */
void hw_wait_reader_weigh (HwAgentReader *reader, guint32 tid, guint32 stack, HwTimes *times);

/* Looks at every thread once. */
void hw_wait_reader_look (HwAgentReader *reader, HwSleepers *sleepers);
