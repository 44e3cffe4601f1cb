/* Finds the functions through which glibc 2.41 and later make every call that can block.
 *
 * They are __syscall_cancel, __internal_syscall_cancel and __syscall_cancel_arch. Left in a stack,
 * they would put read(), poll() and all the rest under one innermost function. None is exported, so
 * they are told by their code, which stripping leaves. */
#pragma once

#include "engine/symbols/native/hw-elf.h"

/* Returns new, sorted ranges, or NULL if there are none. @name is the file's base name. */
GArray *hw_find_cancellation_helpers (HwElf *file, const char *name);
