/* What the start page's form holds, as the user typed it. Main thread only.
 *
 * Each value is a property, and a member of the same name in a preset's JSON:
 *
 *   target                                     "program", "process" or "system"
 *   program, arguments, folder, environment,
 *   input                                      strings
 *   mode                                       a string, as the command line takes it
 *   each option that has a row in the form     a boolean, a whole number, or such a string
 *
 * The process to attach to is not among them, since its id means nothing on another day. */
#pragma once

#include "engine/linux/hw-process-list.h"
#include "engine/recording/hw-options.h"

#include <glib-object.h>

#define HW_TYPE_SETUP (hw_setup_get_type ())
G_DECLARE_FINAL_TYPE (HwSetup, hw_setup, HW, SETUP, GObject)

HwSetup *hw_setup_new (void);

/* Returns a new string. */
char *hw_setup_to_json (HwSetup *self);
/* What @json leaves out goes back to its default. A failure changes nothing. */
gboolean hw_setup_load_json (HwSetup *self, const char *json, GError **error);

/* Sets everything to its default but for these. @folder may be NULL. */
void hw_setup_set_command (HwSetup *self, const char *const *command, const char *folder);

/* Sets the program's five fields from a line for a shell, and leaves the rest. @folder may be NULL.
 */
void hw_setup_set_line (HwSetup *self, const char *text, const char *folder);
/* If "program" holds a whole command, and not a path with spaces, spreads it over those fields. One
 * that was @pasted replaces the arguments and the input. One that was typed goes before the
 * arguments, and is left alone unless its program exists and it needs no shell. */
void hw_setup_split_program (HwSetup *self, gboolean pasted);

/* @process may be NULL. "target" is notified. */
void hw_setup_set_process (HwSetup *self, const HwListedProcess *process);
/* It belongs to @self and has no strings. Its pid is 0 if none is chosen. */
const HwListedProcess *hw_setup_get_process (HwSetup *self);

/* Fails unless the target, the mode and the events are ones that exist. */
gboolean hw_setup_check_choices (HwSetup *self, GError **error);
HwTargetKind hw_setup_get_target (HwSetup *self);
/* The one member of the set that the target is. */
HwTargetSet hw_setup_get_target_set (HwSetup *self);
/* Whether the target can be recorded in this way. */
gboolean hw_setup_offers_mode (HwSetup *self, HwModes modes);
/* The chosen mode if it is offered, or else CPU time. */
const HwChoice *hw_setup_get_mode (HwSetup *self);
/* Whether the property @name has an effect, given the target and the mode. */
gboolean hw_setup_uses (HwSetup *self, const char *name);

/* Returns new options with no output, or fails and points @field at the static name of the property
 * that is at fault, or at "process". */
HwOptions *hw_setup_to_options (HwSetup *self, const char **field, GError **error);
