#include "engine/formats/folded/hw-folded.h"

#include "engine/formats/folded/hw-folded-line.h"
#include "engine/formats/hw-comparison.h"
#include "engine/formats/hw-import.h"

#include <string.h>

/* A title and warnings take no more lines than this. */
#define MAX_DOUBTFUL_LINES 100

typedef struct {
  HwFoldedLine stack; /* with the first weight, if there are two */
  HwDecimal weight;
} Row;

/* A line above the data that ends in a number but reads like a sentence. */
typedef struct {
  char *text;
  guint64 number;
} Doubtful;

/* One frame of the line before, which ended at @end. */
typedef struct {
  gsize end;
  guint32 stack;
} Level;

typedef struct {
  HwImport *import;
  HwBuilder *builder;
  guint32 thread, metric;
  guint32 earlier_metric; /* HW_NONE unless the lines have two weights */
  GString *previous;
  Level *levels;
  gsize n_levels, max_levels;
} Reader;

static gsize
count_common_bytes (const char *a, const char *b, gsize length)
{
  gsize i = 0;

  while (i + sizeof (guint64) <= length && memcmp (a + i, b + i, sizeof (guint64)) == 0)
    i += sizeof (guint64);
  while (i < length && a[i] == b[i])
    i++;
  return i;
}

/* Neighbouring lines mostly start alike, and those frames are not looked up again. */
static guint32
intern_names (Reader *self, const HwFoldedLine *line)
{
  const char *name = line->names, *end = name + line->length;
  gsize common =
      count_common_bytes (name, self->previous->str, MIN (line->length, self->previous->len));
  guint32 stack = HW_NONE;

  while (self->n_levels > 0 && self->levels[self->n_levels - 1].end + 1 >= common)
    self->n_levels--;
  if (self->n_levels > 0) {
    stack = self->levels[self->n_levels - 1].stack;
    name += self->levels[self->n_levels - 1].end + 1;
  }

  for (const char *name_end; name < end; name = name_end + 1) {
    name_end = hw_folded_find_name_end (name, end);
    if (name_end == name)
      continue;

    stack = hw_builder_intern_stack (self->builder, stack,
                                     hw_import_named_frame (self->import, name, name_end - name));
    if (self->n_levels == self->max_levels) {
      if (self->n_levels > HW_MAX_STACK_DEPTH) {
        hw_import_refuse (self->import, HW_LIMIT_STACK_DEPTH);
        break;
      }
      self->max_levels = self->max_levels * 2 + 1;
      self->levels = g_renew (Level, self->levels, self->max_levels);
    }
    self->levels[self->n_levels++] = (Level){ name_end - line->names, stack };
  }

  g_string_append_len (g_string_truncate (self->previous, common), line->names + common,
                       (gssize) (line->length - common));
  return stack;
}

static gboolean
split_row (Reader *self, const char *text, gsize length, Row *row)
{
  if (!hw_folded_line_split (text, length, &row->stack))
    return FALSE;
  row->weight = row->stack.weight;
  return self->earlier_metric == HW_NONE ||
         hw_folded_line_split (row->stack.names, row->stack.length, &row->stack);
}

static void
add_row (Reader *self, const Row *row)
{
  guint32 sample =
      hw_import_untimed_sample (self->import, self->thread, intern_names (self, &row->stack));

  hw_import_weigh (self->import, sample, self->metric, row->weight);
  hw_import_weigh (self->import, sample, self->earlier_metric, row->stack.weight);
}

/* Such a line is a stack after all if the data has a function of that name. */
static void
settle_doubtful (Reader *self, const GArray *doubtful)
{
  guint32 n_known = hw_builder_count_strings (self->builder);

  for (guint i = 0; i < doubtful->len; i++) {
    const Doubtful *entry = &g_array_index (doubtful, Doubtful, i);
    Row row;

    if (split_row (self, entry->text, strlen (entry->text), &row) &&
        hw_builder_intern_string (self->builder, row.stack.names, (gssize) row.stack.length) <
            n_known)
      add_row (self, &row);
    else
      hw_import_skip_line (self->import, entry->number, entry->text, strlen (entry->text));
    g_free (entry->text);
  }
}

static HwProfile *
read_rows (HwInput *input, gboolean is_comparison, GError **error)
{
  g_autoptr (HwImport) import =
      hw_import_new (input, is_comparison ? HW_COMPARISON_ORIGIN : "folded");
  guint32 metric =
      hw_import_metric (import, is_comparison ? HW_METRIC_AFTER : "samples", HW_UNIT_COUNT);
  g_autoptr (GArray) doubtful = g_array_new (FALSE, FALSE, sizeof (Doubtful));
  g_autoptr (GString) previous = g_string_new (NULL);
  Reader self = {
    .import = import,
    .builder = hw_import_get_builder (import),
    .thread = hw_import_thread (import, 0, 0),
    .metric = metric,
    .earlier_metric =
        is_comparison ? hw_import_metric (import, HW_METRIC_BEFORE, HW_UNIT_COUNT) : HW_NONE,
    .previous = previous,
  };
  gboolean above_data = TRUE;
  const char *text;
  gsize length;

  while ((text = hw_input_read_line (input, &length)) != NULL &&
         hw_import_count (import, HW_IMPORT_LINES, 1)) {
    Row row;

    if (length == 0)
      continue;
    if (!split_row (&self, text, length, &row)) {
      hw_import_skip_line (import, hw_input_get_line_number (input), text, length);
    } else if (above_data && doubtful->len < MAX_DOUBTFUL_LINES &&
               hw_folded_line_is_prose (&row.stack)) {
      Doubtful entry = { g_strndup (text, length), hw_input_get_line_number (input) };

      g_array_append_val (doubtful, entry);
    } else {
      above_data = FALSE;
      add_row (&self, &row);
    }
  }
  settle_doubtful (&self, doubtful);
  g_free (self.levels);

  return hw_import_finish (import, error);
}

HwProfile *
hw_folded_import (HwInput *input, GError **error)
{
  return read_rows (input, FALSE, error);
}

HwProfile *
hw_difffolded_import (HwInput *input, GError **error)
{
  return read_rows (input, TRUE, error);
}
