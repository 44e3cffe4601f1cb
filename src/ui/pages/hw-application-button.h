/* A button that lists the installed applications, and puts the chosen one into a set-up. Main
 * thread only. */
#pragma once

#include "ui/state/hw-setup.h"

#include <adwaita.h>

#define HW_TYPE_APPLICATION_BUTTON (hw_application_button_get_type ())
G_DECLARE_FINAL_TYPE (HwApplicationButton, hw_application_button, HW, APPLICATION_BUTTON, AdwBin)

/* Takes a reference to @setup. */
void hw_application_button_set_setup (HwApplicationButton *self, HwSetup *setup);
