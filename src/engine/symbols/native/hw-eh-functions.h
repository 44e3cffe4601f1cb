/* Finds where functions start and end from their unwind entries, which stripping leaves. One thread
 * at a time for each file. */
#pragma once

#include "engine/symbols/native/hw-elf.h"

/* Returns new, sorted ranges. */
GArray *hw_eh_functions_read (HwElf *file);
