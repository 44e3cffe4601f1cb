/* A menu that loads, saves and deletes presets. Main thread only. */
#pragma once

#include "ui/state/hw-setup.h"

#include <adwaita.h>

#define HW_TYPE_PRESET_BUTTON (hw_preset_button_get_type ())
G_DECLARE_FINAL_TYPE (HwPresetButton, hw_preset_button, HW, PRESET_BUTTON, AdwBin)

/* Takes a reference to @setup, which it saves from and loads into. */
GtkWidget *hw_preset_button_new (HwSetup *setup);
