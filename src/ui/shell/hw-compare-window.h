/* A window around the comparison of two profiles. Main thread only. */
#pragma once

#include "engine/model/hw-profile.h"

#include <adwaita.h>

#define HW_TYPE_COMPARE_WINDOW (hw_compare_window_get_type ())
G_DECLARE_FINAL_TYPE (HwCompareWindow, hw_compare_window, HW, COMPARE_WINDOW, AdwApplicationWindow)

/* Takes references to the profiles and copies their names. The window belongs to @application. */
void hw_compare_window_present (GtkApplication *application, HwProfile *before,
                                const char *before_name, HwProfile *after, const char *after_name);
