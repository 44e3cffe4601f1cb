#include "config.h"

#include "engine/query/hw-levels.h"

#include <glib/gi18n.h>

/* clang-format off */
const HwLevel hw_levels[] = {
  { HW_COUNTER_RESIDENT, "memory", N_("Memory"), HW_UNIT_BYTES },
  { HW_COUNTER_HEAP, "heap", N_("Heap"), HW_UNIT_BYTES },
  { HW_COUNTER_MANAGED_HEAP, "managed-heap", N_("Managed Heap"), HW_UNIT_BYTES, TRUE },
  { HW_COUNTER_POOL_QUEUE, "pool-queue", N_("Pool Queue"), HW_UNIT_COUNT, TRUE },
  { HW_COUNTER_POOL_THREADS, "pool-threads", N_("Pool Threads"), HW_UNIT_COUNT, TRUE },
  { 0 },
};
/* clang-format on */

const HwLevel *
hw_levels_find (HwCounter counter)
{
  for (const HwLevel *level = hw_levels; level->name != NULL; level++) {
    if (level->counter == counter)
      return level;
  }
  return NULL;
}

char *
hw_level_dup_value (const HwLevel *self, gint64 value, HwTextFlags flags)
{
  return self->unit == HW_UNIT_BYTES ? hw_text_bytes (value, flags) : hw_text_count (value, flags);
}
