/* What the unwinder must know of a processor. It is a table, not a set of macros, because a sampler
 * outside the target can meet more than one kind. Everything here is signal safe. */
#pragma once

#include "unwind/hw-unwind.h"

#define HW_REGISTER_BIT(number) ((HwRegisterMask) 1 << (number))

/* How many bytes of code, on each side of a return address, are read to classify it. */
#define HW_SITE_BEFORE 32
#define HW_SITE_AFTER 16

typedef struct _HwCfaRow HwCfaRow;

/* What the code around a return address says of it. From HW_SITE_CALL on, it is believable. */
typedef enum {
  HW_SITE_UNREADABLE,
  HW_SITE_NONE,    /* no call comes before it */
  HW_SITE_CALL,    /* a call does */
  HW_SITE_RUNTIME, /* a call that may have left a frame for a hook to repair */
  HW_SITE_ENTRY,   /* the call follows a clearing of the frame pointer: an outermost frame */
  HW_SITE_SIGNAL,  /* there is no call, but it is the code that ends a signal handler */
  HW_SITE_ROOT,    /* a known outermost frame whose tables do not say so */
  HW_SITE_PLANTED  /* the same, but no call put it on the stack: it is the start of a function */
} HwSite;

typedef enum {
  HW_GUESS_NOTHING, /* the code did not tell */
  HW_GUESS_ROW,
  HW_GUESS_ROOT,
} HwGuess;

/* Registers go by their DWARF numbers. */
struct _HwArch {
  uint16_t machine; /* as in an ELF header */
  uint8_t word_size;
  uint8_t n_registers; /* the rules for those with higher numbers play no part in a walk */
  uint8_t sp;
  uint8_t fp;
  uint8_t pc;
  HwRegisterMask preserved; /* the registers that a call leaves as they were */
  uint16_t red_zone;        /* the bytes below the stack pointer that a leaf may use */

  /* The column of the return address: the link register, or else @pc. */
  uint8_t return_column;
  /* How many words below the CFA a call puts that address, or 0 if each function chooses. */
  uint8_t return_slot;
  /* What a frame pointer leads to, in bytes from where it points. */
  struct {
    int8_t caller_fp;
    int8_t return_address;
    int8_t caller_sp;
  } frame_record;

  /* The unwind entry of the code that ends a signal handler may lack its leading byte. */
  bool signal_entry_may_start_late;
  /* Stands for code that is not mapped. No call may consist of it. */
  uint8_t trap_byte;

  /* The registers of a sample from the kernel, in its order, and of a system call's arguments. */
  const uint8_t *kernel_registers; /* @n_registers of them */
  const uint8_t *syscall_arguments;

  /* @code points to the return address in a copy of the code around it. */
  HwSite (*classify_site) (const uint8_t *code);
  /* Infers @row from the instructions of a frame that has no unwind entry. */
  HwGuess (*guess_row) (const HwUnwindFrame *frame, HwCfaRow *row);
};

static inline const HwArch *
hw_arch_for_width (bool is_32_bit)
{
  return is_32_bit ? &hw_arch_32_bit : &hw_arch_64_bit;
}
