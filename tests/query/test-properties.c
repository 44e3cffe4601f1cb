/* Holds the results against a naive reference, which spells out each sample's stack, on random
 * profiles with inlining, recursion and negative weights. */
#include "engine/query/hw-apply.h"
#include "engine/query/hw-callers.h"
#include "engine/query/hw-coverage.h"
#include "engine/query/hw-diff.h"
#include "engine/query/hw-exact.h"
#include "engine/query/hw-flame-chart.h"
#include "engine/query/hw-function-list.h"
#include "engine/query/hw-line-costs.h"
#include "engine/query/hw-timeline.h"
#include "engine/query/hw-type-list.h"
#include "support/hw-test-profile.h"

/* A function is a letter, and a stack a word. Module 0 has a to c, 1 has d to f, and 2 has g and h.
 * "S" is HW_NAME_SYSTEM, and a thread is a digit. */
#define LETTERS "abcdefgh"
#define N_THREADS 3
#define N_SAMPLES 60
#define PICK(n) g_rand_int_range (random, 0, (n))

static const HwCodeKind kinds[] = { HW_CODE_OWN, HW_CODE_LIBRARY, HW_CODE_MANAGED };

enum {
  CPU,
  CALLS,
  BYTES,
  ALLOCATIONS
};

/* Types are named as the modules are. */
static HwProfile *
make_profile (GRand *random, const char *mode)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  guint32 file = hw_builder_intern_file (builder, "all.c");

  hw_builder_get_info (builder)->mode = g_strdup (mode);
  hw_builder_intern_metric (builder, "cpu", HW_UNIT_NANOSECONDS);
  hw_builder_intern_metric (builder, "calls", HW_UNIT_COUNT);
  hw_builder_intern_metric (builder, "bytes", HW_UNIT_BYTES);
  hw_builder_intern_metric (builder, "allocations", HW_UNIT_COUNT);
  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 1 });
  for (guint32 i = 0; i < 3; i++) {
    HwString name = hw_builder_intern_string (builder, &"012"[i], 1);

    hw_builder_add (builder, HW_TABLE_MODULES, &(HwModule){ name, .kind = kinds[i] });
    hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ .end = -1, .name = name });
  }
  /* Every function has two rows, and all its code is on one line. */
  for (guint32 i = 0; i < 16; i++) {
    HwString name = hw_builder_add_string (builder, &LETTERS[i % 8], 1);

    hw_builder_add (builder, HW_TABLE_FUNCTIONS,
                    &(HwFunction){ name, 0, i % 8 / 3, file, 1, kinds[i % 8 / 3] });
  }
  for (guint32 i = 0; i < 20; i++) {
    guint32 function = PICK (16);
    guint32 caller = i > 0 && PICK (4) == 0 ? (guint32) PICK (i) : HW_NONE;

    hw_builder_add (builder, HW_TABLE_LOCATIONS,
                    &(HwLocation){ function, file, function % 8 + 1, caller });
    hw_builder_add (builder, HW_TABLE_FRAMES, &(HwFrame){ i, HW_NONE, i });
  }
  for (int i = 0; i < 40; i++)
    hw_builder_add (builder, HW_TABLE_STACKS,
                    &(HwStack){ i > 0 && PICK (9) > 0 ? (guint32) PICK (i) : HW_NONE, PICK (20) });
  for (int i = 0; i < N_SAMPLES; i++)
    hw_builder_add_sample (builder, 1 + PICK (20) * 50, PICK (N_THREADS), PICK (40),
                           hw_builder_intern_string (builder, &"012"[i % 3], PICK (5) > 0),
                           (gint64[]){ PICK (50) - 10, PICK (3), PICK (99), 1 + PICK (9) });
  return hw_builder_snapshot (builder);
}

