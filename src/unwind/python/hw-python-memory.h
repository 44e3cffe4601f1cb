/* The memory of a process that runs CPython, be it this one or another. Everything in this folder
 * reads through it and trusts nothing that it finds there. All of it is safe in a signal handler,
 * if the memory's own function is. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct _HwPythonMemory HwPythonMemory;

struct _HwPythonMemory {
  /* Returns the @size bytes at @address, or NULL unless all can be read. @size is not 0, and at
   * most 128 KiB. They last until the stack has been read, but may change meanwhile. */
  const uint8_t *(*get) (HwPythonMemory *self, uint64_t address, size_t size);
};

static inline uint64_t
hw_python_load64 (const uint8_t *bytes)
{
  uint64_t value;

  memcpy (&value, bytes, sizeof value);
  return value;
}

static inline uint32_t
hw_python_load32 (const uint8_t *bytes)
{
  uint32_t value;

  memcpy (&value, bytes, sizeof value);
  return value;
}

/* These two give 0 for what cannot be read. */
static inline uint64_t
hw_python_read64 (HwPythonMemory *self, uint64_t address)
{
  const uint8_t *bytes = self->get (self, address, sizeof (uint64_t));

  return bytes != NULL ? hw_python_load64 (bytes) : 0;
}

static inline uint32_t
hw_python_read32 (HwPythonMemory *self, uint64_t address)
{
  const uint8_t *bytes = self->get (self, address, sizeof (uint32_t));

  return bytes != NULL ? hw_python_load32 (bytes) : 0;
}

/* Whether the C string at @address is @text. The target may have replaced strcmp(). */
static inline bool
hw_python_has_string (HwPythonMemory *self, uint64_t address, const char *text)
{
  for (;; address++, text++) {
    const uint8_t *byte = self->get (self, address, 1);

    if (byte == NULL || *byte != (uint8_t) *text)
      return false;
    if (*text == '\0')
      return true;
  }
}
