/* Foresees whether a program that is about to be started can be recorded. Safe in a signal handler
 * and in a vfork() child. */
#pragma once

#include "agent/core/hw-environment.h"
#include "wire/hw-unrecorded-log.h"

typedef struct {
  bool is_found;
  HwEdit edit;
  HwUnrecordedEntry entry; /* for the log of unrecorded processes, if it has an obstacle. The id and
                              CPU time are left open */
} HwChild;

/* @file is relative to the descriptor @folder, or is that file itself if it is empty. With
 * @searches, a bare name is looked for on PATH. */
HwChild hw_child_foresee (int folder, const char *file, bool searches, char *const *environment);

/* Call it before unshare() or setns(). */
void hw_child_note_new_namespace (void);
/* Whether this process has left the supervisor's network namespace. */
bool hw_child_is_cut_off (void);