static HwQuery *
make_query (GRand *random)
{
  HwQuery *query = hw_query_new ();

  if (PICK (2)) {
    query->from = PICK (400);
    query->to = 400 + PICK (600);
  }
  for (int n = PICK (3); n > 0; n--)
    g_array_append_vals (query->threads, &(guint32){ PICK (N_THREADS) }, 1);
  query->invert = PICK (2);
  query->group = PICK (2) ? HW_GROUP_THREAD : HW_GROUP_NONE;

  for (int n = PICK (4); n > 0; n--) {
    HwTransformKind kind = PICK (HW_TRANSFORM_SIMPLIFY); /* which has a test of its own */
    g_autoptr (HwKey) module = hw_key_new_module ((char[]){ "012"[PICK (3)], 0 });
    g_autoptr (HwPath) path = hw_path_new ();

    for (int length = 1 + PICK (2); length > 0; length--)
      g_ptr_array_add (path, hw_key_new_function ((char[]){ LETTERS[PICK (8)], 0 }, NULL));
    hw_query_add_transform (
        query, kind == HW_TRANSFORM_FOCUS_SUBTREE
                   ? hw_transform_new_subtree (path, PICK (2))
                   : hw_transform_new (
                         kind, kind == HW_TRANSFORM_COLLAPSE_MODULE ? module : path->pdata[0]));
  }
  return query;
}

static GString *
spell (const HwProfile *profile, guint32 sample)
{
  g_autofree char *path = hw_test_stack_to_path (profile, profile->samples.stack[sample]);
  GString *word = g_string_new (path);

  g_string_replace (word, HW_NAME_SYSTEM, "S", 0);
  g_string_replace (word, ";", "", 0);
  return word;
}

/* Repeats the replacement until nothing changes. */
static void
rewrite (GString *word, const char *format, const char *argument, const char *replacement)
{
  g_autofree char *pattern = g_strdup_printf (format, argument, argument);
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);

  while (g_regex_match (regex, word->str, 0, NULL)) {
    g_autofree char *result = g_regex_replace (regex, word->str, -1, 0, replacement, 0, NULL);

    g_string_assign (word, result);
  }
}

static void
focus_subtree (GString *word, const HwTransform *transform)
{
  g_autoptr (GString) path = g_string_new (NULL);

  for (guint i = 0; i < transform->path->len; i++)
    g_string_append (path, ((HwKey *) transform->path->pdata[i])->name);
  if (transform->inverted)
    g_strreverse (word->str);
  g_string_erase (word, 0, g_str_has_prefix (word->str, path->str) ? (gssize) path->len - 1 : -1);
  if (transform->inverted)
    g_strreverse (word->str);
}

static void
fold (GString *word)
{
  g_autofree char *old = g_strdup (word->str);

  g_string_truncate (word, 0);
  for (const char *at = old; *at != '\0'; at++)
    g_string_append_c (g_string_truncate (word, strchrnul (word->str, *at) - word->str), *at);
}

static void
transform_word (GString *word, const HwTransform *transform, char leaf)
{
  static const char *const modules[] = { "abc", "def", "gh" };
  const char *name = transform->key != NULL ? transform->key->name : "";

  switch (transform->kind) {
  case HW_TRANSFORM_FOCUS:
    g_string_erase (word, 0, strchrnul (word->str, *name) - word->str);
    break;
  case HW_TRANSFORM_FOCUS_SUBTREE:
    focus_subtree (word, transform);
    break;
  case HW_TRANSFORM_MERGE:
    g_string_replace (word, name, "", 0);
    g_string_append (word, word->len == 0 ? name : "");
    break;
  case HW_TRANSFORM_DROP:
    g_string_truncate (word, strchr (word->str, *name) != NULL ? 0 : word->len);
    break;
  case HW_TRANSFORM_COLLAPSE_MODULE:
    rewrite (word, "([%s])[%s]", *name == '0' ? modules[0] : modules[*name == '1' ? 1 : 2], "\\1");
    break;
  case HW_TRANSFORM_FOLD_RECURSION:
    fold (word);
    break;
  case HW_TRANSFORM_OWN_CODE:
    rewrite (word, "[%s]", modules[1], "");
    g_string_append (word, word->len == 0 ? "S" : "");
    break;
  default:
    if ((leaf >= 'g') != (transform->kind == HW_TRANSFORM_KEEP_MANAGED))
      g_string_truncate (word, 0);
  }
}

