/* The account of the processes that run without being recorded: their rows, their CPU time, and the
 * warnings that say why. Only for the recorder's thread. */
#pragma once

#include "engine/sources/agent/hw-agent-reader.h"
#include "wire/hw-control.h"

typedef struct _HwUnrecorded HwUnrecorded;

HwUnrecorded *hw_unrecorded_new (HwRecording *recording);
void hw_unrecorded_free (HwUnrecorded *self);

/* Takes an HW_CONTROL_UNRECORDED. @handover is used with a process's first one. */
void hw_unrecorded_update (HwUnrecorded *self, const HwControl *control, gint64 time,
                           const HwHandover *handover);
/* Call it for every process that @has_exited or has got an agent. Returns the CPU time that it has
 * used, or 0 if it was not running unrecorded. */
gint64 hw_unrecorded_end (HwUnrecorded *self, guint32 pid, gint64 time, gboolean has_exited);

/* Once every process has been waited for, the kernel knows their @total CPU time. This places the
 * part of it that was not @seen. */
void hw_unrecorded_settle (HwUnrecorded *self, gint64 total, gint64 seen);
/* At the end: adds a warning for each program and cause. */
void hw_unrecorded_report (HwUnrecorded *self);
