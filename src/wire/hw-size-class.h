/* The size of an allocation, to within a power of two. Session files hold these numbers. */
#pragma once

#include <stdint.h>

#define HW_SIZE_UNKNOWN 0u
#define HW_N_SIZE_CLASSES 61u /* 1 is up to 8 bytes, 2 up to 16, and so on */
#define HW_SIZE_LARGE 0x40u   /* added to the class of an object on a large object heap */

static inline uint32_t
hw_size_class_of (uint64_t size)
{
  uint32_t class = size <= 8 ? 1 : 62 - (uint32_t) __builtin_clzll (size - 1);

  return class < HW_N_SIZE_CLASSES ? class : HW_N_SIZE_CLASSES - 1;
}

/* Returns the class alone, or HW_SIZE_UNKNOWN if @size makes no sense. */
static inline uint32_t
hw_size_get_class (uint32_t size)
{
  return (size & ~HW_SIZE_LARGE) < HW_N_SIZE_CLASSES ? size & ~HW_SIZE_LARGE : HW_SIZE_UNKNOWN;
}

static inline uint64_t
hw_size_class_get_most (uint32_t class)
{
  return UINT64_C (4) << class;
}