typedef struct {
  HwProfile *profile;
  HwQuery *query;
  char *words[N_SAMPLES]; /* transformed; empty if dropped */
  gboolean chosen[N_SAMPLES];
  gboolean hidden[N_SAMPLES]; /* its innermost function, so that a caller has its cost */
} Case;

static gboolean
hides_leaf (const char *word, const HwTransform *transform)
{
  gsize length = strlen (word);
  int module = (word[length - 1] - 'a') / 3;

  switch (transform->kind) {
  case HW_TRANSFORM_MERGE:
    return word[length - 1] == *transform->key->name &&
           strspn (word, transform->key->name) < length;
  case HW_TRANSFORM_OWN_CODE:
    return module == 1 && strspn (word, "def") < length;
  case HW_TRANSFORM_COLLAPSE_MODULE:
    return length > 1 && module == *transform->key->name - '0' &&
           module == (word[length - 2] - 'a') / 3;
  default:
    return FALSE;
  }
}

static void
expect (Case *self)
{
  const HwSamples *samples = &self->profile->samples;
  const HwQuery *query = self->query;

  for (guint32 i = 0; i < N_SAMPLES; i++) {
    GString *word = spell (self->profile, i);
    char leaf = word->str[word->len - 1];
    gboolean on_thread = query->threads->len == 0;

    for (guint t = 0; t < query->transforms->len && word->len > 0; t++) {
      self->hidden[i] |= hides_leaf (word->str, query->transforms->pdata[t]);
      transform_word (word, query->transforms->pdata[t], leaf);
    }
    for (guint t = 0; t < query->threads->len; t++)
      on_thread |= g_array_index (query->threads, guint32, t) == samples->thread[i];
    self->chosen[i] = on_thread && word->len > 0 && samples->time[i] >= query->from &&
                      samples->time[i] < query->to;
    self->words[i] = g_string_free (word, FALSE);
  }
}

/* As a tree shows it. */
static char *
shape (const Case *self, guint32 sample)
{
  g_autofree char *word = g_strdup (self->words[sample]);

  return g_strdup_printf ("%.*s%s", self->query->group == HW_GROUP_THREAD,
                          &"012"[self->profile->samples.thread[sample]],
                          self -> query -> invert ? g_strreverse (word) : word);
}

static gint64
get_weight (const Case *self, guint32 metric, guint32 sample)
{
  return metric == CALLS && self->hidden[sample] ? 0
                                                 : self->profile->samples.weights[metric][sample];
}

/* Sums the chosen samples whose word matches the glob that @format makes. */
static gint64
weigh_metric (const Case *self, guint32 metric, gboolean shaped, const char *format,
              const char *text)
{
  g_autofree char *glob = g_strdup_printf (format, text);
  gint64 sum = 0;

  for (guint32 i = 0; i < N_SAMPLES; i++) {
    g_autofree char *word = shaped ? shape (self, i) : g_strdup (self->words[i]);

    if (self->chosen[i] && g_pattern_match_simple (glob, word))
      sum += get_weight (self, metric, i);
  }
  return sum;
}

static gint64
weigh (const Case *self, gboolean shaped, const char *format, const char *text)
{
  return weigh_metric (self, CPU, shaped, format, text);
}

static char
letter (const HwProfile *profile, HwItem item)
{
  return item.row == HW_NONE ? 'S' : hw_item_get_name (profile, item)[0];
}

static void
check_tree (const Case *self, HwCallTree *tree)
{
  g_autoptr (HwSearch) search = hw_search_new ("c", FALSE, NULL);
  g_autoptr (HwMatches) matches = hw_matches_new (tree, search, NULL, NULL);
  g_autoptr (GString) word = g_string_new (NULL);

  for (guint32 n = 0; n < tree->n_nodes; n++) {
    HwNode node = hw_call_tree_get (tree, n);
    g_autoptr (HwPath) path = hw_call_tree_dup_path (tree, n);

    if (n > 0)
      g_string_append_c (g_string_truncate (word, node.depth - 1),
                         letter (tree->profile, node.item));
    g_assert_cmpint (node.total, ==, weigh (self, TRUE, "%s*", word->str));
    g_assert_cmpint (node.self, ==, weigh (self, TRUE, "%s", word->str));
    g_assert_cmpuint (hw_call_tree_find_path (tree, path), ==, n);
    if (node.item.kind == HW_ITEM_FUNCTION)
      g_assert_cmpint (hw_count_of_node (tree, n).count, ==,
                       weigh_metric (self, CALLS, TRUE, tree->inverted ? "%s*" : "%s", word->str));
  }
  g_assert_cmpint (matches->weight, ==, weigh (self, FALSE, "*%s*", "c"));
}

