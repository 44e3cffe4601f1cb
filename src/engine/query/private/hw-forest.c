#include "engine/query/private/hw-forest.h"

#include "engine/model/hw-index.h"
#include "engine/query/private/hw-result.h"

/* How many samples pass between looks at the cancellable. */
#define BATCH (1 << 20)

typedef struct {
  guint32 group;
  guint32 stack;
} Pair;

/* The sums for each pair of group and stack. Without grouping, sum i is simply that of stack i. */
typedef struct {
  gint64 *weights;
  Pair *pairs; /* NULL without grouping */
  guint32 length;
  guint32 capacity;
  guint n_columns;
  guint32 *recent; /* for each stack, the pair it was last in */
  HwIndex index;
} Sums;

static void
sums_clear (Sums *self)
{
  g_free (self->weights);
  g_free (self->pairs);
  g_free (self->recent);
  hw_index_clear (&self->index);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sums, sums_clear)

typedef struct {
  const Sums *sums;
  Pair pair;
} PairKey;

static gboolean
is_pair (gconstpointer data, guint32 row)
{
  const PairKey *key = data;
  Pair pair = key->sums->pairs[row];

  return pair.group == key->pair.group && pair.stack == key->pair.stack;
}

static guint32
intern_pair (Sums *self, guint32 group, guint32 stack)
{
  PairKey key = { self, { group, stack } };
  guint32 row = self->recent[stack];
  guint32 hash;

  if (row != HW_NONE && self->pairs[row].group == group)
    return row;

  hash = hw_hash_pair (group, stack);
  row = hw_index_find (&self->index, hash, is_pair, &key);
  if (row == HW_NONE) {
    if (self->length == self->capacity) {
      self->capacity = MIN ((guint64) self->capacity * 2, HW_NONE);
      self->pairs = g_renew (Pair, self->pairs, self->capacity);
      self->weights = g_renew (gint64, self->weights, (gsize) self->capacity * self->n_columns);
    }
    row = self->length++;
    self->pairs[row] = key.pair;
    memset (self->weights + (gsize) row * self->n_columns, 0, self->n_columns * sizeof (gint64));
    hw_index_add (&self->index, hash, row);
  }
  self->recent[stack] = row;
  return row;
}

/* The two loops that run for every sample. @groups has HW_NONE for a thread that is not chosen. */
static void
sum_by_stack (Sums *self, const HwSamples *samples, const HwQuery *query, const guint32 *groups,
              const HwColumns *columns, gsize first, gsize end)
{
  const gint64 from = query->from;
  const gint64 last = query->to - (query->to != HW_TIME_MAX);
  const gsize stride = self->n_columns;

  for (guint c = 0; c < columns->length; c++) {
    const gint64 *weights = samples->weights[columns->metrics[c]];
    gint64 *sums = self->weights + c;

    for (gsize i = first; i < end; i++) {
      gint64 chosen = (samples->time[i] >= from) & (samples->time[i] <= last) &
                      (groups[samples->thread[i]] != HW_NONE);

      sums[samples->stack[i] * stride] += weights[i] & -chosen;
    }
  }
}

static void
sum_by_pair (Sums *self, const HwSamples *samples, const HwQuery *query, const guint32 *groups,
             const HwColumns *columns, gsize first, gsize end)
{
  for (gsize i = first; i < end; i++) {
    guint32 group = groups[samples->thread[i]];
    gsize row;

    if (group == HW_NONE || !hw_query_covers (query, samples->time[i]))
      continue;
    row = intern_pair (self, group, samples->stack[i]);
    for (guint c = 0; c < columns->length; c++)
      self->weights[row * self->n_columns + c] += samples->weights[columns->metrics[c]][i];
  }
}

static gboolean
sum (Sums *self, const HwProfile *profile, const HwQuery *query, const HwColumns *columns,
     HwItemKind kind, GCancellable *cancellable, GError **error)
{
  g_autofree guint8 *mask = hw_query_dup_thread_mask (query, profile);
  g_autofree guint32 *groups = hw_rows_new (profile->n_threads);

  for (guint32 i = 0; i < profile->n_threads; i++) {
    if (mask[i])
      groups[i] = kind == HW_ITEM_PROCESS ? profile->threads[i].process : i;
  }

  self->n_columns = MAX (columns->length, 1);
  if (kind == HW_ITEM_ROOT) {
    self->length = profile->n_stacks;
    self->weights = g_new0 (gint64, ((gsize) self->length + 1) * self->n_columns);
  } else {
    self->capacity = 64;
    self->pairs = g_new0 (Pair, self->capacity);
    self->weights = g_new0 (gint64, (gsize) self->capacity * self->n_columns);
    self->recent = hw_rows_new (profile->n_stacks);
  }

  for (gsize first = 0; first < profile->n_samples && query->from < query->to; first += BATCH) {
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    (kind == HW_ITEM_ROOT ? sum_by_stack : sum_by_pair) (self, &profile->samples, query, groups,
                                                         columns, first,
                                                         MIN (first + BATCH, profile->n_samples));
  }
  return TRUE;
}

static Pair
get_pair (const Sums *sums, guint32 row)
{
  return sums->pairs != NULL ? sums->pairs[row] : (Pair){ 0, row };
}

