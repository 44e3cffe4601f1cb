/* Names JavaScript in a walk from outside, by reading the process's memory where the system allows
 * that. Only for the recorder's thread. */
#pragma once

#include "engine/process/hw-address-space.h"
#include "engine/process/hw-js-places.h"

typedef struct _HwV8Reader HwV8Reader;

/* It borrows @places. @pid is 0 for a process of the past. It costs next to nothing until it finds
 * V8. */
HwV8Reader *hw_v8_reader_new (guint32 pid, HwJsPlaces *places);
void hw_v8_reader_free (HwV8Reader *self);

/* Returns the hook for one walk of @space, or NULL unless that has a V8 that can be read. With
 * @is_late the thread has run on since its stack was copied. */
const HwUnwindHook *hw_v8_reader_begin (HwV8Reader *self, HwAddressSpace *space, gboolean is_late);
