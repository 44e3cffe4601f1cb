/* One round each of the things that upset profilers. A round exits with 1 if a result is wrong.
 * Any thread may call them, and Soak.cs does too. */
#pragma once

/* @folder holds the plug-ins of tests/record/programs. Call it first. */
void soak_prepare (const char *folder);

void soak_threads (unsigned dice);
void soak_libraries (unsigned dice);
void soak_exceptions (unsigned dice);
void soak_processes (unsigned dice);
void soak_signals (unsigned dice);
void soak_allocation (unsigned dice);
void soak_waits (unsigned dice);
