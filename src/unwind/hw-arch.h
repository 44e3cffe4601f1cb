/* What the unwinder must know of a processor. It is a table, not a set of macros, because a sampler
 * outside the target can meet more than one kind. Everything here is signal safe. */
#pragma once

#include "unwind/hw-unwind.h"

#define HW_REGISTER_BIT(number) (UINT32_C (1) << (number))

typedef struct _HwCfaRow HwCfaRow;

/* What the code around a return address says of it. From HW_SITE_CALL on, it is believable. */
typedef enum {
  HW_SITE_UNREADABLE,
  HW_SITE_NONE,       /* no call comes before it */
  HW_SITE_CALL,       /* a call does */
  HW_SITE_PATCHPOINT, /* that call is where .NET may swap the method for optimised code */
  HW_SITE_ENTRY,      /* the call follows a clearing of the frame pointer: an outermost frame */
  HW_SITE_SIGNAL,     /* there is no call, but it is the code that ends a signal handler */
  HW_SITE_ROOT,       /* a known outermost frame whose tables do not say so */
  HW_SITE_PLANTED     /* the same, but no call put it on the stack: it is the start of a function */
} HwSite;

typedef enum {
  HW_GUESS_NOTHING, /* the code did not tell */
  HW_GUESS_ROW,
  HW_GUESS_ROOT,
} HwGuess;

struct _HwArch {
  uint8_t word_size;
  uint8_t sp; /* DWARF register numbers */
  uint8_t fp;
  uint8_t pc;
  uint32_t preserved; /* the registers that a call leaves as they were */

  HwSite (*classify_site) (const HwUnwindFrame *frame, uint64_t address);
  /* Infers @row from the instructions of a frame that has no unwind entry. */
  HwGuess (*guess_row) (const HwUnwindFrame *frame, HwCfaRow *row);
};

extern const HwArch hw_arch_i386;
extern const HwArch hw_arch_x86_64;

#ifdef __i386__
#define hw_arch_native hw_arch_i386
#else
#define hw_arch_native hw_arch_x86_64
#endif
