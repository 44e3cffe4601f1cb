#include "agent/core/hw-maps.h"

#include "agent/core/hw-lines.h"
#include "wire/hw-prefix.h"

#define MAPS "/proc/thread-self/maps"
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
line_starts_code (const char *line, const void *path)
{
  const char *offset = skip_fields (line, 2);

  return hw_prefix_skip (skip_fields (line, 1), "r-x") != NULL && parse_hex (&offset) == 0 &&
         hw_prefix_skip (skip_fields (line, FIELDS_BEFORE_PATH), path) != NULL;
}

static void
keep_only_path (char *line)
{
  const char *next = skip_fields (line, FIELDS_BEFORE_PATH);

  while (*next != '\0')
    *line++ = *next++;
  *line = '\0';
}

bool
hw_maps_find_path (uintptr_t address, char *path, size_t size)
{
  if (!hw_lines_find (MAPS, line_covers, (const void *) address, path, size))
    return false;
  keep_only_path (path);
  return path[0] != '\0';
}

uintptr_t
hw_maps_find_first_code (const char *prefix)
{
  char line[256] = { 0 };
  const char *start = line;

  return hw_lines_find (MAPS, line_starts_code, prefix, line, sizeof line) ? parse_hex (&start) : 0;
}

typedef struct {
  const char *prefix;
  uintptr_t known;
} Other;

static bool
line_starts_other (const char *line, const void *data)
{
  const Other *other = data;
  const char *offset = skip_fields (line, 2);

  return hw_prefix_skip (skip_fields (line, FIELDS_BEFORE_PATH), other->prefix) != NULL &&
         parse_hex (&offset) == 0 && parse_hex (&line) != other->known;
}

uintptr_t
hw_maps_find_other (const char *prefix, uintptr_t known)
{
  char line[256] = { 0 };
  const char *start = line;

  return hw_lines_find (MAPS, line_starts_other, &(Other){ prefix, known }, line, sizeof line)
             ? parse_hex (&start)
             : 0;
}

typedef struct {
  HwMappingVisitor visit;
  void *data;
} Tour;

static bool
visit_line (const char *line, const void *data)
{
  const Tour *tour = data;
  bool is_kernels = hw_prefix_skip (skip_fields (line, FIELDS_BEFORE_PATH), "[vsyscall]") != NULL;
  uintptr_t start = parse_hex (&line);

  if (!is_kernels && *line++ == '-')
    tour->visit (start, parse_hex (&line), tour->data);
  return false;
}

void
hw_maps_for_each (HwMappingVisitor visit, void *data)
{
  char line[256] = { 0 };

  hw_lines_find (MAPS, visit_line, &(Tour){ visit, data }, line, sizeof line);
}
