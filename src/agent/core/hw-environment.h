/* The variables that load the agent, and how they are passed on.
 *
 * A program that is started without them gets them, with a note of which were added. Its agent
 * takes those out again before any other code runs. A program that the agent would harm loses them.
 * Safe in a signal handler and in a vfork() child, except where it says otherwise. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
  HW_EDIT_NONE,
  HW_EDIT_ADD,
  HW_EDIT_REMOVE,
} HwEdit;

/* Once, at the start. Returns the name of the supervisor's socket, or NULL if there is none. */
const char *hw_environment_init (char **environment, unsigned *n_filters);
/* The agent's own file, or NULL if it was not preloaded for a recording. */
const char *hw_environment_get_agent (void);
bool hw_environment_serves_32_bit (void);

/* Whether @environment is for another recording, which then has the last word. */
bool hw_environment_is_foreign (char *const *environment);
/* The bytes that hw_environment_edit() needs, or 0 if there is nothing to change. */
size_t hw_environment_measure (char *const *environment, HwEdit edit);
/* Returns an edited copy in @room, which is aligned for pointers. */
char **hw_environment_edit (char *const *environment, HwEdit edit, void *room);
/* Whether @variable, as NAME=VALUE, is one that an edit may touch. */
bool hw_environment_is_managed (const char *variable);
/* Does HW_EDIT_REMOVE in place. A variable that held nothing else stays, empty. */
void hw_environment_withdraw (char **environment);
