#include "config.h"

#include "engine/formats/json/hw-speedscope.h"

#include "engine/formats/hw-pairs.h"
#include "engine/formats/hw-units.h"
#include "engine/formats/json/hw-json.h"

#include <glib/gi18n.h>
#include <string.h>

/* dotnet-trace ends every stack with this, to say what kind of time it was. */
#define DOTNET_LEAF "CPU_TIME"
/* How far down the stack a frame that closes out of order is looked for. */
#define MAX_DISORDER 256
#define MAX_EVENT_DECIMALS 6

/* Keys come in any order, so the frames, and a profile's unit, may be known only at the end. */
typedef struct {
  HwString name;
  HwScale scale;
  HwDecimal start, end;
  gboolean evented;
  GArray *nodes;   /* guint32: each sample's stack, or the stack after each event */
  GArray *numbers; /* HwDecimal: each sample's weight, or each event's place */
} Part;

typedef struct {
  HwImport *import;
  HwBuilder *builder;
  HwJson *json;
  GArray *frames; /* guint32: the builder's frame for each of the file's */
  HwPairs nodes;  /* a parent node and one of the file's frames */
  GArray *parts;
  guint32 *stacks; /* for each node */
  gboolean timed, repaired;
} Reader;

gboolean
hw_speedscope_sniff (const char *head, gsize length)
{
  return hw_json_sniff (head, FALSE, (const char *const[]){ "profiles", "shared", NULL });
}

static guint32
read_frame (Reader *self)
{
  guint32 file = HW_NONE, line = HW_NONE;
  gboolean is_object = hw_json_enter_object (self->json);
  HwString name = 0;
  const char *key;

  while (is_object && (key = hw_json_next_key (self->json)) != NULL) {
    if (g_str_equal (key, "name"))
      name = hw_builder_intern_string (self->builder, hw_json_take_text (self->json), -1);
    else if (g_str_equal (key, "file"))
      file = hw_builder_intern_file (self->builder, hw_json_take_text (self->json));
    else if (g_str_equal (key, "line"))
      line = hw_json_take_index (self->json);
    else
      hw_json_skip (self->json);
  }
  return hw_import_frame (self->import, name, HW_NONE, file, line != HW_NONE ? line : 0);
}

static void
read_shared (Reader *self)
{
  const char *key;

  while ((key = hw_json_next_key (self->json)) != NULL) {
    if (!g_str_equal (key, "frames"))
      hw_json_skip (self->json);
    else if (hw_json_enter_array (self->json))
      while (hw_json_next_record (self->json, HW_IMPORT_DEFINITIONS))
        g_array_append_vals (self->frames, &(guint32){ read_frame (self) }, 1);
  }
}

/* A failure ends the JSON within a block. */
static guint32
intern_node (Reader *self, guint32 parent, guint32 frame)
{
  guint32 node = hw_pairs_intern (&self->nodes, parent, frame);

  if (G_UNLIKELY (node >= HW_MAX_IMPORTED_STACKS))
    hw_import_refuse (self->import, HW_LIMIT_IMPORTED_STACKS);
  return node;
}

static void
read_samples (Reader *self, Part *part)
{
  while (hw_json_next_record (self->json, HW_IMPORT_SAMPLES)) {
    gboolean is_array = hw_json_enter_array (self->json);
    guint32 node = HW_NONE;

    while (is_array && hw_json_next_item (self->json))
      node = intern_node (self, node, hw_json_take_index (self->json));
    g_array_append_val (part->nodes, node);
  }
}

static void
read_weights (Reader *self, Part *part)
{
  while (hw_json_next_record (self->json, HW_IMPORT_DETAILS)) {
    HwDecimal weight = { 0 };

    if (!hw_json_take_number (self->json, &weight) && !hw_json_has_run_out (self->json))
      hw_import_fail (self->import, _ ("Weight %u of profile %u is not a number."),
                      part->numbers->len + 1, self->parts->len);
    g_array_append_val (part->numbers, weight);
  }
}

/* Returns the stack without @frame. Frames that were opened after it stay open. */
static guint32
close_frame (Reader *self, guint32 top, guint32 frame)
{
  guint32 above[MAX_DISORDER], node = top;
  guint n_above = 0;

  for (; node != HW_NONE && n_above < MAX_DISORDER && self->nodes.pairs[node].second != frame;
       node = self->nodes.pairs[node].first)
    above[n_above++] = self->nodes.pairs[node].second;

  self->repaired |= node == HW_NONE || n_above > 0;
  if (node == HW_NONE || n_above == MAX_DISORDER)
    return top;

  for (node = self->nodes.pairs[node].first; n_above > 0;)
    node = intern_node (self, node, above[--n_above]);
  return node;
}

