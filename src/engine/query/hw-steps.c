#include "config.h"

#include "engine/query/hw-steps.h"

#include "engine/base/hw-error.h"
#include "engine/model/hw-index.h"
#include "engine/query/hw-plumbing.h"
#include "engine/query/hw-simplify.h"
#include "engine/query/private/hw-result.h"

#include <glib/gi18n.h>

/* A small file can describe far more, by inlining deeply at every frame. */
#define MAX_STEPS (100 * 1000 * 1000)
/* Folding looks up the stack for each function, which is slow where a deep one has no recursion. */
#define MAX_FOLDING_MOVES (2000U * 1000 * 1000)

/* What a stack has become, where that is not a step. */
#define DROPPED HW_NONE
#define EMPTY (HW_NONE - 1)

typedef struct {
  const HwProfile *profile;
  HwItem item;
} Named;

static gboolean
is_named_alike (gconstpointer key, guint32 row)
{
  const Named *named = key;
  const HwProfile *profile = named->profile;
  HwItem other = { named->item.kind, row };

  return g_str_equal (hw_item_get_name (profile, named->item), hw_item_get_name (profile, other)) &&
         g_str_equal (hw_item_get_module (profile, named->item),
                      hw_item_get_module (profile, other));
}

guint32 *
hw_dup_lowest_rows (const HwProfile *profile, HwItemKind kind)
{
  guint32 n_rows = kind == HW_ITEM_MODULE ? profile->n_modules : profile->n_functions;
  guint32 *lowest = hw_rows_new (n_rows);
  g_auto (HwIndex) index = { 0 };

  for (guint32 row = 0; row < n_rows; row++) {
    Named named = { profile, { kind, row } };
    const char *name = hw_item_get_name (profile, named.item);
    guint32 hash = hw_hash_pair (hw_hash_bytes (name, strlen (name)),
                                 g_str_hash (hw_item_get_module (profile, named.item)));

    lowest[row] = hw_index_find (&index, hash, is_named_alike, &named);
    if (lowest[row] == HW_NONE) {
      lowest[row] = row;
      hw_index_add (&index, hash, row);
    }
  }
  return lowest;
}

guint32 *
hw_steps_dup_depths (const HwStackStep *steps, guint32 n_steps)
{
  guint32 *depths = hw_rows_new (n_steps);

  for (guint32 i = 0; i < n_steps; i++)
    depths[i] = steps[i].parent != HW_NONE ? depths[steps[i].parent] + 1 : 1;
  return depths;
}

gboolean
hw_steps_check_count (guint64 n_steps, GError **error)
{
  if (n_steps > MAX_STEPS)
    g_set_error (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("The stacks have over %d different frames, which is too many to show. Choose a shorter time range or fewer threads."),
        MAX_STEPS);
  return n_steps <= MAX_STEPS;
}

static gboolean
expand (HwStackSteps *self, const HwProfile *profile, const guint8 *wanted, GError **error)
{
  g_autofree guint32 *lowest = hw_dup_lowest_rows (profile, HW_ITEM_FUNCTION);
  g_autofree guint32 *levels = hw_rows_new (profile->n_locations);
  g_autofree guint8 *needed = g_malloc0 ((gsize) profile->n_stacks + 1);
  guint64 n_steps = 0;

  for (guint32 i = 0; i < profile->n_locations; i++) {
    guint32 caller = profile->locations[i].caller;

    levels[i] = caller != HW_NONE ? levels[caller] + 1 : 1;
  }
  for (guint32 i = profile->n_stacks; i-- > 0;) {
    needed[i] |= wanted == NULL || wanted[i];
    if (!needed[i])
      continue;
    n_steps += levels[profile->frames[profile->stacks[i].frame].location];
    if (profile->stacks[i].parent != HW_NONE)
      needed[profile->stacks[i].parent] = TRUE;
  }
  if (!hw_steps_check_count (n_steps, error))
    return FALSE;

  self->steps = g_new0 (HwStackStep, n_steps + 1);
  self->leaves = hw_rows_new (profile->n_stacks);
  self->handed_up = g_malloc0 ((gsize) profile->n_stacks + 1);
  for (guint32 i = 0; i < profile->n_stacks; i++) {
    guint32 first = self->n_steps;
    guint32 parent = profile->stacks[i].parent;
    guint32 location;

    if (!needed[i])
      continue;
    location = profile->frames[profile->stacks[i].frame].location;
    self->n_steps += levels[location];
    self->leaves[i] = self->n_steps - 1;
    for (guint32 step = self->n_steps; step-- > first;) {
      self->steps[step] =
          (HwStackStep){ step - 1, lowest[profile->locations[location].function], location };
      location = profile->locations[location].caller;
    }
    self->steps[first].parent = parent != HW_NONE ? self->leaves[parent] : HW_NONE;
  }
  for (guint32 i = 0; wanted != NULL && i < profile->n_stacks; i++) {
    if (!wanted[i])
      self->leaves[i] = DROPPED;
  }
  return TRUE;
}

