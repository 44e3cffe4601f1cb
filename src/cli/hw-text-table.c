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

struct _HwTextTable {
  GArray *columns;
  GString *cells; /* each ends with a NUL; the titles come first */
  gsize n_cells;
};

HwTextTable *
hw_text_table_new (void)
{
  HwTextTable *self = g_new0 (HwTextTable, 1);

  self->columns = g_array_new (FALSE, FALSE, sizeof (Column));
  self->cells = g_string_new (NULL);
  return self;
}

void
hw_text_table_free (HwTextTable *self)
{
  g_array_unref (self->columns);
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
hw_text_table_add_item (HwTextTable *self, const char *prefix, const HwProfile *profile,
                        HwItem item)
{
  g_autofree char *label = hw_item_dup_label (profile, item);
  const char *module = hw_item_get_module (profile, item);

  hw_text_table_take (self, *module != '\0' ? g_strdup_printf ("%s%s  [%s]", prefix, label, module)
                                            : g_strconcat (prefix, label, NULL));
}

void
hw_text_table_mark_inlined (HwTextTable *self)
{
  g_string_truncate (self->cells, self->cells->len - 1);
  g_string_append_printf (self->cells, " (%s)%c", _ ("inlined"), '\0');
}

void
hw_text_table_print (HwTextTable *self, HwPrinter *printer)
{
  g_autoptr (GString) line = g_string_new (NULL);
  const char *cell = self->cells->str;

  for (gsize i = 0; i < self->n_cells; i++, cell += strlen (cell) + 1) {
    const Column *column = &g_array_index (self->columns, Column, i % self->columns->len);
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
