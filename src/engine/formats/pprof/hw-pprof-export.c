#include "engine/formats/pprof/hw-pprof.h"

#include "engine/base/hw-varint.h"
#include "engine/formats/hw-limits.h"
#include "engine/formats/hw-output.h"
#include "engine/formats/hw-totals.h"
#include "engine/formats/hw-units.h"
#include "engine/formats/pprof/hw-pprof-messages.h"
#include "engine/model/hw-builder.h"

#include <string.h>

#define MAX_LABELS 4

/* An id is one more than a place in one of these lists, which hold only what the samples use. */
typedef struct {
  const HwProfile *profile;
  HwOutput output;
  HwBuilder *strings;
  HwPairs frames;
  HwPairs functions; /* with a file, since pprof's lines have none of their own */
  HwPairs modules;
} Writer;

static gint64
number_text (Writer *self, const char *text)
{
  return hw_builder_intern_string (self->strings, text, -1);
}

static gint64
number_string (Writer *self, HwString string)
{
  return number_text (self, self->profile->strings[string]);
}

static void
write_head (Writer *self, HwPprofField field, guint wire, guint64 value)
{
  guint8 head[2 * HW_VARINT_MAX_SIZE];
  guint8 *end = hw_varint_put (hw_varint_put (head, field << HW_PPROF_WIRE_BITS | wire), value);

  g_string_append_len (self->output.text, (const char *) head, end - head);
}

static void
write_message (Writer *self, HwPprofField field, const ProtobufCMessage *message)
{
  GString *text = self->output.text;
  gsize size = protobuf_c_message_get_packed_size (message);

  write_head (self, field, HW_PPROF_WIRE_BLOCK, size);
  g_string_set_size (text, text->len + size);
  protobuf_c_message_pack (message, (guint8 *) text->str + text->len - size);
}

static void
write_type (Writer *self, HwPprofField field, const HwMetric *metric)
{
  g_autofree char *unit = hw_scale_describe (metric);
  HwPprofValueType type = HW_PPROF_INIT (value_type);

  type.type_text = number_string (self, metric->name);
  type.unit_text = number_text (self, unit);
  write_message (self, field, &type.base);
}

/* Ids are written as text: pprof would add up, or give a unit to, a label that is a number. */
static void
add_labels (Writer *self, HwPprofSample *sample, HwPprofLabel *labels, guint32 row)
{
  const HwThread *thread = &self->profile->threads[row];
  const HwProcessInfo *process = &self->profile->processes[thread->process];
  g_autofree char *pid = g_strdup_printf ("%.0u", process->pid);
  g_autofree char *tid = g_strdup_printf ("%.0u", thread->tid);
  const char *pairs[MAX_LABELS][2] = {
    { HW_PPROF_LABEL_PID, pid },
    { HW_PPROF_LABEL_TID, tid },
    { HW_PPROF_LABEL_PROCESS, self->profile->strings[process->name] },
    { HW_PPROF_LABEL_THREAD, self->profile->strings[thread->name] },
  };

  for (gsize i = 0; i < MAX_LABELS; i++) {
    if (pairs[i][1][0] == '\0')
      continue;
    labels[i] = (HwPprofLabel) HW_PPROF_INIT (label);
    labels[i].key_text = number_text (self, pairs[i][0]);
    labels[i].value_text = number_text (self, pairs[i][1]);
    sample->labels[sample->n_labels++] = &labels[i];
  }
}

static void
write_samples (Writer *self, const HwTotals *totals)
{
  const HwProfile *profile = self->profile;
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (guint64));

  for (guint32 row = 0;
       row < totals->rows.length && hw_output_step (&self->output, row, totals->rows.length);
       row++) {
    HwPprofSample sample = HW_PPROF_INIT (sample);
    HwPprofLabel labels[MAX_LABELS], *label_list[MAX_LABELS];

    g_array_set_size (ids, 0);
    for (guint32 stack = totals->rows.pairs[row].second; stack != HW_NONE;
         stack = profile->stacks[stack].parent) {
      guint64 id = hw_pairs_intern (&self->frames, profile->stacks[stack].frame, 0) + 1;

      g_array_append_val (ids, id);
    }

    sample.n_location_ids = ids->len;
    sample.location_ids = &g_array_index (ids, guint64, 0);
    sample.n_values = profile->n_metrics;
    sample.values = (gint64 *) hw_totals_get (totals, row);
    sample.labels = label_list;
    add_labels (self, &sample, labels, totals->rows.pairs[row].first);
    write_message (self, HW_PPROF_SAMPLE, &sample.base);
  }
}

static void
write_location (Writer *self, guint32 number)
{
  const HwProfile *profile = self->profile;
  const HwFrame *frame = &profile->frames[self->frames.pairs[number].first];
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);
  HwPprofLocation location = HW_PPROF_INIT (location);
  guint32 module = frame->module;

  for (guint32 row = frame->location; row != HW_NONE; row = profile->locations[row].caller) {
    const HwLocation *place = &profile->locations[row];
    const HwFunction *function = &profile->functions[place->function];
    HwPprofLine *line = g_new (HwPprofLine, 1);

    *line = (HwPprofLine) HW_PPROF_INIT (line);
    line->function_id = 1 + hw_pairs_intern (&self->functions, place->function,
                                             place->file != HW_NONE ? place->file : function->file);
    line->line = place->line;
    g_ptr_array_add (lines, line);
    if (function->module != HW_NONE)
      module = function->module;
  }

  location.id = number + 1;
  location.mapping_id = module != HW_NONE ? hw_pairs_intern (&self->modules, module, 0) + 1 : 0;
  location.address = frame->offset;
  location.n_lines = lines->len;
  location.lines = (HwPprofLine **) lines->pdata;
  write_message (self, HW_PPROF_LOCATION, &location.base);
}

