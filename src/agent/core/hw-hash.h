/* The agent's one way to hash words. */
#pragma once

#include <stdint.h>

/* Folds @word into @hash. Neither can cancel the other, whatever their patterns. */
static inline uint64_t
hw_hash_add (uint64_t hash, uint64_t word)
{
  hash = (hash ^ word) * UINT64_C (0x9e3779b97f4a7c15);
  return hash ^ (hash >> 32);
}
