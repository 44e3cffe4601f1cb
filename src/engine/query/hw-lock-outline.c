#include "config.h"

#include "engine/query/hw-lock-outline.h"

#include "engine/query/hw-deadlocks.h"
#include "engine/query/hw-text.h"
#include "engine/query/private/hw-result.h"

#include <glib/gi18n.h>

#define MAX_LOCKS 500
#define MAX_FUNCTIONS 12
#define MAX_PLACES 5
#define MAX_CALLERS 40
#define NAME_CHARS 60

/* The parties of a lock that have one cause. */
typedef struct {
  HwItem cause;
  gint64 total, count;
  GPtrArray *parties;
} Group;

typedef struct {
  HwLockOutline *outline;
  const HwProfile *profile;
  GArray *rows;
} Writer;

static void
clear (gpointer data)
{
  HwLockOutline *self = data;

  hw_lock_list_unref (self->list);
  g_free ((gpointer) self->rows);
  g_ptr_array_unref (self->texts);
}

HW_DEFINE_RESULT (HwLockOutline, hw_lock_outline, clear)

static const char *
keep (const Writer *self, char *text)
{
  g_ptr_array_add (self->outline->texts, text);
  return text;
}

static guint32
begin (const Writer *self, HwLockRow row)
{
  row.heading.size = 1;
  return g_array_append_val (self->rows, row)->len - 1;
}

static void
end (const Writer *self, guint32 row)
{
  g_array_index (self->rows, HwLockRow, row).heading.size = self->rows->len - row;
}

static void
write_place (const Writer *self, const HwLockParty *party)
{
  guint depth = party->stack->len;
  guint32 first = self->rows->len;

  for (guint i = 0; i < MIN (depth, MAX_CALLERS + 1); i++) {
    HwItem item = g_array_index (party->stack, HwItem, depth - 1 - i);

    begin (self, (HwLockRow){ { hw_item_get_name (self->profile, item), item, i == 0 ? 2 : 3 },
                              i == 0 ? HW_LOCK_ROW_PLACE : HW_LOCK_ROW_CALLER,
                              .total = party->total });
  }
  if (depth > 0)
    end (self, first);
}

static char *
dup_threads (const HwProfile *profile, const Group *group)
{
  g_autoptr (GHashTable) threads = g_hash_table_new (NULL, NULL);
  guint32 thread = 0;

  for (guint i = 0; i < group->parties->len; i++) {
    const GArray *rows = ((const HwLockParty *) group->parties->pdata[i])->threads;

    for (guint k = 0; k < rows->len; k++)
      g_hash_table_add (threads, GUINT_TO_POINTER (thread = g_array_index (rows, guint32, k)));
  }
  if (g_hash_table_size (threads) == 1)
    return hw_item_dup_label (profile, (HwItem){ HW_ITEM_THREAD, thread });
  return g_strdup_printf (ngettext ("%u thread", "%u threads", g_hash_table_size (threads)),
                          g_hash_table_size (threads));
}

static void
write_group (const Writer *self, const Group *group, HwLockRowKind kind)
{
  g_autofree char *name = hw_text_fit (hw_item_get_name (self->profile, group->cause), NAME_CHARS);
  const char *phrase =
      group->cause.kind == HW_ITEM_ROOT
          ? _ ("Held by running code that no sample saw")
          : keep (self,
                  g_strdup_printf (
                      kind == HW_LOCK_ROW_WAITER ? _ ("Waits in %s") : _ ("Held in %s"), name));
  guint32 row = begin (self, (HwLockRow){ { phrase, group->cause, 1 },
                                          kind,
                                          keep (self, dup_threads (self->profile, group)),
                                          group->total,
                                          kind == HW_LOCK_ROW_WAITER ? group->count : 0 });

  for (guint i = 0; i < MIN (group->parties->len, MAX_PLACES); i++)
    write_place (self, group->parties->pdata[i]);
  end (self, row);
}

