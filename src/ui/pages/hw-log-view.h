/* The end of a stream of text. Its memory, and its work per second, are bounded however much text
 * comes. It follows the end unless the user has scrolled away. Main thread only. */
#pragma once

#include <adwaita.h>

/* A longer line is broken, because laying one out takes time that grows with its length. */
#define HW_LOG_MAX_LINE_BYTES 1000

#define HW_TYPE_LOG_VIEW (hw_log_view_get_type ())
G_DECLARE_FINAL_TYPE (HwLogView, hw_log_view, HW, LOG_VIEW, AdwBin)

/* @text is valid UTF-8. It is shown a moment later. The "output-lines" setting says how much is
 * kept. */
void hw_log_view_append (HwLogView *self, const char *text);
/* Sets the name that a screen reader says. */
void hw_log_view_set_label (HwLogView *self, const char *label);
