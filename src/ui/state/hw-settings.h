/* The preferences, and the history that is kept with them. Main thread only. */
#pragma once

#include <gio/gio.h>

/* The one instance, which lasts for ever. Its keys are in the schema under data/. */
GSettings *hw_settings_get (void);

#define HW_SETTING_CORRECTIONS "own-code-corrections"

/* Has an HwAnalysis follow the user's choices of what is own code. */
void hw_settings_bind_corrections (gpointer analysis);

/* Returns new paths, the newest first. */
GStrv hw_settings_dup_recent (void);
/* Does nothing if the user keeps no history. */
void hw_settings_add_recent (const char *path);
void hw_settings_remove_recent (const char *path);
/* Takes the JSON of a preset, and keeps all but its environment, which often holds secrets. Does
 * nothing if the user keeps no history. */
void hw_settings_set_last_setup (const char *json);
/* Removes the environment from a last set-up that version 0.1.0 kept. */
void hw_settings_remove_environment (void);
void hw_settings_clear_history (void);