static void
clear_group (gpointer data)
{
  g_ptr_array_unref (((Group *) data)->parties);
}

static int
compare_groups (gconstpointer a, gconstpointer b)
{
  return HW_COMPARE (((const Group *) b)->total, ((const Group *) a)->total);
}

static void
write_parties (const Writer *self, const GPtrArray *parties, HwLockRowKind kind)
{
  g_autoptr (GArray) groups = g_array_new (FALSE, FALSE, sizeof (Group));
  g_autoptr (GHashTable) places = g_hash_table_new (NULL, NULL); /* a cause → index + 1 */

  g_array_set_clear_func (groups, clear_group);
  for (guint i = 0; i < parties->len; i++) {
    HwLockParty *party = parties->pdata[i];
    HwItem cause = party->stack->len > 0 ? g_array_index (party->stack, HwItem, party->cause)
                                         : (HwItem){ HW_ITEM_ROOT, 0 };
    gpointer key = GSIZE_TO_POINTER ((gsize) cause.kind << 32 | cause.row);
    guint place = GPOINTER_TO_UINT (g_hash_table_lookup (places, key));
    Group *group;

    if (place == 0) {
      place =
          g_array_append_vals (groups, &(Group){ cause, .parties = g_ptr_array_new () }, 1)->len;
      g_hash_table_insert (places, key, GUINT_TO_POINTER (place));
    }
    group = &g_array_index (groups, Group, place - 1);
    group->total += MIN (party->total, G_MAXINT64 - group->total);
    group->count += party->count;
    g_ptr_array_add (group->parties, party);
  }

  g_array_sort (groups, compare_groups);
  for (guint i = 0; i < MIN (groups->len, MAX_FUNCTIONS); i++)
    write_group (self, &g_array_index (groups, Group, i), kind);
}

static const char *
explain_no_holder (HwLockKind kind)
{
  if (kind == HW_LOCK_OWNERLESS)
    return _ ("This lock records no owner");
  if (kind == HW_LOCK_READ_WRITE)
    return _ ("Held by readers, which it does not record, or changing hands");
  return _ ("Changing hands, or its holder is not known");
}

static void
write_lock (const Writer *self, const HwContendedLock *lock)
{
  guint32 row =
      begin (self, (HwLockRow){ { keep (self, hw_lock_dup_label (self->profile, lock->row)) },
                                HW_LOCK_ROW_LOCK,
                                lock->is_deadlocked ? _ ("deadlock") : NULL,
                                lock->total,
                                lock->count });

  write_parties (self, lock->waiters, HW_LOCK_ROW_WAITER);
  write_parties (self, lock->holders, HW_LOCK_ROW_HOLDER);
  if (lock->unheld > 0)
    begin (self,
           (HwLockRow){ { explain_no_holder (self->profile->locks[lock->row].kind), .depth = 1 },
                        HW_LOCK_ROW_NO_HOLDER,
                        .total = lock->unheld });
  end (self, row);
}

HwLockOutline *
hw_lock_outline_new (HwLockList *list)
{
  HwLockOutline *self = g_atomic_rc_box_new0 (HwLockOutline);
  Writer writer = { self, list->profile, g_array_new (FALSE, FALSE, sizeof (HwLockRow)) };
  guint n_locks = MIN (list->locks->len, MAX_LOCKS);

  self->list = hw_lock_list_ref (list);
  self->texts = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < n_locks; i++)
    write_lock (&writer, list->locks->pdata[i]);
  self->n_omitted = list->locks->len - n_locks;
  self->n_rows = writer.rows->len;
  self->rows = (const HwLockRow *) g_array_free (writer.rows, FALSE);
  return self;
}

const HwLockRow *
hw_lock_row_find (const HwLockRow *row, HwLockRowKind kind)
{
  for (const HwLockRow *at = row + 1; at < row + row->heading.size; at += at->heading.size) {
    if (at->kind == kind)
      return at;
  }
  return NULL;
}
