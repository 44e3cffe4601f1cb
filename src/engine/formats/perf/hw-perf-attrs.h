/* The events of a perf.data, and the layout that each gives its records. One thread at a time. */
#pragma once

#include "engine/formats/hw-pairs.h"
#include "engine/formats/perf/hw-perf-cursor.h"

#include <linux/perf_event.h>

#define HW_MAX_PERF_EVENTS 65536

typedef struct {
  struct perf_event_attr attr;
  char *name;
  gboolean has_metric; /* these two are the caller's */
  guint32 metric;
} HwPerfAttr;

/* An event as it was opened on one processor or thread. */
typedef struct {
  HwPerfAttr *attr;
  guint64 count; /* at the last sample that read it */
} HwPerfCounter;

/* A zeroed one is empty. */
typedef struct {
  GPtrArray *attrs; /* NULL until there is one */
  HwPairs ids;
  GArray *counters; /* for each id */
} HwPerfAttrs;

void hw_perf_attrs_clear (HwPerfAttrs *self);

/* @attr is a perf_event_attr of any version, and @ids a row of 64-bit ids. */
void hw_perf_attrs_add (HwPerfAttrs *self, HwPerfCursor attr, HwPerfCursor ids);
guint hw_perf_attrs_count (const HwPerfAttrs *self);
/* Takes @name. */
void hw_perf_attr_rename (HwPerfAttr *self, char *name);

/* These return NULL for an id that the file has not declared. */
HwPerfCounter *hw_perf_attrs_find_counter (const HwPerfAttrs *self, guint64 id);
/* @record is one of the kernel's, whole and aligned. */
HwPerfAttr *hw_perf_attrs_find (const HwPerfAttrs *self, const struct perf_event_header *record);
/* Returns 0 if it has none. */
guint64 hw_perf_attrs_get_time (const HwPerfAttrs *self, const struct perf_event_header *record);
