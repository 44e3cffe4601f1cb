/* Rows and menu items for names that are not ours, in which markup and underscores stay text. Main
 * thread only. */
#pragma once

#include <adwaita.h>

/* Returns a new floating row. @subtitle may be NULL. */
AdwActionRow *hw_plain_row_new (const char *title, const char *subtitle);

/* Takes a floating @target. A long @label is cut. */
void hw_plain_menu_append (GMenu *menu, const char *label, const char *action, GVariant *target);