/* @other may choose other samples, so that its sums do not hold. */
static void
check_trees (const Case *self, const HwQuery *other)
{
  g_autoptr (HwCallTree) alone = hw_call_tree_new (self->profile, self->query, NULL, NULL);
  g_autoptr (HwQuery) reshaped = hw_query_copy (self->query);
  g_autoptr (HwCallTree) next = NULL;
  g_autoptr (HwStackSums) sums = NULL;

  check_tree (self, alone);
  g_ptr_array_set_size (reshaped->transforms, 0);
  reshaped->invert = !reshaped->invert;
  hw_call_tree_unref (hw_call_tree_new_next (self->profile, other, FALSE, &sums, NULL, NULL));
  hw_call_tree_unref (hw_call_tree_new_next (self->profile, reshaped, TRUE, &sums, NULL, NULL));
  if (hw_query_get_group_kind (self->query) == HW_ITEM_ROOT)
    g_assert_nonnull (hw_stack_sums_find (sums, self->profile, self->query));
  next = hw_call_tree_new_next (self->profile, self->query, FALSE, &sums, NULL, NULL);
  check_tree (self, next);
}

static void
check_function (const Case *self, const HwFunctionRow *row)
{
  char name[] = { letter (self->profile, row->item), 0 };
  g_autoptr (HwKey) key = hw_key_new (self->profile, row->item);
  g_autoptr (HwCallers) calls = hw_callers_new (self->profile, self->query, key, NULL, NULL);
  g_autoptr (HwLineCosts) lines = hw_line_costs_new (self->profile, self->query, key, NULL, NULL);
  const HwLineCost *line = hw_line_costs_find (lines, name[0] - 'a' + 1);

  g_assert_cmpint (row->self, ==, weigh (self, FALSE, "*%s", name));
  g_assert_cmpint (row->total, ==, weigh (self, FALSE, "*%s*", name));
  g_assert_cmpint (calls->cost.total, ==, row->total);
  g_assert_cmpint (row->second.self, ==, weigh_metric (self, CALLS, FALSE, "*%s", name));
  if (name[0] != 'S') {
    g_assert_cmpint (line != NULL ? line->self : 0, ==, row->self);
    g_assert_cmpint (line != NULL ? line->total : 0, ==, row->total);
  }
  for (guint32 i = 0; i < calls->n_callers; i++) {
    char pair[] = { letter (self->profile, calls->callers[i].item), name[0], 0 };

    g_assert_cmpint (calls->callers[i].weight, ==, weigh (self, FALSE, "*%s*", pair));
    g_assert_cmpint (calls->callers[i].second.self, ==,
                     weigh_metric (self, CALLS, FALSE, "*%s", pair));
  }
  for (guint32 i = 0; i < calls->n_callees; i++) {
    char pair[] = { name[0], letter (self->profile, calls->callees[i].item), 0 };

    g_assert_cmpint (calls->callees[i].weight, ==, weigh (self, FALSE, "*%s*", pair));
  }
}

