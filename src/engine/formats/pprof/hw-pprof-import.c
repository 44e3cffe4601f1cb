#include "config.h"

#include "engine/formats/pprof/hw-pprof.h"

#include "engine/base/hw-varint.h"
#include "engine/formats/hw-import.h"
#include "engine/formats/hw-pairs.h"
#include "engine/formats/hw-units.h"
#include "engine/formats/pprof/hw-pprof-messages.h"

#include <glib/gi18n.h>

#define MAX_FIELD_NUMBER 31
/* Unpacked, a message can take a hundred times its size. */
#define MAX_MESSAGE_SIZE (8U << 20)
#define MAX_TYPES 1024
#define SAMPLES_TO_RECOGNISE 100

typedef struct {
  guint64 number;
  gboolean is_block;
  guint64 value; /* or the block's length */
} Field;

/* The messages of one field, which are kept until the strings are known. */
typedef struct {
  GPtrArray *messages;
  HwPairs ids; /* in the same order */
} Table;

typedef struct {
  HwImport *import;
  HwBuilder *builder;
  Table tables[HW_PPROF_N_FIELDS];
  guint64 numbers[HW_PPROF_N_FIELDS];
  GArray *strings;  /* HwString */
  GArray *comments; /* guint64 */

  /* Samples are reduced to these as they are read. */
  HwPairs location_ids;
  HwPairs nodes; /* a parent node and one of the location ids */
  HwPairs label_values, labels;
  HwPairs label_lists; /* the rest of a list, and one of the labels */
  GArray *samples;     /* HwPair: a node and a list of labels */
  GArray *values;      /* gint64 */
  gsize n_values;      /* of each sample */
  gboolean has_other_labels;
} Reader;

static const ProtobufCMessageDescriptor *const descriptors[HW_PPROF_N_FIELDS] = {
  [HW_PPROF_SAMPLE_TYPE] = &hw_pprof_value_type_descriptor,
  [HW_PPROF_SAMPLE] = &hw_pprof_sample_descriptor,
  [HW_PPROF_MAPPING] = &hw_pprof_mapping_descriptor,
  [HW_PPROF_LOCATION] = &hw_pprof_location_descriptor,
  [HW_PPROF_FUNCTION] = &hw_pprof_function_descriptor,
  [HW_PPROF_PERIOD_TYPE] = &hw_pprof_value_type_descriptor,
};

static gboolean
take_field (HwVarints *cursor, Field *field)
{
  guint64 tag = hw_varints_take (cursor);
  guint wire = tag & ((1 << HW_PPROF_WIRE_BITS) - 1);

  *field =
      (Field){ tag >> HW_PPROF_WIRE_BITS, wire == HW_PPROF_WIRE_BLOCK, hw_varints_take (cursor) };
  return !cursor->failed && field->number > 0 && field->number <= MAX_FIELD_NUMBER &&
         (field->is_block || (wire == HW_PPROF_WIRE_NUMBER && field->number > HW_PPROF_STRING));
}

/* The format has no magic, so its fields must parse, and include a sample type or many samples. */
gboolean
hw_pprof_sniff (const char *head, gsize length)
{
  HwVarints cursor = { (const guint8 *) head, (const guint8 *) head + length };
  int n_samples = 0;
  Field field;

  while (take_field (&cursor, &field) && n_samples < SAMPLES_TO_RECOGNISE) {
    if (!field.is_block)
      continue;
    if (field.value > (guint64) (cursor.end - cursor.next))
      return FALSE;
    if (field.number == HW_PPROF_SAMPLE_TYPE)
      return field.value >= 2 && field.value <= 2 + 2 * HW_VARINT_MAX_SIZE &&
             cursor.next[0] == 1 << HW_PPROF_WIRE_BITS;
    n_samples += field.number == HW_PPROF_SAMPLE;
    cursor.next += field.value;
  }
  return n_samples == SAMPLES_TO_RECOGNISE;
}

