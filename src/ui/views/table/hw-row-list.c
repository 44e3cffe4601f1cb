#include "ui/views/table/hw-row-list.h"

struct _HwRowList {
  GObject parent_instance;

  guint length;
};

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return HW_ROW_LIST (model)->length;
}

static gpointer
get_item (GListModel *model, guint position)
{
  return position < HW_ROW_LIST (model)->length ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (HwRowList, hw_row_list, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
hw_row_list_class_init (HwRowListClass *klass)
{
}

static void
hw_row_list_init (HwRowList *self)
{
}

void
hw_row_list_set_length (HwRowList *self, guint length)
{
  guint old = self->length;
  guint kept = MIN (old, length);

  self->length = length;
  if (length != old)
    g_list_model_items_changed (G_LIST_MODEL (self), kept, old - kept, length - kept);
}
