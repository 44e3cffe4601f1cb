/* Picks the runtime that runs a .NET or Mono program. Any thread. */
#pragma once

#include "engine/record/hw-launcher.h"

/* Whether @file begins as an assembly does. So does every Windows program. */
gboolean hw_runtimes_may_be_assembly (const char *file);

/* Makes @plan run the assembly that its first argument names, whose @file is given too. */
gboolean hw_runtimes_plan_assembly (HwPlan *plan, const char *file, GError **error);

/* If @file is the launcher of a .NET program, sees to it that it will find .NET. */
gboolean hw_runtimes_plan_apphost (HwPlan *plan, const char *file, GError **error);

/* Chooses the sampler for the running process of @options: only .NET can take the agent. */
gboolean hw_runtimes_plan_attach (HwPlan *plan, const HwOptions *options, GError **error);
