#include "config.h"

#include "engine/formats/json/hw-cpuprofile.h"

#include "engine/base/hw-compare.h"
#include "engine/formats/hw-pairs.h"

#include <glib/gi18n.h>
#include <string.h>

#define MICROSECOND_EXPONENT 3
#define ROOT_NAME "(root)"
#define UNRESOLVED (HW_NONE - 1)

typedef struct {
  guint32 id;
  guint32 frame;
  guint32 n_hits;
} Node;

typedef struct {
  gint64 time;
  guint32 stack;
} Sample;

struct _HwCpuProfile {
  HwImport *import;
  HwBuilder *builder;
  GArray *nodes;
  GArray *links;   /* HwPair: the ids of a parent and a child */
  GArray *samples; /* guint32 ids */
  GArray *deltas;  /* gint64 */
  gint64 start, end;
  gboolean has_start;
  gboolean is_old; /* its `deltas` are the times themselves */
};

/* The nodes, by id. */
typedef struct {
  HwPairs ids;
  guint32 *parents, *frames, *stacks;
  gboolean has_gaps;
} Tree;

static void
clear_tree (Tree *tree)
{
  hw_pairs_clear (&tree->ids);
  g_free (tree->parents);
  g_free (tree->frames);
  g_free (tree->stacks);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Tree, clear_tree)

gboolean
hw_cpuprofile_sniff (const char *head, gsize length)
{
  return hw_json_sniff (head, FALSE, (const char *const[]){ "timeDeltas", NULL }) ||
         (hw_json_sniff (head, FALSE, (const char *const[]){ "nodes", NULL }) &&
          strstr (head, "\"callFrame\"") != NULL) ||
         (hw_json_sniff (head, FALSE, (const char *const[]){ "head", NULL }) &&
          strstr (head, "\"functionName\"") != NULL);
}

HwCpuProfile *
hw_cpuprofile_new (HwImport *import)
{
  HwCpuProfile *self = g_new0 (HwCpuProfile, 1);

  self->import = import;
  self->builder = hw_import_get_builder (import);
  self->nodes = g_array_new (FALSE, FALSE, sizeof (Node));
  self->links = g_array_new (FALSE, FALSE, sizeof (HwPair));
  self->samples = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->deltas = g_array_new (FALSE, FALSE, sizeof (gint64));
  return self;
}

void
hw_cpuprofile_free (HwCpuProfile *self)
{
  g_array_unref (self->nodes);
  g_array_unref (self->links);
  g_array_unref (self->samples);
  g_array_unref (self->deltas);
  g_free (self);
}

/* The script stands as the module, and a function without a name is called by its place, so that
 * different functions are not merged. */
static guint32
intern_frame (HwCpuProfile *self, HwString name, const char *url, guint32 line)
{
  g_autofree char *local = g_filename_from_uri (url, NULL, NULL);
  const char *path = local != NULL ? local : url, *slash = strrchr (path, '/');

  if (name == 0) {
    g_autofree char *label =
        path[0] != '\0'
            ? g_strdup_printf ("(anonymous %s:%u)", slash != NULL ? slash + 1 : path, line)
            : g_strdup ("(anonymous)");

    name = hw_builder_intern_string (self->builder, label, -1);
  }
  return hw_import_frame (self->import, name, hw_import_module (self->import, path, -1, NULL),
                          hw_builder_intern_file (self->builder, path), line);
}

typedef struct {
  HwString name, url;
  guint32 line; /* as in the file, or HW_NONE */
} CallFrame;

static void
read_frame_member (HwCpuProfile *self, HwJson *json, const char *key, CallFrame *frame)
{
  if (g_str_equal (key, "functionName"))
    frame->name = hw_builder_intern_string (self->builder, hw_json_take_text (json), -1);
  else if (g_str_equal (key, "url"))
    frame->url = hw_builder_intern_string (self->builder, hw_json_take_text (json), -1);
  else if (g_str_equal (key, "lineNumber"))
    frame->line = hw_json_take_index (json);
  else
    hw_json_skip (json);
}

