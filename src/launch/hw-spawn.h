/* Starts the program as it would have started without us. */
#pragma once

#include "wire/hw-control.h"

#include <signal.h>

/* A list that ends with NULL. */
typedef struct {
  char **items;
  size_t length;
} HwStrings;

/* Owns its strings, for the life of the supervisor. */
typedef struct {
  char *program;
  char *folder;
  char *input; /* or NULL */
  HwStrings arguments;
  HwStrings variables;
  bool capture;
  bool terminal;
  pid_t tracer; /* or 0 */

  sigset_t mask; /* the supervisor changes these two for itself */
  struct sigaction child_action;
} HwSpawn;

bool hw_strings_append (HwStrings *self, const char *text);

/* Returns the program's pid, or -1 with @failure filled in. With capture, @output is a new
 * descriptor to read what it prints from, which for a terminal also takes its input. */
pid_t hw_spawn_start (const HwSpawn *self, int *output, HwControl *failure);

/* Returns the HW_SETTING flags that say whether an agent may use the perf clock. */
uint32_t hw_spawn_probe_perf (uint32_t interval);
