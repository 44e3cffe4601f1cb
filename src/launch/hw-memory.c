#include "launch/hw-memory.h"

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
