/* A lock between the target's own threads, for work that takes nanoseconds. Zero is unlocked. */
#pragma once

#include "agent/core/hw-arch.h"

#include <sys/mman.h>

#define HW_LOCK_SPINS 200
#define HW_LOCK_YIELDS 8

typedef bool HwLock;

/* The holder may have been pre-empted, and may have a lower priority than ours. */
static inline void
hw_lock_wait (const HwLock *self)
{
  for (unsigned n = 0; __atomic_load_n (self, __ATOMIC_RELAXED); n++) {
    if (n < HW_LOCK_SPINS)
      hw_relax ();
    else if (n < HW_LOCK_SPINS + HW_LOCK_YIELDS)
      hw_syscall (SYS_sched_yield);
    else
      hw_syscall (SYS_nanosleep, &(struct timespec){ .tv_nsec = 50000 });
  }
}

static inline bool
hw_try_lock (HwLock *self)
{
  return !__atomic_exchange_n (self, true, __ATOMIC_ACQUIRE);
}

static inline void
hw_lock (HwLock *self)
{
  while (__builtin_expect (!hw_try_lock (self), false))
    hw_lock_wait (self);
}

static inline void
hw_unlock (HwLock *self)
{
  __atomic_store_n (self, false, __ATOMIC_RELEASE);
}

/* Maps zeros for a lock and what it covers, and stores them at @place unless another thread was
 * first. A fork wipes them, so the child finds the lock free. Returns NULL if there is no memory.
 */
static inline void *
hw_map_once (void **place, size_t size)
{
  void *bytes =
      hw_map (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
  void *other = NULL;

  if (bytes == NULL)
    return NULL;
  hw_syscall (SYS_madvise, bytes, size, MADV_WIPEONFORK);
  if (__atomic_compare_exchange_n (place, &other, bytes, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    return bytes;

  hw_syscall (SYS_munmap, bytes, size);
  return other;
}
