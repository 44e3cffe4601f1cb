/* How a recording is to begin: the sampler, and what to start. Sources add what they need. One
 * thread at a time. */
#pragma once

#include "engine/linux/hw-command-line.h"
#include "engine/recording/hw-options.h"

/* Owns its strings. */
typedef struct {
  HwSampler sampler;     /* never HW_SAMPLER_AUTO */
  char *why_no_agent;    /* if the program itself made the choice */
  HwCommandLine command; /* without a program if nothing is to be started */
  char *socket_name;
  HwSettings settings;
  guint32 tracer; /* the process that is to trace the program from its start, or 0 */
} HwPlan;

/* Finds and checks the program. Clear @self even if this fails. */
gboolean hw_plan_init (HwPlan *self, const HwOptions *options, GError **error);
/* The first part of that: only the command's arguments and environment. */
gboolean hw_plan_init_environment (HwPlan *self, const HwOptions *options, GError **error);
void hw_plan_clear (HwPlan *self);

/* Sets @error for a working folder that gave the errno @number, and returns FALSE. */
gboolean hw_plan_refuse_folder (const char *folder, int number, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwPlan, hw_plan_clear)
