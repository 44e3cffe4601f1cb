/* The recorder's end of the tracer: starts it, and gathers what it sends on a thread. */
#pragma once

#include "engine/sources/ptrace/hw-tracer.h"

typedef struct _HwStopper HwStopper;

/* Fails, naming the cause and the remedy, unless @pid may be traced. It does not touch @pid. */
gboolean hw_stopper_check (guint32 pid, GError **error);

/* Returns once the tracer is at work. Without @all_threads, it takes only the first. */
HwStopper *hw_stopper_new (guint32 pid, gint64 interval, gboolean all_threads, GError **error);
/* Ends the tracer, so that no thread is traced afterwards. */
void hw_stopper_free (HwStopper *self);

void hw_stopper_set_paused (HwStopper *self, gboolean paused);
/* Returns the oldest stop, or NULL. Free it with g_free(). */
HwStop *hw_stopper_take (HwStopper *self);
/* Whether the tracer has ended before the process did. */
gboolean hw_stopper_has_failed (HwStopper *self);
