/* Tells an interpreter from a program that embeds one, alike in the agent and in the recorder. */
#pragma once

#include "wire/hw-prefix.h"

#include <stdbool.h>

/* Whether the file at @path, by its name, is CPython and nothing else. */
static inline bool
hw_python_is_own_file (const char *path)
{
  static const char *const names[] = { "python", "libpython", "platform-python" };

  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    const char *rest = hw_prefix_skip (hw_prefix_skip_folders (path), names[i]);

    if (rest != NULL && (*rest == '\0' || *rest == ' ' || (*rest >= '0' && *rest <= '9')))
      return true;
  }
  return false;
}
