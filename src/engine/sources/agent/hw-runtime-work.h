/* Puts the samples that a runtime took to collect or to compile under a frame that says so. The
 * agent tells which those are, so this needs none of the runtime's symbols. */
#pragma once

#include "engine/model/hw-builder.h"

/* Returns @stack with [GC] or [JIT] below its innermost managed frame, or as it is. @flags are the
 * sample's, and @thread is a row of the threads table. */
guint32 hw_runtime_work_mark (HwBuilder *builder, guint32 stack, guint32 thread, guint32 flags);
