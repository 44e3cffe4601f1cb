/* The records and frame words that name Python code. */
#pragma once

#include "wire/hw-records.h"

#include <stdbool.h>

/* In place of a module's number in an HwFrameWord. From an agent, the offset is a code object's
 * number above a position. */
#define HW_FRAME_PYTHON_MODULE (HW_FRAME_MAX_MODULE - 2)
#define HW_PYTHON_POSITION_BITS 20
/* A position counts two-byte units of bytecode. This one has no line. */
#define HW_PYTHON_NO_POSITION ((1u << HW_PYTHON_POSITION_BITS) - 1)
#define HW_PYTHON_CODE_BITS (HW_FRAME_OFFSET_BITS - HW_PYTHON_POSITION_BITS)

#define HW_PYTHON_MAX_TEXT 4096u /* the characters that are kept of a name or a path */
#define HW_PYTHON_MAX_LINE_TABLE (128u * 1024)

/* As sys.hexversion has it. */
#define HW_PYTHON_VERSION(major, minor) ((uint32_t) (major) << 24 | (uint32_t) (minor) << 16)

/* Whether an interpreter's frames can be read. HW_RECORD_PYTHON_BUILD is an HwTextRecord for one
 * whose cannot: the number is its version, the detail is this, and the text is its path. */
typedef enum {
  HW_PYTHON_KNOWN,
  HW_PYTHON_OTHER_VERSION,
  HW_PYTHON_FREE_THREADED,
  HW_PYTHON_OTHER_BUILD,
  HW_PYTHON_N_BUILDS
} HwPythonBuild;

/* In the data ring, before the first use of its number. */
typedef struct {
  HwRecord record;
  uint32_t id;
  uint32_t version;
  uint32_t first_line;
  uint32_t table_size;
  uint8_t bytes[]; /* the table of lines; then the name and the path, which each end with a NUL */
} HwPythonCodeRecord;

static inline HwFrameWord
hw_python_word (uint32_t code, uint32_t position)
{
  return hw_frame_word (HW_FRAME_PYTHON_MODULE,
                        (uint64_t) code << HW_PYTHON_POSITION_BITS | position);
}

static inline bool
hw_frame_word_is_python (HwFrameWord word)
{
  return hw_frame_word_module (word) == HW_FRAME_PYTHON_MODULE;
}

static inline uint32_t
hw_python_word_code (HwFrameWord word)
{
  return (uint32_t) (hw_frame_word_offset (word) >> HW_PYTHON_POSITION_BITS);
}

static inline uint32_t
hw_python_word_position (HwFrameWord word)
{
  return (uint32_t) word & HW_PYTHON_NO_POSITION;
}
