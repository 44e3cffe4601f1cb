/* Where each version of CPython keeps what is read of it: offsets in bytes, on a 64-bit processor
 * and with the global interpreter lock. To add a version, add a row to hw-python-layout.c. */
#pragma once

#include <stdint.h>

/* These are alike in every version. */
enum {
  HW_PYTHON_OBJECT_TYPE = 8,
  HW_PYTHON_OBJECT_LENGTH = 16,
  HW_PYTHON_TYPE_NAME = 24,
  HW_PYTHON_TYPE_BASIC_SIZE = 32,
  HW_PYTHON_TYPE_FLAGS = 168,
  HW_PYTHON_TYPE_MEMBERS = 240,
  HW_PYTHON_TYPE_DICT_OFFSET = 288,
  HW_PYTHON_THREAD_NEXT = 8,
};

/* A member is 0 if the version lacks it, except where it says otherwise. */
typedef struct {
  unsigned minor;

  /* The way from _PyRuntime to the threads. With @is_published, each is not the offset itself, but
   * the place in _PyRuntime where the interpreter states it. */
  struct {
    uint8_t is_published;
    uint16_t first_interpreter, next_interpreter, first_thread;
  } runtime;

  struct {
    uint16_t call; /* its innermost _PyCFrame */
    uint16_t frame;
    uint16_t handle; /* a pthread_t */
    uint16_t tid;
  } thread;

  /* A _PyCFrame, which each native call of the evaluation loop has on its stack. */
  struct {
    uint16_t frame; /* may be 0 */
    uint16_t caller;
  } call;

  struct {
    uint16_t code; /* may be 0 */
    uint16_t caller;
    uint16_t position; /* an instruction's address, or in 3.10 its number */
    uint16_t owner;
    uint16_t locals; /* all the others come before */
  } frame;

  struct {
    uint16_t first_line, path, name, line_table, first_traceable, bytecode;
  } code;

  /* Where the characters start. */
  struct {
    uint16_t ascii, other;
  } string;

  uint16_t type_keys; /* the names of its instances' attributes */
} HwPythonLayout;

/* Returns NULL for a version that is unknown, as every alpha and beta is. */
const HwPythonLayout *hw_python_layout_find (uint32_t version);
