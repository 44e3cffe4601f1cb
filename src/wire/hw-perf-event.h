/* The sampling event that the recorder reads, whoever opens it, and the packets in which
 * hotwick-perf-helper hands it over. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define HW_PERF_STACK_SIZE 65528
/* The general registers and the instruction pointer, as the kernel numbers them on x86. */
#define HW_PERF_REGISTER_MASK 0xff01ffu
/* PERF_FORMAT_LOST. Before Linux 6.0 it gives EINVAL, and has to be left out. */
#define HW_PERF_READ_LOST (1u << 4)

/* The intervals that the helper accepts. */
#define HW_GRANT_MIN_INTERVAL_US 100
#define HW_GRANT_MAX_INTERVAL_US 1000000

typedef enum {
  HW_GRANT_EVENT = 1, /* with its descriptor; the number is the processor */
  HW_GRANT_SYMBOLS,   /* with a descriptor of /proc/kallsyms */
  HW_GRANT_FAILED,    /* the number is the errno of perf_event_open() */
} HwGrantType;

typedef struct {
  uint32_t type;
  uint32_t number;
} HwGrantPacket;

/* The event is disabled. With @system it follows a processor, and otherwise a thread and those
 * that it starts. @interval is in nanoseconds. */
static inline struct perf_event_attr
hw_perf_event_describe (bool system, uint64_t interval, bool kernel_frames)
{
  return (struct perf_event_attr){
    .type = PERF_TYPE_SOFTWARE,
    .size = PERF_ATTR_SIZE_VER5,
    .config = system ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_TASK_CLOCK,
    .sample_period = interval,
    .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN |
                   PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
    .sample_regs_user = HW_PERF_REGISTER_MASK,
    .sample_stack_user = HW_PERF_STACK_SIZE,
    .read_format = HW_PERF_READ_LOST,
    .disabled = 1,
    .inherit = !system,
    .exclude_hv = 1,
    .exclude_idle = system,
    .exclude_callchain_kernel = !kernel_frames,
    .mmap = 1,
    .mmap2 = 1,
    .comm = 1,
    .comm_exec = 1,
    .task = 1,
    .sample_id_all = 1,
    .use_clockid = 1,
    .clockid = CLOCK_MONOTONIC,
  };
}
