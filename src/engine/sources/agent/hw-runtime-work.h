/* Puts the samples that a runtime took to collect or to compile under a frame that says so. The
 * agent tells which those are, so this needs none of the runtime's symbols. */
#pragma once

#include "engine/model/hw-builder.h"

/* Returns @stack with [GC] or [JIT] below its innermost managed frame, or as it is. @flags are the
 * sample's, and @thread is a row of the threads table. */
guint32 hw_runtime_work_mark (HwBuilder *builder, guint32 stack, guint32 thread, guint32 flags);
/* The same for a thread that is blocked, which @is_held by a collection or else may wait within the
 * JIT. The runtime's own threads are only idle. */
guint32 hw_runtime_work_mark_wait (HwBuilder *builder, guint32 stack, gboolean is_held);
/* The same for a stack of managed frames alone. */
guint32 hw_runtime_work_mark_managed (HwBuilder *builder, guint32 stack, guint32 flags);

/* Returns the part of @stack that ends with its innermost managed frame, or HW_NONE. */
guint32 hw_runtime_work_find_caller (HwBuilder *builder, guint32 stack);
/* Whether the innermost method of @stack is Thread.Sleep, as far as it has been named. */
gboolean hw_runtime_work_is_sleep (HwBuilder *builder, guint32 stack);
