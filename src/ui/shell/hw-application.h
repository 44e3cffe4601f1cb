/* The application: its command line, its settings and the actions that belong to no window.
 * Main thread only. */
#pragma once

#include <adwaita.h>

#define HW_TYPE_APPLICATION (hw_application_get_type ())
G_DECLARE_FINAL_TYPE (HwApplication, hw_application, HW, APPLICATION, AdwApplication)

HwApplication *hw_application_new (void);
