/* Finds the piece of Mono's code that holds an address. Any thread. */
#pragma once

#include "unwind/runtimes/hw-mono-frame.h"

typedef struct {
  uintptr_t start;
  uint32_t size;
  uint32_t method; /* 0 if the recorder names it by its address */
  HwMonoFrame frame;
} HwMonoRange;

/* Replaces whatever it overlaps. Does nothing if there is no memory. Not for a signal handler. */
void hw_mono_ranges_add (const HwMonoRange *range);

/* The result lasts as long as the process. Takes no lock, and is safe in a signal handler. */
const HwMonoRange *hw_mono_ranges_find (uintptr_t address);
