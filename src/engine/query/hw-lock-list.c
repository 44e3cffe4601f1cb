#include "engine/query/hw-lock-list.h"

#include "engine/model/hw-index.h"
#include "engine/query/hw-deadlocks.h"
#include "engine/query/hw-sample-filter.h"
#include "engine/query/hw-steps.h"
#include "engine/query/private/hw-result.h"

/* A small file can describe many deep stacks. The outer frames past this are left out. */
#define MAX_FRAMES 1024
/* Past this many in all, a stack has only its innermost frames. */
#define MAX_ALL_FRAMES (10 * 1000 * 1000)
#define FEW_FRAMES 8

typedef struct {
  guint32 first, second;
} Pair;

/* Numbers pairs in the order in which they come. */
typedef struct {
  GArray *pairs;
  HwIndex index;
  Pair wanted;
} Numbering;

/* The waiters, or the holders. */
typedef struct {
  HwStackSteps steps;
  guint32 *paths;     /* for each step: the same number as others with the same functions */
  Numbering parties;  /* of a lock and a path */
  Numbering members;  /* of a party and a thread */
  GPtrArray *entries; /* each party's HwLockParty, which its lock owns */
  gsize n_frames;
} Side;

static void
free_party (gpointer data)
{
  HwLockParty *party = data;

  g_array_unref (party->stack);
  g_array_unref (party->threads);
  g_free (party);
}

static void
free_lock (gpointer data)
{
  HwContendedLock *lock = data;

  g_ptr_array_unref (lock->waiters);
  g_ptr_array_unref (lock->holders);
  g_free (lock);
}

static void
clear (gpointer data)
{
  HwLockList *self = data;

  hw_profile_unref (self->profile);
  g_ptr_array_unref (self->locks);
  g_ptr_array_unref (self->deadlocks);
}

HW_DEFINE_RESULT (HwLockList, hw_lock_list, clear)

gboolean
hw_profile_has_locks (const HwProfile *profile)
{
  return profile->n_lock_waits > 0;
}

static gboolean
is_wanted (gconstpointer data, guint32 row)
{
  const Numbering *self = data;

  return memcmp (&g_array_index (self->pairs, Pair, row), &self->wanted, sizeof (Pair)) == 0;
}

/* @is_new may be NULL. */
static guint32
number (Numbering *self, guint32 first, guint32 second, gboolean *is_new)
{
  guint32 hash = hw_hash_pair (first, second);
  guint32 row;

  if (self->pairs == NULL)
    self->pairs = g_array_new (FALSE, FALSE, sizeof (Pair));
  self->wanted = (Pair){ first, second };
  row = hw_index_find (&self->index, hash, is_wanted, self);
  if (is_new != NULL)
    *is_new = row == HW_NONE;
  if (row == HW_NONE) {
    row = g_array_append_val (self->pairs, self->wanted)->len - 1;
    hw_index_add (&self->index, hash, row);
  }
  return row;
}

static void
clear_numbering (Numbering *self)
{
  g_clear_pointer (&self->pairs, g_array_unref);
  hw_index_clear (&self->index);
}

