/* MARK prints a label, the address of its own call as the ELF file numbers it, and its line. */
#pragma once

#ifdef __cplusplus
extern "C"
#endif
    void
    mark (const char *label, int line);

/* The empty statement keeps the call from becoming a jump. */
#define MARK(label)                                                                                \
  do {                                                                                             \
    mark (label, __LINE__);                                                                        \
    __asm__ volatile("");                                                                          \
  } while (0)

#define INLINED static inline __attribute__ ((always_inline))
#define NOT_INLINED __attribute__ ((noinline))
