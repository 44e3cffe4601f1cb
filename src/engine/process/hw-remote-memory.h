/* Another process's memory, for reading Python's objects. A page is copied once, so the frames in
 * it are of one moment. One thread at a time. */
#pragma once

#include "engine/linux/hw-task.h"
#include "unwind/python/hw-python-memory.h"

typedef struct {
  HwPythonMemory memory;
  HwTask task;
  gboolean is_denied; /* a read was refused */

  /*< private >*/
  GHashTable *copies;
  gsize size;
} HwRemoteMemory;

void hw_remote_memory_init (HwRemoteMemory *self, guint32 pid);
void hw_remote_memory_clear (HwRemoteMemory *self);

/* Forgets what was read. Later reads go through @tid, since the first thread may have exited. */
void hw_remote_memory_renew (HwRemoteMemory *self, guint32 tid);
