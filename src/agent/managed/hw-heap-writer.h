/* Writes one heap snapshot into the data ring. It never waits: if the ring fills up, the rest of
 * the objects are left out, and the end says so. One thread at a time. */
#pragma once

#include "wire/hw-heap-records.h"

/* Sends any step but a successful end. */
void hw_heap_write_step (HwHeapStep step, uint32_t request, uint64_t detail);
void hw_heap_write_end (uint32_t request, uint64_t pause);

/* @type is as in hw-heap-records.h. An object's references may be written before it or after. */
void hw_heap_write_object (uintptr_t address, uint64_t size, uint64_t type, uint64_t n_references);
void hw_heap_write_reference (uintptr_t target);
void hw_heap_write_dependent (uintptr_t key, uintptr_t value);
void hw_heap_write_type (uint64_t late_type, uint32_t number);

/* @owner and @name are as in HwHeapRootRecord. */
void hw_heap_write_root (uintptr_t slot, uintptr_t object, HwHolder holder, uint32_t owner);
void hw_heap_write_slots (uintptr_t start, size_t size, HwHolder holder, uint32_t owner,
                          const char *name);
