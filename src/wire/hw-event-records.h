/* The record of something that a runtime did, such as a compilation or a collection. It goes in
 * the data ring, as HW_RECORD_EVENT. */
#pragma once

#include "wire/hw-records.h"

#define HW_MAX_EVENT_TEXT 1024

/* The frames, innermost first, are followed by the name and the detail. Each ends with a NUL. */
/* The name of a "gc" event that is no collection, such as the later pause of a background one. */
#define HW_EVENT_OTHER_PAUSE "Other pause"
/* The detail of a "gc" event that comes late, and takes the first part of the pause that was
 * reported with the same start. */
#define HW_EVENT_BEFORE_BACKGROUND "Before a background collection"

typedef struct {
  HwRecord record;
  HwU64 start;
  HwU64 end;
  uint32_t category; /* one bit of HwEvents */
  uint32_t tid;
  uint32_t method; /* if not 0, the announced method or type that names the event */
  uint32_t type;
  uint32_t flags; /* HW_SAMPLE_TRUNCATED */
  uint32_t n_frames;
  HwFrameWord frames[];
} HwEventRecord;
