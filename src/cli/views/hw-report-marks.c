/* --view=marks: each mark that the program sent, the longest first, and its counters. */
#include "config.h"

#include "cli/views/hw-report.h"
#include "engine/model/hw-marks.h"
#include "engine/query/hw-event-facts.h"
#include "engine/query/hw-mark-counters.h"

#include <glib/gi18n.h>

void
hw_report_add_mark_columns (HwTextTable *table)
{
  hw_text_table_add_number_column (table, _ ("Duration"));
  hw_text_table_add_number_column (table, _ ("From (s)"));
  hw_text_table_add_number_column (table, _ ("To (s)"));
  hw_text_table_add_text_column (table, _ ("Thread"));
}

/* As --from and --to take it. */
static void
add_time (HwTextTable *table, gint64 time)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  hw_text_table_add (table, g_ascii_formatd (text, sizeof text, "%.4f", (double) time / 1e9));
}

void
hw_report_add_mark (const HwReport *self, HwTextTable *table, const HwSpan *span)
{
  hw_text_table_take (table, hw_text_duration (span->end - span->start, HW_TEXT_PLAIN));
  add_time (table, span->start);
  add_time (table, span->end);
  hw_text_table_take (
      table, span->thread != HW_NONE
                 ? hw_item_dup_label (self->profile, (HwItem){ HW_ITEM_THREAD, span->thread })
                 : g_strdup (""));
}

void
hw_report_print_mark (const HwReport *self, const HwSpan *span)
{
  const HwProfile *profile = self->profile;

  hw_printer_int (self->printer, "start_ns", span->start);
  hw_printer_int (self->printer, "duration_ns", span->end - span->start);
  if (span->thread != HW_NONE) {
    const HwThread *thread = &profile->threads[span->thread];

    hw_printer_int (self->printer, "pid", profile->processes[thread->process].pid);
    hw_printer_int (self->printer, "tid", thread->tid);
  }
  hw_printer_string (self->printer, "group", profile->strings[span->group]);
  hw_printer_string (self->printer, "name", profile->strings[span->name]);
  hw_printer_string (self->printer, "message", profile->strings[span->detail]);
}

static gboolean
matches (const HwReport *self, HwString group, HwString name, HwString text)
{
  const char *const *strings = self->profile->strings;

  return self->search == NULL || hw_search_matches (self->search, strings[group]) ||
         hw_search_matches (self->search, strings[name]) ||
         hw_search_matches (self->search, strings[text]);
}

static void
add_texts (const HwReport *self, HwTextTable *table, HwString group, HwString name, HwString text)
{
  hw_text_table_add (table, self->profile->strings[group]);
  hw_text_table_add (table, self->profile->strings[name]);
  hw_text_table_add (table, self->profile->strings[text]);
}

static void
print_marks (const HwReport *self)
{
  g_autoptr (GArray) rows = hw_event_list_longest (self->profile, self->query, HW_CATEGORY_MARKS);
  g_autoptr (HwTextTable) table = hw_text_table_new ();
  guint32 n_matched = 0;

  hw_report_add_mark_columns (table);
  hw_text_table_add_text_column (table, _ ("Group"));
  hw_text_table_add_text_column (table, _ ("Name"));
  hw_text_table_add_text_column (table, _ ("Message"));
  if (self->json)
    hw_printer_begin_array (self->printer, "marks");
  for (guint i = 0; i < rows->len; i++) {
    const HwSpan *span = &self->profile->spans[g_array_index (rows, guint32, i)];

    if (!matches (self, span->group, span->name, span->detail) || n_matched++ >= self->limit)
      continue;
    if (self->json) {
      hw_printer_begin_object (self->printer, NULL);
      hw_report_print_mark (self, span);
      hw_printer_end (self->printer);
    } else {
      hw_report_add_mark (self, table, span);
      add_texts (self, table, span->group, span->name, span->detail);
    }
  }

  if (self->json)
    hw_printer_end (self->printer);
  else if (n_matched > 0)
    hw_text_table_print (table, self->printer);
  else
    hw_printer_line (self->printer, "%s", _ ("No marks match."));
  hw_report_print_omitted (self, n_matched - MIN (n_matched, self->limit));
}

static void
print_counter (const HwReport *self, HwTextTable *table, const HwMarkCounter *counter,
               const HwCounterSeries *series)
{
  const HwProfile *profile = self->profile;
  double last = g_array_index (series->readings, HwMarkReading, series->readings->len - 1).value;

  if (!self->json) {
    hw_text_table_take (table, hw_text_count (series->readings->len, HW_TEXT_PLAIN));
    hw_text_table_take (table, hw_counter_dup_value (series->least, HW_TEXT_PLAIN));
    hw_text_table_take (table, hw_counter_dup_value (series->greatest, HW_TEXT_PLAIN));
    hw_text_table_take (table, hw_counter_dup_value (last, HW_TEXT_PLAIN));
    add_texts (self, table, counter->group, counter->name, counter->description);
    return;
  }
  hw_printer_begin_object (self->printer, NULL);
  hw_printer_int (self->printer, "pid", profile->processes[counter->process].pid);
  hw_printer_string (self->printer, "group", profile->strings[counter->group]);
  hw_printer_string (self->printer, "name", profile->strings[counter->name]);
  hw_printer_string (self->printer, "description", profile->strings[counter->description]);
  hw_printer_int (self->printer, "count", series->readings->len);
  hw_printer_double (self->printer, "min", series->least);
  hw_printer_double (self->printer, "max", series->greatest);
  hw_printer_double (self->printer, "last", last);
  hw_printer_end (self->printer);
}

static void
print_counters (const HwReport *self)
{
  g_autoptr (GArray) all = hw_mark_counters_new (self->profile, self->query);
  g_autoptr (HwTextTable) table = hw_text_table_new ();
  guint n_shown = 0;

  hw_text_table_add_number_column (table, _ ("Readings"));
  hw_text_table_add_number_column (table, _ ("Least"));
  hw_text_table_add_number_column (table, _ ("Greatest"));
  hw_text_table_add_number_column (table, _ ("Last"));
  hw_text_table_add_text_column (table, _ ("Group"));
  hw_text_table_add_text_column (table, _ ("Counter"));
  hw_text_table_add_text_column (table, _ ("Description"));
  if (self->json)
    hw_printer_begin_array (self->printer, "counters");
  for (guint i = 0; i < all->len; i++) {
    const HwMarkCounter *counter = &self->profile->mark_counters[i];
    const HwCounterSeries *series = &g_array_index (all, HwCounterSeries, i);

    if (series->readings->len > 0 &&
        matches (self, counter->group, counter->name, counter->description)) {
      print_counter (self, table, counter, series);
      n_shown++;
    }
  }

  if (self->json) {
    hw_printer_end (self->printer);
  } else if (n_shown > 0) {
    hw_printer_blank (self->printer);
    hw_text_table_print (table, self->printer);
  }
}

gboolean
hw_report_marks (const HwReport *self, GError **error)
{
  if (!hw_query_check (self->query, self->profile, error))
    return FALSE;

  print_marks (self);
  print_counters (self);
  return TRUE;
}
