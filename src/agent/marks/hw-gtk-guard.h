/* Shields a program from a fault that older versions of GTK 4 have only while they send marks. For
 * a style sheet that comes from no file, they ask for the URI of NULL. That prints a critical
 * warning, and aborts a program that makes those fatal, as every GLib test does. */
#pragma once

/* If @code lies in GTK, its own calls of g_file_get_uri() return NULL for NULL from now on. */
void hw_gtk_guard_install (void *code);
