#include "config.h"

#include "ui/views/table/hw-cell.h"

#include "engine/query/hw-text.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/common/hw-swatch.h"

#include <glib/gi18n.h>

#define INDENT 12
#define LONG_NAME 40 /* past this, templates and parameters are left to the tooltip */
/* Deeper rows start again from the edge, with a count of the levels left out. */
#define LEVELS_SHOWN 20

void
hw_cell_clear (HwCell *self)
{
  g_free (self->text);
  g_free (self->brief);
  g_free (self->secondary);
}

void
hw_cell_set_item (HwCell *self, HwAnalysis *analysis, const HwProfile *profile, HwItem item)
{
  const HwSearch *search = hw_analysis_get_search (analysis);

  self->text = hw_dup_label (profile, item);
  self->secondary = hw_text_printable (hw_item_get_module (profile, item));
  self->colour = hw_style_get_swatch (analysis, profile, item);
  self->has_colour = TRUE;
  self->matched = search != NULL && item.kind == HW_ITEM_FUNCTION &&
                  hw_search_matches (search, hw_item_get_name (profile, item));
}

void
hw_cell_mark_inlined (HwCell *self)
{
  g_autofree char *old = self->secondary;

  self->secondary = g_strjoin (" · ", _ ("inlined"), *old != '\0' ? old : NULL, NULL);
}

void
hw_cell_set_number (HwCell *self, const HwMetric *metric, gint64 weight)
{
  self->text = weight != 0 ? hw_text_weight (metric, weight, HW_TEXT_LOCAL) : g_strdup ("0");
  self->faint = weight == 0;
}

void
hw_cell_set_cost (HwCell *self, const HwMetric *metric, gint64 weight, gint64 whole)
{
  hw_cell_set_number (self, metric, weight);
  self->share = hw_share (weight, whole);
  self->secondary = weight != 0 ? hw_text_percent (self->share, HW_TEXT_LOCAL) : NULL;
}

void
hw_cell_set_mean (HwCell *self, const HwMetric *metric, HwCountedCost count)
{
  if (count.count > 0)
    self->text = hw_count_dup_mean (count, metric, HW_TEXT_LOCAL);
}

static gpointer
add_part (GtkWidget *cell, GtkWidget *box, const char *name, GtkWidget *part)
{
  g_object_set_data (G_OBJECT (cell), name, part);
  gtk_box_append (GTK_BOX (box), part);
  return part;
}

static gpointer
get_part (GtkWidget *cell, const char *name)
{
  return g_object_get_data (G_OBJECT (cell), name);
}

static gboolean
show_whole_name (GtkLabel *label, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  const char *whole = g_object_get_data (G_OBJECT (label), "whole");

  hw_tooltip_show_names (tooltip, whole, FALSE);
  return g_strcmp0 (whole, gtk_label_get_text (label)) != 0 ||
         pango_layout_is_ellipsized (gtk_label_get_layout (label));
}

static GtkWidget *
new_name (void)
{
  GtkWidget *cell = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *part;

  add_part (cell, cell, "levels", hw_label_new (NULL, "secondary"));
  part = add_part (cell, cell, "expander", gtk_image_new ());
  gtk_widget_add_css_class (part, "expander");
  add_part (cell, cell, "swatch", hw_swatch_new ());
  part = add_part (cell, cell, "text", hw_label_new (NULL, NULL));
  gtk_widget_set_has_tooltip (part, TRUE);
  g_signal_connect (part, "query-tooltip", G_CALLBACK (show_whole_name), NULL);
  part = add_part (cell, cell, "secondary", gtk_inscription_new (NULL));
  gtk_widget_add_css_class (part, "secondary");
  /* It asks for no width, and so gets only what the name leaves. */
  g_object_set (part, "hexpand", TRUE, "min-chars", 0, "xalign", 1.0F, "wrap-mode", PANGO_WRAP_CHAR,
                "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, "overflow",
                GTK_OVERFLOW_HIDDEN, "valign", GTK_ALIGN_CENTER, NULL);
  return cell;
}

