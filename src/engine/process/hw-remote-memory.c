#include "engine/process/hw-remote-memory.h"

#include <errno.h>

#define PAGE_BYTES 4096
/* Past this, one stack reads no more. */
#define MAX_SIZE ((gsize) 64 * 1024 * 1024)

static guint8 *
copy_pages (HwRemoteMemory *self, guint64 start, gsize size)
{
  g_autofree guint8 *bytes = NULL;

  if (self->size + size > MAX_SIZE)
    return NULL;

  bytes = g_malloc (size);
  errno = 0;
  if (hw_task_read_memory (&self->task, start, bytes, size) < size) {
    self->is_denied |= errno == EACCES || errno == EPERM;
    return NULL;
  }
  self->size += size;
  return g_steal_pointer (&bytes);
}

static const uint8_t *
get (HwPythonMemory *memory, uint64_t address, size_t size)
{
  HwRemoteMemory *self = (HwRemoteMemory *) memory;
  gsize offset = address % PAGE_BYTES, n_pages = (offset + size - 1) / PAGE_BYTES + 1;
  gpointer key = GSIZE_TO_POINTER (address - offset + n_pages);
  guint8 *bytes = g_hash_table_lookup (self->copies, key);

  if (bytes == NULL && address >= PAGE_BYTES && address <= G_MAXINT64 - size &&
      (bytes = copy_pages (self, address - offset, n_pages * PAGE_BYTES)) != NULL)
    g_hash_table_insert (self->copies, key, bytes);
  return bytes != NULL ? bytes + offset : NULL;
}

void
hw_remote_memory_init (HwRemoteMemory *self, guint32 pid)
{
  *self = (HwRemoteMemory){
    .memory = { get },
    .task = { pid, pid, -1 },
    .copies = g_hash_table_new_full (NULL, NULL, NULL, g_free),
  };
}

void
hw_remote_memory_clear (HwRemoteMemory *self)
{
  g_hash_table_unref (self->copies);
}

void
hw_remote_memory_renew (HwRemoteMemory *self, guint32 tid)
{
  g_hash_table_remove_all (self->copies);
  self->task.tid = tid;
  self->is_denied = FALSE;
  self->size = 0;
}
