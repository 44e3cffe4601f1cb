#include "unwind/hw-code-range.h"

#include "unwind/hw-arch.h"
#include "unwind/hw-eh-frame.h"

bool
hw_code_range_find (HwCodeRange *range, const HwUnwindTarget *target, uint64_t address)
{
  const HwUnwindModule *module = target->find_module (target->data, address);
  HwFde fde;

  if (module == NULL || !hw_fde_find (&fde, module, target->arch->word_size, address))
    return false;
  *range = (HwCodeRange){ fde.start, fde.end };
  return true;
}

bool
hw_code_range_find_previous (HwCodeRange *range, const HwUnwindTarget *target, uint64_t address)
{
  const HwUnwindModule *module = target->find_module (target->data, address);
  HwFde fde, previous;

  if (module == NULL || !hw_fde_find (&fde, module, target->arch->word_size, address) ||
      !hw_fde_find_previous (&previous, module, &fde))
    return false;
  *range = (HwCodeRange){ previous.start, previous.end };
  return true;
}

uint8_t *
hw_code_range_read (HwCodeRange range, const HwUnwindTarget *target)
{
  uint64_t size = range.end - range.start;
  uint8_t *bytes = size > 0 && size <= HW_MAX_FUNCTION_SIZE ? malloc (size) : NULL;

  if (bytes != NULL && target->read (target->data, range.start, bytes, size))
    return bytes;
  free (bytes);
  return NULL;
}