/* One transform's pass over the steps. */
typedef struct {
  const HwProfile *profile;
  const HwTransform *transform;
  const HwStackStep *old;
  HwStackStep *steps;
  guint32 n_steps;
  guint32 *becomes; /* for each old step: a new one, EMPTY or DROPPED */
  guint8 *marked;   /* the functions that the transform is about */
  guint64 *state;   /* for each step, for the transforms that need some */
  HwKey **keys;     /* the functions of the transform's path */
  guint32 n_keys;
  guint64 n_moves;
} Pass;

static gboolean
is_marked (const Pass *pass, guint32 function)
{
  return hw_is_marked (pass->marked, function);
}

static gboolean
is_system (HwCodeKind kind)
{
  return hw_code_kind_is_library (kind) || kind == HW_CODE_KERNEL;
}

static guint32
keep (Pass *pass, guint32 old, guint32 parent)
{
  pass->steps[pass->n_steps] = pass->old[old];
  pass->steps[pass->n_steps].parent = parent != EMPTY ? parent : HW_NONE;
  return pass->n_steps++;
}

/* A step's state has a bit for each function above it, which mostly saves the walk. */
static guint32
fold (Pass *pass, guint32 old, guint32 parent)
{
  guint32 function = pass->old[old].function;
  guint64 bit = G_GUINT64_CONSTANT (1) << (hw_hash_mix (function) >> 58);
  guint32 step;

  if (parent != EMPTY && (pass->state[parent] & bit) != 0) {
    for (step = parent; step != HW_NONE && pass->steps[step].function != function; pass->n_moves++)
      step = pass->steps[step].parent;
    if (step != HW_NONE)
      parent = pass->steps[step].parent != HW_NONE ? pass->steps[step].parent : EMPTY;
  }
  /* A new step even so, because the inner call may be on another line. */
  step = keep (pass, old, parent);
  pass->state[step] = bit | (parent != EMPTY ? pass->state[parent] : 0);
  return step;
}

static gboolean
is_on_path (const Pass *pass, guint32 place, const HwStackStep *step)
{
  return hw_key_matches (pass->keys[place], pass->profile,
                         (HwItem){ HW_ITEM_FUNCTION, step->function });
}

/* Until the path ends, an old step's state is its place on the path. */
static guint32
follow_path (Pass *pass, guint32 old, guint32 parent)
{
  guint32 above = pass->old[old].parent;

  if (parent != EMPTY)
    return keep (pass, old, parent);

  pass->state[old] = above != HW_NONE ? pass->state[above] + 1 : 0;
  if (!is_on_path (pass, pass->state[old], &pass->old[old]))
    return DROPPED;
  return pass->state[old] + 1 == pass->n_keys ? keep (pass, old, EMPTY) : EMPTY;
}

/* The body of an async method takes the place of the stub that started it. */
static guint32
keep_own (Pass *pass, guint32 old, guint32 parent)
{
  if (parent != EMPTY &&
      hw_plumbing_is_async_body (pass->profile, pass->old, old, pass->steps[parent].function))
    parent = pass->steps[parent].parent;
  return keep (pass, old, parent);
}

