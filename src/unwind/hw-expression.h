/* Evaluates the DWARF expressions (DWARF 5, section 2.5) that unwind rules may hold. Signal safe.
 */
#pragma once

#include "unwind/hw-frame.h"

/* @initial, unless NULL, is pushed first. Fails on what is malformed, unknown or endless. */
bool hw_expression_evaluate (HwViewCursor code, const HwUnwindFrame *frame, const uint64_t *initial,
                             uint64_t *result);
