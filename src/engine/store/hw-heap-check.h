/* Checks what the schema cannot: that a heap snapshot's rows fit together. Private to the store. */
#pragma once

#include "engine/model/hw-builder.h"

/* Empties each snapshot of @builder whose rows do not, and marks it as partial. */
void hw_check_heap_snapshots (HwBuilder *builder);
