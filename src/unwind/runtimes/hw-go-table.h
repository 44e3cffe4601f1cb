/* Reads .gopclntab, the table of functions that Go's runtime needs, and that stripping therefore
 * leaves in place. It knows the layouts of Go 1.18 and later. Addresses are as the ELF file numbers
 * them. Everything borrows from the module's memory, and is signal safe. */
#pragma once

#include "unwind/hw-view-cursor.h"

struct _HwGoTable {
  HwUnwindView names;
  HwUnwindView units; /* for each compilation unit, the places of its files in @files */
  HwUnwindView files;
  HwUnwindView values;
  HwUnwindView functions; /* an index by address, and then their records */
  uint64_t n_functions;
  uint64_t text;
  bool has_start_lines; /* since Go 1.20 */
};

enum {
  HW_GO_OUTERMOST = 1 << 0,
  HW_GO_MOVES_STACK = 1 << 1, /* it writes the stack pointer in a way that the table cannot tell */
};

typedef struct {
  uint64_t start;
  uint64_t end;
  uint32_t name;
  uint32_t unit;
  uint32_t start_line; /* 0 if unknown */
  uint8_t flags;
  /* Tables of values by address, or 0. */
  uint32_t frame_sizes;
  uint32_t files;
  uint32_t lines;
  uint32_t inlined_indices;
  uint32_t inlined_calls; /* their place in the functions' data, or UINT32_MAX */
} HwGoFunction;

/* Looks through @data, a writable segment after relocation, for the runtime's record of the module,
 * which leads to the table in one of @segments. Returns the record's address, or 0. */
uint64_t hw_go_table_find (HwGoTable *self, const HwUnwindView *data, const HwUnwindView *segments,
                           size_t n_segments, unsigned word_size, uint64_t bias);

bool hw_go_table_get_function (const HwGoTable *self, uint64_t index, HwGoFunction *function);
bool hw_go_table_find_function (const HwGoTable *self, uint64_t address, HwGoFunction *function);

/* Returns what one of @function's @tables says of @address, or -1. */
int32_t hw_go_table_get_value (const HwGoTable *self, const HwGoFunction *function, uint32_t table,
                               uint64_t address);

/* These return NULL for a text that is not whole. */
const char *hw_go_table_get_name (const HwGoTable *self, uint32_t name);
const char *hw_go_table_get_file (const HwGoTable *self, const HwGoFunction *function,
                                  uint64_t address);
