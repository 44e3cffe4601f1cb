/* Numbers code objects, and copies their names and lines to the recorder at first sight, while a
 * frame keeps them alive. Safe in a signal handler.
 *
 * A code object is known by a hash of what it holds and never by its address, since a program that
 * creates and frees code gets the same few addresses again and again. */
#pragma once

#include "agent/core/hw-link.h"
#include "unwind/python/hw-python-objects.h"

uint64_t hw_python_text_hash (const HwPythonText *text, uint64_t hash);
uint64_t hw_python_code_hash (const HwPythonCode *code, HwPythonMemory *memory);

/* Returns 0 if the recorder could not be told. */
uint32_t hw_python_code_intern (const HwPythonCode *code, const HwPython *python,
                                HwPythonMemory *memory, const HwLink *link);
