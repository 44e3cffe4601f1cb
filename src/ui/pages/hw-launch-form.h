/* The form that says what to record. It starts with the last set-up, and Enter in a field activates
 * "win.record". Main thread only. */
#pragma once

#include "ui/state/hw-setup.h"

#include <adwaita.h>

#define HW_TYPE_LAUNCH_FORM (hw_launch_form_get_type ())
G_DECLARE_FINAL_TYPE (HwLaunchForm, hw_launch_form, HW, LAUNCH_FORM, AdwBin)

/* Call it once. @button starts the recording, and takes the focus when there is nothing to fill in.
 * It must live as long as @self. */
void hw_launch_form_set_button (HwLaunchForm *self, GtkWidget *button);
/* It belongs to @self, and the fields follow it. */
HwSetup *hw_launch_form_get_setup (HwLaunchForm *self);

/* Returns new options, or NULL after showing what is wrong. */
HwOptions *hw_launch_form_read (HwLaunchForm *self);
/* Shows why the program did not start, until the user changes something. */
void hw_launch_form_show_error (HwLaunchForm *self, const GError *error);
/* Makes this the set-up that later forms start with. */
void hw_launch_form_remember (HwLaunchForm *self);
