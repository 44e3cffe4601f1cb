/* Reaches every process below this one, whatever its group or session, and with or without an
 * agent. Orphans count too, since the supervisor is their reaper. */
#pragma once

void hw_descendants_signal (int number);
