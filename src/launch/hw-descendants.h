/* Reaches every process below this one, whatever its group or session, and with or without an
 * agent. Orphans count too, since the supervisor is their reaper. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

bool hw_descendants_contain (pid_t pid);
void hw_descendants_signal (int number);
