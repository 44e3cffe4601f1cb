/* Tells how to leave a frame of CoreCLR's compiled code. From a callback, but not during a walk. */
#pragma once

#include "agent/alloc/hw-fingerprint.h"

/* The HwLayoutFinder. */
bool hw_clr_find_layout (uintptr_t return_address, HwLayout *layout);
