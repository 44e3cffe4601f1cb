#include "ui/compat/hw-button-names.h"

#include <gtk/gtk.h>

/* A button holds its label itself, or in a box. */
static GtkWidget *
find_label (GtkWidget *button)
{
  GtkWidget *child = gtk_widget_get_first_child (button);

  if (GTK_IS_MENU_BUTTON (button))
    child = gtk_widget_get_first_child (child);
  while (child != NULL && !GTK_IS_LABEL (child))
    child = gtk_widget_get_first_child (child) != NULL ? gtk_widget_get_first_child (child)
                                                       : gtk_widget_get_next_sibling (child);
  return child;
}

static void
name_by_tooltip (GtkWidget *button)
{
  GtkWidget *parent = gtk_widget_get_parent (button);
  const char *tooltip = gtk_widget_get_tooltip_text (GTK_IS_MENU_BUTTON (parent) ? parent : button);

  if (tooltip != NULL)
    gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, tooltip,
                                    -1);
}

/* A new label brings back the name that has the mark of its mnemonic. */
static void
forget_own_name (GtkAccessible *button)
{
  gtk_accessible_reset_property (button, GTK_ACCESSIBLE_PROPERTY_LABEL);
}

static gboolean
on_realize (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer unused)
{
  gpointer button = g_value_get_object (values);
  GtkWidget *label;

  if ((!GTK_IS_BUTTON (button) && !GTK_IS_MENU_BUTTON (button)) ||
      g_strcmp0 (g_getenv ("GTK_A11Y"), "none") == 0)
    return TRUE;

  label = find_label (button);
  if (label == NULL) {
    name_by_tooltip (button);
    g_signal_connect (button, "notify::tooltip-text", G_CALLBACK (name_by_tooltip), NULL);
  } else if (gtk_label_get_use_underline (GTK_LABEL (label)) ||
             !gtk_test_accessible_has_property (button, GTK_ACCESSIBLE_PROPERTY_LABEL)) {
    forget_own_name (button);
    if (gtk_label_get_use_underline (GTK_LABEL (label)))
      g_signal_connect (button, "notify::label", G_CALLBACK (forget_own_name), NULL);
    gtk_accessible_update_relation (button, GTK_ACCESSIBLE_RELATION_LABELLED_BY, label, NULL, -1);
  }
  return TRUE;
}

void
hw_button_names_install (void)
{
  static gulong hook;
  g_autoptr (GTypeClass) widget_class = g_type_class_ref (GTK_TYPE_WIDGET);

  if (hook == 0 && gtk_check_version (4, 12, 0) != NULL)
    hook = g_signal_add_emission_hook (g_signal_lookup ("realize", GTK_TYPE_WIDGET), 0, on_realize,
                                       NULL, NULL);
}
