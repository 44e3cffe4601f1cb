#include "engine/store/hw-encoder.h"

#include "engine/store/hw-info-codec.h"
#include "engine/store/hw-schema.h"

#define STRINGS_CHUNK_SIZE (1U << 20)
/* Old and new rows are compared this many at a time before they are compared one by one. */
#define COMPARED_ROWS 256

struct _HwEncoder {
  HwChunkWriter *chunks;
  GCancellable *cancellable;
  HwProgress progress;
  gpointer progress_data;
  double rows_done, rows_in_all;

  GByteArray *content;
  GArray *rows; /* guint32: the rising numbers of the rows in the next chunk */
  GByteArray *plain, *deltas;
};

typedef struct {
  const HwSchema *schema;
  HwColumnView now[HW_MAX_FIELDS], before[HW_MAX_FIELDS];
  guint32 n_rows, n_before;
} Table;

HwEncoder *
hw_encoder_new (GOutputStream *stream, HwProgress progress, gpointer data,
                GCancellable *cancellable)
{
  HwEncoder *self = g_new0 (HwEncoder, 1);

  self->chunks = hw_chunk_writer_new (stream);
  g_set_object (&self->cancellable, cancellable);
  self->progress = progress;
  self->progress_data = data;
  self->content = g_byte_array_new ();
  self->rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->plain = g_byte_array_new ();
  self->deltas = g_byte_array_new ();
  return self;
}

void
hw_encoder_free (HwEncoder *self)
{
  hw_chunk_writer_free (self->chunks);
  g_clear_object (&self->cancellable);
  g_byte_array_unref (self->content);
  g_array_unref (self->rows);
  g_byte_array_unref (self->plain);
  g_byte_array_unref (self->deltas);
  g_free (self);
}

/* Leaves the encoder ready for the next chunk, even after a failure. */
static gboolean
put_chunk (HwEncoder *self, const char *type, guint32 n_rows, GError **error)
{
  gboolean written =
      !g_cancellable_set_error_if_cancelled (self->cancellable, error) &&
      hw_chunk_writer_put (self->chunks, type, self->content, n_rows, self->cancellable, error);

  g_byte_array_set_size (self->content, 0);
  g_array_set_size (self->rows, 0);
  self->rows_done += n_rows;
  if (written && self->progress != NULL)
    self->progress (MIN (self->rows_done / self->rows_in_all, 1), self->progress_data);
  return written;
}

static gboolean
put_info (HwEncoder *self, const HwProfile *profile, const HwProfile *before, GError **error)
{
  HwInfo blank;

  hw_info_init (&blank);
  hw_info_encode (&profile->info, before != NULL ? &before->info : &blank, self->content);
  return self->content->len == 0 || put_chunk (self, HW_CHUNK_INFO, 0, error);
}

static gboolean
put_strings (HwEncoder *self, const HwProfile *profile, guint32 next, GError **error)
{
  while (next < profile->n_strings) {
    guint32 first = next;

    hw_varint_append (self->content, first);
    while (next < profile->n_strings && next - first < HW_CHUNK_MAX_ROWS &&
           self->content->len < STRINGS_CHUNK_SIZE) {
      const char *text = profile->strings[next++];

      g_byte_array_append (self->content, (const guint8 *) text, strlen (text) + 1);
    }
    if (!put_chunk (self, HW_CHUNK_STRINGS, next - first, error))
      return FALSE;
  }
  return TRUE;
}

static void
append_runs (HwEncoder *self)
{
  const guint32 *rows = &g_array_index (self->rows, guint32, 0);
  guint32 next = 0;

  hw_varint_append (self->content, self->rows->len);
  for (guint start = 0, end = 1; start < self->rows->len; start = end++) {
    while (end < self->rows->len && rows[end] == rows[end - 1] + 1)
      end++;
    hw_varint_append (self->content, rows[start] - next);
    hw_varint_append (self->content, end - start);
    next = rows[end - 1] + 1;
  }
}

/* Times and new indices are shorter as differences, sizes and old indices as they are. Coding both
 * ways costs little, and needs no guess about what a metric holds. */