static gboolean
keep_sample (Reader *self, const HwPprofSample *sample)
{
  HwPair kept = { HW_NONE, HW_NONE };

  if (!hw_import_count (self->import, HW_IMPORT_DETAILS, sample->n_labels) ||
      !hw_import_count (self->import, HW_IMPORT_VALUES, sample->n_location_ids + sample->n_values))
    return FALSE;

  for (gsize i = sample->n_location_ids; i-- > 0;)
    kept.first =
        hw_pairs_intern (&self->nodes, kept.first,
                         hw_pairs_intern_id (&self->location_ids, sample->location_ids[i]));
  if (self->nodes.length > HW_MAX_IMPORTED_STACKS) {
    hw_import_refuse (self->import, HW_LIMIT_IMPORTED_STACKS);
    return FALSE;
  }

  for (gsize i = 0; i < sample->n_labels; i++) {
    const HwPprofLabel *label = sample->labels[i];
    guint32 value =
        hw_pairs_intern (&self->label_values, (guint32) label->value_text, (guint32) label->number);

    kept.second =
        hw_pairs_intern (&self->label_lists, kept.second,
                         hw_pairs_intern (&self->labels, (guint32) label->key_text, value));
  }

  if (self->samples->len == 0)
    self->n_values = sample->n_values;
  g_array_append_val (self->samples, kept);
  g_array_append_vals (self->values, sample->values, sample->n_values);
  return sample->n_values == self->n_values;
}

static guint64
get_id (guint64 number, gconstpointer message, guint row)
{
  if (number == HW_PPROF_MAPPING)
    return ((const HwPprofMapping *) message)->id;
  if (number == HW_PPROF_LOCATION)
    return ((const HwPprofLocation *) message)->id;
  return number == HW_PPROF_FUNCTION ? ((const HwPprofFunction *) message)->id : row;
}

static void
free_message (gpointer message)
{
  protobuf_c_message_free_unpacked (message, NULL);
}

static gboolean
keep_message (Reader *self, guint64 number, const guint8 *bytes, gsize length)
{
  gpointer message = protobuf_c_message_unpack (descriptors[number], NULL, length, bytes);
  Table *table = &self->tables[number];
  gboolean sound;
  guint64 id;

  if (message == NULL)
    return FALSE;
  if (number == HW_PPROF_SAMPLE) {
    sound = keep_sample (self, message);
    free_message (message);
    return sound;
  }

  id = get_id (number, message, table->messages->len);
  g_ptr_array_add (table->messages, message);
  if (descriptors[number] == &hw_pprof_value_type_descriptor && id >= MAX_TYPES) {
    hw_import_fail (
        self->import,
        _ ("It has more sample types than the limit of %d. Check that it is not damaged."),
        MAX_TYPES);
    return FALSE;
  }
  return hw_pairs_intern_id (&table->ids, id) + 1 == table->messages->len;
}

static gboolean
keep_field (Reader *self, const Field *field, const guint8 *bytes)
{
  HwVarints packed = { bytes, bytes + (field->is_block ? field->value : 0) };

  if (!hw_import_count (
          self->import,
          field->number == HW_PPROF_SAMPLE ? HW_IMPORT_SAMPLES : HW_IMPORT_DEFINITIONS, 1))
    return FALSE;
  if (field->number >= HW_PPROF_N_FIELDS)
    return TRUE;

  if (field->number == HW_PPROF_COMMENT && !field->is_block) {
    g_array_append_val (self->comments, field->value);
  } else if (field->number == HW_PPROF_COMMENT) {
    while (packed.next < packed.end && hw_import_count (self->import, HW_IMPORT_DEFINITIONS, 1))
      g_array_append_vals (self->comments, &(guint64){ hw_varints_take (&packed) }, 1);
  } else if (!field->is_block) {
    self->numbers[field->number] = field->value;
  } else if (field->number == HW_PPROF_STRING) {
    HwString text =
        hw_builder_intern_string (self->builder, (const char *) bytes, (gssize) field->value);

    g_array_append_val (self->strings, text);
  } else if (descriptors[field->number] != NULL && field->value > MAX_MESSAGE_SIZE) {
    hw_import_fail (
        self->import,
        _ ("It has a record that is longer than the limit of %u MiB. Check that it is not damaged."),
        MAX_MESSAGE_SIZE >> 20);
    return FALSE;
  } else if (descriptors[field->number] != NULL) {
    return keep_message (self, field->number, bytes, field->value);
  }
  return TRUE;
}

