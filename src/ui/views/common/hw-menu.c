#include "ui/views/common/hw-menu.h"

#include "ui/views/common/hw-style.h"

#include <adwaita.h>

GMenuModel *
hw_menu_load (const char *id)
{
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource (HW_VIEWS_RESOURCE ("hw-menus.ui"));

  return G_MENU_MODEL (g_object_ref (gtk_builder_get_object (builder, id)));
}

static void
forget_popover (GtkWidget *bin)
{
  g_object_set_data (G_OBJECT (bin), "hw-popover", NULL);
  g_signal_handlers_disconnect_by_func (bin, forget_popover, NULL);
}

void
hw_menu_popup (GtkWidget *widget, const char *id, double x, double y)
{
  /* A bin's layout manager places popovers. One that has closed must outlive the action it chose,
   * so it stays until the next one opens. */
  GtkWidget *bin = gtk_widget_get_ancestor (widget, ADW_TYPE_BIN);
  g_autoptr (GMenuModel) menu = hw_menu_load (id);
  graphene_point_t point;
  GtkWidget *popover;

  if (!gtk_widget_compute_point (widget, bin, &GRAPHENE_POINT_INIT (x, y), &point))
    return;
  forget_popover (bin);
  popover = gtk_popover_menu_new_from_model (menu);
  gtk_widget_set_parent (popover, bin);
  g_object_set_data_full (G_OBJECT (bin), "hw-popover", popover,
                          (GDestroyNotify) gtk_widget_unparent);
  g_signal_connect (bin, "unrealize", G_CALLBACK (forget_popover), NULL);

  gtk_widget_set_halign (popover, GTK_ALIGN_START);
  gtk_popover_set_has_arrow (GTK_POPOVER (popover), FALSE);
  gtk_popover_set_pointing_to (GTK_POPOVER (popover),
                               &(GdkRectangle){ (int) point.x, (int) point.y, 1, 1 });
  gtk_popover_popup (GTK_POPOVER (popover));
}

gboolean
hw_menu_is_open (GtkWidget *widget)
{
  GtkWidget *bin = gtk_widget_get_ancestor (widget, ADW_TYPE_BIN);
  GtkWidget *popover = bin != NULL ? g_object_get_data (G_OBJECT (bin), "hw-popover") : NULL;

  return popover != NULL && gtk_widget_get_visible (popover);
}
