/* The preferences dialog. Main thread only. */
#pragma once

#include <adwaita.h>

#define HW_TYPE_PREFERENCES (hw_preferences_get_type ())
G_DECLARE_FINAL_TYPE (HwPreferences, hw_preferences, HW, PREFERENCES, AdwPreferencesPage)

/* The dialog frees itself when it is closed. */
void hw_preferences_present (GtkWindow *parent);
