/* The perf event that paces the agent's samples. The supervisor tries the very same one first. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

/* It counts in user code only: a signal raised inside a system call would interrupt the call.
 * A program that is started by exec() has no handler for the signal yet. */
static inline struct perf_event_attr
hw_perf_clock_attributes (uint32_t interval)
{
  return (struct perf_event_attr){
    .type = PERF_TYPE_SOFTWARE,
    .size = PERF_ATTR_SIZE_VER0,
    .config = PERF_COUNT_SW_TASK_CLOCK,
    .sample_period = interval,
    .exclude_kernel = 1,
    .exclude_hv = 1,
    .remove_on_exec = 1,
  };
}
