#include "config.h"

#include "cli/hw-text-table.h"

#include "engine/query/hw-text.h"

#include <glib/gi18n.h>
#include <string.h>

/* A longer cell pushes its own row out of line, rather than widen every row. */
#define MAX_WIDTH 60

typedef struct {
  gboolean is_number;
  gsize width;
} Column;

/* The part of a cell that a terminal may get in a shorter form. */
typedef struct {
  gsize cell;
  gsize start;
  gsize length;
} Name;

struct _HwTextTable {
  GArray *columns;
  GString *cells; /* each ends with a NUL; the titles come first */
  gsize n_cells;
  GArray *names; /* in the order of their cells */
};

HwTextTable *
hw_text_table_new (void)
{
  HwTextTable *self = g_new0 (HwTextTable, 1);

  self->columns = g_array_new (FALSE, FALSE, sizeof (Column));
  self->cells = g_string_new (NULL);
  self->names = g_array_new (FALSE, FALSE, sizeof (Name));
  return self;
}

void
hw_text_table_free (HwTextTable *self)
{
  g_array_unref (self->columns);
  g_array_unref (self->names);
  g_string_free (self->cells, TRUE);
  g_free (self);
}

void
hw_text_table_add_number_column (HwTextTable *self, const char *title)
{
  g_array_append_vals (self->columns, &(Column){ TRUE }, 1);
  hw_text_table_add (self, title);
}

void
hw_text_table_add_text_column (HwTextTable *self, const char *title)
{
  g_array_append_vals (self->columns, &(Column){ FALSE }, 1);
  hw_text_table_add (self, title);
}

void
hw_text_table_add_share_columns (HwTextTable *self, const char *title)
{
  hw_text_table_add_number_column (self, title);
  hw_text_table_add_number_column (self, "%");
}

static gsize
measure (const char *text)
{
  gsize width = 0;

  for (; *text != '\0' && width < MAX_WIDTH; text = g_utf8_next_char (text)) {
    gunichar character = g_utf8_get_char (text);

    if (character < 0x80)
      width++;
    else if (!g_unichar_iszerowidth (character))
      width += g_unichar_iswide (character) ? 2 : 1;
  }
  return width;
}

void
hw_text_table_add (HwTextTable *self, const char *text)
{
  Column *column = &g_array_index (self->columns, Column, self->n_cells++ % self->columns->len);
  g_autofree char *printable = hw_text_printable (text);
  gsize width = measure (printable);

  column->width = MAX (column->width, width);
  g_string_append_len (self->cells, printable, (gssize) strlen (printable) + 1);
}

void
hw_text_table_take (HwTextTable *self, char *text)
{
  hw_text_table_add (self, text);
  g_free (text);
}

void
hw_text_table_add_share (HwTextTable *self, const HwMetric *metric, gint64 weight, gint64 whole)
{
  hw_text_table_take (self, hw_text_weight (metric, weight, HW_TEXT_PLAIN));
  hw_text_table_take (self, hw_text_percent (hw_share (weight, whole), HW_TEXT_PLAIN));
}

void
hw_text_table_add_name (HwTextTable *self, const char *prefix, const char *name, const char *suffix)
{
  g_autofree char *printable = hw_text_printable (name);

  g_array_append_vals (self->names, &(Name){ self->n_cells, strlen (prefix), strlen (printable) },
                       1);
  hw_text_table_take (self, g_strconcat (prefix, printable, suffix, NULL));
}

void
hw_text_table_add_item (HwTextTable *self, const char *prefix, const HwProfile *profile,
                        HwItem item)
{
  g_autofree char *label = hw_item_dup_label (profile, item);
  const char *module = hw_item_get_module (profile, item);
  g_autofree char *suffix = *module != '\0' ? g_strdup_printf ("  [%s]", module) : g_strdup ("");

  hw_text_table_add_name (self, prefix, label, suffix);
}

void
hw_text_table_mark_inlined (HwTextTable *self)
{
  g_string_truncate (self->cells, self->cells->len - 1);
  g_string_append_printf (self->cells, " (%s)%c", _ ("inlined"), '\0');
}

/* Returns a new @cell, whose @name leaves room for the rest of it and for @line. The rest goes if
 * the row is too long even so. */
static char *
fit_cell (const char *cell, const Name *name, const GString *line, HwPrinter *printer)
{
  g_autofree char *whole = g_strndup (cell + name->start, name->length);
  const char *rest = cell + name->start + name->length;
  gsize n_before = g_utf8_strlen (line->str, -1) + g_utf8_strlen (cell, (gssize) name->start);
  gsize n_others = n_before + g_utf8_strlen (rest, -1);
  g_autofree char *fitted = hw_printer_fit_name (printer, whole, n_others);

  if (n_others + g_utf8_strlen (fitted, -1) > hw_printer_get_width (printer))
    rest = "";
  return g_strdup_printf ("%.*s%s%s", (int) name->start, cell, fitted, rest);
}

void
hw_text_table_print (HwTextTable *self, HwPrinter *printer)
{
  g_autoptr (GString) line = g_string_new (NULL);
  const char *next = self->cells->str;
  guint n_names = hw_printer_get_width (printer) > 0 ? 0 : self->names->len;

  for (gsize i = 0; i < self->n_cells; i++, next += strlen (next) + 1) {
    const Column *column = &g_array_index (self->columns, Column, i % self->columns->len);
    gboolean has_name =
        n_names < self->names->len && g_array_index (self->names, Name, n_names).cell == i;
    g_autofree char *fitted =
        has_name ? fit_cell (next, &g_array_index (self->names, Name, n_names++), line, printer)
                 : NULL;
    const char *cell = has_name ? fitted : next;
    int padding = (int) (column->width - measure (cell));

    g_string_append_printf (line, "%*s%s%*s  ", column->is_number ? padding : 0, "", cell,
                            column->is_number ? 0 : padding, "");
    if ((i + 1) % self->columns->len != 0)
      continue;
    if (strspn (line->str, " ") < line->len)
      hw_printer_line (printer, "%s", line->str);
    g_string_truncate (line, 0);
  }
}
