/* Has a program and its descendants load the agent. Any thread. */
#pragma once

#include "engine/linux/hw-command-line.h"
#include "wire/hw-shared.h"

/* Adds to the environment of @command. The agents are to report in at @socket_name. */
gboolean hw_agent_preload (HwCommandLine *command, const char *socket_name,
                           const HwSettings *settings, GError **error);
