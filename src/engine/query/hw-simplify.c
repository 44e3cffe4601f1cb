/* Folds plumbing. What becomes of a stack depends on that stack alone, so a frame keeps its place
 * while a recording grows, and two sessions fold alike.
 *
 * Library frames mean different things on the two sides of own code. Those that lead to it are
 * plumbing, but for the one that own code called. Those after the last own frame say where the time
 * went, and most stay. A step does not know which it is, since stacks of both kinds run through it.
 * So it carries both outcomes: the stack if only library code follows, and the shorter one on which
 * the next own frame will stand.
 *
 * The innermost function always stays, so no self weight moves. */
#include "engine/query/hw-simplify.h"

#include "engine/query/hw-plumbing.h"
#include "engine/query/hw-search.h"
#include "engine/query/private/hw-result.h"

typedef struct {
  guint8 plumbing; /* HwPlumbing */
  guint is_known : 1;
  guint is_own : 1;
  guint is_nameless : 1;
  guint is_hosted : 1; /* it is in a language that a native program runs */
  guint is_pinned : 1; /* it stays wherever it is */
} Role;

typedef enum {
  FATE_KEPT,
  FATE_HIDDEN,
  FATE_IN_RUN, /* hidden behind the first frame of a nameless run */
} Fate;

/* What the stack down to an old step has become. */
typedef struct {
  guint32 tail; /* the new step for library code to stand on, or HW_NONE */
  guint32 base; /* the same, for own code */
  guint8 fate;
  guint has_started : 1; /* there is more than start-up code */
  guint is_hosted : 1;   /* the frames of a runtime's host are behind */
  guint after_own : 1;   /* own code has called no library yet */
  guint in_standard : 1;
  guint in_run : 1; /* the tail is the first of a run of nameless frames */
} State;

typedef struct {
  const HwProfile *profile;
  const HwStackStep *old;
  guint32 n_old;
  guint8 *spared; /* marks, as hw_is_marked() reads them */
  Role *roles;    /* for each function plus one */
  State *states;  /* for each old step */
  HwStackStep *steps;
  guint32 n_steps;
} Pass;

static Role
get_role (Pass *pass, guint32 function)
{
  Role *role = &pass->roles[(guint32) (function + 1)];
  HwItem item = { HW_ITEM_FUNCTION, function };
  const char *name;
  HwCodeKind kind;

  if (role->is_known)
    return *role;

  name = hw_item_get_name (pass->profile, item);
  kind = hw_item_get_code_kind (pass->profile, item);
  role->is_known = TRUE;
  role->is_pinned = hw_is_marked (pass->spared, function) || kind == HW_CODE_MARKER ||
                    kind == HW_CODE_JIT || hw_plumbing_is_collector (name, kind);
  role->is_nameless = hw_item_is_nameless (pass->profile, item);
  role->plumbing = hw_plumbing_classify (name, kind);
  role->is_hosted = kind == HW_CODE_MANAGED_LIBRARY || kind == HW_CODE_PYTHON_LIBRARY ||
                    kind == HW_CODE_JAVASCRIPT_LIBRARY || kind == HW_CODE_JAVA_LIBRARY;
  /* Other tools' files do not say whose a function is. */
  if (kind == HW_CODE_UNKNOWN)
    role->is_own = !role->is_nameless && *name != '[' && role->plumbing != HW_PLUMBING_GLUE &&
                   role->plumbing != HW_PLUMBING_STANDARD;
  else
    role->is_own = hw_code_kind_is_own (kind);
  return *role;
}

static guint32
keep (Pass *pass, guint32 old, guint32 parent)
{
  pass->steps[pass->n_steps] = pass->old[old];
  pass->steps[pass->n_steps].parent = parent;
  return pass->n_steps++;
}

/* Returns the parent of @top if @old takes that step's place, or else @top. */
static guint32
skip_async_stub (const Pass *pass, guint32 old, guint32 top)
{
  if (top != HW_NONE &&
      hw_plumbing_is_async_body (pass->profile, pass->old, old, pass->steps[top].function))
    return pass->steps[top].parent;
  return top;
}

static gboolean
continues_run (const Pass *pass, guint32 old, const State *state)
{
  HwItem first = { HW_ITEM_FUNCTION, state->in_run ? pass->steps[state->tail].function : HW_NONE };
  HwItem item = { HW_ITEM_FUNCTION, pass->old[old].function };

  return state->in_run && g_str_equal (hw_item_get_module (pass->profile, first),
                                       hw_item_get_module (pass->profile, item));
}

static Fate
choose_fate (const Pass *pass, guint32 old, Role role, State *state)
{
  if (role.is_pinned)
    return FATE_KEPT;
  if (role.plumbing == HW_PLUMBING_START && !state->has_started) {
    *state = (State){ HW_NONE, HW_NONE };
    return FATE_HIDDEN;
  }
  if (role.is_hosted && !state->is_hosted && state->base == HW_NONE)
    *state = (State){ HW_NONE, HW_NONE, .has_started = TRUE, .is_hosted = TRUE };
  if (role.plumbing == HW_PLUMBING_GLUE ||
      (role.plumbing == HW_PLUMBING_STANDARD && state->in_standard))
    return FATE_HIDDEN;
  return role.is_nameless && continues_run (pass, old, state) ? FATE_IN_RUN : FATE_KEPT;
}

