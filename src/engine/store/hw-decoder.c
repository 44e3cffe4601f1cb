#include "config.h"

#include "engine/store/hw-decoder.h"

#include "engine/base/hw-compare.h"
#include "engine/model/hw-metrics.h"
#include "engine/store/hw-heap-check.h"
#include "engine/store/hw-info-codec.h"
#include "engine/store/hw-schema.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_TABLE_ROWS (G_MAXUINT32 - 2)
#define MAX_VIEW_BRACKETS 16384

struct _HwDecoder {
  HwBuilder *builder;
  guint64 magnitudes[HW_MAX_METRICS]; /* the sum of each metric's absolute weights */

  /* The chunk in hand. Its first n_edited rows exist already. */
  guint32 n_rows, n_edited;
  guint32 *rows;
  gboolean present[HW_MAX_FIELDS];
  gint64 *values[HW_MAX_FIELDS];
};

HwDecoder *
hw_decoder_new (HwBuilder *builder)
{
  HwDecoder *self = g_new0 (HwDecoder, 1);

  self->builder = builder;
  self->rows = g_new (guint32, HW_CHUNK_MAX_ROWS);
  return self;
}

void
hw_decoder_free (HwDecoder *self)
{
  for (guint i = 0; i < HW_MAX_FIELDS; i++)
    g_free (self->values[i]);
  g_free (self->rows);
  g_free (self);
}

static gboolean
apply_strings (HwDecoder *self, HwChunk *chunk)
{
  guint64 first = hw_varints_take (&chunk->content);
  const char *start = (const char *) chunk->content.next, *end = (const char *) chunk->content.end;
  gsize n_strings = 0;

  if (first != hw_builder_count_strings (self->builder) || start == end || end[-1] != '\0')
    return FALSE;
  for (const char *text = start; text < end; text += strlen (text) + 1)
    n_strings++;
  if (n_strings > chunk->max_rows || first + n_strings > MAX_TABLE_ROWS)
    return FALSE;

  for (const char *text = start; text < end; text += strlen (text) + 1)
    hw_builder_add_string (self->builder, text, -1);
  return TRUE;
}

/* Row numbers rise, and leave no gap after the @n_old rows that the table has. */
static gboolean
read_row_numbers (HwDecoder *self, HwChunk *chunk, guint32 n_old, guint32 most)
{
  guint64 n_rows = hw_varints_take (&chunk->content);
  guint64 next = 0;

  if (n_rows > chunk->max_rows)
    return FALSE;

  self->n_rows = self->n_edited = 0;
  while (self->n_rows < n_rows) {
    guint64 gap = hw_varints_take (&chunk->content);
    guint64 length = hw_varints_take (&chunk->content);

    if (length == 0 || length > n_rows - self->n_rows || gap > MAX (n_old, next) - next ||
        next + gap + length > most)
      return FALSE;
    for (next += gap; length > 0; length--, next++) {
      self->n_edited += next < n_old;
      self->rows[self->n_rows++] = next;
    }
  }
  return !chunk->content.failed;
}

static gint64 *
get_values (HwDecoder *self, guint column)
{
  if (self->values[column] == NULL)
    self->values[column] = g_new (gint64, HW_CHUNK_MAX_ROWS);
  return self->values[column];
}

static gboolean
read_values (gint64 *values, guint32 n_values, HwVarints block, gboolean as_deltas)
{
  guint64 base = 0;

  for (guint32 i = 0; i < n_values; i++) {
    values[i] = (gint64) (base + hw_unzigzag (hw_varints_take (&block)));
    base = as_deltas ? values[i] : 0;
  }
  return !block.failed && block.next == block.end;
}

/* Only the first @n_fields columns are known. One that the chunk lacks gets its default. */
static gboolean
read_columns (HwDecoder *self, HwVarints *content, const HwField *fields, guint n_fields)
{
  memset (self->present, 0, sizeof self->present);

  while (content->next < content->end) {
    guint64 column = hw_varints_take (content);
    guint64 coding = hw_varints_take (content);
    HwVarints block = hw_varints_take_block (content);

    if (block.failed)
      return FALSE;
    if (column >= n_fields || fields[column].kind == HW_FIELD_UNUSED)
      continue;
    if (coding > 1 || self->present[column] ||
        !read_values (get_values (self, column), self->n_rows, block, coding == 1))
      return FALSE;
    self->present[column] = TRUE;
  }

  for (guint i = 0; i < n_fields; i++) {
    if (!self->present[i] && fields[i].kind != HW_FIELD_UNUSED)
      memset (get_values (self, i), hw_field_may_be_none (&fields[i]) ? -1 : 0,
              self->n_rows * sizeof (gint64));
  }
  return TRUE;
}

