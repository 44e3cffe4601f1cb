/* Puts counters into a method's IL. Call it as the method is first compiled.
 *
 * Only the recorder reads the PDB, so the counters are not placed by statements. Each is at the
 * start of a block: instructions that, once the first has begun, all begin. */
#pragma once

#include "agent/coreclr/hw-clr-api.h"

/* Returns the counter for the next block, which ends at the IL offset @end. */
typedef uint64_t *(*HwClrCounterFunc) (uint32_t end, void *data);

/* Returns a token in @module for the method that adds to a counter, or 0. Call it as that loads. */
uint32_t hw_clr_rewrite_prepare (HwClrId module);

/* @increment is that token. A body that makes no sense is left for the JIT to refuse. */
void hw_clr_rewrite (HwClrId function, HwClrId module, uint32_t method, uint32_t increment,
                     HwClrCounterFunc get_counter, void *data);
