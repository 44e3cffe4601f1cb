/* The records that an agent writes.
 *
 * A name is in the log before the data that uses it is in the data ring. Times are nanoseconds of
 * CLOCK_MONOTONIC. CPU times are a thread's own clock, which goes on counting across exec(). */
#pragma once

#include "wire/hw-frame-word.h"
#include "wire/hw-ring.h"

#define HW_THREAD_NAME_SIZE 16
#define HW_MAX_BUILD_ID 64
#define HW_MAX_COMMAND 16384 /* the recorder keeps less, and so can tell that one was cut */
#define HW_COMMAND_MARK '\x1f'

typedef enum {
  /* In the log. */
  HW_RECORD_THREAD_NAME = 1, /* HwTextRecord, where number is the thread's id */
  HW_RECORD_MODULE,          /* HwModuleRecord */
  HW_RECORD_NOTICE,          /* HwTextRecord, where number is an HwNotice */

  /* In the data ring. */
  HW_RECORD_THREAD_START, /* HwThreadRecord */
  HW_RECORD_THREAD_END,   /* HwThreadRecord */
  HW_RECORD_THREAD_CLOCK, /* HwThreadRecord, for time while paused or before an attach */
  HW_RECORD_SAMPLE,       /* HwSampleRecord */
  HW_RECORD_WALL_SAMPLE,  /* HwWallRecord */
  HW_RECORD_EVENT,        /* HwEventRecord */

  /* Names from .NET and Mono: see hw-managed-records.h. */
  HW_RECORD_RUNTIME,
  HW_RECORD_ASSEMBLY,
  HW_RECORD_METHOD,
  HW_RECORD_CODE,
  HW_RECORD_TYPE,
  HW_RECORD_MANAGED_THREAD_NAME,

  HW_RECORD_POLL, /* HwPollRecord, in the data ring */
  HW_RECORD_LOCK, /* HwLockRecord, likewise */

  HW_RECORD_JS_PLACE, /* HwJsPlaceRecord */
  HW_RECORD_ASYNC,    /* HwAsyncRecord */
  /* See hw-python-records.h. */
  HW_RECORD_PYTHON_CODE,
  HW_RECORD_PYTHON_BUILD,

  /* HwTextRecord, in the log: words that each follow HW_COMMAND_MARK. Its number is the process
   * that forked this one, or 0 after an exec(). */
  HW_RECORD_COMMAND,

  /* See hw-heap-records.h. */
  HW_RECORD_HEAP_STEP,
  HW_RECORD_HEAP_OBJECTS,
  HW_RECORD_HEAP_REFERENCES,
  HW_RECORD_HEAP_DEPENDENT,
  HW_RECORD_HEAP_TYPE,
  HW_RECORD_HEAP_ROOT,
  HW_RECORD_HEAP_SLOTS,
} HwRecordType;

/* The recorder words these, in the user's language. */
typedef enum {
  HW_NOTICE_NO_TIMER, /* detail is an errno */
  HW_NOTICE_NO_PERF,  /* detail is an errno */
  HW_NOTICE_NO_MEMORY,
  HW_NOTICE_TOO_MANY_MODULES,
  HW_NOTICE_32_BIT,        /* detail is the HwModes that its agent lacks */
  HW_NOTICE_NO_EVENT_PIPE, /* detail is the HRESULT of a refusal, or 0 if the runtime is too old */
  HW_NOTICE_NO_POOL,
  HW_NOTICE_NO_MARKS,
} HwNotice;

typedef struct {
  HwRecord record;
  uint32_t number;
  uint32_t detail;
  char text[]; /* ends with a NUL */
} HwTextRecord;

enum {
  HW_MODULE_PROGRAM = 1 << 0,
  HW_MODULE_WITH_IMAGE = 1 << 1, /* it has no file, and its bytes follow the path's NUL */
};

typedef struct {
  HwRecord record;
  HwU64 inode; /* these three tell a file with no build id from its replacement */
  HwU64 size;
  HwU64 mtime;
  HwU64 address; /* of its first byte, for a file that is gone */
  uint32_t id;   /* as in an HwFrameWord */
  uint16_t flags;
  uint16_t build_id_size;
  uint8_t build_id[HW_MAX_BUILD_ID];
  char path[]; /* ends with a NUL */
} HwModuleRecord;

typedef struct {
  HwRecord record;
  HwU64 time;
  HwU64 cpu;
  uint32_t tid;
  uint32_t flags;
} HwThreadRecord;

enum {
  HW_SAMPLE_TRUNCATED = 1 << 0,
  HW_SAMPLE_BY_TICK = 1 << 1,
  HW_SAMPLE_AFTER_SLEEP = 1 << 2,  /* the thread has slept since its last sample by a tick */
  HW_THREAD_MISSED_TICKS = 1 << 3, /* at its end: it ran mostly between ticks since then */
  HW_SAMPLE_COLLECTING = 1 << 4,
  HW_SAMPLE_COMPILING = 1 << 5,
  HW_SAMPLE_IN_TASK = 1 << 8,    /* these two: see hw-async-records.h */
  HW_SAMPLE_STEPS_LOST = 1 << 9, /* the recorder has not heard which task, if any */
};

/* It stands for the thread's CPU time from cpu - weight up to cpu. Time that falls between two
 * samples was not seen. */
typedef struct {
  HwThreadRecord thread;
  HwU64 weight;
  HwU64 seen;      /* by a tick: the length of the ticks that found the thread in that time */
  uint32_t n_kept; /* outermost frames that are as in the thread's last sample */
  uint32_t n_frames;
  HwFrameWord frames[]; /* the rest, innermost first */
} HwSampleRecord;

typedef enum {
  HW_POLL_RUNNING, /* or ready to */
  HW_POLL_BLOCKED,
  HW_POLL_HIDDEN, /* the process may not look at itself */
  HW_POLL_UNSURE, /* it woke or ended meanwhile */
} HwPollState;

/* What an attached agent saw of one thread. A record for thread 0 ends each round, and has only the
 * time at which that began: the threads that the round left out are still in their waits. */
typedef struct {
  HwRecord record;
  HwU64 time;
  HwU64 cpu;
  HwU64 delay; /* these two are the scheduler's totals, or 0 */
  HwU64 n_runs;
  HwU64 call; /* the system call that it is blocked in, or all ones; and the first arguments */
  HwU64 arguments[4];
  uint32_t tid;
  uint16_t state;       /* HwPollState */
  uint16_t flags;       /* HW_SAMPLE_TRUNCATED; HW_SAMPLE_COLLECTING during a pause */
  HwFrameWord frames[]; /* innermost first, if it is blocked */
} HwPollRecord;

/* A thread starts to wait for a lock of .NET's or, if the lock is 0, has stopped. */
typedef struct {
  HwRecord record;
  HwU64 lock;
  HwU64 object;  /* its address, as of the next */
  HwU64 n_moves; /* as in HwShared */
  uint32_t tid;
  uint32_t holder; /* a thread's id, or 0 */
} HwLockRecord;