/* @parent is what the stack above @old has become. */
static guint32
transform_step (Pass *pass, guint32 old, guint32 parent)
{
  gboolean marked = is_marked (pass, pass->old[old].function);

  switch (pass->transform->kind) {
  case HW_TRANSFORM_FOCUS:
    return parent != EMPTY || marked ? keep (pass, old, parent) : EMPTY;
  case HW_TRANSFORM_FOCUS_SUBTREE:
    return follow_path (pass, old, parent);
  case HW_TRANSFORM_DROP:
    return marked ? DROPPED : keep (pass, old, parent);
  case HW_TRANSFORM_COLLAPSE_MODULE:
    marked = marked && parent != EMPTY && is_marked (pass, pass->steps[parent].function);
    return marked ? parent : keep (pass, old, parent);
  case HW_TRANSFORM_FOLD_RECURSION:
    return fold (pass, old, parent);
  case HW_TRANSFORM_OWN_CODE:
    return marked ? parent : keep_own (pass, old, parent);
  default:
    return marked ? parent : keep (pass, old, parent);
  }
}

/* Returns the leaf of a sample whose stack, ending in @old, has lost every function. */
static guint32
replace_empty (Pass *pass, guint32 old)
{
  guint32 step;

  if (pass->transform->kind != HW_TRANSFORM_MERGE && pass->transform->kind != HW_TRANSFORM_OWN_CODE)
    return DROPPED;

  /* There is room, since @old was not kept, and the next stack with this leaf finds the result. */
  step = pass->becomes[old] = keep (pass, old, EMPTY);
  if (pass->transform->kind == HW_TRANSFORM_OWN_CODE)
    pass->steps[step] = (HwStackStep){ HW_NONE, HW_NONE, HW_NONE };
  return step;
}

static gboolean
rewrite (HwStackSteps *self, Pass *pass, GCancellable *cancellable, GError **error)
{
  HwTransformKind kind = pass->transform->kind;
  gboolean has_state = kind == HW_TRANSFORM_FOLD_RECURSION || kind == HW_TRANSFORM_FOCUS_SUBTREE;
  g_autofree HwStackStep *old = self->steps;
  g_autofree guint32 *becomes = hw_rows_new (self->n_steps);
  g_autofree guint64 *state = g_new0 (guint64, has_state ? self->n_steps + 1 : 1);
  g_autofree guint8 *hidden = g_malloc0 ((gsize) self->n_steps + 1);

  pass->old = old;
  pass->becomes = becomes;
  pass->state = state;
  pass->steps = self->steps = g_new0 (HwStackStep, self->n_steps + 1);

  for (guint32 i = 0; i < self->n_steps; i++) {
    guint32 parent = old[i].parent != HW_NONE ? becomes[old[i].parent] : EMPTY;

    if (hw_is_cancelled_at (i, cancellable, error))
      return FALSE;
    if (pass->n_moves > MAX_FOLDING_MOVES) {
      g_set_error (
          error, HW_ERROR, HW_ERROR_FAILED,
          _ ("These stacks have too many different functions to fold their recursion: the limit is %u billion comparisons. Choose a shorter time range, or do not fold."),
          MAX_FOLDING_MOVES / 1000000000);
      return FALSE;
    }
    becomes[i] = parent != DROPPED ? transform_step (pass, i, parent) : DROPPED;
    hidden[i] = becomes[i] == parent && parent != EMPTY;
  }
  for (guint32 stack = 0; stack < pass->profile->n_stacks; stack++) {
    guint32 leaf = self->leaves[stack];

    if (leaf == DROPPED)
      continue;
    self->leaves[stack] = becomes[leaf] != EMPTY ? becomes[leaf] : replace_empty (pass, leaf);
    self->handed_up[stack] |= hidden[leaf];
  }
  self->n_steps = pass->n_steps;
  return TRUE;
}

