#include "agent/coreclr/hw-clr-generations.h"

#include "agent/core/hw-arch.h"

#include <sys/mman.h>

#define FEW_RANGES 128

bool
hw_clr_list_generations (HwClrRangeFunc func, void *data)
{
  HwClrGenerationRange few[FEW_RANGES], *ranges = few;
  uint32_t room = FEW_RANGES, n_ranges = 0;

  if (HW_CLR (GetGenerationBounds, room, &n_ranges, ranges) < 0)
    return false;
  if (n_ranges > room) {
    room = n_ranges;
    ranges = hw_map (NULL, room * sizeof *ranges, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (ranges == NULL)
      return false;
    HW_CLR (GetGenerationBounds, room, &n_ranges, ranges);
  }
  for (uint32_t i = 0; i < room && i < n_ranges; i++)
    func (&ranges[i], data);
  if (ranges != few)
    hw_syscall (SYS_munmap, ranges, room * sizeof *ranges);
  return true;
}

static void
add_length (const HwClrGenerationRange *range, void *size)
{
  *(uint64_t *) size += range->length;
}

uint64_t
hw_clr_measure_heap (void)
{
  uint64_t size = 0;

  hw_clr_list_generations (add_length, &size);
  return size;
}
