/* Which of a recording's processes are still running. Any thread. */
#pragma once

#include "engine/linux/hw-process-list.h"
#include "engine/model/hw-profile.h"

/* Returns the name, new and fit to show, of the first that has not been seen to end, or NULL. */
char *hw_running_dup_name (const HwProfile *profile);

/* Finds the one with the most samples, which is the server rather than the script that started it.
 * @found gets no strings. */
gboolean hw_running_find_busiest (const HwProfile *profile, HwListedProcess *found);
