/* Reads the numbers of /proc. Built against glibc 2.38 or later, strtol() and its kin become
 * symbols that older systems lack, and a Flatpak's agent and supervisor run on those too. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Skips spaces, and reads decimal digits. @end may be NULL. */
static inline uint64_t
hw_digits_read (const char *text, const char **end)
{
  uint64_t number = 0;

  while (*text == ' ')
    text++;
  for (; *text >= '0' && *text <= '9'; text++)
    number = number * 10 + (*text - '0');
  if (end != NULL)
    *end = text;
  return number;
}
