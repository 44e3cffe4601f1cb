/* Names addresses in the kernel and its modules, from /proc/kallsyms. One thread at a time. */
#pragma once

#include "engine/model/hw-builder.h"

#define HW_NAME_KERNEL "[kernel]"

typedef struct _HwKernelSymbols HwKernelSymbols;

/* Takes the list's @text, or reads it if that is NULL. Returns NULL if the kernel hides its
 * addresses. */
HwKernelSymbols *hw_kernel_symbols_new (HwBuilder *builder, char *text);
void hw_kernel_symbols_free (HwKernelSymbols *self);

/* Returns 0 if no function has that name. */
guint64 hw_kernel_symbols_find_address (HwKernelSymbols *self, const char *name);

/* For kernel code whose name is known otherwise. */
guint32 hw_kernel_intern_frame (HwBuilder *builder, const char *name, const char *module_name);

/* The frame holds a name and no address, so a session does not give away the kernel's layout. */
guint32 hw_kernel_symbols_get_frame (HwKernelSymbols *self, guint64 address);
