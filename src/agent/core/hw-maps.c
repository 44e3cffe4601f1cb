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
line_covers (const char *line, const void *data)
{
  uintptr_t address = (uintptr_t) data;

  if (address < parse_hex (&line) || *line++ != '-')
    return false;
  return address < parse_hex (&line);
}

static const char *
skip_fields (const char *next, int n_fields)
{
  for (int i = 0; i < n_fields; i++) {
    while (*next != ' ' && *next != '\0')
      next++;
    while (*next == ' ')
      next++;
  }
  return next;
}

static bool
starts_with (const char *text, const char *prefix)
{
  while (*prefix != '\0' && *text == *prefix)
    text++, prefix++;
  return *prefix == '\0';
}

static bool
line_starts_code (const char *line, const void *path)
{
  const char *offset = skip_fields (line, 2);

  return starts_with (skip_fields (line, 1), "r-x") && parse_hex (&offset) == 0 &&
         starts_with (skip_fields (line, FIELDS_BEFORE_PATH), path);
}

static void
keep_only_path (char *line)
{
  const char *next = skip_fields (line, FIELDS_BEFORE_PATH);

  while (*next != '\0')
    *line++ = *next++;
  *line = '\0';
}

static bool
find_line (bool (*match) (const char *, const void *), const void *data, char *line, size_t size)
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

bool
hw_maps_find_path (uintptr_t address, char *path, size_t size)
{
  if (!find_line (line_covers, (const void *) address, path, size))
    return false;
  keep_only_path (path);
  return path[0] != '\0';
}

uintptr_t
hw_maps_find_first_code (const char *prefix)
{
  char line[256] = { 0 };
  const char *start = line;

  return find_line (line_starts_code, prefix, line, sizeof line) ? parse_hex (&start) : 0;
}