static guint32
read_event (Reader *self, Part *part, guint32 node)
{
  gboolean is_object = hw_json_enter_object (self->json), has_place = FALSE;
  guint32 frame = HW_NONE;
  HwDecimal place = { 0 };
  const char *key;
  char type = '\0';

  while (is_object && (key = hw_json_next_key (self->json)) != NULL) {
    if (g_str_equal (key, "type"))
      type = hw_json_take_text (self->json)[0];
    else if (g_str_equal (key, "at"))
      has_place = hw_json_take_number (self->json, &place);
    else if (g_str_equal (key, "frame"))
      frame = hw_json_take_index (self->json);
    else
      hw_json_skip (self->json);
  }
  if ((!has_place || (type != 'O' && type != 'C')) && !hw_json_has_run_out (self->json))
    hw_import_fail (self->import, _ ("Event %u of profile %u lacks its “type” or its “at”."),
                    part->nodes->len + 1, self->parts->len);

  node = type == 'O' ? intern_node (self, node, frame) : close_frame (self, node, frame);
  g_array_append_val (part->nodes, node);
  g_array_append_val (part->numbers, place);
  return node;
}

static void
read_events (Reader *self, Part *part)
{
  part->evented = TRUE;
  for (guint32 node = HW_NONE; hw_json_next_record (self->json, HW_IMPORT_SAMPLES);)
    node = read_event (self, part, node);
}

static void
read_list (Reader *self, Part *part, void (*read) (Reader *self, Part *part))
{
  if (hw_json_enter_array (self->json))
    read (self, part);
}

static void
read_part (Reader *self, Part *part)
{
  const char *key;

  part->nodes = g_array_new (FALSE, FALSE, sizeof (guint32));
  part->numbers = g_array_new (FALSE, FALSE, sizeof (HwDecimal));
  if (!hw_json_enter_object (self->json))
    return;

  while ((key = hw_json_next_key (self->json)) != NULL) {
    if (g_str_equal (key, "name"))
      part->name = hw_builder_intern_string (self->builder, hw_json_take_text (self->json), -1);
    else if (g_str_equal (key, "unit"))
      part->scale = hw_scale_parse (hw_json_take_text (self->json));
    else if (g_str_equal (key, "startValue"))
      hw_json_take_number (self->json, &part->start);
    else if (g_str_equal (key, "endValue"))
      hw_json_take_number (self->json, &part->end);
    else if (g_str_equal (key, "samples"))
      read_list (self, part, read_samples);
    else if (g_str_equal (key, "weights"))
      read_list (self, part, read_weights);
    else if (g_str_equal (key, "events"))
      read_list (self, part, read_events);
    else
      hw_json_skip (self->json);
  }
}

static void
read_document (Reader *self)
{
  const char *key;

  hw_json_enter_object (self->json);
  while ((key = hw_json_next_key (self->json)) != NULL) {
    if (g_str_equal (key, "shared")) {
      if (hw_json_enter_object (self->json))
        read_shared (self);
    } else if (!g_str_equal (key, "profiles")) {
      hw_json_skip (self->json);
    } else if (hw_json_enter_array (self->json)) {
      for (guint i = self->parts->len; hw_json_next_item (self->json); i++) {
        if (i >= HW_MAX_IMPORTED_THREADS)
          hw_import_refuse (self->import, HW_LIMIT_IMPORTED_THREADS);
        read_part (self, &g_array_index (g_array_set_size (self->parts, i + 1), Part, i));
      }
    }
  }
  hw_json_finish (self->json, FALSE);
}

static void
intern_stacks (Reader *self)
{
  guint32 leaf = hw_import_named_frame (self->import, DOTNET_LEAF, -1);

  self->stacks = g_new (guint32, self->nodes.length + 1);
  for (guint32 i = 0; i < self->nodes.length; i++) {
    const HwPair *node = &self->nodes.pairs[i];
    guint32 parent = node->first != HW_NONE ? self->stacks[node->first] : HW_NONE, frame;

    if (node->second >= self->frames->len) {
      hw_import_fail (self->import, _ ("It refers to frame %d, but has only %u frames."),
                      (int) node->second, self->frames->len);
      return;
    }
    frame = g_array_index (self->frames, guint32, node->second);
    self->stacks[i] = frame == leaf && parent != HW_NONE
                          ? parent
                          : hw_builder_intern_stack (self->builder, parent, frame);
  }
}

/* A profile called "worker (4711)" is thread 4711. */
static guint32
add_thread (Reader *self, const Part *part, guint32 number)
{
  const char *name = hw_builder_get_string (self->builder, part->name);
  const char *bracket = g_strrstr (name, " (");
  guint32 n_threads = hw_builder_count (self->builder, HW_TABLE_THREADS), thread;
  char *end = NULL;
  guint64 tid = bracket != NULL ? g_ascii_strtoull (bracket + 2, &end, 10) : 0;
  gboolean has_id = tid > 0 && tid < G_MAXINT32 && g_str_equal (end, ")");

  for (tid = has_id ? tid : number;
       (thread = hw_import_thread (self->import, 0, tid)) < n_threads;) {
    has_id = FALSE;
    tid = MAX (tid + 1, (guint64) self->parts->len + number);
  }
  hw_import_name_thread (self->import, thread, name, has_id ? bracket - name : -1);
  return thread;
}