static guint32
read_call_frame (HwCpuProfile *self, HwJson *json)
{
  gboolean is_object = hw_json_enter_object (json);
  CallFrame frame = { .line = HW_NONE };
  const char *key;

  while (is_object && (key = hw_json_next_key (json)) != NULL)
    read_frame_member (self, json, key, &frame);
  /* V8 counts from 0, and HW_NONE becomes 0. */
  return intern_frame (self, frame.name, hw_builder_get_string (self->builder, frame.url),
                       frame.line + 1);
}

/* A node of the older form, in which nodes hold their children and lines count from 1. */
typedef struct {
  Node node;
  CallFrame frame;
  guint first_child; /* among the ids that wait for their parent's, which may come last */
  gboolean in_children;
} Nest;

static void
close_nest (HwCpuProfile *self, Nest *nest, GArray *waiting)
{
  if (nest->node.id == HW_NONE)
    nest->node.id = G_MAXINT32 - self->nodes->len;
  nest->node.frame =
      intern_frame (self, nest->frame.name, hw_builder_get_string (self->builder, nest->frame.url),
                    nest->frame.line != HW_NONE ? nest->frame.line : 0);
  g_array_append_val (self->nodes, nest->node);

  for (guint i = nest->first_child; i < waiting->len; i++)
    g_array_append_vals (self->links,
                         &(HwPair){ nest->node.id, g_array_index (waiting, guint32, i) }, 1);
  g_array_append_val (g_array_set_size (waiting, nest->first_child), nest->node.id);
}

static void
read_head (HwCpuProfile *self, HwJson *json)
{
  g_autoptr (GArray) nests = g_array_new (FALSE, FALSE, sizeof (Nest));
  g_autoptr (GArray) waiting = g_array_new (FALSE, FALSE, sizeof (guint32));

  self->is_old = TRUE;
  if (hw_json_enter_object (json))
    g_array_append_vals (nests, &(Nest){ .node.id = HW_NONE }, 1);

  while (nests->len > 0) {
    Nest *nest = &g_array_index (nests, Nest, nests->len - 1);
    const char *key = nest->in_children ? NULL : hw_json_next_key (json);

    if (nest->in_children) {
      nest->in_children = hw_json_next_record (json, HW_IMPORT_DEFINITIONS);
      if (nest->in_children && hw_json_enter_object (json))
        g_array_append_vals (nests, &(Nest){ .node.id = HW_NONE, .first_child = waiting->len }, 1);
    } else if (key == NULL) {
      close_nest (self, nest, waiting);
      g_array_set_size (nests, nests->len - 1);
    } else if (g_str_equal (key, "children")) {
      nest->in_children = hw_json_enter_array (json);
    } else if (g_str_equal (key, "id")) {
      nest->node.id = hw_json_take_index (json);
    } else if (g_str_equal (key, "hitCount")) {
      nest->node.n_hits = hw_json_take_index (json);
    } else {
      read_frame_member (self, json, key, &nest->frame);
    }
  }
}

static void
read_node (HwCpuProfile *self, HwJson *json)
{
  Node node = { HW_NONE, HW_NONE, 0 };
  guint first_link = self->links->len;
  guint32 parent = HW_NONE;
  const char *key;

  if (!hw_json_enter_object (json))
    return;
  while ((key = hw_json_next_key (json)) != NULL) {
    if (g_str_equal (key, "id"))
      node.id = hw_json_take_index (json);
    else if (g_str_equal (key, "parent"))
      parent = hw_json_take_index (json);
    else if (g_str_equal (key, "hitCount"))
      node.n_hits = hw_json_take_index (json);
    else if (g_str_equal (key, "callFrame"))
      node.frame = read_call_frame (self, json);
    else if (!g_str_equal (key, "children"))
      hw_json_skip (json);
    else if (hw_json_enter_array (json))
      while (hw_json_next_record (json, HW_IMPORT_LINKS))
        g_array_append_vals (self->links, &(HwPair){ .second = hw_json_take_index (json) }, 1);
  }

  for (guint i = first_link; i < self->links->len; i++)
    g_array_index (self->links, HwPair, i).first = node.id;
  if (parent != HW_NONE)
    g_array_append_vals (self->links, &(HwPair){ parent, node.id }, 1);
  if (node.frame == HW_NONE)
    node.frame = hw_import_named_frame (self->import, "", 0);
  g_array_append_val (self->nodes, node);
}