static void
advance (Pass *pass, guint32 old, State *state)
{
  Role role = get_role (pass, pass->old[old].function);
  gboolean is_joined;

  state->fate = choose_fate (pass, old, role, state);
  if (state->fate != FATE_KEPT)
    return;

  is_joined = state->tail == state->base;
  state->tail =
      keep (pass, old, skip_async_stub (pass, old, role.is_own ? state->base : state->tail));
  if (role.is_own || (is_joined && (state->after_own || role.is_pinned)))
    state->base = state->tail;
  else if (role.is_pinned)
    state->base = keep (pass, old, state->base);

  state->after_own = role.is_own;
  state->in_standard = role.plumbing == HW_PLUMBING_STANDARD;
  state->in_run = role.is_nameless && !role.is_pinned;
  state->has_started |=
      role.is_pinned || (role.is_own && !role.is_nameless && role.plumbing != HW_PLUMBING_ENTRY);
}

/* Returns the new leaf of a stack that ends in @old. There is room for it if @old was not kept. */
static guint32
get_leaf (Pass *pass, guint32 old)
{
  State *state = &pass->states[old];

  if (state->fate != FATE_KEPT)
    state->tail = keep (pass, old,
                        state->fate == FATE_IN_RUN ? pass->steps[state->tail].parent : state->tail);
  state->fate = FATE_KEPT;
  return state->tail;
}

static gboolean
fold (Pass *pass, GCancellable *cancellable, GError **error)
{
  guint64 n_steps = pass->n_old;

  for (guint32 i = 0; i < pass->n_old; i++)
    n_steps += get_role (pass, pass->old[i].function).is_pinned;
  if (!hw_steps_check_count (n_steps, error))
    return FALSE;

  pass->steps = g_new0 (HwStackStep, n_steps + 1);
  for (guint32 i = 0; i < pass->n_old; i++) {
    guint32 parent = pass->old[i].parent;

    if (hw_is_cancelled_at (i, cancellable, error))
      return FALSE;
    pass->states[i] = parent != HW_NONE ? pass->states[parent] : (State){ HW_NONE, HW_NONE };
    advance (pass, i, &pass->states[i]);
  }
  return TRUE;
}

/* Does the pass again, to hide only the functions that no stack has kept. */
static void
restore_shown (Pass *pass, const guint32 *leaves)
{
  g_autofree guint8 *is_reached = g_malloc0 ((gsize) pass->n_old * 2 + 1);

  for (guint32 stack = 0; stack < pass->profile->n_stacks; stack++) {
    if (leaves[stack] != HW_NONE)
      is_reached[get_leaf (pass, leaves[stack])] = TRUE;
  }
  for (guint32 i = pass->n_steps; i-- > 0;) {
    pass->spared[(guint32) (pass->steps[i].function + 1)] |= is_reached[i];
    if (pass->steps[i].parent != HW_NONE)
      is_reached[pass->steps[i].parent] |= is_reached[i];
  }

  pass->n_steps = 0;
  for (guint32 i = 0; i < pass->n_old; i++) {
    guint32 parent = pass->old[i].parent;
    guint32 above = parent != HW_NONE ? pass->states[parent].tail : HW_NONE;

    pass->states[i] =
        (State){ hw_is_marked (pass->spared, pass->old[i].function) ? keep (pass, i, above)
                                                                    : above };
  }
}

static void
spare_key (Pass *pass, const HwKey *key)
{
  g_autofree guint8 *marks = NULL;

  if (key == NULL || key->kind != HW_ITEM_FUNCTION)
    return;
  marks = hw_dup_function_marks (pass->profile, key);
  for (guint32 i = 0; i <= pass->profile->n_functions; i++)
    pass->spared[i] |= marks[i];
}

/* A path that follows was taken from the folded stacks, which must then stay as they were. */
static void
spare_named (Pass *pass, const HwQuery *query, guint place)
{
  for (guint i = 0; i < query->transforms->len; i++) {
    const HwTransform *transform = query->transforms->pdata[i];

    if (transform->path != NULL && i > place)
      return;
    if (transform->path != NULL && transform->path->len > 0)
      spare_key (pass, transform->path->pdata[transform->path->len - 1]);
    spare_key (pass, transform->key);
  }
}

static gboolean
spare_matches (Pass *pass, const HwSearch *search, GCancellable *cancellable, GError **error)
{
  g_autofree guint8 *mask = hw_search_dup_function_mask (search, pass->profile, cancellable, error);

  for (guint32 i = 0; mask != NULL && i < pass->profile->n_functions; i++)
    pass->spared[i + 1] |= mask[i];
  return mask != NULL;
}

gboolean
hw_simplify_steps (HwStackSteps *steps, const HwProfile *profile, const HwQuery *query, guint place,
                   GCancellable *cancellable, GError **error)
{
  const HwTransform *transform = query->transforms->pdata[place];
  g_autofree guint8 *spared = g_malloc0 ((gsize) profile->n_functions + 1);
  g_autofree Role *roles = g_new0 (Role, (gsize) profile->n_functions + 1);
  g_autofree State *states = g_new0 (State, (gsize) steps->n_steps + 1);
  Pass pass = { profile, steps->steps, steps->n_steps, spared, roles, states };

  spare_named (&pass, query, place);
  if ((transform->search != NULL &&
       !spare_matches (&pass, transform->search, cancellable, error)) ||
      !fold (&pass, cancellable, error)) {
    g_free (pass.steps);
    return FALSE;
  }
  if (transform->keeps_totals)
    restore_shown (&pass, steps->leaves);

  for (guint32 stack = 0; stack < profile->n_stacks; stack++) {
    if (steps->leaves[stack] != HW_NONE)
      steps->leaves[stack] = get_leaf (&pass, steps->leaves[stack]);
  }
  g_free (steps->steps);
  steps->steps = pass.steps;
  steps->n_steps = pass.n_steps;
  return TRUE;
}
