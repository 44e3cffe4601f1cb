/* Covers a view with the reason why it has nothing to show. The view stays mapped underneath, so it
 * goes on asking for results. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"

#include <adwaita.h>

#define HW_TYPE_PLACEHOLDER (hw_placeholder_get_type ())
G_DECLARE_FINAL_TYPE (HwPlaceholder, hw_placeholder, HW, PLACEHOLDER, AdwBin)

/* Takes @content. */
HwPlaceholder *hw_placeholder_new (GtkWidget *content);

/* The texts are plain. All but the first two may be NULL. */
void hw_placeholder_show (HwPlaceholder *self, const char *icon, const char *title,
                          const char *description, const char *button, const char *action);
void hw_placeholder_hide (HwPlaceholder *self);
/* Shows the error of @analysis, or that its query selects nothing, or else the content. Returns
 * whether the content is shown. */
gboolean hw_placeholder_check (HwPlaceholder *self, HwAnalysis *analysis);
