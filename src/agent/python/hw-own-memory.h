/* This process's memory, for reading Python's objects in place. Safe in a signal handler. */
#pragma once

#include "agent/core/hw-interpreter.h"
#include "unwind/python/hw-python-memory.h"

typedef struct {
  HwPythonMemory memory;
  HwInterpreterState *state;
} HwOwnMemory;

/* The kernel is asked about each page, unless it is among those in @state. */
HwOwnMemory hw_own_memory_open (HwInterpreterState *state);
/* Has it asked about every page again. */
void hw_own_memory_forget (HwOwnMemory *self);
