/* The memory that one process shares with the recorder: this header, the log ring, the data ring,
 * and an area for each exact mode in use.
 *
 * An agent gets it by connecting to the abstract socket named in its environment. The supervisor
 * answers with one byte, which is an HwObstacle, and unless there is one with a size-sealed memfd
 * and the log of unrecorded processes. The layout is the same for every word size. */
#pragma once

#include "wire/hw-ring.h"

#define HW_SOCKET_VARIABLE "HOTWICK_SOCKET"
/* How many seccomp filters a new process may have and still make the agent's calls. */
#define HW_FILTERS_VARIABLE "HOTWICK_FILTERS"
#define HW_FILTERS_KEY "Seccomp_filters:\t" /* in /proc/PID/status */
/* The 32-bit loader's name for the processor, and so the folder of the 32-bit agent. */
#define HW_32_BIT_PLATFORM "i686"
/* What the names of the preloaded agents start with. */
#define HW_AGENT_STEM "libhotwick-agent"
/* AddressSanitizer otherwise refuses to run behind another library. */
#define HW_ASAN_OPTION "verify_asan_link_order=0"
/* Mono finds the profiler among the libraries that are already loaded. */
#define HW_MONO_OPTION "--profile=hotwick"

#define HW_WIRE_MAGIC 0x4b435748u
#define HW_WIRE_VERSION 1u

#define HW_SHARED_HEADER_SIZE 4096u
#define HW_SHARED_LOG_SIZE (512u * 1024)

typedef enum {
  HW_STATE_STOPPED, /* zero, so that blank memory can stand in once the recording is over */
  HW_STATE_RECORDING,
  HW_STATE_PAUSED,
} HwState;

enum {
  HW_SETTING_THREADS = 1 << 0,
  HW_SETTING_PERF = 1 << 1,    /* perf_event_open() works */
  HW_SETTING_SECCOMP = 1 << 2, /* and it was tried under a seccomp filter */
  HW_SETTING_SUSPEND = 1 << 3, /* a runtime that can gives the wall-clock samples */
  HW_SETTING_CYCLES = 1 << 8,  /* calls are timed by the cycle counter */
  HW_SETTING_FOLD_RECURSION = 1 << 9,
  HW_SETTING_OWN_CODE = 1 << 10,
  HW_SETTING_NO_INLINING = 1 << 11,
};

typedef enum {
  HW_MODE_CPU = 1 << 0,
  HW_MODE_WALL = 1 << 1,
  HW_MODE_CALLS = 1 << 2,
  HW_MODE_ALLOC = 1 << 3,
  HW_MODE_COVERAGE = 1 << 4,
  HW_MODE_HEAP = 1 << 5,
} HwModes;

typedef enum {
  HW_EVENTS_JIT = 1 << 0,
  HW_EVENTS_GC = 1 << 1,
  HW_EVENTS_EXCEPTIONS = 1 << 2,
  HW_EVENTS_THREADS = 1 << 3,
  HW_EVENTS_LOADS = 1 << 4,
  HW_EVENTS_CLASSES = 1 << 5,
  HW_EVENTS_TRANSITIONS = 1 << 6,
  HW_EVENTS_ASYNC = 1 << 7,
  HW_EVENTS_POOL = 1 << 10,
  HW_EVENTS_MARKS = 1 << 11,
  HW_EVENTS_LOCKS = 1 << 12,
} HwEvents;

typedef struct {
  uint32_t flags;
  uint32_t modes;    /* HwModes */
  uint32_t events;   /* HwEvents */
  uint32_t interval; /* nanoseconds */
  uint32_t depth;
  uint32_t heap_limit; /* MiB */
  uint32_t data_size;  /* a power of two */
  uint32_t calls_size; /* these two are whole pages */
  uint32_t alloc_size;
  uint32_t alloc_interval; /* bytes between sampled allocations; 0 to count them all */
} HwSettings;

typedef struct {
  /* These three keep their places in every version. */
  uint32_t magic;
  uint32_t version;
  uint32_t agent_version; /* the agent's hello, which it gives even if the versions differ */

  uint32_t state; /* HwState */
  HwSettings settings;

  HwU64 lost_samples;
  HwU64 lost_events;
  HwU64 exit_time; /* set when the process exits by itself */
  HwU64 exit_cpu;  /* the CPU time of all its threads by then; after an attach, so far */

  HwU64 own_cpu;       /* what the agent's threads have told of theirs, which that leaves out */
  HwU64 is_collecting; /* a runtime holds the threads for a collection */
  HwU64 n_moves;       /* gains one as that begins and one as it ends, if locks are recorded */
  HwU64 heap_request;  /* see hw-heap-records.h */

  HwU64 exit_status; /* with @exit_time */

  HwRingCursors log;
  HwRingCursors data;
} HwShared;

static inline size_t
hw_shared_size (const HwSettings *settings)
{
  return (size_t) HW_SHARED_HEADER_SIZE + HW_SHARED_LOG_SIZE + settings->data_size +
         settings->calls_size + settings->alloc_size;
}

static inline void *
hw_shared_get_calls_area (HwShared *self, const HwSettings *settings)
{
  return (uint8_t *) self + HW_SHARED_HEADER_SIZE + HW_SHARED_LOG_SIZE + settings->data_size;
}

static inline void *
hw_shared_get_alloc_area (HwShared *self, const HwSettings *settings)
{
  return (uint8_t *) hw_shared_get_calls_area (self, settings) + settings->calls_size;
}

static inline void
hw_shared_get_rings (HwShared *self, const HwSettings *settings, HwRing *log, HwRing *data)
{
  uint8_t *bytes = (uint8_t *) self + HW_SHARED_HEADER_SIZE;

  *log = (HwRing){ &self->log, bytes, HW_SHARED_LOG_SIZE, 0 };
  *data = (HwRing){ &self->data, bytes + HW_SHARED_LOG_SIZE, settings->data_size, 0 };
}
