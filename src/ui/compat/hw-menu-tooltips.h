/* Holds back a button's tooltip while its menu is open. Under X11 with no compositor it would
 * appear over the menu, and GTK then loses the click that follows the menu's closing. Main thread
 * only. */
#pragma once

/* Applies to every menu from now on. */
void hw_menu_tooltips_install (void);
