/* Finds the table of functions in a loaded module that has Go code. Signal safe. */
#pragma once

#include "unwind/hw-unwind.h"

#include <link.h>

/* Returns NULL for any other module. The table lasts as long as the module is loaded. */
const HwGoTable *hw_go_module_find_table (uintptr_t bias, const ElfW (Phdr) * segments,
                                          size_t n_segments);
