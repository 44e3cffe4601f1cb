/* The records in one file of a perf recording, in the order in which they were written. Those that
 * perf packed with zstd are unpacked. One thread at a time. */
#pragma once

#include "engine/formats/hw-import.h"

#include <linux/perf_event.h>

/* perf's own types of record, beside the kernel's. */
enum {
  HW_PERF_RECORD_ATTR = 64,
  HW_PERF_RECORD_TRACING_DATA = 66,
  HW_PERF_RECORD_BUILD_ID = 67,
  HW_PERF_RECORD_FINISHED_ROUND = 68,
  HW_PERF_RECORD_AUXTRACE = 71,
  HW_PERF_RECORD_EVENT_UPDATE = 78,
  HW_PERF_RECORD_FEATURE = 80,
  HW_PERF_RECORD_COMPRESSED = 81,
  HW_PERF_RECORD_COMPRESSED2 = 83,
};

#define HW_PERF_SIZE_UNKNOWN G_MAXUINT64

typedef struct _HwPerfPart HwPerfPart;

/* Where a record was. For a packed one, that is the record that held its end. */
typedef struct {
  const char *name; /* of the file in a folder, or NULL for the one that was opened */
  guint64 offset;
} HwPerfOrigin;

/* Reads the next @size bytes of @stream, which is at @start. It holds a reference to the stream. */
HwPerfPart *hw_perf_part_new (HwImport *import, GInputStream *stream, HwPerfOrigin start,
                              guint64 size, GCancellable *cancellable);
void hw_perf_part_free (HwPerfPart *self);

/* Returns a new copy of the next record, or NULL at the end and after a failure. */
struct perf_event_header *hw_perf_part_read (HwPerfPart *self);
/* Of the last record. The name belongs to @self. */
HwPerfOrigin hw_perf_part_get_origin (const HwPerfPart *self);

void hw_perf_fail_damaged (HwImport *import, HwPerfOrigin origin);
/* Warns, and marks the profile as incomplete. */
void hw_perf_warn_cut_short (HwImport *import, HwPerfOrigin origin);