static gboolean
follow_inverted_path (HwStackSteps *self, const Pass *pass, GCancellable *cancellable,
                      GError **error)
{
  gsize turn = 0;

  for (guint32 stack = 0; stack < pass->profile->n_stacks; stack++) {
    guint32 step = self->leaves[stack];

    for (guint32 place = 0; step != HW_NONE; place++) {
      if (hw_is_cancelled_at (turn++, cancellable, error))
        return FALSE;
      if (!is_on_path (pass, place, &self->steps[step]))
        step = DROPPED;
      else if (place + 1 < pass->n_keys)
        step = self->steps[step].parent;
      else
        break;
    }
    self->leaves[stack] = step;
  }
  return TRUE;
}

static void
keep_by_leaf (HwStackSteps *self, const HwProfile *profile, gboolean managed)
{
  for (guint32 stack = 0; stack < profile->n_stacks; stack++) {
    guint32 location = profile->frames[profile->stacks[stack].frame].location;
    HwCodeKind kind = profile->functions[profile->locations[location].function].kind;

    if ((kind == HW_CODE_MANAGED || kind == HW_CODE_MANAGED_LIBRARY) != managed)
      self->leaves[stack] = DROPPED;
  }
}

static gboolean
apply (HwStackSteps *self, const HwProfile *profile, const HwTransform *transform,
       GCancellable *cancellable, GError **error)
{
  Pass pass = { .profile = profile, .transform = transform };
  gboolean done;

  if (transform->kind == HW_TRANSFORM_KEEP_MANAGED ||
      transform->kind == HW_TRANSFORM_KEEP_EXTERNAL) {
    keep_by_leaf (self, profile, transform->kind == HW_TRANSFORM_KEEP_MANAGED);
    return TRUE;
  }
  if (transform->kind == HW_TRANSFORM_FOCUS_SUBTREE) {
    pass.keys = (HwKey **) transform->path->pdata;
    pass.n_keys = transform->path->len;
    /* A leading process or thread is a matter for the mask of threads. */
    if (pass.n_keys > 0 && pass.keys[0]->kind != HW_ITEM_FUNCTION) {
      pass.keys++;
      pass.n_keys--;
    }
    if (pass.n_keys == 0)
      return TRUE;
    if (transform->inverted)
      return follow_inverted_path (self, &pass, cancellable, error);
  }

  pass.marked = hw_dup_function_marks (profile, transform->key);
  done = rewrite (self, &pass, cancellable, error);
  g_free (pass.marked);
  return done;
}

gboolean
hw_steps_init (HwStackSteps *self, const HwProfile *profile, const HwQuery *query,
               const guint8 *wanted, GCancellable *cancellable, GError **error)
{
  if (!expand (self, profile, wanted, error))
    return FALSE;

  for (guint i = 0; i < query->transforms->len; i++) {
    const HwTransform *transform = query->transforms->pdata[i];

    if (transform->kind == HW_TRANSFORM_SIMPLIFY
            ? !hw_simplify_steps (self, profile, query, i, cancellable, error)
            : !apply (self, profile, transform, cancellable, error))
      return FALSE;
  }
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

void
hw_steps_clear (HwStackSteps *self)
{
  g_free (self->steps);
  g_free (self->leaves);
  g_free (self->handed_up);
  *self = (HwStackSteps){ 0 };
}

guint8 *
hw_dup_function_marks (const HwProfile *profile, const HwKey *key)
{
  guint8 *marks = g_malloc0 ((gsize) profile->n_functions + 1);

  for (guint32 i = 0; i <= profile->n_functions; i++) {
    HwItem item = { HW_ITEM_FUNCTION, i - 1 };

    if (key == NULL) {
      marks[i] = is_system (hw_item_get_code_kind (profile, item));
      continue;
    }
    if (key->kind == HW_ITEM_MODULE)
      item = (HwItem){ HW_ITEM_MODULE, i > 0 ? profile->functions[i - 1].module : HW_NONE };
    marks[i] = hw_key_matches (key, profile, item);
  }
  return marks;
}
