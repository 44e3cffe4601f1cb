#include "engine/sources/agent/hw-agent-memory.h"

#include <sys/mman.h>

#define RELEASE_STEP G_GUINT64_CONSTANT (65536)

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

/* The writers get the room only once its pages are gone, since that wipes them. */
static HwRingStatus
drain_and_release (HwRing *ring, guint64 limit, HwRecord *scratch, HwRecordHandler handler,
                   gpointer data)
{
  HwRingCursors *cursors = ring->cursors, held;
  guint64 start = ring->position & -RELEASE_STEP;
  HwRingStatus status;

  ring->cursors = &held;
  status = drain_ring (ring, limit, FALSE, scratch, handler, data);
  ring->cursors = cursors;
  for (; start + RELEASE_STEP <= ring->position; start += RELEASE_STEP)
    madvise (ring->bytes + (start & (ring->size - 1)), RELEASE_STEP, MADV_REMOVE);
  __atomic_store_n (&cursors->tail, start, __ATOMIC_RELEASE);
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
  /* The ring for heap snapshots is large, and seldom in use. */
  if (status == HW_RING_EMPTY && !last && self->settings.modes == HW_MODE_HEAP &&
      self->data.size > RELEASE_STEP)
    status = drain_and_release (&self->data, data_limit, scratch, handler, data);
  else if (status == HW_RING_EMPTY || (status == HW_RING_BUSY && last))
    status = drain_ring (&self->data, data_limit, last, scratch, handler, data);
  self->damaged = status == HW_RING_DAMAGED;
}
