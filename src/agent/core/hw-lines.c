#include "agent/core/hw-lines.h"

#include "agent/core/hw-arch.h"

#include <fcntl.h>

bool
hw_lines_find (const char *path, HwLineMatch match, const void *data, char *line, size_t size)
{
  long fd = hw_syscall (SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  char chunk[512] = { 0 };
  size_t length = 0;
  bool found = false;
  long n_read;

  if (fd < 0)
    return false;

  while (!found && (n_read = hw_syscall (SYS_read, fd, chunk, sizeof chunk)) > 0) {
    for (long i = 0; i < n_read && !found; i++) {
      if (chunk[i] == '\n') {
        line[length] = '\0';
        length = 0;
        found = match (line, data);
      } else if (length < size - 1) {
        line[length++] = chunk[i];
      }
    }
  }
  hw_syscall (SYS_close, fd);
  return found;
}
