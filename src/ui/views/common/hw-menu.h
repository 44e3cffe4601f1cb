/* The views' menus. Main thread only. */
#pragma once

#include <gtk/gtk.h>

/* Returns a new reference to a menu of hw-menus.ui. */
GMenuModel *hw_menu_load (const char *id);
/* Opens that menu at a point of @widget, which must be in an AdwBin that can reach its actions. */
void hw_menu_popup (GtkWidget *widget, const char *id, double x, double y);
/* Whether a menu that was opened at @widget is still on screen. */
gboolean hw_menu_is_open (GtkWidget *widget);
