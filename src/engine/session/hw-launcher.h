/* The recorder's end of the supervisor: has it start the target, and exchanges packets with it.
 * One thread at a time. */
#pragma once

#include "engine/recording/hw-source.h"

typedef struct _HwLauncher HwLauncher;

/* Starts the supervisor, which then waits. */
HwLauncher *hw_launcher_new (const HwOptions *options, GError **error);
guint32 hw_launcher_get_supervisor (HwLauncher *self);
/* Returns once the target is running, with the HW_CONTROL_STARTED packet in @started. */
gboolean hw_launcher_start (HwLauncher *self, const HwPlan *plan, const HwOptions *options,
                            HwControl *started, GError **error);
/* Right after the start. Returns a new descriptor for the program's terminal, or -1. */
int hw_launcher_take_terminal (HwLauncher *self);
/* The target, if it is still running, goes on. */
void hw_launcher_free (HwLauncher *self);

/* Readable when there is a packet, or the supervisor has gone. */
int hw_launcher_get_fd (HwLauncher *self);
/* Never waits. The packet belongs to @self. Returns NULL if there is none. */
HwDelivery *hw_launcher_receive (HwLauncher *self);
gboolean hw_launcher_is_gone (HwLauncher *self);
void hw_launcher_send (HwLauncher *self, HwControlType type, guint64 number);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwLauncher, hw_launcher_free)
