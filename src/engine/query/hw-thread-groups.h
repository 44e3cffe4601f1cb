/* Finds the threads that are alike, such as those of a pool. Any thread.
 *
 * A group is three or more threads of one name in one process, not counting its main thread; or
 * three or more processes that have one thread each and the same label. */
#pragma once

#include "engine/model/hw-profile.h"

/* Each has an entry for every thread. A group is known by its first thread, which it keeps as a
 * recording grows. */
typedef struct {
  guint32 *first;   /* HW_NONE for a thread that is in no group */
  guint32 *next;    /* in the group, or HW_NONE */
  guint8 *is_alone; /* in its process */
} HwThreadGroups;

void hw_thread_groups_init (HwThreadGroups *self, const HwProfile *profile);
void hw_thread_groups_clear (HwThreadGroups *self);