/* Returns FALSE at the end, or after a fault. */
static gboolean
read_field (Reader *self, HwInput *input)
{
  gsize length, head_size, size;
  const guint8 *bytes =
      (const guint8 *) hw_input_peek (input, 2 * (gsize) HW_VARINT_MAX_SIZE, &length);
  HwVarints cursor = { bytes, bytes + length };
  Field field;

  if (length == 0)
    return FALSE;

  if (take_field (&cursor, &field) && (!field.is_block || field.value < G_MAXINT32)) {
    head_size = cursor.next - bytes;
    size = head_size + (field.is_block ? field.value : 0);
    bytes = (const guint8 *) hw_input_peek (input, size, &length);
    if (length >= size && keep_field (self, &field, bytes + head_size)) {
      hw_input_skip (input, size);
      return TRUE;
    }
  }
  hw_import_fail (self->import,
                  _ ("It is damaged or cut short at offset %lld. Get a new copy of it."),
                  (long long) hw_input_get_offset (input));
  return FALSE;
}

static HwString
get_string (Reader *self, guint64 number)
{
  if (number < self->strings->len)
    return g_array_index (self->strings, HwString, number);

  hw_import_fail (self->import,
                  _ ("It refers to string %llu, but has only %u. It may be cut short."),
                  (unsigned long long) number, self->strings->len);
  return 0;
}

static const char *
get_text (Reader *self, guint64 number)
{
  return hw_import_reuse_name (self->import, get_string (self, number));
}

static gconstpointer
find_message (Reader *self, HwPprofField field, guint64 id)
{
  guint32 row = hw_pairs_find_id (&self->tables[field].ids, id);

  if (row == HW_NONE && id != 0)
    hw_import_fail (self->import, _ ("It refers to %s %llu, which it does not define."),
                    descriptors[field]->short_name, (unsigned long long) id);
  return row != HW_NONE ? self->tables[field].messages->pdata[row] : NULL;
}

/* A line without a name is called by its place in its module. */
static guint32
intern_line (Reader *self, const HwPprofLine *line, const HwFrame *frame)
{
  const HwPprofFunction *given = find_message (self, HW_PPROF_FUNCTION, line->function_id);
  HwFunction function = { .module = frame->module, .file = HW_NONE };
  HwLocation location = { .line = CLAMP (line->line, 0, G_MAXINT32), .caller = frame->location };

  if (given != NULL) {
    function.name =
        get_string (self, given->name_text != 0 ? given->name_text : given->symbol_text);
    function.file = hw_builder_intern_file (self->builder, get_text (self, given->path_text));
    function.line = CLAMP (given->first_line, 0, G_MAXINT32);
  }
  if (function.name == 0) {
    const HwModule *module = frame->module != HW_NONE
                                 ? hw_builder_get (self->builder, HW_TABLE_MODULES, frame->module)
                                 : NULL;
    g_autofree char *name =
        g_strdup_printf ("%s%s0x%" G_GINT64_MODIFIER "x",
                         hw_import_reuse_name (self->import, module != NULL ? module->name : 0),
                         module != NULL ? "+" : "", frame->offset);

    function.name = hw_builder_intern_string (self->builder, name, -1);
  }

  function.kind = hw_import_guess_kind (self->import, function.name, function.module);
  location.function = hw_builder_intern_function (self->builder, &function);
  location.file = function.file;
  return hw_builder_intern_location (self->builder, &location);
}

static guint32
intern_location (Reader *self, const HwPair *id)
{
  const HwPprofLocation *location =
      find_message (self, HW_PPROF_LOCATION, (guint64) id->first << 32 | id->second);
  const HwPprofMapping *mapping;
  HwFrame frame = { 0, HW_NONE, HW_NONE };

  if (location == NULL)
    return hw_import_named_frame (self->import, "", 0);

  frame.offset = location->address;
  if ((mapping = find_message (self, HW_PPROF_MAPPING, location->mapping_id)) != NULL) {
    frame.module = hw_import_module (self->import, get_text (self, mapping->path_text), -1,
                                     get_text (self, mapping->build_id_text));
    if (frame.offset >= mapping->start && frame.offset != 0)
      frame.offset += mapping->file_offset - mapping->start;
  }

  for (gsize i = location->n_lines; i-- > 0;)
    frame.location = intern_line (self, location->lines[i], &frame);
  if (frame.location == HW_NONE)
    frame.location = intern_line (self, &(HwPprofLine) HW_PPROF_INIT (line), &frame);
  return hw_builder_intern_frame (self->builder, &frame);
}

