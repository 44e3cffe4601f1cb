/* Reads V8's functions, scripts and strings. The heap may be in any state, so every read is checked
 * and may fail; a pointer is V8's own, with its tag, or 0 for none. Signal safe. */
#pragma once

#include "unwind/runtimes/hw-v8-layout.h"

#include <stddef.h>

#define HW_V8_WORD 8
#define HW_V8_ARRAY_START 16
#define HW_V8_MEMO_SIZE 65536
#define HW_V8_MAX_NAME 256
#define HW_V8_MAX_PATH 1024

typedef struct {
  const HwV8Layout *layout;
  bool (*read) (void *data, uint64_t address, void *bytes, size_t size);
  void *data;
  /* HW_V8_MEMO_SIZE words, zeroed at first, which threads may share. What was kept there under
   * another @era is forgotten. */
  uint64_t *memo;
  uint64_t era;
} HwV8Heap;

typedef struct {
  char name[HW_V8_MAX_NAME]; /* these two are UTF-8, and may be empty or cut short */
  char path[HW_V8_MAX_PATH];
  uint64_t script; /* 0 for a function that is built in */
  int32_t start;   /* its position in the script's text, and the one past its end */
  int32_t end;
} HwV8Function;

static inline bool
hw_v8_is_pointer (uint64_t word)
{
  return word % HW_V8_WORD == 1 && word >> 16 != 0 && word >> 48 == 0;
}

static inline bool
hw_v8_is_integer (uint64_t word)
{
  return (uint32_t) word == 0;
}

static inline int32_t
hw_v8_get_integer (uint64_t word)
{
  return (int32_t) (word >> 32);
}

static inline uint64_t
hw_v8_hash (uint64_t hash, uint64_t word)
{
  hash = (hash ^ word) * UINT64_C (0xff51afd7ed558ccd);
  return hash ^ hash >> 29;
}

/* The memo forgets when it is full, and then gives 0. */
uint32_t hw_v8_recall (const HwV8Heap *self, uint64_t key);
void hw_v8_keep (const HwV8Heap *self, uint64_t key, uint32_t value);

bool hw_v8_read (const HwV8Heap *self, uint64_t object, int64_t offset, void *bytes, size_t size);
uint64_t hw_v8_get_field (const HwV8Heap *self, uint64_t object, int64_t offset);
/* Returns -1 unless it is an object. */
int32_t hw_v8_get_type (const HwV8Heap *self, uint64_t object);
/* Of an array, in items; 0 for anything that has none. */
uint32_t hw_v8_get_length (const HwV8Heap *self, uint64_t array);

/* A SharedFunctionInfo is what all closures of one function have in common. This returns a hash
 * that tells it from those that had its address before, or 0 if @shared is not one. */
uint64_t hw_v8_identify (const HwV8Heap *self, uint64_t shared);
bool hw_v8_read_function (const HwV8Heap *self, uint64_t shared, HwV8Function *function);
/* Returns 0 if it is not known. */
uint32_t hw_v8_find_line (const HwV8Heap *self, uint64_t script, int32_t position);