static void
read_sample (HwCpuProfile *self, HwJson *json)
{
  g_array_append_vals (self->samples, &(guint32){ hw_json_take_index (json) }, 1);
}

static void
read_delta (HwCpuProfile *self, HwJson *json)
{
  gint64 delta = 0;

  if (!hw_json_take_scaled (json, MICROSECOND_EXPONENT, &delta))
    hw_import_fail (self->import, _ ("One of its “timeDeltas” is not a time."));
  g_array_append_val (self->deltas, delta);
}

static void
read_list (HwCpuProfile *self, HwJson *json, HwImportPart part,
           void (*read_item) (HwCpuProfile *self, HwJson *json))
{
  for (gboolean is_array = hw_json_enter_array (json);
       is_array && hw_json_next_record (json, part);)
    read_item (self, json);
}

/* A chunk of a trace may have them both in its profile and beside it. */
static void
read_times (HwCpuProfile *self, HwJson *json)
{
  guint n_earlier = self->deltas->len;

  read_list (self, json, HW_IMPORT_DETAILS, read_delta);
  if (n_earlier > 0 && self->deltas->len > n_earlier)
    g_array_remove_range (self->deltas, 0, n_earlier);
}

gboolean
hw_cpuprofile_read_member (HwCpuProfile *self, HwJson *json, const char *key)
{
  if (g_str_equal (key, "nodes")) {
    read_list (self, json, HW_IMPORT_DEFINITIONS, read_node);
  } else if (g_str_equal (key, "samples")) {
    read_list (self, json, HW_IMPORT_SAMPLES, read_sample);
  } else if (g_str_equal (key, "timeDeltas") || g_str_equal (key, "timestamps")) {
    read_times (self, json);
  } else if (g_str_equal (key, "head")) {
    read_head (self, json);
  } else if (g_str_equal (key, "startTime")) {
    self->has_start = hw_json_take_scaled (json, MICROSECOND_EXPONENT, &self->start);
  } else if (g_str_equal (key, "endTime")) {
    hw_json_take_scaled (json, MICROSECOND_EXPONENT, &self->end);
  } else {
    return FALSE;
  }
  return TRUE;
}

void
hw_cpuprofile_read (HwCpuProfile *self, HwJson *json)
{
  gboolean is_object = hw_json_enter_object (json);
  const char *key;

  while (is_object && (key = hw_json_next_key (json)) != NULL) {
    if (!hw_cpuprofile_read_member (self, json, key))
      hw_json_skip (json);
  }
}

static void
move_items (GArray *to, GArray *from)
{
  if (to != NULL)
    g_array_append_vals (to, from->data, from->len);
  g_array_set_size (from, 0);
}

void
hw_cpuprofile_absorb (HwCpuProfile *self, HwCpuProfile *piece)
{
  HwCpuProfile nowhere = { 0 };

  if (self == NULL)
    self = &nowhere;
  move_items (self->nodes, piece->nodes);
  move_items (self->links, piece->links);
  move_items (self->samples, piece->samples);
  move_items (self->deltas, piece->deltas);
  /* A chunk's own start does not move the samples before it. */
  if (piece->has_start && !self->has_start)
    self->start = piece->start;
  self->has_start |= piece->has_start;
  self->is_old |= piece->is_old;
  piece->has_start = piece->is_old = FALSE;
}