static GtkWidget *
new_number (gboolean with_share)
{
  GtkWidget *cell = gtk_box_new (GTK_ORIENTATION_VERTICAL, 1);
  GtkWidget *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 3);

  gtk_widget_add_css_class (cell, "numeric");
  gtk_widget_set_valign (cell, GTK_ALIGN_CENTER);
  gtk_box_append (GTK_BOX (cell), line);
  g_object_set (add_part (cell, line, "text", gtk_label_new (NULL)), "xalign", 1.0F, "hexpand",
                TRUE, "width-chars", 7, NULL);
  if (with_share) {
    GtkWidget *share = add_part (cell, line, "secondary", gtk_label_new (NULL));

    g_object_set (share, "xalign", 1.0F, "width-chars", 7, NULL);
    gtk_widget_add_css_class (share, "secondary");
    add_part (cell, cell, "swatch", hw_swatch_new_bar ());
  }
  return cell;
}

static GtkWidget *
new_span (void)
{
  GtkWidget *cell = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  GtkWidget *bar = add_part (cell, cell, "swatch", hw_swatch_new_bar ());

  gtk_widget_add_css_class (bar, "span");
  gtk_widget_set_hexpand (bar, TRUE);
  return cell;
}

GtkWidget *
hw_cell_widget_new (HwCellKind kind)
{
  if (kind == HW_CELL_SPAN)
    return new_span ();
  return kind == HW_CELL_NAME ? new_name () : new_number (kind == HW_CELL_COST);
}

static void
show_branch (GtkWidget *widget, const HwCell *cell)
{
  static const char *const icons[] = { NULL, NULL, "pan-end-symbolic", "pan-down-symbolic" };
  guint hidden = cell->depth / LEVELS_SHOWN * LEVELS_SHOWN;
  GtkWidget *expander = get_part (widget, "expander");

  hw_label_take_text (get_part (widget, "levels"), hidden ? g_strdup_printf ("+%u", hidden) : NULL);
  gtk_widget_set_visible (expander, cell->branch != HW_BRANCH_NONE);
  gtk_widget_set_margin_start (expander, (int) (cell->depth - hidden) * INDENT);
  if (g_strcmp0 (gtk_image_get_icon_name (GTK_IMAGE (expander)), icons[cell->branch]) != 0)
    gtk_image_set_from_icon_name (GTK_IMAGE (expander), icons[cell->branch]);
}

static void
show_span (GtkWidget *widget, const HwCell *cell)
{
  gtk_widget_set_tooltip_text (widget, cell->text);
  gtk_widget_set_opacity (widget, cell->faint ? 0.45 : 1);
  hw_swatch_set_span (get_part (widget, "swatch"), cell->start, cell->share);
}

void
hw_cell_widget_show (GtkWidget *widget, HwCellKind kind, const HwCell *cell)
{
  gboolean is_long =
      kind == HW_CELL_NAME && cell->has_colour && !cell->whole && strlen (cell->text) > LONG_NAME;

  if (kind == HW_CELL_SPAN) {
    show_span (widget, cell);
    return;
  }
  hw_label_take_text (get_part (widget, "text"),
                      is_long ? hw_text_shorten (cell->text, HW_NAME_NO_TEMPLATES)
                              : g_strdup (cell->brief != NULL ? cell->brief : cell->text));
  g_object_set_data_full (get_part (widget, "text"), "whole", g_strdup (cell->text), g_free);
  hw_widget_set_class (get_part (widget, "text"), "match", cell->matched);
  hw_widget_set_class (get_part (widget, "text"), "error", cell->missed);
  hw_widget_set_class (widget, "dim-label", cell->faint);
  if (kind == HW_CELL_NUMBER)
    return;

  g_object_set (get_part (widget, "secondary"), kind == HW_CELL_NAME ? "text" : "label",
                cell->secondary ? cell->secondary : "", NULL);
  if (cell->has_colour)
    hw_swatch_set_colour (get_part (widget, "swatch"), cell->colour);
  if (kind == HW_CELL_NAME) {
    /* A qualified name says most at its end. */
    gtk_label_set_ellipsize (get_part (widget, "text"),
                             cell->is_command ? PANGO_ELLIPSIZE_MIDDLE : PANGO_ELLIPSIZE_START);
    gtk_widget_set_visible (get_part (widget, "swatch"), cell->has_colour || cell->depth > 0);
    gtk_widget_set_opacity (get_part (widget, "swatch"), cell->has_colour);
    show_branch (widget, cell);
  } else {
    hw_swatch_set_share (get_part (widget, "swatch"), cell->share);
    gtk_widget_set_opacity (get_part (widget, "swatch"), cell->share != 0);
  }
}
