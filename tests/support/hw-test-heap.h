/* Builds sessions of a program that leaks, with heaps whose every size is known. */
#pragma once

#include "engine/model/hw-builder.h"

/* A Shop.Session of 24 bytes holds a System.Byte[] of 2,000, and a Shop.Widget of 32 one of 3,000.
 */
#define HW_TEST_SESSION_BYTES 2024
#define HW_TEST_WIDGET_BYTES 3032

/* Returns a new builder of a finished recording in heap mode, without a snapshot. */
HwBuilder *hw_test_heap_new (void);
/* Adds a snapshot, a second after the last, in which Shop.Cache holds the sessions and Shop.Tick
 * the widgets. @partial may be NULL. */
void hw_test_heap_add (HwBuilder *builder, guint32 n_sessions, guint32 n_widgets,
                       const char *partial);
