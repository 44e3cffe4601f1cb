/* The recorder's end of the tracer: starts it, and gathers what it sends on a thread. */
#pragma once

#include "engine/recording/hw-options.h"
#include "engine/sources/ptrace/hw-tracer.h"

typedef struct _HwStopper HwStopper;

/* Fails, naming the cause and the remedy, unless @pid may be traced. It does not touch @pid. */
gboolean hw_stopper_check (guint32 pid, GError **error);
/* The same, for a program that we are to start. */
gboolean hw_stopper_check_start (GError **error);

/* Returns once the tracer is at work on the options' process, or is ready for their program. */
HwStopper *hw_stopper_new (const HwOptions *options, gint64 interval, GError **error);
/* Ends the tracer, so that no thread is traced afterwards. */
void hw_stopper_free (HwStopper *self);

guint32 hw_stopper_get_tracer (HwStopper *self);
void hw_stopper_set_paused (HwStopper *self, gboolean paused);
/* Returns the oldest stop, or NULL. Free it with g_free(). */
HwStop *hw_stopper_take (HwStopper *self);
/* The same, but tells the tracer to end, and waits for its last. */
HwStop *hw_stopper_take_last (HwStopper *self);
/* Whether the tracer has ended before the process did. */
gboolean hw_stopper_has_failed (HwStopper *self);
