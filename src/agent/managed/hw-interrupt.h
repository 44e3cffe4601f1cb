/* Puts off the SIGINT that would end a program, so that its heap can be walked first. A handler
 * that the program installs later takes its place, and a second SIGINT is never put off. */
#pragma once

#include <stdbool.h>

/* Not for an agent that can be unloaded. */
void hw_interrupt_catch (void);
bool hw_interrupt_is_held (void);
/* Stops catching, and lets a held SIGINT take its course on the calling thread. */
void hw_interrupt_release (void);
