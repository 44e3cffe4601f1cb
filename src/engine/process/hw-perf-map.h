/* The names that a JIT lists in /tmp/perf-PID.map, as it adds them. Only for the recorder's thread.
 */
#pragma once

#include "engine/model/hw-builder.h"

#include <sys/types.h>

typedef struct _HwPerfMap HwPerfMap;

HwPerfMap *hw_perf_map_new (HwBuilder *builder, guint32 pid);
/* Reads, once, the map that a process of the past has left in /tmp. It must belong to us, to root
 * or to @owner. */
HwPerfMap *hw_perf_map_new_archived (HwBuilder *builder, guint32 pid, uid_t owner);
void hw_perf_map_free (HwPerfMap *self);

/* Takes in the lines that are new. hw_perf_map_find() does so too, now and then. */
void hw_perf_map_read (HwPerfMap *self);
/* Returns the frame for the code at @address, or HW_NONE. */
guint32 hw_perf_map_find (HwPerfMap *self, guint64 address);