/* Returns the stack of each node. */
static guint32 *
intern_stacks (Reader *self)
{
  g_autofree guint32 *frames = g_new0 (guint32, self->location_ids.length + 1);
  guint32 *stacks = g_new0 (guint32, self->nodes.length + 1);

  for (guint32 i = 0; i < self->location_ids.length && !hw_import_has_failed (self->import); i++)
    frames[i] = intern_location (self, &self->location_ids.pairs[i]);
  for (guint32 i = 0; i < self->nodes.length && !hw_import_has_failed (self->import); i++) {
    const HwPair *node = &self->nodes.pairs[i];

    stacks[i] = hw_builder_intern_stack (self->builder,
                                         node->first != HW_NONE ? stacks[node->first] : HW_NONE,
                                         frames[node->second]);
  }
  return stacks;
}

static gboolean
is_one_of (const char *key, const char *first, const char *second)
{
  return g_str_equal (key, first) || g_str_equal (key, second);
}

static void
leave_out_label (Reader *self, const char *key)
{
  if (!self->has_other_labels)
    hw_import_warn (
        self->import,
        _ ("Labels that name no process or thread, such as “%s”, were left out. Their samples were kept."),
        key);
  self->has_other_labels = TRUE;
}

static guint32
find_thread (Reader *self, guint32 list)
{
  const char *process_name = NULL, *thread_name = NULL;
  guint32 pid = 0, tid = 0, thread;

  for (; list != HW_NONE; list = self->label_lists.pairs[list].first) {
    const HwPair *label = &self->labels.pairs[self->label_lists.pairs[list].second];
    const HwPair *value = &self->label_values.pairs[label->second];
    const char *key = get_text (self, label->first), *text = get_text (self, value->first);
    guint32 number = text[0] != '\0' ? (guint32) g_ascii_strtoull (text, NULL, 10) : value->second;

    if (is_one_of (key, HW_PPROF_LABEL_PID, "process_id"))
      pid = number;
    else if (is_one_of (key, HW_PPROF_LABEL_TID, "thread_id"))
      tid = number;
    else if (is_one_of (key, HW_PPROF_LABEL_PROCESS, "process_name"))
      process_name = text;
    else if (is_one_of (key, HW_PPROF_LABEL_THREAD, "thread_name"))
      thread_name = text;
    else
      leave_out_label (self, key);
  }

  /* Threads that have only names are told apart by those. */
  if (tid == 0 && thread_name != NULL)
    tid = hw_builder_intern_string (self->builder, thread_name, -1);
  thread = hw_import_thread (self->import, pid, tid);
  if (thread_name != NULL)
    hw_import_name_thread (self->import, thread, thread_name, -1);
  if (process_name != NULL)
    hw_import_name_process (self->import, hw_import_process (self->import, pid), process_name, -1);
  return thread;
}

/* The default is given by its name's number among the strings. Without one it is the last. */
static guint
find_default_type (Reader *self)
{
  const GPtrArray *types = self->tables[HW_PPROF_SAMPLE_TYPE].messages;
  HwString wanted = get_string (self, self->numbers[HW_PPROF_DEFAULT_SAMPLE_TYPE]);

  for (guint i = 0; i < types->len && wanted != 0; i++) {
    if (get_string (self, ((const HwPprofValueType *) types->pdata[i])->type_text) == wanted)
      return i;
  }
  return types->len - 1;
}

typedef struct {
  guint32 metric;
  int exponent;
} Column;

/* Two types may differ only in their unit, and must not be added together. */
static Column
add_column (Reader *self, guint number)
{
  const HwPprofValueType *type = self->tables[HW_PPROF_SAMPLE_TYPE].messages->pdata[number];
  const char *name = get_text (self, type->type_text), *unit = get_text (self, type->unit_text);
  guint32 n_known = hw_builder_count (self->builder, HW_TABLE_METRICS);
  HwScale scale = hw_scale_parse (unit);
  guint32 metric = hw_import_metric (self->import, name[0] != '\0' ? name : "samples", scale.unit);

  if (metric < n_known) {
    g_autofree char *longer = g_strdup_printf ("%s-%u", name, number + 1);

    metric = hw_import_metric (self->import, longer, scale.unit);
  }
  return (Column){ metric, scale.exponent };
}

