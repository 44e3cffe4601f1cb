/* A thread that stops another process's running threads for a moment each, and copies their
 * registers and stacks.
 *
 * A thread is traced only for that moment. The kernel lets it go if its tracer dies, so nothing is
 * left stopped or traced when Hotwick is killed. */
#pragma once

#include "engine/record/remote/hw-stack-copy.h"

typedef struct _HwStopper HwStopper;

typedef enum {
  HW_STOP_SAMPLE,
  HW_STOP_THREAD_ENDED,
  HW_STOP_MAPS, /* the bytes are the text of /proc/PID/maps, for the samples that follow */
} HwStopKind;

/* Free it with g_free(). */
typedef struct {
  HwStopKind kind;
  guint32 tid;
  gint64 time; /* nanoseconds of CLOCK_MONOTONIC */
  gint64 cpu;  /* used since its last sample */
  HwStackCopy copy;
  guint8 bytes[];
} HwStop;

#define HW_STOPPER_STACK_SIZE ((gsize) 64 * 1024)

/* Fails, naming the cause and the remedy, unless @pid may be traced. It does not touch @pid. */
gboolean hw_stopper_check (guint32 pid, GError **error);

/* Without @all_threads, it takes only the first. */
HwStopper *hw_stopper_new (guint32 pid, gint64 interval, gboolean all_threads);
/* Does not wait: a stop that is under way ends by itself. */
void hw_stopper_free (HwStopper *self);

void hw_stopper_set_paused (HwStopper *self, gboolean paused);
/* Returns the oldest stop, or NULL. */
HwStop *hw_stopper_take (HwStopper *self);
/* The errno of the latest refusal to trace a thread, or 0. */
int hw_stopper_get_refusal (HwStopper *self);
