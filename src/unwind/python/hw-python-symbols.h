/* The symbols that a loaded module exports, found through its GNU hash table. A signal handler may
 * not ask the loader, and another process has no loader to ask. */
#pragma once

#include "unwind/python/hw-python-memory.h"

typedef struct {
  uint64_t bias;
  uint64_t hashes;
  uint64_t symbols;
  uint64_t strings;
} HwPythonSymbols;

/* @start is where the module's ELF header is mapped. */
bool hw_python_symbols_open (HwPythonSymbols *self, HwPythonMemory *memory, uint64_t start);
/* Returns 0 unless the module defines @name. @size may be NULL. */
uint64_t hw_python_symbols_find (const HwPythonSymbols *self, HwPythonMemory *memory,
                                 const char *name, uint64_t *size);
