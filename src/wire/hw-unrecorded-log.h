/* The log of the processes that cannot be recorded. Agents write it and the supervisor reads it.
 *
 * Many such processes live for less time than the supervisor takes to find them, so the agent that
 * starts one says so. A recording has one such log, which an agent gets with its shared memory and
 * keeps across fork(). A child that has no link of its own can therefore still write to it. */
#pragma once

#include "wire/hw-obstacle.h"
#include "wire/hw-ring.h"

#define HW_UNRECORDED_LOG_RING_SIZE (32u * 1024)
#define HW_UNRECORDED_LOG_SIZE (4096u + HW_UNRECORDED_LOG_RING_SIZE)
#define HW_UNRECORDED_ENTRY 1u
#define HW_SYSTEM_LOADER "/lib64/ld-linux-x86-64.so.2"

typedef struct {
  HwRecord record;
  HwU64 time;        /* CLOCK_MONOTONIC, from before the process began to run unrecorded */
  HwU64 cpu;         /* the CPU time that it had used by then */
  uint32_t pid;      /* as it sees it itself, or 0 if its parent does not know */
  uint32_t obstacle; /* HwObstacle; none withdraws the last entry, since exec() failed */
  char name[16];
} HwUnrecordedEntry;

/* The inodes of what the supervisor sees, or 0. */
typedef struct {
  HwU64 network; /* its namespace */
  HwU64 loader;  /* HW_SYSTEM_LOADER */
} HwSupervisorInodes;

typedef struct {
  uint32_t is_open; /* until the recording stops */
  HwSupervisorInodes inodes;
  HwRingCursors cursors;
} HwUnrecordedLog;

static inline HwRing
hw_unrecorded_log_get_ring (HwUnrecordedLog *self)
{
  return (HwRing){ &self->cursors,
                   (uint8_t *) self + HW_UNRECORDED_LOG_SIZE - HW_UNRECORDED_LOG_RING_SIZE,
                   HW_UNRECORDED_LOG_RING_SIZE, 0 };
}
