/* A program that a session started with its output captured, together with its descendants. It
 * outlasts the recording, so the program can still be seen, typed to and ended after a stop.
 * Letting go of it leaves the program running. Only for the session's thread.
 *
 *   output-updated ()   there is more in the console
 *   exited ()           the last process has gone, after its recording had ended */
#pragma once

#include "engine/session/hw-console.h"

#include <gio/gio.h>

typedef struct _HwLauncher HwLauncher;

#define HW_TYPE_STARTED_PROGRAM (hw_started_program_get_type ())
G_DECLARE_FINAL_TYPE (HwStartedProgram, hw_started_program, HW, STARTED_PROGRAM, GObject)

/* These four are for the session. They take @terminal, which may be -1, and @launcher. */
HwStartedProgram *hw_started_program_new (void);
void hw_started_program_set_terminal (HwStartedProgram *self, int terminal);
void hw_started_program_announce_output (HwStartedProgram *self);
/* The recording is over. @launcher is NULL unless something is known to run on. */
void hw_started_program_take_over (HwStartedProgram *self, HwLauncher *launcher);

/* It belongs to @self. */
HwConsole *hw_started_program_get_console (HwStartedProgram *self);

/* Whether it runs on after its recording. */
gboolean hw_started_program_runs_on (HwStartedProgram *self);
/* If so, ends it with SIGTERM and then SIGKILL. */
void hw_started_program_end (HwStartedProgram *self);

/* Whether it has a terminal, and a process is left to use it. If not, the rest do nothing. */
gboolean hw_started_program_takes_input (HwStartedProgram *self);
/* Never waits: what the terminal has no room for is sent later. */
void hw_started_program_write (HwStartedProgram *self, const char *bytes, gsize length);
void hw_started_program_resize (HwStartedProgram *self, guint rows, guint columns);
/* Whether it is waiting for a line from the terminal, or has asked for single keys. */
gboolean hw_started_program_wants_input (HwStartedProgram *self);
