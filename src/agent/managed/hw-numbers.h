/* The table behind hw_managed_find(). Any thread, and safe in a signal handler. */
#pragma once

#include "agent/managed/hw-managed.h"

/* Call it once the record is committed, so that no other thread uses @number before that. */
void hw_numbers_keep (HwManagedKind kind, uintptr_t key, uint32_t number);

/* Gives the table's memory back. Only while no other thread uses it. */
void hw_numbers_clear (void);
