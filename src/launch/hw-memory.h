/* Makes the memory that is shared with agents. */
#pragma once

#include "wire/hw-shared.h"

#include <sys/types.h>

/* Returns the first @mapped_size of @size new bytes, or NULL with errno set. The caller closes @fd
 * either way, unless it is -1. */
void *hw_memory_create (size_t size, size_t mapped_size, int *fd);

/* Returns @settings with buffers that leave @pid nearly all of what “ulimit -v” allows it. */
HwSettings hw_memory_fit (HwSettings settings, pid_t pid);
