#include "agent/core/hw-maps.h"

#include "agent/core/hw-arch.h"

#include <fcntl.h>

#define FIELDS_BEFORE_PATH 5

static uintptr_t
parse_hex (const char **text)
{
  uintptr_t value = 0;

  for (char c = **text; (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f'); c = *++*text)
    value = value << 4 | (c <= '9' ? c - '0' : c - 'a' + 10);
  return value;
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static bool
line_covers (const char *line, uintptr_t address)
{
  if (address < parse_hex (&line) || *line++ != '-')
    return false;
  return address < parse_hex (&line);
}

static void
keep_only_path (char *line)
{
  const char *next = line;

  for (int i = 0; i < FIELDS_BEFORE_PATH; i++) {
    while (*next != ' ' && *next != '\0')
      next++;
    while (*next == ' ')
      next++;
  }
  while (*next != '\0')
    *line++ = *next++;
  *line = '\0';
}

bool
hw_maps_find_path (uintptr_t address, char *path, size_t size)
{
  long fd = hw_syscall (SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
  char chunk[512] = { 0 };
  size_t length = 0;
  bool found = false;
  long n_read;

  if (fd < 0)
    return false;

  while (!found && (n_read = hw_syscall (SYS_read, fd, chunk, sizeof chunk)) > 0) {
    for (long i = 0; i < n_read && !found; i++) {
      if (chunk[i] == '\n') {
        path[length] = '\0';
        length = 0;
        found = line_covers (path, address);
      } else if (length < size - 1) {
        path[length++] = chunk[i];
      }
    }
  }
  hw_syscall (SYS_close, fd);

  if (found)
    keep_only_path (path);
  return found && path[0] != '\0';
}
