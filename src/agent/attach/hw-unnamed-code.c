#include "agent/attach/hw-unnamed-code.h"

#include "agent/core/hw-arch.h"
#include "wire/hw-managed-records.h"

#include <linux/futex.h>

#define SLOT_BITS 14
#define N_SLOTS (1u << SLOT_BITS)
#define N_PROBES 8
#define NEW (UINT64_C (1) << 63)

/* A cache: an address that has been taken can be pushed out, and is then asked about again. */
static uint64_t slots[N_SLOTS];
static int has_new;

static bool
claim (unsigned index, uint64_t address, bool only_if_empty)
{
  uint64_t old = __atomic_load_n (&slots[index], __ATOMIC_RELAXED);

  return (only_if_empty ? old == 0 : (old & NEW) == 0) &&
         __atomic_compare_exchange_n (&slots[index], &old, address | NEW, false, __ATOMIC_SEQ_CST,
                                      __ATOMIC_RELAXED);
}

/* Returns whether @address is new. */
static bool
note (uint64_t address)
{
  unsigned first = (address * UINT64_C (0x9e3779b97f4a7c15)) >> (64 - SLOT_BITS);

  for (unsigned i = 0; i < N_PROBES; i++) {
    unsigned index = (first + i) % N_SLOTS;

    if ((__atomic_load_n (&slots[index], __ATOMIC_RELAXED) & ~NEW) == address)
      return false;
    if (claim (index, address, true))
      return true;
  }
  for (unsigned i = 0; i < N_PROBES; i++) {
    if (claim ((first + i) % N_SLOTS, address, false))
      return true;
  }
  return false;
}

void
hw_unnamed_code_note (const HwFrameWord *frames, size_t n_frames)
{
  bool found = false;

  for (size_t i = 0; i < n_frames; i++) {
    if (hw_frame_word_is_absolute (frames[i]))
      found |= note (hw_frame_word_offset (frames[i]));
  }
  if (found && __atomic_exchange_n (&has_new, 1, __ATOMIC_SEQ_CST) == 0)
    hw_syscall (SYS_futex, &has_new, FUTEX_WAKE_PRIVATE, 1);
}

void
hw_unnamed_code_wait (uint64_t nanoseconds)
{
  struct timespec limit = { .tv_nsec = (long) nanoseconds };

  hw_syscall (SYS_futex, &has_new, FUTEX_WAIT_PRIVATE, 0, &limit);
}

void
hw_unnamed_code_take (void (*func) (uintptr_t address))
{
  if (__atomic_exchange_n (&has_new, 0, __ATOMIC_SEQ_CST) == 0)
    return;

  for (unsigned i = 0; i < N_SLOTS; i++) {
    if ((__atomic_load_n (&slots[i], __ATOMIC_RELAXED) & NEW) != 0)
      func (__atomic_and_fetch (&slots[i], ~NEW, __ATOMIC_SEQ_CST));
  }
}

void
hw_unnamed_code_forget (void)
{
  for (unsigned i = 0; i < N_SLOTS; i++)
    __atomic_store_n (&slots[i], 0, __ATOMIC_RELAXED);
}
