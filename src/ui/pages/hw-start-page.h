/* What a window shows while nothing is open: the form, unsaved and recent sessions, and the
 * example. It activates the window's actions. Main thread only. */
#pragma once

#include "ui/pages/hw-launch-form.h"

#define HW_TYPE_START_PAGE (hw_start_page_get_type ())
G_DECLARE_FINAL_TYPE (HwStartPage, hw_start_page, HW, START_PAGE, AdwBin)

/* It belongs to @self. */
HwLaunchForm *hw_start_page_get_form (HwStartPage *self);
/* Looks again for unsaved recordings, as it does whenever it comes on screen. */
void hw_start_page_refresh (HwStartPage *self);
