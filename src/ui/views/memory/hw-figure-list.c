#include "config.h"

#include "ui/views/memory/hw-figure-list.h"

#include "ui/views/common/hw-style.h"
#include "ui/views/common/hw-swatch.h"

typedef struct {
  GtkWidget *dot, *name, *note, *amount, *bar;
} Row;

struct _HwFigureList {
  GtkBox parent_instance;

  GtkListBox *rows;
  GtkLabel *total;
  GtkSizeGroup *amounts;
  int n_added;
};

G_DEFINE_FINAL_TYPE (HwFigureList, hw_figure_list, GTK_TYPE_BOX)

static guint activated_signal;

static GtkListBoxRow *
append_row (HwFigureList *self)
{
  GtkBox *line = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 9));
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 3));
  GtkListBoxRow *widget = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, NULL);
  Row row = { hw_swatch_new (), hw_label_new (NULL, NULL), hw_label_new (NULL, "numeric"),
              gtk_label_new (NULL), hw_swatch_new_bar () };

  gtk_widget_set_valign (row.dot, GTK_ALIGN_CENTER);
  g_object_set (row.name, "hexpand", TRUE, "max-width-chars", 1, "width-chars", 10, NULL);
  gtk_widget_add_css_class (row.amount, "numeric");
  gtk_label_set_xalign (GTK_LABEL (row.amount), 1);
  gtk_size_group_add_widget (self->amounts, row.amount);
  gtk_box_append (line, row.dot);
  gtk_box_append (line, row.name);
  gtk_box_append (line, row.note);
  gtk_box_append (line, row.amount);
  gtk_box_append (box, GTK_WIDGET (line));
  gtk_box_append (box, row.bar);
  g_object_set_data_full (G_OBJECT (widget), "hw-row", g_memdup2 (&row, sizeof row), g_free);
  gtk_list_box_append (self->rows, GTK_WIDGET (widget));
  return widget;
}

void
hw_figure_list_add (HwFigureList *self, HwFigure figure)
{
  GtkListBoxRow *old = gtk_list_box_get_row_at_index (self->rows, self->n_added++);
  GtkListBoxRow *widget = old != NULL ? old : append_row (self);
  const Row *row = g_object_get_data (G_OBJECT (widget), "hw-row");
  g_autofree char *spoken = g_strjoin (", ", figure.name, figure.amount, figure.note, NULL);

  hw_widget_set_label (widget, spoken);
  gtk_widget_set_tooltip_text (row->name, figure.name);
  gtk_list_box_row_set_activatable (widget, figure.is_link);
  hw_label_take_text (GTK_LABEL (row->name), figure.name);
  hw_label_take_text (GTK_LABEL (row->note), figure.note);
  hw_label_take_text (GTK_LABEL (row->amount), figure.amount);
  hw_widget_set_class (row->note, "warning", figure.is_alarming);
  hw_widget_set_class (row->note, "dim-label", !figure.is_alarming);

  gtk_widget_set_visible (row->dot, figure.colour != NULL);
  if (figure.colour != NULL)
    hw_swatch_set_colour (HW_SWATCH (row->dot), *figure.colour);
  gtk_widget_set_visible (row->bar, figure.share >= 0);
  hw_swatch_set_share (HW_SWATCH (row->bar), figure.share);
}

void
hw_figure_list_finish (HwFigureList *self, char *total)
{
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index (self->rows, self->n_added)) != NULL)
    gtk_list_box_remove (self->rows, GTK_WIDGET (row));
  gtk_widget_set_visible (GTK_WIDGET (self->rows), self->n_added > 0);
  hw_label_take_text (self->total, total);
  self->n_added = 0;
}

static void
row_activated (HwFigureList *self, GtkListBoxRow *row)
{
  g_signal_emit (self, activated_signal, 0, (guint) gtk_list_box_row_get_index (row));
}

static void
hw_figure_list_finalize (GObject *object)
{
  g_object_unref (HW_FIGURE_LIST (object)->amounts);
  G_OBJECT_CLASS (hw_figure_list_parent_class)->finalize (object);
}

static void
hw_figure_list_class_init (HwFigureListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hw_figure_list_finalize;
  activated_signal = g_signal_new ("activated", HW_TYPE_FIGURE_LIST, G_SIGNAL_RUN_LAST, 0, NULL,
                                   NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
hw_figure_list_init (HwFigureList *self)
{
  self->amounts = gtk_size_group_new (GTK_SIZE_GROUP_HORIZONTAL);
}

HwFigureList *
hw_figure_list_new (const char *title, const char *description)
{
  HwFigureList *self = g_object_new (HW_TYPE_FIGURE_LIST, "orientation", GTK_ORIENTATION_VERTICAL,
                                     "spacing", 6, NULL);
  GtkWidget *head = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *heading = hw_label_new (title, "heading");

  self->total = GTK_LABEL (hw_label_new (NULL, "numeric"));
  self->rows = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  gtk_widget_set_hexpand (heading, TRUE);
  gtk_box_append (GTK_BOX (head), heading);
  gtk_box_append (GTK_BOX (head), GTK_WIDGET (self->total));
  gtk_widget_set_visible (head, title != NULL);
  gtk_box_append (GTK_BOX (self), head);

  if (title != NULL) {
    gtk_box_append (GTK_BOX (self),
                    g_object_new (GTK_TYPE_LABEL, "label", description, "wrap", TRUE, "xalign", 0.0,
                                  "max-width-chars", 1, "css-classes",
                                  (const char *[]){ "dim-label", "caption", NULL }, NULL));
    gtk_widget_add_css_class (GTK_WIDGET (self->rows), "boxed-list");
  }
  hw_widget_set_label (self->rows, title != NULL ? title : description);
  gtk_widget_add_css_class (GTK_WIDGET (self->rows), "figures");
  g_signal_connect_swapped (self->rows, "row-activated", G_CALLBACK (row_activated), self);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->rows));
  return self;
}