static gboolean
check_column (HwDecoder *self, const HwField *field, const gint64 *values)
{
  gint64 least = hw_field_may_be_none (field) ? -1 : 0;
  gint64 most = G_MAXUINT32;

  switch (field->kind) {
  case HW_FIELD_UNUSED:
    return TRUE;
  case HW_FIELD_NUMBER:
    if (field->size == sizeof (gint64))
      return TRUE;
    break;
  case HW_FIELD_ENUM:
    break;
  case HW_FIELD_TIME:
    least = -HW_MAX_TIME;
    most = HW_MAX_TIME;
    break;
  case HW_FIELD_STRING:
    most = (gint64) hw_builder_count_strings (self->builder) - 1;
    break;
  case HW_FIELD_BELOW:
    most = (gint64) field->argument - 1;
    break;
  case HW_FIELD_ROW:
  case HW_FIELD_OPTIONAL_ROW:
    most = (gint64) hw_builder_count (self->builder, field->argument) - 1;
    break;
  case HW_FIELD_EARLIER_ROW:
    for (guint32 i = 0; i < self->n_rows; i++) {
      if (values[i] >= self->rows[i])
        return FALSE;
    }
    break;
  }

  for (guint32 i = 0; i < self->n_rows; i++) {
    if (values[i] < least || values[i] > most)
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_rows (HwDecoder *self, HwVarints *content, const HwField *fields, guint n_fields)
{
  if (!read_columns (self, content, fields, n_fields))
    return FALSE;
  for (guint i = 0; i < n_fields; i++) {
    if (!check_column (self, &fields[i], self->values[i]))
      return FALSE;
  }
  return TRUE;
}

static gboolean
apply_table (HwDecoder *self, HwTable table, HwChunk *chunk)
{
  const HwSchema *schema = hw_schema_get (table);
  g_autofree guint8 *blank = g_malloc0 (hw_table_get_row_size (table));

  if (!read_row_numbers (self, chunk, hw_builder_count (self->builder, table),
                         table == HW_TABLE_METRICS ? HW_MAX_METRICS : MAX_TABLE_ROWS) ||
      !read_rows (self, &chunk->content, schema->fields, schema->n_fields))
    return FALSE;

  for (guint32 i = 0; i < self->n_rows; i++) {
    guint8 *row;

    if (i >= self->n_edited)
      hw_builder_add (self->builder, table, blank);
    row = hw_builder_edit (self->builder, table, self->rows[i]);

    for (guint column = 0; column < schema->n_fields; column++) {
      const HwField *field = &schema->fields[column];
      guint32 narrow = (guint32) self->values[column][i];

      if (field->kind == HW_FIELD_ENUM && narrow >= field->argument)
        narrow = field->unknown;
      if (field->size == sizeof narrow)
        memcpy (row + field->offset, &narrow, sizeof narrow);
      else
        memcpy (row + field->offset, &self->values[column][i], sizeof (gint64));
    }
  }
  return TRUE;
}

static guint64
magnitude (gint64 weight)
{
  return weight < 0 ? -(guint64) weight : (guint64) weight;
}

/* If the absolute weights can be summed, so can any choice of them, and no query overflows. */
static gboolean
check_weights (HwDecoder *self, guint32 metric)
{
  const gint64 *weights = self->values[HW_SAMPLE_WEIGHT + metric];
  const gint64 *old = hw_builder_edit_weights (self->builder, metric);
  guint64 sum = self->magnitudes[metric];

  for (guint32 i = 0; i < self->n_edited; i++)
    sum -= magnitude (old[self->rows[i]]);
  for (guint32 i = 0; i < self->n_rows; i++) {
    sum += magnitude (weights[i]);
    if (sum > G_MAXINT64)
      return FALSE;
  }
  self->magnitudes[metric] = sum;
  return TRUE;
}

static void
copy_new_indices (HwDecoder *self, guint column, guint32 *indices)
{
  for (guint32 i = self->n_edited; indices != NULL && i < self->n_rows; i++)
    *indices++ = (guint32) self->values[column][i];
}

static gboolean
apply_samples (HwDecoder *self, HwChunk *chunk)
{
  guint32 n_metrics = hw_builder_count (self->builder, HW_TABLE_METRICS);
  HwSampleRows added;

  if (!read_row_numbers (self, chunk, hw_builder_count_samples (self->builder), MAX_TABLE_ROWS) ||
      !read_rows (self, &chunk->content, hw_schema_get (HW_SCHEMA_SAMPLES)->fields,
                  HW_SAMPLE_WEIGHT + n_metrics))
    return FALSE;
  for (guint32 metric = 0; metric < n_metrics; metric++) {
    if (!check_weights (self, metric))
      return FALSE;
  }

  if (self->present[HW_SAMPLE_TYPE])
    hw_builder_use_types (self->builder);
  if (self->present[HW_SAMPLE_WAIT])
    hw_builder_use_waits (self->builder);
  if (self->present[HW_SAMPLE_SIZE])
    hw_builder_use_sizes (self->builder);
  hw_builder_extend_samples (self->builder, self->n_rows - self->n_edited, &added);
  memcpy (added.time, self->values[HW_SAMPLE_TIME] + self->n_edited,
          (self->n_rows - self->n_edited) * sizeof (gint64));
  copy_new_indices (self, HW_SAMPLE_THREAD, added.thread);
  copy_new_indices (self, HW_SAMPLE_STACK, added.stack);
  copy_new_indices (self, HW_SAMPLE_TYPE, added.type);
  for (guint32 i = self->n_edited; added.wait != NULL && i < self->n_rows; i++)
    *added.wait++ = self->values[HW_SAMPLE_WAIT][i] < HW_N_WAIT_REASONS
                        ? (guint32) self->values[HW_SAMPLE_WAIT][i]
                        : HW_WAIT_OTHER;
  copy_new_indices (self, HW_SAMPLE_SIZE, added.size);

  /* Weights are all that can change in an earlier sample. */
  for (guint32 metric = 0; metric < n_metrics; metric++) {
    gint64 *weights = hw_builder_edit_weights (self->builder, metric);

    for (guint32 i = 0; i < self->n_rows; i++)
      weights[self->rows[i]] = self->values[HW_SAMPLE_WEIGHT + metric][i];
  }
  return TRUE;
}

gboolean
hw_decoder_apply (HwDecoder *self, HwChunk *chunk)
{
  if (g_str_equal (chunk->type, HW_CHUNK_INFO))
    return hw_info_decode (hw_builder_get_info (self->builder), &chunk->content);
  if (g_str_equal (chunk->type, HW_CHUNK_STRINGS))
    return apply_strings (self, chunk);

  for (guint table = 0; table < HW_N_SCHEMAS; table++) {
    if (g_str_equal (chunk->type, hw_schema_get (table)->chunk_type))
      return table == HW_SCHEMA_SAMPLES ? apply_samples (self, chunk)
                                        : apply_table (self, table, chunk);
  }
  return TRUE;
}

static int
compare_readings (gconstpointer a, gconstpointer b, gpointer data)
{
  const HwReading *first = a, *second = b;

  return HW_COMPARE (first->time, second->time);
}

static void
order_readings (HwBuilder *builder)
{
  guint32 n_readings = hw_builder_count (builder, HW_TABLE_READINGS);
  const HwReading *latest[HW_N_COUNTERS] = { 0 };

  for (guint32 i = 0; i < n_readings; i++) {
    const HwReading *reading = hw_builder_get (builder, HW_TABLE_READINGS, i);

    if (latest[reading->counter] != NULL && reading->time < latest[reading->counter]->time) {
      g_qsort_with_data (hw_builder_edit (builder, HW_TABLE_READINGS, 0), (int) n_readings,
                         sizeof *reading, compare_readings, NULL);
      return;
    }
    latest[reading->counter] = reading;
  }
}

static void
check_mark_readings (HwBuilder *builder)
{
  for (guint32 i = 0; i < hw_builder_count (builder, HW_TABLE_MARK_READINGS); i++) {
    HwMarkReading *reading = hw_builder_edit (builder, HW_TABLE_MARK_READINGS, i);

    if (!isfinite (reading->value))
      reading->value = 0;
  }
}

/* The window reads the view with a parser that recurses. */
static void
check_view (HwInfo *info)
{
  gsize n_brackets = 0;

  for (const char *c = info->view_state; c != NULL && *c != '\0'; c++)
    n_brackets += *c == '[' || *c == '{';
  if (n_brackets > MAX_VIEW_BRACKETS)
    g_clear_pointer (&info->view_state, g_free);
}

/* Takes @text. The session may have been saved with the same warning. */
static void
warn_once (HwBuilder *builder, char *text)
{
  HwMessage message = { 0, HW_MESSAGE_WARNING, hw_builder_intern_string (builder, text, -1) };
  gboolean is_new = TRUE;

  g_free (text);
  for (guint32 i = 0; i < hw_builder_count (builder, HW_TABLE_MESSAGES); i++) {
    const HwMessage *old = hw_builder_get (builder, HW_TABLE_MESSAGES, i);

    is_new &= old->text != message.text || old->level != message.level;
  }
  if (is_new)
    hw_builder_add (builder, HW_TABLE_MESSAGES, &message);
}

/* Only memory is ever given back. */
static void
check_signs (HwBuilder *builder)
{
  guint32 n_samples = hw_builder_count_samples (builder);

  for (guint32 metric = 0; metric < hw_builder_count (builder, HW_TABLE_METRICS); metric++) {
    const HwMetric *row = hw_builder_get (builder, HW_TABLE_METRICS, metric);
    const char *name = hw_builder_get_string (builder, row->name);
    const gint64 *weights = hw_builder_edit_weights (builder, metric);
    gint64 signs = 0;

    if (!hw_metric_type_find (name)->never_negative)
      continue;
    for (guint32 i = 0; i < n_samples; i++)
      signs |= weights[i];
    if (signs < 0)
      warn_once (builder,
                 g_strdup_printf (
                     _ ("Some “%s” weights are negative, and are taken off the totals."), name));
  }
}

void
hw_decoder_finish (HwDecoder *self)
{
  check_view (hw_builder_get_info (self->builder));
  check_signs (self->builder);
  hw_check_heap_snapshots (self->builder);
  order_readings (self->builder);
  check_mark_readings (self->builder);
  for (guint32 i = 0; i < hw_builder_count (self->builder, HW_TABLE_SPANS); i++) {
    HwSpan *span = hw_builder_edit (self->builder, HW_TABLE_SPANS, i);

    span->end = MAX (span->end, span->start);
  }
}
