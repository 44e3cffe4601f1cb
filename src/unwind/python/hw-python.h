/* One CPython interpreter in a process. It is recognised by what it exports, so it may be stripped,
 * have any name, or be linked into another program. */
#pragma once

#include "unwind/python/hw-python-layout.h"
#include "unwind/python/hw-python-symbols.h"
#include "wire/hw-python-file.h"
#include "wire/hw-python-records.h"

typedef struct {
  HwPythonSymbols symbols;
  uint32_t version; /* before 3.11, only its major and minor parts; 0 before 2.7 */
  HwPythonBuild build;
  uint64_t code; /* the address of one of its functions */

  /* The rest is only for HW_PYTHON_KNOWN. */
  const HwPythonLayout *layout;
  uint64_t runtime;
  uint64_t runtime_size;
  uint64_t code_type;
  uint64_t code_type_name;
  uint64_t string_type;
  uint64_t bytes_type;
} HwPython;

/* Fails unless the module that is mapped at @start is CPython, and has been relocated. */
bool hw_python_open (HwPython *self, HwPythonMemory *memory, uint64_t start);

/* Takes the interpreter's native frames out of a stack, innermost first, that has Python frames,
 * and returns how many are left. If @module is not its own file, only the evaluation loop's go. */
size_t hw_python_fold (HwFrameWord *frames, size_t n_frames, uint32_t module, bool is_own_file);
