/* What a recording is of: a program to start, a running process, or the whole system. Any thread.
 */
#pragma once

#include <glib.h>

typedef enum {
  HW_TARGET_PROGRAM,
  HW_TARGET_PROCESS,
  HW_TARGET_SYSTEM,
} HwTargetKind;

/* The targets that a mode or an option is for. */
typedef enum {
  HW_FOR_PROGRAM = 1 << 0,
  HW_FOR_PLAIN_PROCESS = 1 << 1,
  HW_FOR_AGENT_PROCESS = 1 << 2, /* one that can load the agent as it runs */
  HW_FOR_SYSTEM = 1 << 3,
  HW_FOR_PROCESS = HW_FOR_PLAIN_PROCESS | HW_FOR_AGENT_PROCESS,
  HW_FOR_ANY = HW_FOR_PROGRAM | HW_FOR_PROCESS | HW_FOR_SYSTEM,
} HwTargetSet;

/* Owns its command. */
typedef struct {
  HwTargetKind kind;
  /* A path, or a name on PATH, and its arguments. The system may have one too, and is then recorded
   * for as long as that program runs. */
  GStrv command;
  guint pid;     /* of a process */
  guint64 birth; /* of @pid, from a list of processes; 0 for whichever process has that id */
} HwTarget;

/* Whether Hotwick starts a program, which is then its own to end. */
static inline gboolean
hw_target_has_program (const HwTarget *self)
{
  return self->command != NULL;
}

/* Fails with HW_ERROR_USAGE unless @self names exactly one thing to record. */
gboolean hw_target_check (const HwTarget *self, GError **error);

/* Returns a copy of the program's or the process's command line, or NULL. */
GStrv hw_target_dup_command (const HwTarget *self);
