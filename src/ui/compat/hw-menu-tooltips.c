#include "ui/compat/hw-menu-tooltips.h"

#include <gtk/gtk.h>

/* GTK looks for a tooltip in each ancestor of the menu. */
static gboolean
on_map_changed (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer is_open)
{
  GtkWidget *widget = g_value_get_object (values);

  if (!GTK_IS_POPOVER (widget) || !GTK_IS_MENU_BUTTON (gtk_widget_get_parent (widget)))
    return TRUE;
  while ((widget = gtk_widget_get_parent (widget)) != NULL) {
    if (gtk_widget_get_tooltip_text (widget) != NULL)
      gtk_widget_set_has_tooltip (widget, !GPOINTER_TO_INT (is_open));
  }
  return TRUE;
}

void
hw_menu_tooltips_install (void)
{
  static gboolean installed;
  g_autoptr (GTypeClass) widget_class = g_type_class_ref (GTK_TYPE_WIDGET);

  if (installed)
    return;
  installed = TRUE;
  g_signal_add_emission_hook (g_signal_lookup ("map", GTK_TYPE_WIDGET), 0, on_map_changed,
                              GINT_TO_POINTER (TRUE), NULL);
  g_signal_add_emission_hook (g_signal_lookup ("unmap", GTK_TYPE_WIDGET), 0, on_map_changed,
                              GINT_TO_POINTER (FALSE), NULL);
}
