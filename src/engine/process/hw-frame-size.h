/* Tells how far a function's frame pointer lies above its stack pointer, from its instructions.
 *
 * The unwind tables do not say, since they describe such a frame by the frame pointer alone. So
 * every path through the function is followed, without running it, and what each instruction does
 * to the stack pointer is added up. That needs no knowledge of how a compiler orders a prologue, or
 * of where in the function it puts one. */
#pragma once

#include "unwind/hw-unwind.h"

#include <glib.h>

/* A longer function is not read. */
#define HW_MAX_FUNCTION_SIZE ((guint64) 512 * 1024)
#define HW_FRAME_SIZE_UNBOUNDED G_MAXINT32

/* Addresses in the target. */
typedef struct {
  guint64 start;
  guint64 end;
} HwCodeRange;

/* The two are equal for most frames. Realignment parts them a little, and alloca() wholly. */
typedef struct {
  gint64 least;
  gint64 most; /* or HW_FRAME_SIZE_UNBOUNDED */
} HwFrameSize;

/* Measures the frame of @function while the call that returns to @address is under way. That may
 * be in a part which the compiler has moved elsewhere. Fails if no path sets up a frame pointer and
 * leads there. */
gboolean hw_frame_size_measure (HwFrameSize *self, const HwUnwindTarget *target,
                                HwCodeRange function, guint64 address);

/* Fills @range from the unwind entry that covers @address, or fails. */
gboolean hw_code_range_find (HwCodeRange *range, const HwUnwindTarget *target, guint64 address);
/* The same, from the entry before that one in the module's table. */
gboolean hw_code_range_find_previous (HwCodeRange *range, const HwUnwindTarget *target,
                                      guint64 address);
/* Returns the new bytes of @range, or NULL if it is too long or cannot be read. */
guint8 *hw_code_range_read (HwCodeRange range, const HwUnwindTarget *target);

static inline gboolean
hw_code_range_holds (HwCodeRange range, guint64 address)
{
  return address >= range.start && address < range.end;
}