static void
clear_side (Side *self)
{
  hw_steps_clear (&self->steps);
  g_free (self->paths);
  clear_numbering (&self->parties);
  clear_numbering (&self->members);
  g_clear_pointer (&self->entries, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Side, clear_side)

static gboolean
init_side (Side *self, const HwProfile *profile, const HwQuery *query, gboolean of_holders,
           GCancellable *cancellable, GError **error)
{
  g_autofree guint8 *wanted = g_malloc0 ((gsize) profile->n_stacks + 1);
  Numbering paths = { 0 };

  for (guint32 i = 0; i < profile->n_lock_waits; i++) {
    const HwLockWait *wait = &profile->lock_waits[i];

    wanted[MIN (of_holders ? wait->holder_stack : wait->stack, profile->n_stacks)] = TRUE;
  }
  if (!hw_steps_init (&self->steps, profile, query, wanted, cancellable, error))
    return FALSE;

  self->entries = g_ptr_array_new ();
  self->paths = hw_rows_new (self->steps.n_steps);
  for (guint32 i = 0; i < self->steps.n_steps; i++) {
    const HwStackStep *step = &self->steps.steps[i];

    self->paths[i] = number (&paths, step->parent != HW_NONE ? self->paths[step->parent] : HW_NONE,
                             step->function, NULL);
  }
  clear_numbering (&paths);
  return TRUE;
}

static HwLockParty *
new_party (Side *side, const HwProfile *profile, guint32 leaf)
{
  const HwStackStep *steps = side->steps.steps;
  guint most = side->n_frames < MAX_ALL_FRAMES ? MAX_FRAMES : FEW_FRAMES;
  HwLockParty *party = g_new0 (HwLockParty, 1);
  guint depth = 0, cause = HW_NONE, caller = HW_NONE;

  for (guint32 step = leaf; step != HW_NONE && depth < most; step = steps[step].parent)
    depth++;
  side->n_frames += depth;
  party->threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  party->stack = g_array_set_size (g_array_new (FALSE, FALSE, sizeof (HwItem)), depth);
  for (guint32 step = leaf, place = depth; place-- > 0; step = steps[step].parent) {
    HwItem item = { HW_ITEM_FUNCTION, steps[step].function };

    g_array_index (party->stack, HwItem, place) = item;
    if (cause == HW_NONE && hw_lock_may_blame (profile, item))
      cause = place;
    if (caller == HW_NONE &&
        !g_str_equal (
            hw_item_get_module (profile, item),
            hw_item_get_module (profile, g_array_index (party->stack, HwItem, depth - 1))))
      caller = place;
  }
  party->cause = cause != HW_NONE ? cause : caller != HW_NONE ? caller : MAX (depth, 1) - 1;
  return party;
}

static void
add_saturating (gint64 *sum, gint64 amount)
{
  *sum += MIN (amount, G_MAXINT64 - *sum);
}

typedef struct {
  guint32 lock, thread, stack;
  gint64 total, count;
} Share;

static void
add_share (Side *side, const HwProfile *profile, GPtrArray *parties, Share share)
{
  guint32 leaf = share.stack != HW_NONE ? side->steps.leaves[share.stack] : HW_NONE;
  gboolean is_new;
  guint32 entry =
      number (&side->parties, share.lock, leaf != HW_NONE ? side->paths[leaf] : HW_NONE, &is_new);
  HwLockParty *party;

  if (is_new) {
    g_ptr_array_add (side->entries, new_party (side, profile, leaf));
    g_ptr_array_add (parties, side->entries->pdata[entry]);
  }
  party = side->entries->pdata[entry];
  add_saturating (&party->total, share.total);
  party->count += share.count;
  number (&side->members, entry, share.thread, &is_new);
  if (is_new)
    g_array_append_val (party->threads, share.thread);
}

static HwContendedLock *
add_lock (HwLockList *self, guint32 row)
{
  HwContendedLock *lock = g_new0 (HwContendedLock, 1);

  lock->row = row;
  lock->waiters = g_ptr_array_new_with_free_func (free_party);
  lock->holders = g_ptr_array_new_with_free_func (free_party);
  g_ptr_array_add (self->locks, lock);
  return lock;
}

static HwQuery *
dup_holders_query (const HwQuery *query)
{
  HwQuery *copy = hw_query_copy (query);

  for (guint i = copy->transforms->len; i-- > 0;) {
    HwTransformKind kind = ((const HwTransform *) copy->transforms->pdata[i])->kind;

    if (kind == HW_TRANSFORM_FOCUS || kind == HW_TRANSFORM_FOCUS_SUBTREE ||
        kind == HW_TRANSFORM_DROP || kind == HW_TRANSFORM_KEEP_MANAGED ||
        kind == HW_TRANSFORM_KEEP_EXTERNAL)
      g_ptr_array_remove_index (copy->transforms, i);
  }
  return copy;
}

static gboolean
sum (HwLockList *self, const HwQuery *query, GCancellable *cancellable, GError **error)
{
  const HwProfile *profile = self->profile;
  g_autoptr (HwQuery) holders_query = dup_holders_query (query);
  g_autofree guint8 *chosen = hw_query_dup_thread_mask (query, profile);
  g_autofree HwContendedLock **locks = g_new0 (HwContendedLock *, (gsize) profile->n_locks + 1);
  g_auto (Side) waiters = { 0 };
  g_auto (Side) holders = { 0 };

  if (!init_side (&waiters, profile, query, FALSE, cancellable, error) ||
      !init_side (&holders, profile, holders_query, TRUE, cancellable, error))
    return FALSE;

  for (guint32 i = 0; i < profile->n_lock_waits; i++) {
    const HwLockWait *wait = &profile->lock_waits[i];
    gint64 total = hw_query_overlap (query, wait->end, wait->end - wait->start);
    gint64 count = wait->start >= query->from ? wait->n_begun : 0;
    HwContendedLock *lock;

    if (hw_is_cancelled_at (i, cancellable, error))
      return FALSE;
    if (total == 0 || !chosen[wait->thread] || waiters.steps.leaves[wait->stack] == HW_NONE)
      continue;

    if (locks[wait->lock] == NULL)
      locks[wait->lock] = add_lock (self, wait->lock);
    lock = locks[wait->lock];
    add_saturating (&self->total, total);
    add_saturating (&lock->total, total);
    lock->count += count;
    lock->is_deadlocked |= wait->is_deadlock != 0;
    add_share (&waiters, profile, lock->waiters,
               (Share){ wait->lock, wait->thread, wait->stack, total, count });
    if (wait->holder != HW_NONE)
      add_share (&holders, profile, lock->holders,
                 (Share){ wait->lock, wait->holder, wait->holder_stack, total, count });
    else
      add_saturating (&lock->unheld, total);
  }
  return TRUE;
}

static int
compare_parties (gconstpointer a, gconstpointer b)
{
  return HW_COMPARE ((*(HwLockParty *const *) b)->total, (*(HwLockParty *const *) a)->total);
}

static int
compare_locks (gconstpointer a, gconstpointer b)
{
  return HW_COMPARE ((*(HwContendedLock *const *) b)->total,
                     (*(HwContendedLock *const *) a)->total);
}

HwLockList *
hw_lock_list_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (HwLockList) self = g_atomic_rc_box_new0 (HwLockList);

  self->profile = hw_profile_ref (profile);
  self->locks = g_ptr_array_new_with_free_func (free_lock);
  self->deadlocks = hw_deadlocks_list (profile, query);
  if (!hw_query_check (query, profile, error) ||
      (hw_profile_has_locks (profile) && !sum (self, query, cancellable, error)))
    return NULL;

  g_ptr_array_sort (self->locks, compare_locks);
  for (guint i = 0; i < self->locks->len; i++) {
    HwContendedLock *lock = self->locks->pdata[i];

    g_ptr_array_sort (lock->waiters, compare_parties);
    g_ptr_array_sort (lock->holders, compare_parties);
  }
  return g_steal_pointer (&self);
}
