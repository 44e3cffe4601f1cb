#include "config.h"

#include "engine/formats/json/hw-trace-samples.h"

#include "engine/formats/hw-pairs.h"

#include <glib/gi18n.h>
#include <string.h>

#define UNRESOLVED (HW_NONE - 1)
/* In place of a parent, in the key of a node that has an id. */
#define BY_ID (HW_NONE - 1)

typedef struct {
  guint32 parent;
  guint32 frame; /* HW_NONE until it is defined */
  guint32 stack;
} Node;

typedef struct {
  gint64 time;
  HwDecimal weight;
  guint32 thread, node;
} Sample;

struct _HwTraceSamples {
  HwImport *import;
  HwBuilder *builder;
  HwBuilder *ids; /* only its strings */
  HwPairs keys;   /* of each node: BY_ID and an id, or else a parent and a frame */
  GArray *nodes, *samples;
  gboolean has_weights, has_gaps;
};

#define NODE(i) (&g_array_index (self->nodes, Node, i))

HwTraceSamples *
hw_trace_samples_new (HwImport *import)
{
  HwTraceSamples *self = g_new0 (HwTraceSamples, 1);

  self->import = import;
  self->builder = hw_import_get_builder (import);
  self->ids = hw_builder_new ();
  self->nodes = g_array_new (FALSE, FALSE, sizeof (Node));
  self->samples = g_array_new (FALSE, FALSE, sizeof (Sample));
  return self;
}

void
hw_trace_samples_free (HwTraceSamples *self)
{
  hw_builder_free (self->ids);
  hw_pairs_clear (&self->keys);
  g_array_unref (self->nodes);
  g_array_unref (self->samples);
  g_free (self);
}

static guint32
intern_node (HwTraceSamples *self, guint32 first, guint32 second)
{
  guint32 node = hw_pairs_intern (&self->keys, first, second);

  if (node == self->nodes->len) {
    hw_import_count (self->import, HW_IMPORT_DEFINITIONS, 1);
    g_array_append_vals (self->nodes, &(Node){ HW_NONE, HW_NONE, UNRESOLVED }, 1);
  }
  return node;
}

static guint32
find_node (HwTraceSamples *self, const char *id)
{
  gsize length = strlen (id);

  /* Some writers give every number a fraction. */
  length -= g_str_has_suffix (id, ".0") ? strlen (".0") : 0;
  if (length == 0)
    return HW_NONE;
  return intern_node (self, BY_ID, hw_builder_intern_string (self->ids, id, (gssize) length));
}

guint32
hw_trace_samples_take_reference (HwTraceSamples *self, HwJson *json)
{
  return find_node (self, hw_json_take_text (json));
}

/* The root comes first. */
guint32
hw_trace_samples_take_stack (HwTraceSamples *self, HwJson *json)
{
  guint32 parent = HW_NONE;

  for (gboolean is_array = hw_json_enter_array (json); is_array && hw_json_next_item (json);) {
    guint32 frame = hw_import_named_frame (self->import, hw_json_take_text (json), -1);
    guint32 node = intern_node (self, parent, frame);

    *NODE (node) = (Node){ parent, frame, UNRESOLVED };
    parent = node;
  }
  return parent;
}

/* A frame's category is its module. */
static void
read_frame (HwTraceSamples *self, HwJson *json, guint32 node)
{
  gboolean is_object = hw_json_enter_object (json);
  guint32 parent = HW_NONE, module = HW_NONE;
  HwString name = 0;
  const char *key;

  while (is_object && (key = hw_json_next_key (json)) != NULL) {
    if (g_str_equal (key, "name"))
      name = hw_builder_intern_string (self->builder, hw_json_take_text (json), -1);
    else if (g_str_equal (key, "category"))
      module = hw_import_module (self->import, hw_json_take_text (json), -1, NULL);
    else if (g_str_equal (key, "parent"))
      parent = hw_trace_samples_take_reference (self, json);
    else
      hw_json_skip (json);
  }
  if (node != HW_NONE)
    *NODE (node) =
        (Node){ parent, hw_import_frame (self->import, name, module, HW_NONE, 0), UNRESOLVED };
}

void
hw_trace_samples_read_frames (HwTraceSamples *self, HwJson *json)
{
  gboolean is_object = hw_json_enter_object (json);
  const char *id;

  while (is_object && (id = hw_json_next_key (json)) != NULL)
    read_frame (self, json, find_node (self, id));
}

void
hw_trace_samples_add (HwTraceSamples *self, guint32 thread, gint64 time, guint32 node,
                      HwDecimal weight)
{
  self->has_weights |= weight.digits != 1 || weight.exponent != 0;
  g_array_append_vals (self->samples, &(Sample){ time, weight, thread, node }, 1);
}

/* Marking the trail as it goes ends the walk even if the nodes form a cycle. */
static guint32
resolve (HwTraceSamples *self, guint32 node, GArray *trail)
{
  guint32 stack;

  for (; node != HW_NONE && NODE (node)->stack == UNRESOLVED; node = NODE (node)->parent) {
    NODE (node)->stack = HW_NONE;
    g_array_append_val (trail, node);
  }

  stack = node != HW_NONE ? NODE (node)->stack : HW_NONE;
  for (guint i = trail->len; i-- > 0;) {
    Node *row = NODE (g_array_index (trail, guint32, i));

    self->has_gaps |= row->frame == HW_NONE;
    stack = row->stack = hw_builder_intern_stack (
        self->builder, stack,
        row->frame != HW_NONE ? row->frame : hw_import_named_frame (self->import, "", 0));
  }
  g_array_set_size (trail, 0);
  return stack;
}

void
hw_trace_samples_finish (HwTraceSamples *self)
{
  g_autoptr (GArray) trail = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 weights, counts;

  if (self->samples->len == 0)
    return;

  weights = self->has_weights ? hw_import_metric (self->import, "weight", HW_UNIT_COUNT) : HW_NONE;
  counts = hw_import_metric (self->import, "samples", HW_UNIT_COUNT);
  for (guint i = 0; i < self->samples->len; i++) {
    const Sample *sample = &g_array_index (self->samples, Sample, i);
    guint32 row = hw_import_sample (self->import, sample->time, sample->thread,
                                    resolve (self, sample->node, trail));

    hw_import_weigh (self->import, row, weights, sample->weight);
    hw_import_weigh (self->import, row, counts, (HwDecimal){ 1 });
  }
  if (self->has_gaps)
    hw_import_warn (self->import,
                    _ ("Some samples refer to nodes that are missing, and show as unknown."));
}