gboolean
hw_cpuprofile_has_data (HwCpuProfile *self)
{
  return self->samples->len > 0 || self->nodes->len > 0;
}

static void
build_tree (HwCpuProfile *self, Tree *tree)
{
  tree->parents = g_new (guint32, self->nodes->len + 1);
  tree->frames = g_new (guint32, self->nodes->len + 1);
  tree->stacks = g_new (guint32, self->nodes->len + 1);

  for (guint i = 0; i < self->nodes->len; i++) {
    const Node *node = &g_array_index (self->nodes, Node, i);
    guint32 row = hw_pairs_intern (&tree->ids, node->id, 0);

    tree->parents[row] = HW_NONE;
    tree->frames[row] = node->frame;
    tree->stacks[row] = UNRESOLVED;
  }
  for (guint i = 0; i < self->links->len; i++) {
    const HwPair *link = &g_array_index (self->links, HwPair, i);
    guint32 child = hw_pairs_find (&tree->ids, link->second, 0);

    if (child != HW_NONE)
      tree->parents[child] = hw_pairs_find (&tree->ids, link->first, 0);
  }
}

/* Returns HW_NONE for the root, which is no function, and for an id that is not there. */
static guint32
resolve (HwCpuProfile *self, Tree *tree, guint32 id)
{
  guint32 row = hw_pairs_find (&tree->ids, id, 0), stack, root;
  g_autoptr (GArray) trail = NULL;

  if (row == HW_NONE) {
    if (!tree->has_gaps)
      hw_import_warn (self->import,
                      _ ("Some samples refer to nodes that are missing, and show as unknown."));
    tree->has_gaps = TRUE;
    return HW_NONE;
  }
  if (tree->stacks[row] != UNRESOLVED)
    return tree->stacks[row];

  /* Marking the trail as it goes ends the walk even if the nodes form a cycle. */
  trail = g_array_new (FALSE, FALSE, sizeof (guint32));
  for (; row != HW_NONE && tree->stacks[row] == UNRESOLVED; row = tree->parents[row]) {
    tree->stacks[row] = HW_NONE;
    g_array_append_val (trail, row);
  }

  stack = row != HW_NONE ? tree->stacks[row] : HW_NONE;
  root = hw_import_named_frame (self->import, ROOT_NAME, -1);
  for (guint i = trail->len; i-- > 0;) {
    row = g_array_index (trail, guint32, i);
    if (tree->parents[row] != HW_NONE || tree->frames[row] != root)
      stack = tree->stacks[row] = hw_builder_intern_stack (self->builder, stack, tree->frames[row]);
  }
  return stack;
}

static int
compare_samples (gconstpointer a, gconstpointer b)
{
  const Sample *first = a, *second = b;

  return HW_COMPARE (first->time, second->time);
}

/* A delta can be negative, so the samples are sorted before each is given the time since the last.
 */
static void
add_timed (HwCpuProfile *self, Tree *tree, guint32 thread)
{
  guint32 cpu = hw_import_metric (self->import, "cpu", HW_UNIT_NANOSECONDS);
  guint32 count = hw_import_metric (self->import, "samples", HW_UNIT_COUNT);
  g_autoptr (GArray) samples =
      g_array_sized_new (FALSE, FALSE, sizeof (Sample), self->samples->len);
  gint64 before = hw_import_note_time (self->import, thread, self->start), time = before;

  for (guint i = 0; i < self->samples->len; i++) {
    if (__builtin_add_overflow (time, g_array_index (self->deltas, gint64, i), &time))
      time = G_MAXINT64;
    time = hw_import_note_time (self->import, thread, time);
    g_array_append_vals (
        samples, &(Sample){ time, resolve (self, tree, g_array_index (self->samples, guint32, i)) },
        1);
  }
  g_array_sort (samples, compare_samples);

  for (guint i = 0; i < samples->len; i++) {
    const Sample *sample = &g_array_index (samples, Sample, i);
    guint32 row = hw_import_sample (self->import, sample->time, thread, sample->stack);

    hw_import_weigh (self->import, row, cpu, (HwDecimal){ MAX (sample->time - before, 0) });
    hw_import_weigh (self->import, row, count, (HwDecimal){ 1 });
    before = sample->time;
  }
  if (self->end > before)
    hw_import_note_time (self->import, thread, self->end);
}

