/* Makes the memory that is shared with agents. */
#pragma once

#include "wire/hw-shared.h"

#include <sys/types.h>

/* For the next agent to connect. The rest means nothing while @header is NULL. */
typedef struct {
  HwShared *header;
  int fd;
  HwSettings settings;
} HwNextMemory;

/* Returns the first @mapped_size of @size new bytes, or NULL with errno set. The caller closes @fd
 * either way, unless it is -1. */
void *hw_memory_create (size_t size, size_t mapped_size, int *fd);

/* Fills in the header but for its state. Sets errno on failure. */
bool hw_next_memory_create (HwNextMemory *self, const HwSettings *settings);
void hw_next_memory_clear (HwNextMemory *self);

/* Returns @settings with buffers that leave @pid nearly all of what “ulimit -v” allows it. */
HwSettings hw_memory_fit (HwSettings settings, pid_t pid);
