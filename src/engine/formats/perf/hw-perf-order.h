/* Puts the records of a perf.data in order of time. One thread at a time.
 *
 * perf empties the processors' buffers in turn, so a sample may come before the mapping that it
 * lies in. It marks the end of each round, and nothing in a round is older than all of the round
 * before the last. A folder has no rounds, but a file for each buffer, which is in order by itself.
 */
#pragma once

#include "engine/formats/perf/hw-perf-file.h"

/* @time is 0 for a record that has none. Returns FALSE if the record is damaged. */
typedef gboolean (*HwPerfRecordReader) (gpointer data, const struct perf_event_header *record,
                                        guint64 time);

/* Hands every record of @file to @reader, until the import fails. */
void hw_perf_read_in_order (HwPerfFile *file, HwPerfRecordReader reader, gpointer data);