/* With no symbol name given, pprof leaves the name as it is. */
static void
write_function (Writer *self, guint32 number)
{
  const HwPair *pair = &self->functions.pairs[number];
  const HwFunction *row = &self->profile->functions[pair->first];
  HwPprofFunction function = HW_PPROF_INIT (function);

  function.id = number + 1;
  function.name_text = number_string (self, row->name);
  if (pair->second != HW_NONE)
    function.path_text = number_string (self, self->profile->files[pair->second].path);
  function.first_line = pair->second == row->file ? row->line : 0;
  write_message (self, HW_PPROF_FUNCTION, &function.base);
}

/* The flags tell readers not to look for the binary. */
static void
write_mapping (Writer *self, guint32 number)
{
  const HwModule *module = &self->profile->modules[self->modules.pairs[number].first];
  HwPprofMapping mapping = HW_PPROF_INIT (mapping);

  mapping.id = number + 1;
  mapping.limit = G_MAXUINT64;
  mapping.path_text = number_string (self, module->path != 0 ? module->path : module->name);
  mapping.build_id_text = number_string (self, module->build_id);
  mapping.has_functions = mapping.has_files = mapping.has_lines = mapping.has_inlined_frames = TRUE;
  write_message (self, HW_PPROF_MAPPING, &mapping.base);
}

static void
write_string (Writer *self, guint32 number)
{
  const char *text = hw_builder_get_string (self->strings, number);

  write_head (self, HW_PPROF_STRING, HW_PPROF_WIRE_BLOCK, strlen (text));
  g_string_append (self->output.text, text);
}

static void
write_all (Writer *self, guint32 n_items, void (*write_item) (Writer *self, guint32 number))
{
  for (guint32 i = 0; i < n_items && hw_output_step (&self->output, 1, 1); i++)
    write_item (self, i);
}

static void
write_facts (Writer *self)
{
  const HwProfile *profile = self->profile;
  const HwInfo *info = &profile->info;
  gboolean is_periodic = info->interval > 0 && profile->metrics[0].unit == HW_UNIT_NANOSECONDS;

  for (guint32 i = 0; i < profile->n_metrics; i++)
    write_type (self, HW_PPROF_SAMPLE_TYPE, &profile->metrics[i]);
  write_type (self, HW_PPROF_PERIOD_TYPE, &profile->metrics[0]);
  write_head (self, HW_PPROF_PERIOD, HW_PPROF_WIRE_NUMBER, is_periodic ? info->interval : 0);
  write_head (self, HW_PPROF_DEFAULT_SAMPLE_TYPE, HW_PPROF_WIRE_NUMBER,
              number_string (self, profile->metrics[0].name));
  write_head (self, HW_PPROF_TIME, HW_PPROF_WIRE_NUMBER,
              (guint64) info->started_at * HW_PPROF_TIME_PER_MICROSECOND);
  write_head (self, HW_PPROF_DURATION, HW_PPROF_WIRE_NUMBER, info->duration);

  for (guint32 i = 0; i < profile->n_messages; i++) {
    if (profile->messages[i].level == HW_MESSAGE_WARNING)
      write_head (self, HW_PPROF_COMMENT, HW_PPROF_WIRE_NUMBER,
                  number_string (self, profile->messages[i].text));
  }
}

static gboolean
check_size (const HwTotals *totals, GError **error)
{
  guint64 n_frames = 0;

  for (guint32 row = 0; row < totals->rows.length; row++)
    n_frames += totals->depths[totals->rows.pairs[row].second];
  return n_frames <= HW_MAX_EXPORTED_FRAMES || hw_limits_refuse (HW_LIMIT_EXPORTED_FRAMES, error);
}

gboolean
hw_pprof_export (const HwExport *job, GOutputStream *stream, GError **error)
{
  g_autoptr (HwTotals) totals = hw_totals_new (job, TRUE, error);
  g_autoptr (HwBuilder) strings = hw_builder_new ();
  g_autoptr (GZlibCompressor) gzip = NULL;
  g_autoptr (GOutputStream) compressed = NULL;
  Writer self = { .strings = strings };
  gboolean written;

  if (totals == NULL || !check_size (totals, error))
    return FALSE;

  gzip = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
  compressed = g_converter_output_stream_new (stream, G_CONVERTER (gzip));
  g_filter_output_stream_set_close_base_stream (G_FILTER_OUTPUT_STREAM (compressed), FALSE);
  self.profile = totals->profile;
  hw_output_init (&self.output, job, compressed);

  /* Each step adds to the lists of those after it. */
  write_facts (&self);
  write_samples (&self, totals);
  write_all (&self, self.frames.length, write_location);
  write_all (&self, self.functions.length, write_function);
  write_all (&self, self.modules.length, write_mapping);
  write_all (&self, hw_builder_count_strings (strings), write_string);
  written = hw_output_finish (&self.output, error) &&
            g_output_stream_close (compressed, job->cancellable, error);

  hw_output_clear (&self.output);
  hw_pairs_clear (&self.frames);
  hw_pairs_clear (&self.functions);
  hw_pairs_clear (&self.modules);
  return written;
}