static void
add_samples (Reader *self)
{
  guint n_types = self->tables[HW_PPROF_SAMPLE_TYPE].messages->len,
        first = find_default_type (self);
  g_autofree Column *columns = g_new0 (Column, n_types + 1);
  g_autofree guint32 *stacks = intern_stacks (self);
  g_autofree guint32 *threads = g_new0 (guint32, self->label_lists.length + 1); /* each plus one */

  if (self->samples->len > 0 && (self->n_values != n_types || n_types == 0))
    hw_import_fail (self->import, _ ("Its samples have %u values, but it names %u."),
                    (guint) self->n_values, n_types);
  if (n_types == 0 || hw_import_has_failed (self->import))
    return;

  columns[first] = add_column (self, first);
  for (guint i = 0; i < n_types; i++)
    columns[i] = i != first ? add_column (self, i) : columns[i];

  for (guint i = 0; i < self->samples->len && !hw_import_has_failed (self->import); i++) {
    const HwPair *kept = &g_array_index (self->samples, HwPair, i);
    const gint64 *values = &g_array_index (self->values, gint64, i * self->n_values);
    guint32 *thread = &threads[(guint32) (kept->second + 1)], sample;

    if (*thread == 0)
      *thread = find_thread (self, kept->second) + 1;
    sample = hw_import_untimed_sample (self->import, *thread - 1,
                                       kept->first != HW_NONE ? stacks[kept->first] : HW_NONE);
    for (guint j = 0; j < n_types; j++)
      hw_import_weigh (self->import, sample, columns[j].metric,
                       (HwDecimal){ values[j], columns[j].exponent });
  }
}

static void
add_facts (Reader *self)
{
  const HwPprofValueType *period_type = find_message (self, HW_PPROF_PERIOD_TYPE, 0);
  HwScale scale =
      hw_scale_parse (period_type != NULL ? get_text (self, period_type->unit_text) : "");
  HwInfo *info = hw_builder_get_info (self->builder);

  info->started_at = MAX ((gint64) self->numbers[HW_PPROF_TIME], 0) / HW_PPROF_TIME_PER_MICROSECOND;
  info->duration = MAX ((gint64) self->numbers[HW_PPROF_DURATION], 0);
  if (scale.unit == HW_UNIT_NANOSECONDS)
    hw_decimal_scale ((HwDecimal){ MAX ((gint64) self->numbers[HW_PPROF_PERIOD], 0) },
                      scale.exponent, &info->interval);
  for (guint i = 0; i < self->comments->len; i++)
    hw_builder_add_message (self->builder, HW_MESSAGE_INFO, 0, "%s",
                            get_text (self, g_array_index (self->comments, guint64, i)));
}

HwProfile *
hw_pprof_import (HwInput *input, GError **error)
{
  g_autoptr (HwImport) import = hw_import_new (input, "pprof");
  g_autoptr (GArray) strings = g_array_new (FALSE, FALSE, sizeof (HwString));
  g_autoptr (GArray) comments = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (HwPair));
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (gint64));
  Reader self = {
    .import = import,
    .builder = hw_import_get_builder (import),
    .strings = strings,
    .comments = comments,
    .samples = samples,
    .values = values,
  };

  for (guint i = 0; i < HW_PPROF_N_FIELDS; i++)
    self.tables[i].messages = g_ptr_array_new_with_free_func (free_message);

  while (read_field (&self, input))
    continue;
  if (!hw_import_has_failed (import)) {
    add_samples (&self);
    add_facts (&self);
  }

  for (guint i = 0; i < HW_PPROF_N_FIELDS; i++) {
    g_ptr_array_unref (self.tables[i].messages);
    hw_pairs_clear (&self.tables[i].ids);
  }
  hw_pairs_clear (&self.location_ids);
  hw_pairs_clear (&self.nodes);
  hw_pairs_clear (&self.label_values);
  hw_pairs_clear (&self.labels);
  hw_pairs_clear (&self.label_lists);
  return hw_import_finish (import, error);
}
