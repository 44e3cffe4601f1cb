/* Loads a style sheet from memory and one from a file, as a test would: with warnings fatal. */

#include <gtk/gtk.h>

G_GNUC_BEGIN_IGNORE_DEPRECATIONS

int
main (void)
{
  g_autoptr (GtkCssProvider) provider = gtk_css_provider_new ();

  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  gtk_css_provider_load_from_data (provider, "label { color: red; }", -1);
  gtk_css_provider_load_from_path (provider, "/dev/null");
  return 0;
}
