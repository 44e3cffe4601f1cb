/* A small bytecode interpreter and its hook. Like CPython, it runs a call from one of its functions
 * to another in the same native frame, and keeps a record of each native entry on the C stack. */
#pragma once

#include "unwind/hw-hook.h"

#define HW_TOY_MAX_CODE 4

typedef struct _HwToyFunction HwToyFunction;

/* A call of one or the other. With neither, the function returns. */
typedef struct {
  const HwToyFunction *function;
  void (*native) (void);
} HwToyInstruction;

struct _HwToyFunction {
  const char *name;
  HwToyInstruction code[HW_TOY_MAX_CODE];
};

typedef struct _HwToyEntry {
  struct _HwToyEntry *outer;
  unsigned base; /* its outermost frame */
} HwToyEntry;

typedef struct {
  HwUnwindHook hook;
  HwToyEntry *entry;
  unsigned n_frames;
  struct {
    const HwToyFunction *function;
    unsigned next;
  } frames[32];
} HwToy;

void hw_toy_init (HwToy *self);
void toy_eval (HwToy *self, const HwToyFunction *function);

/* Returns a new "name:instruction", or NULL if @word is not an interpreted frame. */
char *hw_toy_describe (HwFrameWord word);
