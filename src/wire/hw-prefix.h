/* Compares the start of a text. The agent runs before a sanitizer has started, whose stand-ins for
 * strncmp() and its kin crash until then. */
#pragma once

#include <stddef.h>

/* Returns what follows @prefix in @text, or NULL if @text does not start with it. */
static inline const char *
hw_prefix_skip (const char *text, const char *prefix)
{
  while (*prefix != '\0' && *text == *prefix)
    text++, prefix++;
  return *prefix == '\0' ? text : NULL;
}

/* Returns what follows the last slash of @path. */
static inline const char *
hw_prefix_skip_folders (const char *path)
{
  for (const char *next = path; *next != '\0'; next++) {
    if (*next == '/')
      path = next + 1;
  }
  return path;
}
