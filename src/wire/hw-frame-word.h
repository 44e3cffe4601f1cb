/* A code address as one 64-bit word that stays meaningful after its module is unloaded: the
 * module's number in its process, and the address as the module's ELF file numbers it. Module 0
 * means that no module holds the code, as with a JIT's, and the address is absolute. */
#pragma once

#include <stdint.h>

#define HW_FRAME_OFFSET_BITS 48
#define HW_FRAME_MAX_MODULE 0xffffu

typedef uint64_t HwFrameWord;

static inline uint64_t
hw_frame_word_offset (HwFrameWord word)
{
  return word & ((UINT64_C (1) << HW_FRAME_OFFSET_BITS) - 1);
}

static inline uint32_t
hw_frame_word_module (HwFrameWord word)
{
  return (uint32_t) (word >> HW_FRAME_OFFSET_BITS);
}

static inline HwFrameWord
hw_frame_word (uint32_t module, uint64_t offset)
{
  return (uint64_t) module << HW_FRAME_OFFSET_BITS | hw_frame_word_offset (offset);
}
