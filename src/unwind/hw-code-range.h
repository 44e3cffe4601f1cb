/* The extent and the bytes of a function in the target. Reading allocates, so it is not for a
 * signal handler. */
#pragma once

#include "unwind/hw-unwind.h"

#include <stdlib.h>

/* A longer function is not read. */
#define HW_MAX_FUNCTION_SIZE ((uint64_t) 512 * 1024)

/* For a variable that owns memory from malloc(). */
#define HW_AUTO_FREE __attribute__ ((cleanup (hw_free_variable)))

/* Addresses in the target. */
typedef struct {
  uint64_t start;
  uint64_t end;
} HwCodeRange;

/* Fills @range from the unwind entry that covers @address, or fails. @target must name its arch. */
bool hw_code_range_find (HwCodeRange *range, const HwUnwindTarget *target, uint64_t address);
/* The same, from the entry before that one in the module's table. */
bool hw_code_range_find_previous (HwCodeRange *range, const HwUnwindTarget *target,
                                  uint64_t address);
/* Returns the bytes of @range, to be freed, or NULL if it is too long or cannot be read. */
uint8_t *hw_code_range_read (HwCodeRange range, const HwUnwindTarget *target);

static inline bool
hw_code_range_holds (HwCodeRange range, uint64_t address)
{
  return address >= range.start && address < range.end;
}

static inline void
hw_free_variable (void *variable)
{
  free (*(void **) variable);
}
