/* A bar with a message and a button: AdwBanner where there is one. Main thread only. */
#pragma once

#include <adwaita.h>

#define HW_TYPE_BANNER (hw_banner_get_type ())
G_DECLARE_FINAL_TYPE (HwBanner, hw_banner, HW, BANNER, AdwBin)

/* Signal: "button-clicked". */

/* @title is plain text. */
void hw_banner_set_title (HwBanner *self, const char *title);
void hw_banner_set_button_label (HwBanner *self, const char *label);
void hw_banner_set_revealed (HwBanner *self, gboolean revealed);
