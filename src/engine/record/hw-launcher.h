/* The recorder's end of the supervisor: has it start the target, and exchanges packets with it.
 * One thread at a time. */
#pragma once

#include "engine/record/hw-options.h"
#include "wire/hw-control.h"
#include "wire/hw-socket.h"

/* How the target is to be started. Sources add what they need. Owns its strings. */
typedef struct {
  HwSampler sampler;  /* never HW_SAMPLER_AUTO */
  char *why_no_agent; /* if the program itself made the choice */
  char *program;      /* NULL if nothing is to be started */
  GStrv arguments;
  GStrv environment;
  char *socket_name;
  HwSettings settings;
} HwPlan;

typedef struct {
  HwControlPacket packet;
  gsize text_length;
  int fds[HW_SOCKET_MAX_FDS]; /* closed at the next packet, unless somebody sets them to -1 */
} HwMail;

typedef struct _HwLauncher HwLauncher;

/* Finds and checks the program. Clear @self even if this fails. */
gboolean hw_plan_init (HwPlan *self, const HwOptions *options, GError **error);
/* Puts @value before the variable's other entries, which are parted by colons. */
void hw_plan_prepend (HwPlan *self, const char *variable, const char *value);
void hw_plan_set (HwPlan *self, const char *variable, const char *value);
void hw_plan_clear (HwPlan *self);

/* Starts the supervisor, which then waits. */
HwLauncher *hw_launcher_new (const HwOptions *options, GError **error);
guint32 hw_launcher_get_supervisor (HwLauncher *self);
/* Returns once the target is running, with the HW_CONTROL_STARTED packet in @started. */
gboolean hw_launcher_start (HwLauncher *self, const HwPlan *plan, const HwOptions *options,
                            HwControl *started, GError **error);
/* The target, if it is still running, goes on. */
void hw_launcher_free (HwLauncher *self);

/* Readable when there is a packet, or the supervisor has gone. */
int hw_launcher_get_fd (HwLauncher *self);
/* Never waits. The packet belongs to @self. Returns NULL if there is none. */
HwMail *hw_launcher_receive (HwLauncher *self);
gboolean hw_launcher_is_gone (HwLauncher *self);
void hw_launcher_send (HwLauncher *self, HwControlType type, guint64 number);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwPlan, hw_plan_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwLauncher, hw_launcher_free)
