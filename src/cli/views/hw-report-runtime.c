/* The end of --view=events: single collections, what starved the pool, and the runtime's lanes. */
#include "config.h"

#include "cli/views/hw-report.h"
#include "engine/query/hw-event-facts.h"
#include "engine/query/hw-levels.h"
#include "engine/query/hw-starvation.h"

#include <glib/gi18n.h>

#define MAX_TEXT_COLLECTIONS 10

static const char *
get_name (const HwProfile *profile, guint32 function)
{
  return function != HW_NONE ? hw_item_get_name (profile, (HwItem){ HW_ITEM_FUNCTION, function })
                             : "";
}

static GArray *
list_matches (const HwReport *self, const char *category)
{
  const HwProfile *profile = self->profile;
  GArray *rows = hw_event_list_longest (profile, self->query, category);
  guint n_kept = 0;

  for (guint i = 0; i < rows->len && n_kept < self->limit; i++) {
    guint32 row = g_array_index (rows, guint32, i);

    if (self->search == NULL ||
        hw_search_matches (self->search, profile->strings[profile->spans[row].name]))
      g_array_index (rows, guint32, n_kept++) = row;
  }
  return g_array_set_size (rows, n_kept);
}

static void
print_size (HwPrinter *printer, const char *key, gint64 size)
{
  if (size > 0)
    hw_printer_int (printer, key, size);
  else
    hw_printer_string (printer, key, NULL);
}

static void
print_json_spans (const HwReport *self, const char *key, const char *category)
{
  const HwProfile *profile = self->profile;
  g_autoptr (GArray) rows = list_matches (self, category);

  hw_printer_begin_array (self->printer, key);
  for (guint i = 0; i < rows->len; i++) {
    const HwSpan *span = &profile->spans[g_array_index (rows, guint32, i)];
    g_autoptr (GArray) functions = hw_event_list_functions (profile, span->stack);

    hw_printer_begin_object (self->printer, NULL);
    hw_printer_string (self->printer, "name", profile->strings[span->name]);
    hw_printer_int (self->printer, "start_ns", span->start);
    hw_printer_int (self->printer, "duration_ns", span->end - span->start);
    if (g_str_equal (category, "gc")) {
      hw_printer_string (self->printer, "reason",
                         span->detail != 0 ? profile->strings[span->detail] : NULL);
      print_size (self->printer, "bytes_before", span->size_before);
      print_size (self->printer, "bytes_after", span->size_after);
    }
    hw_printer_begin_array (self->printer, "stack");
    for (guint f = functions->len; f-- > 0;)
      hw_printer_string (self->printer, NULL,
                         get_name (profile, g_array_index (functions, guint32, f)));
    hw_printer_end (self->printer);
    hw_printer_end (self->printer);
  }
  hw_printer_end (self->printer);
}

static gboolean
is_reading_of (const HwReport *self, const HwReading *reading, const HwLevel *level)
{
  return reading->counter == level->counter && hw_query_covers (self->query, reading->time);
}

/* Returns -1 if there is no reading, or the level is none of the runtime's. */
static gint64
find_peak (const HwReport *self, const HwLevel *level)
{
  gint64 peak = -1;

  for (guint32 i = 0; level->is_runtime && i < self->profile->n_readings; i++) {
    if (is_reading_of (self, &self->profile->readings[i], level))
      peak = MAX (peak, self->profile->readings[i].value);
  }
  return peak;
}

static void
print_json_lane (const HwReport *self, const HwLevel *level, gint64 peak)
{
  hw_printer_begin_object (self->printer, NULL);
  hw_printer_string (self->printer, "name", level->name);
  hw_printer_int (self->printer, "peak", peak);
  hw_printer_begin_array (self->printer, "readings");
  for (guint32 i = 0; i < self->profile->n_readings; i++) {
    const HwReading *reading = &self->profile->readings[i];

    if (!is_reading_of (self, reading, level))
      continue;
    hw_printer_begin_object (self->printer, NULL);
    hw_printer_int (self->printer, "time_ns", reading->time);
    hw_printer_int (self->printer, "value", reading->value);
    hw_printer_end (self->printer);
  }
  hw_printer_end (self->printer);
  hw_printer_end (self->printer);
}