static void
append_column (HwEncoder *self, guint number, const HwColumnView *column)
{
  guint8 *plain = g_byte_array_set_size (self->plain, self->rows->len * HW_VARINT_MAX_SIZE)->data;
  guint8 *delta = g_byte_array_set_size (self->deltas, self->plain->len)->data;
  guint64 previous = 0;
  gsize plain_size, delta_size;

  for (guint i = 0; i < self->rows->len; i++) {
    gint64 value = hw_column_view_get (column, g_array_index (self->rows, guint32, i));

    plain = hw_varint_put (plain, hw_zigzag (value));
    delta = hw_varint_put (delta, hw_zigzag ((gint64) (value - previous)));
    previous = value;
  }
  plain_size = plain - self->plain->data;
  delta_size = delta - self->deltas->data;

  hw_varint_append (self->content, number);
  hw_varint_append (self->content, delta_size < plain_size);
  hw_varint_append (self->content, MIN (plain_size, delta_size));
  g_byte_array_append (self->content, (delta_size < plain_size ? self->deltas : self->plain)->data,
                       MIN (plain_size, delta_size));
}

static gboolean
put_rows (HwEncoder *self, const Table *table, GError **error)
{
  if (self->rows->len == 0)
    return TRUE;

  append_runs (self);
  for (guint i = 0; i < table->schema->n_fields; i++) {
    if (table->now[i].values != NULL)
      append_column (self, i, &table->now[i]);
  }
  return put_chunk (self, table->schema->chunk_type, self->rows->len, error);
}

static gboolean
add_row (HwEncoder *self, const Table *table, guint32 row, GError **error)
{
  g_array_append_val (self->rows, row);
  return self->rows->len < HW_CHUNK_MAX_ROWS || put_rows (self, table, error);
}

/* A column that has not moved has no edits: the builder copies one before it changes a row. */
static gboolean
has_moved (const Table *table)
{
  for (guint i = 0; i < table->schema->n_fields; i++) {
    if (table->now[i].values != table->before[i].values)
      return TRUE;
  }
  return FALSE;
}

static gboolean
differs (const Table *table, guint32 first, guint32 n_rows)
{
  for (guint i = 0; i < table->schema->n_fields; i++) {
    const HwColumnView *now = &table->now[i], *before = &table->before[i];
    gsize start = first * now->stride;

    if (now->values == before->values)
      continue;
    if (before->values != NULL && memcmp (now->values + start, before->values + start,
                                          (n_rows - 1) * now->stride + now->field->size) == 0)
      continue;
    for (guint32 row = first; row < first + n_rows; row++) {
      if (hw_column_view_get (now, row) != hw_column_view_get (before, row))
        return TRUE;
    }
  }
  return FALSE;
}

static gboolean
add_edited_rows (HwEncoder *self, const Table *table, GError **error)
{
  for (guint32 first = 0, n_rows; first < table->n_before; first += n_rows) {
    n_rows = MIN (table->n_before - first, COMPARED_ROWS);
    if (!differs (table, first, n_rows))
      continue;
    for (guint32 row = first; row < first + n_rows; row++) {
      if (differs (table, row, 1) && !add_row (self, table, row, error))
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean
put_table (HwEncoder *self, guint number, const HwProfile *profile, const HwProfile *before,
           GError **error)
{
  Table table = { .schema = hw_schema_get (number) };

  table.n_rows = hw_schema_view (number, profile, table.now);
  table.n_before = hw_schema_view (number, before, table.before);
  g_assert (table.n_rows >= table.n_before);

  if (has_moved (&table) && !add_edited_rows (self, &table, error))
    return FALSE;
  for (guint32 row = table.n_before; row < table.n_rows; row++) {
    if (!add_row (self, &table, row, error))
      return FALSE;
  }
  return put_rows (self, &table, error);
}

gboolean
hw_encoder_put (HwEncoder *self, const HwProfile *profile, const HwProfile *before, GError **error)
{
  HwColumnView columns[HW_MAX_FIELDS];

  self->rows_done = 1; /* the empty string is never written */
  self->rows_in_all = profile->n_strings;
  for (guint table = 0; table < HW_N_SCHEMAS; table++)
    self->rows_in_all += hw_schema_view (table, profile, columns);

  if (!put_info (self, profile, before, error) ||
      !put_strings (self, profile, before != NULL ? before->n_strings : 1, error))
    return FALSE;
  for (guint table = 0; table < HW_N_SCHEMAS; table++) {
    if (!put_table (self, table, profile, before, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
hw_encoder_put_end (HwEncoder *self, GError **error)
{
  return put_chunk (self, HW_CHUNK_END, 0, error);
}
