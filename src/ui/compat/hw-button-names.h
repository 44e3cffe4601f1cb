/* Before 4.12, GTK tells a screen reader that an icon's button is called "GtkImage", and reads out
 * the underscore of a mnemonic. Main thread only. */
#pragma once

/* From now on every button is named by its text, or else by its tooltip, as later releases do. */
void hw_button_names_install (void);
