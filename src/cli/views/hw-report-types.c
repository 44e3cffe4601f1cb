/* --view=types: each type with the functions that allocate it, or with --invert the reverse. */
#include "config.h"

#include "cli/views/hw-report.h"
#include "engine/query/hw-text.h"
#include "engine/query/hw-type-list.h"

#include <glib/gi18n.h>

typedef struct {
  const HwReport *report;
  const HwTypeList *list;
  HwTextTable *table; /* NULL for JSON */
  guint32 n_omitted;
} Printing;

static const HwMetric bytes = { .unit = HW_UNIT_BYTES };
static const HwMetric count = { .unit = HW_UNIT_COUNT };

static void
add_row (const Printing *self, const HwTypeRow *row)
{
  const char *indent = row->heading.depth > 0 ? "  " : "";
  gint64 mean = hw_count_get_mean ((HwCountedCost){ row->count, row->bytes });

  hw_text_table_add_share (self->table, &bytes, row->bytes, self->list->bytes);
  hw_text_table_add_share (self->table, &count, row->count, self->list->count);
  hw_text_table_take (self->table, hw_text_bytes (mean, HW_TEXT_PLAIN));
  if (self->list->large_bytes != 0)
    hw_text_table_take (self->table, row->large_bytes != 0
                                         ? hw_text_bytes (row->large_bytes, HW_TEXT_PLAIN)
                                         : g_strdup (""));
  if (row->heading.item.kind == HW_ITEM_FUNCTION)
    hw_text_table_add_item (self->table, indent, self->list->profile, row->heading.item);
  else
    hw_text_table_add_name (self->table, indent, row->heading.name, "");
}

/* For JSON, it leaves the row's object open. */
static void
begin_row (const Printing *self, const HwTypeRow *row)
{
  HwPrinter *printer = self->report->printer;

  if (self->table != NULL) {
    add_row (self, row);
    return;
  }
  hw_printer_begin_object (printer, NULL);
  if (row->heading.item.kind == HW_ITEM_FUNCTION)
    hw_printer_item (printer, self->list->profile, row->heading.item);
  else
    hw_printer_string (printer, "name", row->heading.name);
  hw_printer_int (printer, "bytes", row->bytes);
  hw_printer_int (printer, "allocations", row->count);
  if (self->list->profile->samples.size != NULL) {
    hw_printer_int (printer, "large_bytes", row->large_bytes);
    hw_printer_int (printer, "large_allocations", row->large_count);
  }
}

static void
end (const Printing *self)
{
  if (self->table == NULL)
    hw_printer_end (self->report->printer);
}

static void
begin_list (const Printing *self, gboolean of_types)
{
  if (self->table == NULL)
    hw_printer_begin_array (self->report->printer, of_types ? "types" : "functions");
}

static gboolean
has_room (Printing *self, const HwTypeRow *row, guint32 *n_shown)
{
  gboolean by_count =
      hw_metric_type_find (self->report->query->metric)->role == HW_ROLE_ALLOCATIONS;
  gboolean fits = *n_shown < self->report->limit &&
                  hw_report_is_large_enough (self->report, by_count ? row->count : row->bytes,
                                             by_count ? self->list->count : self->list->bytes);

  *n_shown += fits;
  self->n_omitted += !fits;
  return fits;
}

static void
print_group (Printing *self, const HwTypeRow *top)
{
  const HwReport *report = self->report;
  gboolean whole = report->search == NULL || hw_search_matches (report->search, top->heading.name);
  guint32 n_shown = 0;

  begin_row (self, top);
  begin_list (self, report->query->invert);
  for (const HwTypeRow *row = top + 1; row < top + top->heading.size; row++) {
    if ((whole || hw_search_matches (report->search, row->heading.name)) &&
        has_room (self, row, &n_shown)) {
      begin_row (self, row);
      end (self);
    }
  }
  end (self);
  end (self);
}

static void
print_rows (Printing *self)
{
  const HwTypeList *list = self->list;
  guint32 n_shown = 0;

  begin_list (self, !self->report->query->invert);
  for (const HwTypeRow *row = list->rows; row < list->rows + list->n_rows;
       row += row->heading.size) {
    if (hw_report_leads_to_match (self->report, &row->heading, sizeof *row) &&
        has_room (self, row, &n_shown))
      print_group (self, row);
  }
  end (self);
}

gboolean
hw_report_types (const HwReport *self, GError **error)
{
  g_autoptr (HwTypeList) list = hw_type_list_new (self->profile, self->query, NULL, error);
  g_autoptr (HwTextTable) table = hw_text_table_new ();
  Printing printing = { self, list, self->json ? NULL : table };

  if (list == NULL)
    return FALSE;

  if (self->json) {
    hw_printer_int (self->printer, "bytes", list->bytes);
    hw_printer_int (self->printer, "allocations", list->count);
    print_rows (&printing);
  } else if (!hw_profile_has_types (self->profile)) {
    hw_printer_line (
        self->printer, "%s",
        _ ("This profile has no types. Record a .NET or Mono program with --mode=alloc."));
  } else if (list->n_rows == 0) {
    hw_printer_line (self->printer, "%s", _ ("No objects match."));
  } else {
    hw_text_table_add_share_columns (table, _ ("Bytes"));
    hw_text_table_add_share_columns (table, _ ("Objects"));
    hw_text_table_add_number_column (table, _ ("Average"));
    if (list->large_bytes != 0)
      hw_text_table_add_number_column (table, _ ("Large objects"));
    hw_text_table_add_text_column (table, self->query->invert ? _ ("Function, then its types")
                                                              : _ ("Type, then who allocates it"));
    print_rows (&printing);
    hw_text_table_print (table, self->printer);
  }
  hw_report_print_omitted (self, printing.n_omitted);
  return TRUE;
}
