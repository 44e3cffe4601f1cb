/* The record of something that a runtime did, such as a compilation or a collection. It goes in
 * the data ring, as HW_RECORD_EVENT. */
#pragma once

#include "wire/hw-records.h"

#define HW_MAX_EVENT_TEXT 1024

/* The name of a "gc" event that is no collection, such as the later pause of a background one. */
#define HW_EVENT_OTHER_PAUSE "Other pause"
/* The name of one that only has the size after the last collection of generation 2. */
#define HW_EVENT_BACKGROUND_ENDED "Background collection ended"

/* The values of a "gc" event are the heap's bytes, or 0 if they are not known. */
enum {
  HW_EVENT_SIZE_BEFORE,
  HW_EVENT_SIZE_AFTER,
};

/* A "pool" event with no frames is a reading, with these values. If work has waited since the last
 * one with every thread blocked, it starts there, and follows an event with each thread's stack. */
enum {
  HW_EVENT_POOL_QUEUE,
  HW_EVENT_POOL_THREADS,
};

/* The frames, innermost first, are followed by the name and the detail. Each ends with a NUL. */
typedef struct {
  HwRecord record;
  HwU64 start;
  HwU64 end;
  HwU64 values[2];
  uint32_t category; /* one bit of HwEvents */
  uint32_t tid;
  uint32_t method; /* if not 0, the announced method or type that names the event */
  uint32_t type;
  uint32_t flags; /* HW_SAMPLE_TRUNCATED */
  uint32_t n_frames;
  HwFrameWord frames[];
} HwEventRecord;
