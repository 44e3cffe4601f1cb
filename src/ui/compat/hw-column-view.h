/* What GtkColumnView can do only in later releases of GTK. Main thread only. */
#pragma once

#include <gtk/gtk.h>

/* Scrolls just far enough to show the row at @position. */
void hw_column_view_scroll_to (GtkColumnView *view, guint position);
