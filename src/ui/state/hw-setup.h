/* What the start page's form holds, as the user typed it. Main thread only.
 *
 * Each value is a property, and a member of the same name in a preset's JSON:
 *
 *   program, arguments, folder, environment    strings
 *   mode, events                               strings, as the command line takes them
 *   interval (microseconds), depth, duration (seconds; 0 for no limit)
 *   children, threads                          booleans */
#pragma once

#include "engine/record/hw-options.h"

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

gboolean hw_setup_read_choices (HwSetup *self, HwModes *modes, HwEvents *events, GError **error);

/* Returns new options with no output, or fails and points @field at the static name of the property
 * that is at fault. */
HwOptions *hw_setup_to_options (HwSetup *self, const char **field, GError **error);
