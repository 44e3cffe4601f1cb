#include "engine/sources/agent/hw-agent-memory.h"

#include <sys/mman.h>

gboolean
hw_agent_memory_map (HwAgentMemory *self, int fd, const HwSettings *settings)
{
  void *shared = mmap (NULL, hw_shared_size (settings), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

  if (shared == MAP_FAILED)
    return FALSE;

  *self = (HwAgentMemory){ .shared = shared, .settings = *settings };
  hw_shared_get_rings (shared, settings, &self->log, &self->data);
  return TRUE;
}

void
hw_agent_memory_unmap (HwAgentMemory *self)
{
  munmap (self->shared, hw_shared_size (&self->settings));
  self->shared = NULL;
}

HwRecord *
hw_agent_memory_new_scratch (const HwSettings *settings)
{
  return g_malloc ((gsize) MAX (settings->data_size, HW_SHARED_LOG_SIZE) + 1);
}

guint32
hw_agent_memory_get_version (const HwAgentMemory *self)
{
  return __atomic_load_n (&self->shared->agent_version, __ATOMIC_ACQUIRE);
}

static HwRingStatus
drain_ring (HwRing *ring, guint64 limit, gboolean last, HwRecord *scratch, HwRecordHandler handler,
            gpointer data)
{
  HwRingStatus status;

  while ((status = hw_ring_read (ring, limit, last, scratch)) == HW_RING_RECORD) {
    ((char *) scratch)[scratch->size] = '\0';
    if (!handler (data, scratch))
      return HW_RING_DAMAGED;
  }
  return status;
}

void
hw_agent_memory_drain (HwAgentMemory *self, gboolean last, HwRecord *scratch,
                       HwRecordHandler handler, gpointer data)
{
  /* Whatever the data up to here refers to is already in the log. */
  guint64 data_limit = hw_ring_get_head (&self->data);
  HwRingStatus status;

  if (self->damaged || hw_agent_memory_get_version (self) != HW_WIRE_VERSION)
    return;

  status = drain_ring (&self->log, hw_ring_get_head (&self->log), last, scratch, handler, data);
  if (status == HW_RING_EMPTY || (status == HW_RING_BUSY && last))
    status = drain_ring (&self->data, data_limit, last, scratch, handler, data);
  self->damaged = status == HW_RING_DAMAGED;
}
