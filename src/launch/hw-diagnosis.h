/* Finds out from outside why a process has not reported in. */
#pragma once

#include "wire/hw-obstacle.h"

#include <sys/types.h>

/* Sets @is_certain if the process cannot merely be on its way: still loading, or about to exec().
 */
HwObstacle hw_diagnosis_find (pid_t pid, bool *is_certain);
/* An agent that runs in an emulator cannot tell, since even /proc is made up for it. */
HwObstacle hw_diagnosis_find_emulator (pid_t pid);
/* Whether it has seccomp filters that we do not. */
bool hw_diagnosis_has_more_filters (pid_t pid);