static void
check_lists (const Case *self)
{
  g_autoptr (HwQuery) query = hw_query_copy (self->query);
  g_autoptr (HwFunctionList) list = NULL;
  g_autoptr (HwDiff) diff = hw_diff_new (self->profile, self->profile, query, FALSE, NULL, NULL);

  query->group = HW_GROUP_NONE;
  list = hw_function_list_new (self->profile, query, NULL, NULL);
  for (guint32 i = 0; i < list->n_rows; i++)
    check_function (self, &list->rows[i]);

  for (guint32 i = 0; i < diff->n_changes; i++) {
    const char *name = hw_item_get_name (diff->tree->profile, diff->changes[i].item);
    gint64 total = weigh (self, FALSE, "*%s*", name[0] == '[' ? "S" : name);

    g_assert_cmpint (diff->changes[i].before.total, ==, total);
    g_assert_cmpint (diff->changes[i].after.total, ==, total);
  }
}

static void
check_apply (const Case *self)
{
  g_autoptr (HwProfile) part = hw_query_apply (self->query, self->profile, NULL, NULL);
  guint32 next = 0;

  for (guint32 i = 0; i < N_SAMPLES; i++) {
    g_autofree char *expected = shape (self, i);
    g_autoptr (GString) word = self->chosen[i] ? spell (part, next) : NULL;

    if (word == NULL)
      continue;
    g_assert_cmpstr (word->str, ==, expected);
    g_assert_cmpint (part->samples.weights[CALLS][next], ==, get_weight (self, CALLS, i));
    g_assert_cmpint (part->samples.weights[0][next++], ==, self->profile->samples.weights[0][i]);
  }
  g_assert_cmpuint (part->n_samples, ==, next);
}

static void
check_lane (const Case *self, guint32 thread)
{
  const HwSamples *samples = &self->profile->samples;
  g_autoptr (HwTimeline) timeline = hw_timeline_new (self->profile, self->query, NULL, NULL, NULL);
  g_autoptr (HwFlameChart) chart =
      hw_flame_chart_new (self->profile, self->query, thread, NULL, NULL);
  double bins[3] = { 0 };
  gint64 total = 0;

  for (guint32 i = 0; i < N_SAMPLES; i++)
    total += samples->thread[i] == thread && *self->words[i] != '\0' ? samples->weights[0][i] : 0;
  hw_timeline_add_bins (timeline, thread, 0, 1000, 3, bins, NULL);
  g_assert_cmpfloat_with_epsilon (bins[0] + bins[1] + bins[2], (double) total, 1e-6);

  for (guint32 level = 0; level <= chart->n_levels; level++) {
    guint32 n_bars;
    const HwBar *bars = hw_flame_chart_get_bars (chart, level, -1, 1001, &n_bars);
    gint64 rest = 0;

    for (guint32 i = 0; i < N_SAMPLES; i++) {
      if (samples->thread[i] == thread && strlen (self->words[i]) > level &&
          hw_query_covers (self->query, samples->time[i]))
        rest += samples->weights[0][i];
    }
    for (guint32 i = 0; i < n_bars; i++)
      rest -= bars[i].weight;
    g_assert_cmpint (rest, ==, 0);
  }
}

/* Either of @function and @type may be 0, for any. */
static HwTypeRow
sum_objects (const Case *self, char function, char type)
{
  const HwProfile *profile = self->profile;
  HwTypeRow sum = { 0 };

  for (guint32 i = 0; i < N_SAMPLES; i++) {
    char its_type = profile->strings[profile->samples.type[i]][0];

    if (self->chosen[i] && its_type != 0 && (type == 0 || type == its_type) &&
        (function == 0 || function == self->words[i][strlen (self->words[i]) - 1])) {
      sum.bytes += get_weight (self, BYTES, i);
      sum.count += get_weight (self, ALLOCATIONS, i);
    }
  }
  return sum;
}

static void
check_types (const Case *self)
{
  g_autoptr (HwTypeList) list = hw_type_list_new (self->profile, self->query, NULL, NULL);
  gint64 counts[2] = { 0, 0 };
  char function = 0;
  char type = 0;

  for (const HwTypeRow *row = list->rows; row < list->rows + list->n_rows; row++) {
    const HwTypeRow *next = row + row->heading.size;

    if (row->heading.depth == 0)
      function = type = 0;
    if (row->heading.depth != (guint32) self->query->invert)
      function = letter (self->profile, row->heading.item);
    else
      type = row->heading.name[0];
    g_assert_cmpint (row->bytes, ==, sum_objects (self, function, type).bytes);
    g_assert_cmpint (row->count, ==, sum_objects (self, function, type).count);
    if (next < list->rows + list->n_rows && next->heading.depth == row->heading.depth)
      g_assert_cmpint (next->bytes, <=, row->bytes);
    counts[row->heading.depth] += row->count;
  }
  g_assert_cmpint (list->count, ==, sum_objects (self, 0, 0).count);
  g_assert_cmpint (counts[1], ==, list->count);
}

