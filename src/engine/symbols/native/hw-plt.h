/* Finds the stubs through which a module calls others, and what each leads to. x86 only. One thread
 * at a time for each file. */
#pragma once

#include "engine/symbols/native/hw-elf.h"

typedef struct {
  guint64 start;
  guint64 end;
  const char *symbol; /* belongs to the file; NULL if the target is chosen at load time */
  guint64 resolver;   /* then, the address of the function that chooses */
} HwPltStub;

/* Returns a new array of HwPltStub. */
GArray *hw_plt_read (HwElf *file);
/* Returns a new array of HwPltStub, in order, for the words where the loader puts an address. For
 * one of the module's own, the resolver is that address. */
GArray *hw_plt_read_slots (HwElf *file);
/* Returns the address where the loader puts that of @symbol, or 0. */
guint64 hw_plt_find_slot (HwElf *file, const char *symbol);
