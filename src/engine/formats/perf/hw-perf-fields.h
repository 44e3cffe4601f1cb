/* Takes a PERF_RECORD_SAMPLE of any layout apart. Any thread. */
#pragma once

#include <glib.h>
#include <linux/perf_event.h>

/* The pointers are into the record. What it lacks is zero, but for the ids, which are then
 * G_MAXUINT32, and the period, which is the event's. */
typedef struct {
  guint mode; /* PERF_RECORD_MISC_USER and so on */
  guint64 ip;
  guint32 pid, tid;
  guint64 period;

  /* The counts of a group's events. Each is @count_stride words, and has an id at @count_id. */
  const guint64 *counts;
  gsize n_counts, count_stride, count_id;

  const guint64 *chain; /* innermost first, among PERF_CONTEXT markers */
  gsize chain_length;
  const struct perf_branch_entry *calls; /* from the processor's record of branches */
  gsize n_calls;

  guint64 abi; /* PERF_SAMPLE_REGS_ABI_64 and so on */
  guint64 register_mask;
  const guint64 *registers;
  const guint8 *stack;
  gsize stack_size;
} HwPerfFields;

/* @record is whole and aligned. Fails if its fields do not fit in it. */
gboolean hw_perf_fields_parse (HwPerfFields *self, const struct perf_event_attr *attr,
                               const struct perf_event_header *record);
