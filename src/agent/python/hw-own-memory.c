#include "agent/python/hw-own-memory.h"

#include "agent/core/hw-arch.h"

static const uint8_t *
get (HwPythonMemory *memory, uint64_t address, size_t size)
{
  HwInterpreterState *state = ((HwOwnMemory *) memory)->state;

  if (address < HW_PAGE_SIZE || address > UINTPTR_MAX - size)
    return NULL;

  for (uintptr_t page = address / HW_PAGE_SIZE; page <= (address + size - 1) / HW_PAGE_SIZE;
       page++) {
    uintptr_t *known = &state->pages[page % (sizeof state->pages / sizeof *state->pages)];

    if (*known == page)
      continue;
    if (!hw_can_read (page * HW_PAGE_SIZE))
      return NULL;
    *known = page;
  }
  return (const uint8_t *) (uintptr_t) address;
}

HwOwnMemory
hw_own_memory_open (HwInterpreterState *state)
{
  return (HwOwnMemory){ { get }, state };
}

void
hw_own_memory_forget (HwOwnMemory *self)
{
  memset (self->state->pages, 0, sizeof self->state->pages);
}
