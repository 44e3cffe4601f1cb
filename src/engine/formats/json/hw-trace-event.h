/* Reads one event of a trace, or one item of its list of samples. One thread at a time. */
#pragma once

#include "engine/formats/json/hw-cpuprofile.h"
#include "engine/formats/json/hw-trace-samples.h"

typedef struct {
  guint32 number;
  HwString word; /* what stands in place of a number, if anything */
  gboolean is_given;
} HwTraceId;

typedef struct {
  char phase;
  HwString name, category;
  HwTraceId pid, tid;
  gint64 time, duration; /* the duration is -1 if absent */
  gboolean has_time;

  guint32 id; /* a hash of it and of its scope */
  gboolean has_global_id;

  guint32 node; /* of the HwTraceSamples, or HW_NONE */
  HwDecimal weight;

  HwString given_name;  /* args.name */
  gboolean has_average; /* args."avg ms" */
} HwTraceEvent;

/* Where the parts of an event go. It owns none of them. */
typedef struct {
  HwImport *import;
  HwJson *json;
  HwCpuProfile *piece; /* takes what the arguments have of a V8 profile */
  HwTraceSamples *samples;
} HwTraceParser;

/* Takes one value. Returns FALSE if it is an empty object, or is cut short. */
gboolean hw_trace_event_read (const HwTraceParser *parser, HwTraceEvent *event);
