/* Finds the unwind entry (FDE) for an address in a module's .eh_frame, as the Linux Standard Base
 * lays it out. An entry borrows from its module. Signal safe. */
#pragma once

#include "unwind/hw-view-cursor.h"

/* An FDE together with its CIE. */
typedef struct {
  uint64_t start; /* the code it covers, in the target */
  uint64_t end;
  uint64_t code_factor;
  int64_t data_factor;
  uint64_t return_column;
  HwViewCursor common_program;
  HwViewCursor program;
  uint8_t pointer_encoding;
  uint8_t word_size;
  bool has_augmentation;
  bool is_signal_frame;
} HwFde;

/* Fails if no entry covers @pc, or if the tables are damaged. */
bool hw_fde_find (HwFde *self, const HwUnwindModule *module, unsigned word_size, uint64_t pc);
/* Finds the entry that comes just before @next in the section. It reads all those before it. */
bool hw_fde_find_previous (HwFde *self, const HwUnwindModule *module, const HwFde *next);

/* Reads a code address in the entry's encoding. */
uint64_t hw_fde_read_address (const HwFde *self, HwViewCursor *cursor);
