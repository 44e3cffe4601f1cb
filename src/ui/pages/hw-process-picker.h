/* A searchable list of the running processes, which keeps itself up to date while it is on screen.
 * Enter and a double click activate "win.record". Main thread only. */
#pragma once

#include "engine/linux/hw-process-list.h"

#include <adwaita.h>

#define HW_TYPE_PROCESS_PICKER (hw_process_picker_get_type ())
G_DECLARE_FINAL_TYPE (HwProcessPicker, hw_process_picker, HW, PROCESS_PICKER, AdwBin)

/* Signal: "changed", when another process is chosen, or none. */

/* Returns NULL if none is chosen. It lasts until the main loop runs again. */
const HwListedProcess *hw_process_picker_get_chosen (HwProcessPicker *self);
