/* Reads CPython's strings and code objects. Each read fails unless it finds an object of that type.
 * What it gives points into the memory. */
#pragma once

#include "unwind/python/hw-python.h"

typedef struct {
  const uint8_t *bytes;
  uint32_t length; /* in characters, and at most HW_PYTHON_MAX_TEXT */
  uint32_t width;  /* of each: 1, 2 or 4 bytes */
} HwPythonText;

typedef struct {
  uint64_t address;
  HwPythonText name; /* from 3.11, with the classes and functions around it */
  HwPythonText path;
  uint32_t first_line;
  uint64_t table; /* the address of the table of lines */
  uint32_t table_size;
  uint64_t length; /* these two are positions, and unknown in 3.10 */
  uint32_t first_traceable;
} HwPythonCode;

bool hw_python_text_read (HwPythonText *self, const HwPython *python, HwPythonMemory *memory,
                          uint64_t address);
/* Writes as much as fits in @size bytes, with a NUL, and returns the size of the whole. */
size_t hw_python_text_to_utf8 (const HwPythonText *self, char *buffer, size_t size);
bool hw_python_text_ends_with (const HwPythonText *self, const char *suffix);

bool hw_python_code_read (HwPythonCode *self, const HwPython *python, HwPythonMemory *memory,
                          uint64_t address);