static void
check_coverage (const Case *self)
{
  g_autoptr (HwCoverage) coverage = hw_coverage_new (self->profile, self->query, NULL, NULL);
  HwHits hits = { 0, 0 };

  for (const char *name = LETTERS; *name != '\0'; name++) {
    char text[] = { *name, 0 };
    gboolean found = FALSE;

    for (guint32 i = 0; i < N_SAMPLES; i++)
      found |= !self->hidden[i] && g_str_has_suffix (self->words[i], text);
    hits.found += found;
    hits.hit += weigh_metric (self, CALLS, FALSE, "*%s", text) > 0;
  }
  g_assert_cmpuint (coverage->total.functions.found, ==, hits.found);
  g_assert_cmpuint (coverage->total.functions.hit, ==, hits.hit);

  for (const HwCoverageRow *row = coverage->rows; row < coverage->rows + coverage->n_rows; row++) {
    gint64 calls = 0;

    for (const HwCoverageRow *below = row; below < row + row->heading.size; below++) {
      if (below->heading.depth == HW_COVERAGE_FUNCTION)
        calls += weigh_metric (self, CALLS, FALSE, "*%s", below->heading.name);
    }
    g_assert_cmpint (row->calls, ==, calls);
  }
}

static void
test_random (void)
{
  for (guint32 seed = 0; seed < 400; seed++) {
    g_autoptr (GRand) random = g_rand_new_with_seed (seed);
    g_autoptr (HwProfile) profile = make_profile (random, seed % 2 == 0 ? "cpu" : "coverage");
    g_autoptr (HwQuery) query = make_query (random);
    g_autoptr (HwQuery) other = make_query (random);
    g_autoptr (JsonNode) json = hw_query_to_json (query);
    g_autoptr (HwQuery) restored = hw_query_from_json (json);
    Case self = { profile, query };

    g_assert_true (hw_query_equal (query, restored));
    expect (&self);
    hw_query_add_count (query, profile);
    hw_query_add_count (other, profile);
    check_trees (&self, other);
    check_lists (&self);
    check_apply (&self);
    check_types (&self);
    if (hw_profile_has_coverage (profile))
      check_coverage (&self);
    check_lane (&self, seed % N_THREADS);
    for (guint32 i = 0; i < N_SAMPLES; i++)
      g_free (self.words[i]);
  }
}

/* Turned over, these stacks would have fifty million nodes. */
static void
test_deep_inverted (void)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwCallTree) tree = NULL;
  guint32 stack = HW_NONE;

  hw_builder_intern_metric (builder, "cpu", HW_UNIT_NANOSECONDS);
  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 1 });
  hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ .end = -1 });
  for (int i = 0; i < 10000; i++) {
    guint32 frame = hw_builder_intern_named_frame (builder, &LETTERS[PICK (2)], 1, HW_NONE, 0);

    stack = hw_builder_intern_stack (builder, stack, frame);
    hw_builder_add_sample (builder, i, 0, stack, 0, &(gint64){ 1 });
  }
  profile = hw_builder_snapshot (builder);
  query->invert = TRUE;
  tree = hw_call_tree_new (profile, query, NULL, NULL);
  g_assert_true (tree->cut);
  g_assert_cmpuint (tree->n_nodes, <=, HW_MAX_INVERTED_NODES);
  g_assert_cmpuint (tree->n_chains, <=, 2 * 10000);
  g_assert_cmpint (hw_call_tree_get (tree, 0).total, ==, 10000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/query/random", test_random);
  g_test_add_func ("/query/deep-inverted", test_deep_inverted);
  return g_test_run ();
}
