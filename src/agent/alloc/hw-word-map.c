#include "agent/alloc/hw-word-map.h"

#include "agent/core/hw-arch.h"

#include <sys/mman.h>

#define FIRST_SIZE (HW_PAGE_SIZE / sizeof (HwSlot))

bool
hw_word_map_grow (HwWordMap *self)
{
  size_t n_old = self->slots != NULL ? self->mask + 1 : 0;
  size_t n_slots = n_old > 0 ? 2 * n_old : FIRST_SIZE;
  size_t size = n_slots * sizeof (HwSlot);
  HwWordMap grown = {
    .slots = hw_map (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1),
    .mask = n_slots - 1,
    .length = self->length,
    .limit = n_slots / 8 * 5,
  };

  if (grown.slots == NULL)
    return false;
  hw_syscall (SYS_madvise, grown.slots, size, MADV_DONTFORK);
  hw_syscall (SYS_madvise, grown.slots, size, MADV_HUGEPAGE);

  for (size_t i = 0; i < n_old; i++) {
    if (self->slots[i].key != 0)
      *hw_word_map_probe (&grown, self->slots[i].key) = self->slots[i];
  }
  hw_word_map_clear (self);
  *self = grown;
  return true;
}

void
hw_word_map_clear (HwWordMap *self)
{
  if (self->slots != NULL)
    hw_syscall (SYS_munmap, self->slots, (self->mask + 1) * sizeof (HwSlot));
  *self = (HwWordMap){ 0 };
}

uint64_t
hw_word_map_remove (HwWordMap *self, uint64_t key)
{
  HwSlot *slot = self->length > 0 ? hw_word_map_probe (self, key) : NULL;
  uint64_t value;
  size_t hole;

  if (slot == NULL || slot->key == 0)
    return 0;

  /* Later slots move up, so that no search ends early at the hole. */
  value = slot->value;
  hole = slot - self->slots;
  for (size_t i = (hole + 1) & self->mask; self->slots[i].key != 0; i = (i + 1) & self->mask) {
    size_t bucket = hw_word_map_get_bucket (self, self->slots[i].key);

    if (((i - bucket) & self->mask) >= ((i - hole) & self->mask)) {
      self->slots[hole] = self->slots[i];
      hole = i;
    }
  }
  self->slots[hole] = (HwSlot){ 0 };
  self->length--;
  return value;
}
