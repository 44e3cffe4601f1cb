#include "engine/model/hw-builder.h"

#include "engine/model/hw-column.h"
#include "engine/model/hw-index.h"

#include <string.h>

#define TEXT_BLOCK_SIZE 65536

struct _HwBuilder {
  HwInfo info;
  GObject *cache;

  GStringChunk *text;
  GBytes *text_owner; /* frees the text once the last snapshot has gone */
  HwColumn strings;
  HwIndex string_index;

  HwColumn tables[HW_N_TABLES];
  HwIndex indexes[HW_N_TABLES];

  HwColumn times, threads, stacks, types, waits, sizes;
  HwColumn weights[HW_MAX_METRICS];
};

typedef struct {
  const HwColumn *column;
  const guint8 *bytes;
  gsize offset;
  gsize length;
} Key;

static guint32
count_metrics (HwBuilder *self)
{
  return self->tables[HW_TABLE_METRICS].length;
}

static void
start_sample_column (HwBuilder *self, HwColumn *column, gsize row_size)
{
  hw_column_init (column, row_size);
  memset (hw_column_extend (column, self->times.length), 0, self->times.length * row_size);
}

HwBuilder *
hw_builder_new (void)
{
  HwBuilder *self = g_new0 (HwBuilder, 1);

  hw_info_init (&self->info);
  self->cache = g_object_new (G_TYPE_OBJECT, NULL);
  self->text = g_string_chunk_new (TEXT_BLOCK_SIZE);
  self->text_owner =
      g_bytes_new_with_free_func (self->text, 0, (GDestroyNotify) g_string_chunk_free, self->text);
  hw_column_init (&self->strings, sizeof (char *));
  hw_builder_add_string (self, "", 0);

  for (HwTable table = 0; table < HW_N_TABLES; table++)
    hw_column_init (&self->tables[table], hw_table_get_row_size (table));
  hw_column_init (&self->times, sizeof (gint64));
  hw_column_init (&self->threads, sizeof (guint32));
  hw_column_init (&self->stacks, sizeof (guint32));

  return self;
}

HwBuilder *
hw_builder_new_like (const HwProfile *profile)
{
  HwBuilder *self = hw_builder_new ();

  hw_info_clear (&self->info);
  hw_info_copy (&profile->info, &self->info);
  for (guint32 i = 1; i < profile->n_strings; i++)
    hw_builder_add_string (self, profile->strings[i], -1);
  return self;
}

void
hw_builder_free (HwBuilder *self)
{
  for (guint32 metric = 0; metric < count_metrics (self); metric++)
    hw_column_clear (&self->weights[metric]);
  hw_column_clear (&self->times);
  hw_column_clear (&self->threads);
  hw_column_clear (&self->stacks);
  hw_column_clear (&self->types);
  hw_column_clear (&self->waits);
  hw_column_clear (&self->sizes);
  for (HwTable table = 0; table < HW_N_TABLES; table++) {
    hw_column_clear (&self->tables[table]);
    hw_index_clear (&self->indexes[table]);
  }
  hw_column_clear (&self->strings);
  hw_index_clear (&self->string_index);
  g_bytes_unref (self->text_owner);
  g_object_unref (self->cache);
  hw_info_clear (&self->info);
  g_free (self);
}

HwProfile *
hw_builder_snapshot (HwBuilder *self)
{
  HwProfile *profile = g_atomic_rc_box_new0 (HwProfile);
  GPtrArray *blocks = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);

  profile->blocks = blocks;
  hw_info_copy (&self->info, &profile->info);
  profile->cache = g_object_ref (self->cache);
  g_ptr_array_add (blocks,
                   g_bytes_new_with_free_func (self->cache, 0, g_object_unref, self->cache));

  g_ptr_array_add (blocks, g_bytes_ref (self->text_owner));
  profile->strings = hw_column_share (&self->strings, blocks);
  profile->n_strings = self->strings.length;