/* The older form's start and end are whole seconds in some writers, so its samples' times count. */
static void
subtract_times (HwCpuProfile *self)
{
  gint64 *times = (gint64 *) self->deltas->data;

  self->start = self->end = 0;
  for (guint i = self->deltas->len; i-- > 0;)
    times[i] = i > 0 ? (gint64) ((guint64) times[i] - (guint64) times[i - 1]) : 0;
  /* With a time for the end, each sample lasts until the next. */
  if (self->deltas->len == self->samples->len + 1)
    g_array_remove_index (self->deltas, 0);
}

static gboolean
is_hit (const Node *node)
{
  return node->n_hits != 0 && node->n_hits != HW_NONE;
}

static gboolean
has_hits (HwCpuProfile *self)
{
  for (guint i = 0; i < self->nodes->len; i++) {
    if (is_hit (&g_array_index (self->nodes, Node, i)))
      return TRUE;
  }
  return FALSE;
}

void
hw_cpuprofile_add_samples (HwCpuProfile *self, guint32 thread)
{
  g_auto (Tree) tree = { 0 };

  build_tree (self, &tree);
  if (self->is_old)
    subtract_times (self);

  /* Some writers add the time at which the last sample ends. */
  if (self->samples->len > self->deltas->len || self->samples->len + 1 < self->deltas->len)
    hw_import_fail (self->import, _ ("It has %u samples but %u “timeDeltas”."), self->samples->len,
                    self->deltas->len);
  else if (self->samples->len > 0)
    add_timed (self, &tree, thread);
  else if (has_hits (self))
    hw_import_warn (self->import,
                    _ ("A V8 profile in the trace has counts but no times, and was left out."));
}

/* A profile may list no times, or no samples either and only count each node's hits. */
static void
add_hits (HwCpuProfile *self, guint32 thread)
{
  guint32 count = hw_import_metric (self->import, "samples", HW_UNIT_COUNT);
  g_auto (Tree) tree = { 0 };

  build_tree (self, &tree);
  for (guint i = 0; i < self->samples->len; i++) {
    guint32 stack = resolve (self, &tree, g_array_index (self->samples, guint32, i));

    hw_import_weigh (self->import, hw_import_untimed_sample (self->import, thread, stack), count,
                     (HwDecimal){ 1 });
  }
  for (guint i = 0; i < self->nodes->len && self->samples->len == 0; i++) {
    const Node *node = &g_array_index (self->nodes, Node, i);

    if (is_hit (node))
      hw_import_weigh (
          self->import,
          hw_import_untimed_sample (self->import, thread, resolve (self, &tree, node->id)), count,
          (HwDecimal){ node->n_hits });
  }
}

HwProfile *
hw_cpuprofile_import (HwInput *input, GError **error)
{
  g_autoptr (HwImport) import = hw_import_new (input, "cpuprofile");
  g_autoptr (HwJson) json = hw_json_new (input, import);
  g_autoptr (HwCpuProfile) self = hw_cpuprofile_new (import);
  guint32 thread = hw_import_thread (import, 0, 0);

  hw_cpuprofile_read (self, json);
  hw_json_finish (json, FALSE);
  if (hw_import_has_failed (import))
    return hw_import_finish (import, error);

  if (self->samples->len > 0 && self->deltas->len > 0)
    hw_cpuprofile_add_samples (self, thread);
  else
    add_hits (self, thread);
  return hw_import_finish (import, error);
}