static gboolean
has_weight (const Sums *sums, guint32 row)
{
  gint64 bits = 0;

  for (guint c = 0; c < sums->n_columns; c++)
    bits |= sums->weights[(gsize) row * sums->n_columns + c];
  return bits != 0;
}

/* Returns the sums that have weight, in order of group, and sets their stacks in @wanted. */
static guint32 *
list_sums (const Sums *sums, guint32 n_groups, guint8 *wanted, guint32 *length)
{
  g_autofree guint32 *places = g_new0 (guint32, (gsize) n_groups + 1);
  guint32 *rows;

  for (guint32 row = 0; row < sums->length; row++)
    places[get_pair (sums, row).group + 1] += has_weight (sums, row);
  for (guint32 group = 0; group < n_groups; group++)
    places[group + 1] += places[group];

  *length = places[n_groups];
  rows = hw_rows_new (*length);
  for (guint32 row = 0; row < sums->length; row++) {
    if (has_weight (sums, row)) {
      rows[places[get_pair (sums, row).group]++] = row;
      wanted[get_pair (sums, row).stack] = TRUE;
    }
  }
  return rows;
}

typedef struct {
  HwForest *forest;
  const HwStep *source;
  guint32 *copies; /* for each source step, its latest copy plus one */
  gsize capacity;
} Planter;

/* Copies the way to @leaf into the last grove, as far as it is not there, and returns its end. */
static guint32
plant (Planter *self, guint32 leaf)
{
  HwForest *forest = self->forest;
  guint32 grove_start = forest->groves[forest->n_groves - 1].first_step;
  guint32 first = forest->n_steps;
  guint32 step;

  for (step = leaf; step != HW_NONE && self->copies[step] <= grove_start;) {
    step = self->source[step].parent;
    forest->n_steps++;
  }
  if (forest->n_steps > self->capacity) {
    self->capacity = (gsize) forest->n_steps * 2;
    forest->steps = hw_renew_large (HwStep, forest->steps, self->capacity);
  }

  step = leaf;
  for (guint32 copy = forest->n_steps; copy-- > first;) {
    forest->steps[copy] = self->source[step];
    self->copies[step] = copy + 1;
    step = self->source[step].parent;
    if (copy > first)
      forest->steps[copy].parent = copy - 1;
    else if (step != HW_NONE)
      forest->steps[copy].parent = self->copies[step] - 1;
  }
  return self->copies[leaf] - 1;
}

static gboolean
plant_all (HwForest *self, const Sums *sums, const guint32 *rows, guint32 n_rows,
           const HwSteps *steps, HwItemKind kind, GCancellable *cancellable, GError **error)
{
  g_autofree guint32 *copies = g_new0 (guint32, steps->n_steps + 1);
  Planter planter = { self, steps->steps, copies, steps->n_steps + 1 };

  self->steps = g_new (HwStep, planter.capacity);
  self->leaves = g_new (guint32, (gsize) n_rows + 1);
  self->weights = g_new (gint64, ((gsize) n_rows + 1) * self->n_columns);

  for (guint32 i = 0; i < n_rows; i++) {
    Pair pair = get_pair (sums, rows[i]);

    if (hw_is_cancelled_at (i, cancellable, error) || !hw_steps_check_count (self->n_steps, error))
      return FALSE;
    if (steps->leaves[pair.stack] == HW_NONE)
      continue;
    if (self->n_groves == 0 || self->groves[self->n_groves - 1].item.row != pair.group)
      self->groves[self->n_groves++] =
          (HwGrove){ { kind, pair.group }, self->n_steps, self->n_leaves };

    memcpy (self->weights + (gsize) self->n_leaves * self->n_columns,
            sums->weights + (gsize) rows[i] * self->n_columns, self->n_columns * sizeof (gint64));
    self->leaves[self->n_leaves++] = plant (&planter, steps->leaves[pair.stack]);
  }
  self->groves[self->n_groves] = (HwGrove){ { kind, HW_NONE }, self->n_steps, self->n_leaves };
  return TRUE;
}

gboolean
hw_forest_init (HwForest *self, const HwProfile *profile, const HwQuery *query,
                const HwColumns *columns, GCancellable *cancellable, GError **error)
{
  HwItemKind kind = hw_query_get_group_kind (query);
  guint32 n_groups = MAX (MAX (profile->n_threads, profile->n_processes), 1);
  g_autofree guint8 *wanted = g_malloc0 ((gsize) profile->n_stacks + 1);
  g_autofree guint32 *rows = NULL;
  g_auto (HwSteps) steps = { 0 };
  g_auto (Sums) sums = { 0 };
  guint32 n_rows;

  if (!sum (&sums, profile, query, columns, kind, cancellable, error))
    return FALSE;
  rows = list_sums (&sums, n_groups, wanted, &n_rows);
  if (!hw_steps_init (&steps, profile, query, wanted, cancellable, error))
    return FALSE;

  self->n_columns = sums.n_columns;
  self->groves = g_new0 (HwGrove, (gsize) n_groups + 1);
  return plant_all (self, &sums, rows, n_rows, &steps, kind, cancellable, error);
}

void
hw_forest_clear (HwForest *self)
{
  g_free (self->steps);
  g_free (self->leaves);
  g_free (self->weights);
  g_free (self->groves);
  *self = (HwForest){ 0 };
}
