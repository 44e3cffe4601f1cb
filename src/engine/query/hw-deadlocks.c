#include "config.h"

#include "engine/query/hw-deadlocks.h"

#include "engine/query/hw-event-facts.h"
#include "engine/query/hw-finding.h"
#include "engine/query/hw-sample-filter.h"
#include "engine/query/private/hw-result.h"

#include <glib/gi18n.h>

#define MAX_DESCRIBED 8

static const struct {
  const char *name;
  const char *label;
} kinds[HW_N_LOCK_KINDS] = {
  [HW_LOCK_UNKNOWN] = { "unknown", N_ ("Lock at %s") },
  [HW_LOCK_OWNERLESS] = { "ownerless", N_ ("Lock at %s") },
  [HW_LOCK_MUTEX] = { "mutex", N_ ("Mutex at %s") },
  [HW_LOCK_READ_WRITE] = { "rwlock", N_ ("Read-write lock at %s") },
  [HW_LOCK_MONITOR] = { "monitor", "Monitor %s" },
  [HW_LOCK_MANAGED] = { "lock", "Lock %s" },
};

const char *
hw_lock_kind_get_name (HwLockKind kind)
{
  return kinds[kind].name;
}

char *
hw_lock_dup_label (const HwProfile *profile, guint32 row)
{
  const HwLockInfo *lock = &profile->locks[row];
  g_autofree char *address = g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", lock->address);

  if (lock->name != 0)
    return g_strdup (profile->strings[lock->name]);
  return g_strdup_printf (_ (kinds[lock->kind].label), address);
}

gboolean
hw_lock_may_blame (const HwProfile *profile, HwItem function)
{
  HwCodeKind kind = hw_item_get_code_kind (profile, function);

  return !hw_code_kind_is_library (kind) && kind != HW_CODE_KERNEL && kind != HW_CODE_MARKER &&
         kind != HW_CODE_GC && kind != HW_CODE_JIT && kind != HW_CODE_UNKNOWN;
}

static guint32
find_cause (const HwProfile *profile, guint32 stack)
{
  g_autoptr (GArray) functions = hw_event_list_functions (profile, stack);

  for (guint i = 0; i < functions->len; i++) {
    guint32 function = g_array_index (functions, guint32, i);

    if (hw_lock_may_blame (profile, (HwItem){ HW_ITEM_FUNCTION, function }))
      return function;
  }
  return g_array_index (functions, guint32, 0);
}

/* Each thread has one wait, so the waits form paths that end or lead into a cycle. */
GPtrArray *
hw_deadlocks_list (const HwProfile *profile, const HwQuery *query)
{
  GPtrArray *cycles = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autofree guint32 *waits = hw_rows_new (profile->n_threads);
  g_autofree guint32 *reached_from = hw_rows_new (profile->n_threads);

  for (guint32 i = 0; i < profile->n_lock_waits; i++) {
    const HwLockWait *wait = &profile->lock_waits[i];

    if (wait->is_deadlock && wait->holder != HW_NONE &&
        hw_query_overlap (query, wait->end, wait->end - wait->start) > 0)
      waits[wait->thread] = i;
  }

  for (guint32 first = 0; first < profile->n_threads; first++) {
    guint32 at = first;
    GArray *cycle;

    for (; waits[at] != HW_NONE && reached_from[at] == HW_NONE;
         at = profile->lock_waits[waits[at]].holder)
      reached_from[at] = first;
    if (reached_from[at] != first)
      continue;

    cycle = g_array_new (FALSE, FALSE, sizeof (guint32));
    for (guint32 thread = at; cycle->len == 0 || thread != at;
         thread = profile->lock_waits[waits[thread]].holder)
      g_array_append_val (cycle, waits[thread]);
    g_ptr_array_add (cycles, cycle);
  }
  return cycles;
}

char *
hw_deadlock_describe (const HwProfile *profile, const GArray *cycle)
{
  GString *text = g_string_new (_ ("Deadlock:"));

  for (guint i = 0; i < MIN (cycle->len, MAX_DESCRIBED); i++) {
    const HwLockWait *wait = &profile->lock_waits[g_array_index (cycle, guint32, i)];
    g_autofree char *thread = hw_item_dup_label (profile, (HwItem){ HW_ITEM_THREAD, wait->thread });
    g_autofree char *holder = hw_item_dup_label (profile, (HwItem){ HW_ITEM_THREAD, wait->holder });
    g_autofree char *lock = hw_lock_dup_label (profile, wait->lock);
    g_autofree char *function = hw_finding_dup_name (profile, find_cause (profile, wait->stack));

    g_string_append_c (text, ' ');
    if (cycle->len == 1)
      g_string_append_printf (text, _ ("%s waits in “%s” for “%s”, which it holds itself."), thread,
                              function, lock);
    else
      g_string_append_printf (text, _ ("%s waits in “%s” for “%s”, which %s holds."), thread,
                              function, lock, holder);
  }
  if (cycle->len > MAX_DESCRIBED) {
    g_string_append_c (text, ' ');
    g_string_append_printf (text, _ ("The cycle has %u threads."), cycle->len);
  }
  return g_string_free (text, FALSE);
}