#define SHARE_TABLE(id, member, Row)                                                               \
  profile->member = hw_column_share (&self->tables[HW_TABLE_##id], blocks);                        \
  profile->n_##member = self->tables[HW_TABLE_##id].length;
  HW_TABLES (SHARE_TABLE)

  profile->n_samples = self->times.length;
  profile->samples.time = hw_column_share (&self->times, blocks);
  profile->samples.thread = hw_column_share (&self->threads, blocks);
  profile->samples.stack = hw_column_share (&self->stacks, blocks);
  if (self->types.rows != NULL)
    profile->samples.type = hw_column_share (&self->types, blocks);
  if (self->waits.rows != NULL)
    profile->samples.wait = hw_column_share (&self->waits, blocks);
  if (self->sizes.rows != NULL)
    profile->samples.size = hw_column_share (&self->sizes, blocks);
  for (guint32 metric = 0; metric < profile->n_metrics; metric++)
    profile->samples.weights[metric] = hw_column_share (&self->weights[metric], blocks);

  return profile;
}

HwInfo *
hw_builder_get_info (HwBuilder *self)
{
  return &self->info;
}

static gboolean
match_string (gconstpointer data, guint32 row)
{
  const Key *key = data;
  const char *string = *(const char *const *) hw_column_get (key->column, row);

  return strnlen (string, key->length + 1) == key->length &&
         memcmp (string, key->bytes, key->length) == 0;
}

static HwString
find_string (HwBuilder *self, const char *text, gsize length, guint32 hash)
{
  Key key = { &self->strings, (const guint8 *) text, 0, length };

  return hw_index_find (&self->string_index, hash, match_string, &key);
}

static HwString
store_string (HwBuilder *self, const char *text, gssize length, gboolean reuse)
{
  g_autofree char *repaired = NULL;
  gsize size = length < 0 ? strlen (text) : (gsize) length;
  guint32 hash = hw_hash_bytes (text, size);
  HwString found = find_string (self, text, size, hash);

  if (found == HW_NONE && !g_utf8_validate_len (text, size, NULL)) {
    text = repaired = g_utf8_make_valid (text, (gssize) size);
    size = strlen (text);
    hash = hw_hash_bytes (text, size);
    found = find_string (self, text, size, hash);
  }
  if (found != HW_NONE && reuse)
    return found;

  if (found == HW_NONE)
    hw_index_add (&self->string_index, hash, self->strings.length);
  *(char **) hw_column_extend (&self->strings, 1) =
      g_string_chunk_insert_len (self->text, text, (gssize) size);
  return self->strings.length - 1;
}

HwString
hw_builder_intern_string (HwBuilder *self, const char *text, gssize length)
{
  return text != NULL ? store_string (self, text, length, TRUE) : 0;
}

HwString
hw_builder_add_string (HwBuilder *self, const char *text, gssize length)
{
  return store_string (self, text, length, FALSE);
}

const char *
hw_builder_get_string (HwBuilder *self, HwString string)
{
  g_assert (string < self->strings.length);

  return *(const char *const *) hw_column_get (&self->strings, string);
}

guint32
hw_builder_count_strings (HwBuilder *self)
{
  return self->strings.length;
}

guint32
hw_builder_add (HwBuilder *self, HwTable table, gconstpointer row)
{
  HwColumn *column = &self->tables[table];

  if (table == HW_TABLE_METRICS) {
    if (column->length == HW_MAX_METRICS)
      return HW_NONE;
    start_sample_column (self, &self->weights[column->length], sizeof (gint64));
  }
  memcpy (hw_column_extend (column, 1), row, column->row_size);
  return column->length - 1;
}

gpointer
hw_builder_extend (HwBuilder *self, HwTable table, guint32 n_rows)
{
  g_assert (table != HW_TABLE_METRICS);

  return hw_column_extend (&self->tables[table], n_rows);
}

void
hw_builder_copy_table (HwBuilder *self, const HwProfile *profile, HwTable table)
{
  guint32 n_rows;
  const guint8 *rows = hw_profile_get_table (profile, table, &n_rows);

  for (gsize i = 0; i < n_rows; i++)
    hw_builder_add (self, table, rows + i * hw_table_get_row_size (table));
}

guint32
hw_builder_count (HwBuilder *self, HwTable table)
{
  return self->tables[table].length;
}

gconstpointer
hw_builder_get (HwBuilder *self, HwTable table, guint32 row)
{
  g_assert (row < self->tables[table].length);

  return hw_column_get (&self->tables[table], row);
}

gpointer
hw_builder_edit (HwBuilder *self, HwTable table, guint32 row)
{
  return hw_column_edit (&self->tables[table], row);
}

static inline gboolean
match_row (gconstpointer data, guint32 row)
{
  const Key *key = data;
  const guint8 *candidate = hw_column_get (key->column, row);

  return memcmp (candidate + key->offset, key->bytes, key->length) == 0;
}

/* Two rows are the same thing when their bytes from @start up to @end are equal. */
static inline guint32
intern (HwBuilder *self, HwTable table, gconstpointer row, gsize start, gsize end)
{
  Key key = { &self->tables[table], (const guint8 *) row + start, start, end - start };
  guint32 hash = hw_hash_bytes (key.bytes, key.length);
  guint32 found = hw_index_find (&self->indexes[table], hash, match_row, &key);

  if (found == HW_NONE && (found = hw_builder_add (self, table, row)) != HW_NONE)
    hw_index_add (&self->indexes[table], hash, found);
  return found;
}

guint32
hw_builder_intern_module (HwBuilder *self, const HwModule *module)
{
  return intern (self, HW_TABLE_MODULES, module, 0, offsetof (HwModule, kind));
}

guint32
hw_builder_intern_file (HwBuilder *self, const char *path)
{
  HwSourceFile file = { .path = hw_builder_intern_string (self, path, -1) };

  if (file.path == 0)
    return HW_NONE;
  return intern (self, HW_TABLE_FILES, &file, 0, offsetof (HwSourceFile, digest));
}

guint32
hw_builder_intern_function (HwBuilder *self, const HwFunction *function)
{
  return intern (self, HW_TABLE_FUNCTIONS, function, 0, offsetof (HwFunction, line));
}

guint32
hw_builder_intern_location (HwBuilder *self, const HwLocation *location)
{
  return intern (self, HW_TABLE_LOCATIONS, location, 0, sizeof *location);
}

guint32
hw_builder_intern_frame (HwBuilder *self, const HwFrame *frame)
{
  return intern (self, HW_TABLE_FRAMES, frame, 0, sizeof *frame);
}

guint32
hw_builder_intern_named_frame (HwBuilder *self, const char *name, gssize length, guint32 module,
                               HwCodeKind kind)
{
  HwFunction function = {
    .name = hw_builder_intern_string (self, name, length),
    .module = module,
    .file = HW_NONE,
    .kind = kind,
  };
  HwLocation location = {
    .function = hw_builder_intern_function (self, &function),
    .file = HW_NONE,
    .caller = HW_NONE,
  };
  HwFrame frame = { .module = module, .location = hw_builder_intern_location (self, &location) };

  return hw_builder_intern_frame (self, &frame);
}

guint32
hw_builder_intern_stack (HwBuilder *self, guint32 parent, guint32 frame)
{
  return intern (self, HW_TABLE_STACKS, &(HwStack){ parent, frame }, 0, sizeof (HwStack));
}

guint32
hw_builder_intern_marker (HwBuilder *self, const char *name)
{
  guint32 frame = hw_builder_intern_named_frame (self, name, -1, HW_NONE, HW_CODE_MARKER);

  return hw_builder_intern_stack (self, HW_NONE, frame);
}

guint32
hw_builder_intern_metric (HwBuilder *self, const char *name, HwUnit unit)
{
  HwMetric metric = { .name = hw_builder_intern_string (self, name, -1), .unit = unit };

  return intern (self, HW_TABLE_METRICS, &metric, 0, offsetof (HwMetric, unit));
}

void
hw_builder_add_message (HwBuilder *self, HwMessageLevel level, gint64 time, const char *format, ...)
{
  g_autofree char *text = NULL;
  HwMessage message = { .time = time, .level = level };
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  message.text = hw_builder_intern_string (self, text, -1);
  intern (self, HW_TABLE_MESSAGES, &message, offsetof (HwMessage, level), sizeof message);
}

void
hw_builder_extend_samples (HwBuilder *self, guint32 n_samples, HwSampleRows *rows)
{
  rows->time = hw_column_extend (&self->times, n_samples);
  rows->thread = hw_column_extend (&self->threads, n_samples);
  rows->stack = hw_column_extend (&self->stacks, n_samples);
  rows->type = self->types.rows != NULL ? hw_column_extend (&self->types, n_samples) : NULL;
  rows->wait = self->waits.rows != NULL ? memset (hw_column_extend (&self->waits, n_samples), 0,
                                                  n_samples * sizeof *rows->wait)
                                        : NULL;
  rows->size = self->sizes.rows != NULL ? memset (hw_column_extend (&self->sizes, n_samples), 0,
                                                  n_samples * sizeof (guint32))
                                        : NULL;
  for (guint32 metric = 0; metric < count_metrics (self); metric++)
    rows->weights[metric] = hw_column_extend (&self->weights[metric], n_samples);
}

void
hw_builder_add_sample (HwBuilder *self, gint64 time, guint32 thread, guint32 stack, HwString type,
                       const gint64 *weights)
{
  guint32 n_metrics = count_metrics (self);
  HwSampleRows rows;

  if (type != 0)
    hw_builder_use_types (self);
  hw_builder_extend_samples (self, 1, &rows);

  *rows.time = time;
  *rows.thread = thread;
  *rows.stack = stack;
  if (rows.type != NULL)
    *rows.type = type;
  for (guint32 metric = 0; metric < n_metrics; metric++)
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the count has not changed */
    *rows.weights[metric] = weights[metric];
}

void
hw_builder_use_types (HwBuilder *self)
{
  if (self->types.rows == NULL)
    start_sample_column (self, &self->types, sizeof (HwString));
}

void
hw_builder_use_waits (HwBuilder *self)
{
  if (self->waits.rows == NULL)
    start_sample_column (self, &self->waits, sizeof (guint32));
}

void
hw_builder_set_wait (HwBuilder *self, HwWaitReason reason)
{
  hw_builder_use_waits (self);
  *(guint32 *) hw_column_edit (&self->waits, self->waits.length - 1) = reason;
}

void
hw_builder_use_sizes (HwBuilder *self)
{
  if (self->sizes.rows == NULL)
    start_sample_column (self, &self->sizes, sizeof (guint32));
}

void
hw_builder_set_size (HwBuilder *self, guint32 size)
{
  if (size == 0)
    return;
  hw_builder_use_sizes (self);
  *(guint32 *) hw_column_edit (&self->sizes, self->sizes.length - 1) = size;
}

guint32
hw_builder_count_samples (HwBuilder *self)
{
  return self->times.length;
}

gint64 *
hw_builder_edit_weights (HwBuilder *self, guint32 metric)
{
  g_return_val_if_fail (metric < count_metrics (self), NULL);

  return self->times.length > 0 ? hw_column_edit (&self->weights[metric], 0) : NULL;
}

void
hw_builder_shift_samples (HwBuilder *self, gint64 offset)
{
  gint64 *times = (gint64 *) self->times.rows;

  g_return_if_fail (self->times.n_shared == 0);

  for (guint32 i = 0; i < self->times.length; i++)
    times[i] += offset;
}
