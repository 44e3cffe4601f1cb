/* starter STEP…: takes each step in turn. A step is a name and its arguments. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                           \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      fprintf (stderr, "%s:%d: %s: %m\n", __FILE__, __LINE__, #condition);                         \
      exit (1);                                                                                    \
    }                                                                                              \
  } while (0)

void work (long milliseconds);

/* Each returns the steps that are left. */
char **add_filter (char **arguments);
char **lock_memory (char **arguments);
char **limit_memory (char **arguments);
char **hold_samples (char **arguments);
