/* Names the garbage collector's write barriers, which run at every store of a reference.
 *
 * The runtime reports them to no profiler. Where no page may be both writable and executable, it
 * copies them to the first page of its code heap, after a lone return instruction. Elsewhere they
 * stay in its library. */

#include "agent/core/hw-arch.h"
#include "agent/core/hw-maps.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/managed/hw-managed.h"

#define RETURN_INSTRUCTION 0xc3

static void
on_started (void)
{
  uintptr_t page = hw_maps_find_first_code ("/memfd:doublemapper");

  if (page != 0 && hw_can_read (page) && *(const uint8_t *) page == RETURN_INSTRUCTION)
    hw_managed_announce_code (hw_managed_announce_method (0, 0, 0, "[write barrier]"), page,
                              HW_PAGE_SIZE, NULL, 0);
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  return (settings->modes & (HW_MODE_CPU | HW_MODE_WALL)) != 0;
}

const HwClrPart hw_clr_barrier_part = {
  .start = start,
  .started = on_started,
};
