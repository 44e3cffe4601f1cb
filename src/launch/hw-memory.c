#include "launch/hw-memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define LEAST_RING_SIZE (256u * 1024)
#define RING_SHARE 256
#define AREA_SHARE 32
#define MEBIBYTE (1u << 20)

/* The seals mean that the target cannot shrink the memory under its reader. */
void *
hw_memory_create (size_t size, size_t mapped_size, int *fd)
{
  void *bytes;

  *fd = memfd_create ("hotwick", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (*fd < 0 || fchmod (*fd, S_IRUSR | S_IWUSR) != 0 || ftruncate (*fd, (off_t) size) != 0 ||
      fcntl (*fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
    return NULL;

  bytes = mmap (NULL, mapped_size, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
  return bytes != MAP_FAILED ? bytes : NULL;
}

bool
hw_next_memory_create (HwNextMemory *self, const HwSettings *settings)
{
  size_t log = HW_SHARED_HEADER_SIZE, data = log + HW_SHARED_LOG_SIZE;

  self->settings = *settings;
  self->header = hw_memory_create (hw_shared_size (settings), HW_SHARED_HEADER_SIZE, &self->fd);
  if (self->header == NULL) {
    int error = errno;

    if (self->fd >= 0)
      close (self->fd);
    errno = error;
    return false;
  }

  self->header->magic = HW_WIRE_MAGIC;
  self->header->version = HW_WIRE_VERSION;
  self->header->settings = *settings;
  /* Every agent writes to the first page of each ring. */
  fallocate (self->fd, 0, (off_t) log, 1);
  fallocate (self->fd, 0, (off_t) data, 1);
  return true;
}

void
hw_next_memory_clear (HwNextMemory *self)
{
  if (self->header == NULL)
    return;
  munmap (self->header, HW_SHARED_HEADER_SIZE);
  close (self->fd);
  self->header = NULL;
}

static uint32_t
fit_area (uint32_t size, uint64_t limit)
{
  uint64_t share = (limit / AREA_SHARE / MEBIBYTE + 1) * MEBIBYTE;

  return share < size ? (uint32_t) share : size;
}

HwSettings
hw_memory_fit (HwSettings settings, pid_t pid)
{
  struct rlimit limit;

  if (prlimit (pid, RLIMIT_AS, NULL, &limit) != 0)
    return settings;

  while (settings.data_size > LEAST_RING_SIZE && settings.data_size > limit.rlim_cur / RING_SHARE)
    settings.data_size /= 2;
  settings.calls_size = fit_area (settings.calls_size, limit.rlim_cur);
  settings.alloc_size = fit_area (settings.alloc_size, limit.rlim_cur);
  return settings;
}