static void
print_json (const HwReport *self)
{
  print_json_spans (self, "collections", "gc");
  print_json_spans (self, "starvations", "pool");
  hw_printer_begin_array (self->printer, "lanes");
  for (const HwLevel *level = hw_levels; level->name != NULL; level++) {
    gint64 peak = find_peak (self, level);

    if (peak >= 0)
      print_json_lane (self, level, peak);
  }
  hw_printer_end (self->printer);
}

static void
add_size (HwTextTable *table, gint64 size)
{
  hw_text_table_take (table, size > 0 ? hw_text_bytes (size, HW_TEXT_PLAIN) : g_strdup ("-"));
}

static void
print_collections (const HwReport *self)
{
  const HwProfile *profile = self->profile;
  g_autoptr (GArray) rows = list_matches (self, "gc");
  g_autoptr (HwTextTable) table = hw_text_table_new ();

  if (rows->len == 0)
    return;

  hw_text_table_add_number_column (table, _ ("At"));
  hw_text_table_add_number_column (table, _ ("Pause"));
  hw_text_table_add_number_column (table, _ ("Heap before"));
  hw_text_table_add_number_column (table, _ ("After"));
  hw_text_table_add_text_column (table, _ ("Longest collections"));
  hw_text_table_add_text_column (table, _ ("Reason"));
  hw_text_table_add_text_column (table, _ ("Triggered in"));
  for (guint i = 0;
       i < MIN (rows->len, self->limit < G_MAXUINT32 ? self->limit : MAX_TEXT_COLLECTIONS); i++) {
    const HwSpan *span = &profile->spans[g_array_index (rows, guint32, i)];

    hw_text_table_take (table, hw_text_duration (span->start, HW_TEXT_PLAIN));
    hw_text_table_take (table, hw_text_duration (span->end - span->start, HW_TEXT_PLAIN));
    add_size (table, span->size_before);
    add_size (table, span->size_after);
    hw_text_table_add (table, profile->strings[span->name]);
    hw_text_table_add (table, profile->strings[span->detail]);
    hw_text_table_add_name (table, "",
                            get_name (profile, hw_event_find_cause (profile, span->stack)), "");
  }
  hw_printer_blank (self->printer);
  hw_text_table_print (table, self->printer);
}

static void
print_lanes (const HwReport *self)
{
  g_autoptr (HwTextTable) table = hw_text_table_new ();
  gboolean has_lane = FALSE;

  hw_text_table_add_number_column (table, _ ("Peak"));
  hw_text_table_add_text_column (table, _ ("Lane"));
  for (const HwLevel *level = hw_levels; level->name != NULL; level++) {
    gint64 peak = find_peak (self, level);

    if (peak < 0)
      continue;
    hw_text_table_take (table, hw_level_dup_value (level, peak, HW_TEXT_PLAIN));
    hw_text_table_add (table, _ (level->title));
    has_lane = TRUE;
  }
  if (has_lane) {
    hw_printer_blank (self->printer);
    hw_text_table_print (table, self->printer);
  }
}

static void
print_starvation (const HwReport *self)
{
  const HwProfile *profile = self->profile;
  g_autoptr (GArray) rows = list_matches (self, "pool");
  g_autoptr (GPtrArray) findings = hw_findings_new ();
  g_autoptr (GArray) functions = NULL;

  if (rows->len == 0)
    return;

  hw_starvation_find (profile, self->query, findings);
  hw_printer_blank (self->printer);
  for (guint i = 0; i < findings->len; i++)
    hw_printer_line (self->printer, "%s", ((HwFinding *) findings->pdata[i])->text);
  hw_printer_line (self->printer, "%s",
                   _ ("In the longest starvation, the pool’s threads were blocked here:"));
  functions =
      hw_event_list_functions (profile, profile->spans[g_array_index (rows, guint32, 0)].stack);
  for (guint i = 0; i < functions->len; i++) {
    g_autofree char *name = hw_printer_fit_name (
        self->printer, get_name (profile, g_array_index (functions, guint32, i)), 2);

    hw_printer_line (self->printer, "  %s", name);
  }
}

void
hw_report_print_runtime (const HwReport *self)
{
  if (self->json) {
    print_json (self);
    return;
  }
  print_collections (self);
  print_lanes (self);
  print_starvation (self);
}
