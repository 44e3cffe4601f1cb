/* The records that name the code, types and threads of a .NET or Mono runtime.
 *
 * Assemblies, methods and types are numbered by the agent, from 1. Unlike the runtime's own
 * pointers, a number is never used again after an unload. These records go to the log, or to the
 * data ring when that is full, so one may be read before another that it refers to. */
#pragma once

#include "wire/hw-records.h"

#include <stdbool.h>

/* In place of a module's number in an HwFrameWord. The offset's low half is then a method's number,
 * and the rest is its IL offset plus one, or 0. */
#define HW_FRAME_METHOD_MODULE HW_FRAME_MAX_MODULE
/* Likewise, for an absolute address at which a method goes on, as a runtime's own walk gives it.
 * It mostly follows a call, whose line is meant. It can also be the method's first byte. */
#define HW_FRAME_RESUME_MODULE (HW_FRAME_MAX_MODULE - 1)

/* The class id that CORECLR_PROFILER names, its first word, and all of it as it lies in memory. */
#define HW_CORECLR_CLASS "{7d3b1c52-9a4e-4f60-b8d7-2c61e05a93f4}"
#define HW_CORECLR_CLASS_FIRST 0x7d3b1c52u
#define HW_CORECLR_CLASS_BYTES                                                                     \
  {                                                                                                \
    0x52, 0x1c, 0x3b, 0x7d, 0x4e, 0x9a, 0x60, 0x4f, 0xb8, 0xd7, 0x2c, 0x61, 0xe0, 0x5a, 0x93, 0xf4 \
  }

/* How the agent turns an attach down. The runtime passes these HRESULTs on. */
#define HW_ATTACH_NO_LINK 0xa0480001u
#define HW_ATTACH_OTHER_VERSION 0xa0480002u
#define HW_ATTACH_NO_RESOURCES 0xa0480003u

#define HW_NO_IL_OFFSET (-1)
#define HW_MVID_SIZE 16
#define HW_MAX_TYPE_ARGUMENTS 32

typedef enum {
  HW_RUNTIME_NATIVE,
  HW_RUNTIME_DOTNET,
  HW_RUNTIME_MONO,
} HwRuntimeId;

/* HW_RECORD_RUNTIME is an HwTextRecord whose number is an HwRuntimeId and whose text is its
 * version. HW_RECORD_MANAGED_THREAD_NAME is one whose number is the thread's id. */

enum {
  HW_ASSEMBLY_IN_MEMORY = 1 << 0, /* the path is only a name */
};

typedef struct {
  HwRecord record;
  uint32_t id;
  uint32_t flags;
  uint8_t mvid[HW_MVID_SIZE];
  char path[]; /* ends with a NUL */
} HwAssemblyRecord;

typedef struct {
  HwRecord record;
  uint32_t id;
  uint32_t assembly; /* 0 for the runtime's own stubs */
  uint32_t token;    /* a MethodDef, or 0 if it has a name instead */
  uint32_t n_arguments;
  /* The type arguments of its type, unless they are unknown, and its own. Then the name, which ends
   * with a NUL. */
  uint32_t arguments[];
} HwMethodRecord;

/* From this offset in the machine code up to the next entry's. */
typedef struct {
  uint32_t native_offset;
  int32_t il_offset; /* negative if there is none */
} HwIlMapEntry;

/* From its time on, it replaces any code that it overlaps. */
typedef struct {
  HwRecord record;
  HwU64 time;
  HwU64 start;
  uint32_t size;
  uint32_t method;
  HwIlMapEntry map[]; /* in any order, to the end of the record */
} HwCodeRecord;

/* A type is a TypeDef with its arguments, an array of its one argument, or just a name. */
typedef struct {
  HwRecord record;
  uint32_t id;
  uint32_t assembly;
  uint32_t token; /* 0 unless it is a TypeDef */
  uint16_t rank;  /* 0 unless it is an array */
  uint16_t n_arguments;
  uint32_t arguments[]; /* types with lower numbers; then the name, which ends with a NUL */
} HwTypeRecord;

/* In the data ring. The thread was at this stack for the @weight nanoseconds up to @time. */
typedef struct {
  HwRecord record;
  HwU64 time;
  HwU64 weight;
  uint32_t tid;
  uint32_t flags;       /* HW_SAMPLE_TRUNCATED */
  HwFrameWord frames[]; /* innermost first; none if they are as in the thread's last sample */
} HwWallRecord;

/* @il_offset may be HW_NO_IL_OFFSET. */
static inline HwFrameWord
hw_method_word (uint32_t method, int32_t il_offset)
{
  uint64_t place = il_offset >= 0 && il_offset < UINT16_MAX ? (uint64_t) il_offset + 1 : 0;

  return hw_frame_word (HW_FRAME_METHOD_MODULE, place << 32 | method);
}

static inline bool
hw_frame_word_is_absolute (HwFrameWord word)
{
  return hw_frame_word_module (word) == 0 || hw_frame_word_module (word) == HW_FRAME_RESUME_MODULE;
}

static inline uint32_t
hw_method_word_method (HwFrameWord word)
{
  return (uint32_t) word;
}

static inline int32_t
hw_method_word_il_offset (HwFrameWord word)
{
  return (int32_t) (hw_frame_word_offset (word) >> 32) - 1;
}