static void
add_sample (Reader *self, guint32 thread, guint32 node, gint64 time, guint32 metric,
            HwDecimal weight)
{
  guint32 stack = node != HW_NONE ? self->stacks[node] : HW_NONE;

  hw_import_weigh (self->import,
                   self->timed ? hw_import_sample (self->import, time, thread, stack)
                               : hw_import_untimed_sample (self->import, thread, stack),
                   metric, weight);
}

static gint64
scale (Reader *self, HwDecimal number, int shift)
{
  gint64 scaled = 0;

  if (!hw_decimal_scale (number, shift, &scaled) || scaled > G_MAXINT64 / 2 ||
      scaled < G_MININT64 / 2) {
    hw_import_fail (self->import, _ ("One of its numbers is too large."));
    return 0;
  }
  return scaled;
}

static void
add_sampled (Reader *self, const Part *part, guint32 thread, guint32 metric)
{
  gboolean is_time = part->scale.unit == HW_UNIT_NANOSECONDS;
  gint64 time = self->timed ? scale (self, part->start, part->scale.exponent) : 0;

  for (guint i = 0; i < part->nodes->len; i++) {
    HwDecimal weight = g_array_index (part->numbers, HwDecimal, i);
    guint32 node = g_array_index (part->nodes, guint32, i);

    weight.exponent += part->scale.exponent;
    if (is_time)
      weight = (HwDecimal){ scale (self, weight, 0) };
    if (self->timed)
      time = hw_import_note_time (self->import, thread, time) + MAX (weight.digits, 0);
    /* An empty stack is a pause. */
    if (node != HW_NONE)
      add_sample (self, thread, node, time, metric, weight);
  }
}

static void
add_evented (Reader *self, const Part *part, guint32 thread, guint32 metric)
{
  guint32 node = HW_NONE;
  gint64 before = 0;
  int decimals = 0;

  for (guint i = 0; i < part->numbers->len && part->scale.unit != HW_UNIT_NANOSECONDS; i++)
    decimals =
        CLAMP (-g_array_index (part->numbers, HwDecimal, i).exponent, decimals, MAX_EVENT_DECIMALS);

  for (guint i = 0; i < part->nodes->len || node != HW_NONE; i++) {
    gboolean is_event = i < part->nodes->len;
    gint64 now = scale (self, is_event ? g_array_index (part->numbers, HwDecimal, i) : part->end,
                        part->scale.exponent + decimals);

    if (!is_event || (i > 0 && now < before)) {
      self->repaired = TRUE;
      now = MAX (now, before);
    }
    if (self->timed)
      hw_import_note_time (self->import, thread, now);
    if (node != HW_NONE && now > before)
      add_sample (self, thread, node, now, metric, (HwDecimal){ now - before, -decimals });
    node = is_event ? g_array_index (part->nodes, guint32, i) : HW_NONE;
    before = now;
  }
}

static void
add_parts (Reader *self)
{
  static const char *const metric_names[HW_N_UNITS] = { "samples", "time", "bytes" };

  self->timed = TRUE;
  for (guint i = 0; i < self->parts->len; i++)
    self->timed &= g_array_index (self->parts, Part, i).scale.unit == HW_UNIT_NANOSECONDS;

  for (guint i = 0; i < self->parts->len && !hw_import_has_failed (self->import); i++) {
    const Part *part = &g_array_index (self->parts, Part, i);
    guint32 metric =
        hw_import_metric (self->import, metric_names[part->scale.unit], part->scale.unit);

    if (part->nodes->len != part->numbers->len)
      hw_import_fail (self->import, _ ("Profile %u has %u samples but %u weights."), i + 1,
                      part->nodes->len, part->numbers->len);
    else
      (part->evented ? add_evented : add_sampled) (self, part, add_thread (self, part, i + 1),
                                                   metric);
  }
}

static void
clear_part (gpointer data)
{
  Part *part = data;

  g_array_unref (part->nodes);
  g_array_unref (part->numbers);
}

HwProfile *
hw_speedscope_import (HwInput *input, GError **error)
{
  g_autoptr (HwImport) import = hw_import_new (input, "speedscope");
  g_autoptr (HwJson) json = hw_json_new (input, import);
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) parts = g_array_new (FALSE, TRUE, sizeof (Part));
  Reader self = { import, hw_import_get_builder (import), json, frames, .parts = parts };

  g_array_set_clear_func (parts, clear_part);
  read_document (&self);
  if (!hw_import_has_failed (import)) {
    intern_stacks (&self);
    add_parts (&self);
  }
  if (self.repaired)
    hw_import_warn (
        import,
        _ ("Some frames were closed out of order, or never opened or closed. They were repaired, so times near them may be a little off."));

  hw_pairs_clear (&self.nodes);
  g_free (self.stacks);
  return hw_import_finish (import, error);
}
