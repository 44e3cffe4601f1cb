/* What the source and the disassembly have in common as views of text. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"

#include <gtksourceview/gtksource.h>

/* Returns a new, read-only GtkSourceView. @label is for assistive technology. */
GtkTextView *hw_text_view_new (const char *label);
/* Gives it the light or the dark scheme. */
void hw_text_view_follow_style (GtkTextView *self);

/* Lines are from 1. */
guint32 hw_text_view_get_line (GtkTextView *self);
void hw_text_view_go_to_line (GtkTextView *self, guint32 line);

/* Highlights what the search of @analysis matches in the text. */
void hw_text_view_follow_search (GtkTextView *self, HwAnalysis *analysis);
/* Goes to the first match from the cursor's line on, and returns whether there is one. */
gboolean hw_text_view_go_to_match (GtkTextView *self);
