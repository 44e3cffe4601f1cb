/* Finds V8's machine code by an address in it, and the source that its instructions and bytecodes
 * came from. Signal safe. */
#pragma once

#include "unwind/runtimes/hw-v8-heap.h"

#define HW_V8_MAX_INLINED 32
#define HW_V8_NO_POSITION (-1)

typedef struct {
  uint64_t start;  /* of the instructions */
  uint64_t shared; /* the function, if the code is optimised; otherwise the rest are 0 too */
  uint64_t deopt;
  uint64_t positions;
} HwV8Code;

typedef struct {
  uint64_t shared;
  int32_t position; /* in its script's text, or HW_V8_NO_POSITION */
} HwV8Source;

/* A hash of @pc and of the instructions there, which other code at that address would not have. */
uint64_t hw_v8_identify_pc (const HwV8Heap *heap, uint64_t pc);
/* Fails for what is in no object: built-in code and WebAssembly. */
bool hw_v8_code_find (HwV8Code *self, const HwV8Heap *heap, uint64_t pc);
/* For optimised code. Fills up to HW_V8_MAX_INLINED @sources, innermost first, and returns how many
 * there are, which is at least one. */
size_t hw_v8_code_find_sources (const HwV8Code *self, const HwV8Heap *heap, uint64_t pc,
                                HwV8Source *sources);

/* @offset is as the interpreter counts it. V8 keeps positions only for some functions. */
int32_t hw_v8_bytecode_find_position (const HwV8Heap *heap, uint64_t bytecode, int32_t offset);
