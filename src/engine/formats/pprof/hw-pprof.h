/* pprof's protocol buffer. The functions are members of an HwFormat. */
#pragma once

#include "engine/formats/hw-formats.h"

/* The fields of the outer message. */
typedef enum {
  HW_PPROF_SAMPLE_TYPE = 1,
  HW_PPROF_SAMPLE = 2,
  HW_PPROF_MAPPING = 3,
  HW_PPROF_LOCATION = 4,
  HW_PPROF_FUNCTION = 5,
  HW_PPROF_STRING = 6,
  HW_PPROF_TIME = 9,
  HW_PPROF_DURATION = 10,
  HW_PPROF_PERIOD_TYPE = 11,
  HW_PPROF_PERIOD = 12,
  HW_PPROF_COMMENT = 13,
  HW_PPROF_DEFAULT_SAMPLE_TYPE = 14,
  HW_PPROF_N_FIELDS
} HwPprofField;

/* A field starts with its number, shifted, and one of these. */
#define HW_PPROF_WIRE_BITS 3
#define HW_PPROF_WIRE_NUMBER 0
#define HW_PPROF_WIRE_BLOCK 2

/* Its times are nanoseconds. */
#define HW_PPROF_TIME_PER_MICROSECOND 1000

/* pprof has no threads, so they go in a sample's labels. */
#define HW_PPROF_LABEL_PID "pid"
#define HW_PPROF_LABEL_TID "tid"
#define HW_PPROF_LABEL_PROCESS "process"
#define HW_PPROF_LABEL_THREAD "thread"

gboolean hw_pprof_sniff (const char *head, gsize length);
HwProfile *hw_pprof_import (HwInput *input, GError **error);
gboolean hw_pprof_export (const HwExport *job, GOutputStream *stream, GError **error);
