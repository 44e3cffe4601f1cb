/* --view=locks: each contended lock, with who waited and what its holder was doing. */
#include "config.h"

#include "cli/views/hw-report.h"
#include "engine/query/hw-deadlocks.h"
#include "engine/query/hw-lock-outline.h"
#include "engine/query/hw-text.h"
#include "engine/query/hw-wait-reasons.h"

#include <glib/gi18n.h>

#define PLACES_IN_TEXT 3
#define CALLERS_IN_TEXT 3
#define NAME_CHARS 40
/* Of a lock's time. The text leaves out what has less. */
#define LEAST_SHARE 0.005

static const HwMetric duration = { .unit = HW_UNIT_NANOSECONDS };

static void
print_thread (const HwReport *self, const char *key, guint32 thread)
{
  hw_printer_begin_object (self->printer, key);
  hw_printer_item (self->printer, self->profile, (HwItem){ HW_ITEM_THREAD, thread });
  hw_printer_end (self->printer);
}

static void
print_parties (const HwReport *self, const char *key, const GPtrArray *parties)
{
  HwPrinter *printer = self->printer;

  hw_printer_begin_array (printer, key);
  for (guint i = 0; i < parties->len; i++) {
    const HwLockParty *party = parties->pdata[i];

    hw_printer_begin_object (printer, NULL);
    hw_printer_int (printer, "total", party->total);
    hw_printer_int (printer, "count", party->count);
    hw_printer_begin_array (printer, "stack");
    for (guint k = 0; k < party->stack->len; k++)
      hw_printer_string (printer, NULL,
                         hw_item_get_name (self->profile, g_array_index (party->stack, HwItem, k)));
    if (party->stack->len == 0)
      hw_printer_string (printer, NULL, HW_NAME_UNSAMPLED);
    hw_printer_end (printer);
    hw_printer_begin_array (printer, "threads");
    for (guint k = 0; k < party->threads->len; k++)
      print_thread (self, NULL, g_array_index (party->threads, guint32, k));
    hw_printer_end (printer);
    hw_printer_end (printer);
  }
  hw_printer_end (printer);
}

static void
print_lock (const HwReport *self, const HwContendedLock *lock)
{
  const HwProfile *profile = self->profile;
  const HwLockInfo *info = &profile->locks[lock->row];
  g_autofree char *address = g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", info->address);
  HwPrinter *printer = self->printer;

  hw_printer_begin_object (printer, NULL);
  hw_printer_string (printer, "name", info->name != 0 ? profile->strings[info->name] : NULL);
  hw_printer_string (printer, "kind", hw_lock_kind_get_name (info->kind));
  hw_printer_string (printer, "address", address);
  hw_printer_int (printer, "pid", profile->processes[info->process].pid);
  hw_printer_int (printer, "total", lock->total);
  hw_printer_int (printer, "count", lock->count);
  hw_printer_int (printer, "without_holder", lock->unheld);
  hw_printer_boolean (printer, "deadlocked", lock->is_deadlocked);
  print_parties (self, "waiters", lock->waiters);
  print_parties (self, "holders", lock->holders);
  hw_printer_end (printer);
}

static void
print_cycle (const HwReport *self, const GArray *cycle)
{
  g_autofree char *text = hw_deadlock_describe (self->profile, cycle);

  if (!self->json) {
    hw_printer_line (self->printer, "%s", text);
    hw_printer_blank (self->printer);
    return;
  }

  hw_printer_begin_object (self->printer, NULL);
  hw_printer_string (self->printer, "text", text);
  hw_printer_begin_array (self->printer, "cycle");
  for (guint i = 0; i < cycle->len; i++) {
    const HwLockWait *wait = &self->profile->lock_waits[g_array_index (cycle, guint32, i)];
    g_autofree char *lock = hw_lock_dup_label (self->profile, wait->lock);

    hw_printer_begin_object (self->printer, NULL);
    print_thread (self, "thread", wait->thread);
    hw_printer_string (self->printer, "lock", lock);
    print_thread (self, "holder", wait->holder);
    hw_printer_end (self->printer);
  }
  hw_printer_end (self->printer);
  hw_printer_end (self->printer);
}

/* The innermost function, and the last few on the way back to @cause. */
static char *
dup_place (const HwLockRow *place, HwItem cause)
{
  GString *text = g_string_new ("    ");
  guint length = 1;

  while (length < place->heading.size && place[length - 1].heading.item.row != cause.row)
    length++;
  for (guint i = 0; i < length; i++) {
    g_autofree char *name = hw_text_fit (place[i].heading.name, NAME_CHARS);

    if (i == 0 || i + CALLERS_IN_TEXT >= length)
      g_string_append_printf (text, "%s%s", i > 0 ? " < " : "", name);
    else if (i == 1)
      g_string_append (text, " < ...");
  }
  return g_string_free (text, FALSE);
}

static void
add_row (HwTextTable *table, const HwLockRow *row, gint64 whole, char *text)
{
  hw_text_table_add_share (table, &duration, row->total, whole);
  hw_text_table_take (table,
                      row->count > 0 ? hw_text_count (row->count, HW_TEXT_PLAIN) : g_strdup (""));
  hw_text_table_take (table, text);
}

static char *
dup_title (const HwLockRow *row)
{
  return g_strdup_printf (row->note != NULL ? "%s%s  [%s]" : "%s%s",
                          row->heading.depth > 0 ? "  " : "", row->heading.name, row->note);
}

/* Places that differ only in what is not shown make one row. */
static void
add_places (HwTextTable *table, const HwLockRow *holder, gint64 lock_total, gint64 whole)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  gint64 totals[PLACES_IN_TEXT] = { 0 };

  for (const HwLockRow *place = holder + 1; place < holder + holder->heading.size;
       place += place->heading.size) {
    g_autofree char *text = dup_place (place, holder->heading.item);
    guint i;

    if (!g_ptr_array_find_with_equal_func (texts, text, g_str_equal, &i)) {
      if ((i = texts->len) == PLACES_IN_TEXT)
        continue;
      g_ptr_array_add (texts, g_steal_pointer (&text));
    }
    totals[i] += MIN (place->total, G_MAXINT64 - totals[i]);
  }
  for (guint i = 0; i < texts->len; i++) {
    if (hw_share (totals[i], lock_total) >= LEAST_SHARE)
      add_row (table, &(HwLockRow){ .total = totals[i] }, whole, g_strdup (texts->pdata[i]));
  }
}

static void
add_lock (HwTextTable *table, const HwLockRow *lock, gint64 whole)
{
  add_row (table, lock, whole, dup_title (lock));
  for (const HwLockRow *row = lock + 1; row < lock + lock->heading.size; row += row->heading.size) {
    if (hw_share (row->total, lock->total) < LEAST_SHARE)
      continue;
    add_row (table, row, whole, dup_title (row));
    if (row->kind == HW_LOCK_ROW_HOLDER)
      add_places (table, row, lock->total, whole);
  }
}

static const char *
explain_nothing (const HwProfile *profile)
{
  if (hw_profile_has_locks (profile))
    return _ ("No waits for a lock match. Widen the time range, or choose less narrowly.");
  if (hw_profile_has_reasons (profile))
    return _ ("No wait for a lock was recorded.");
  return _ ("This profile has no locks. Record with --mode=wall.");
}

gboolean
hw_report_locks (const HwReport *self, GError **error)
{
  g_autoptr (HwLockList) list = hw_lock_list_new (self->profile, self->query, NULL, error);
  g_autoptr (HwLockOutline) outline = list != NULL ? hw_lock_outline_new (list) : NULL;
  g_autoptr (HwTextTable) table = hw_text_table_new ();
  guint32 n_shown = 0, n_omitted;
  const HwLockRow *row;

  if (outline == NULL)
    return FALSE;

  if (self->json) {
    hw_printer_string (self->printer, "unit", "nanoseconds");
    hw_printer_int (self->printer, "total", list->total);
    hw_printer_begin_array (self->printer, "deadlocks");
  }
  for (guint i = 0; i < list->deadlocks->len; i++)
    print_cycle (self, list->deadlocks->pdata[i]);
  if (self->json) {
    hw_printer_end (self->printer);
    hw_printer_begin_array (self->printer, "locks");
  }

  hw_text_table_add_share_columns (table, _ ("Waited"));
  hw_text_table_add_number_column (table, _ ("Waits"));
  hw_text_table_add_text_column (table, _ ("Lock, then who waits and who holds it"));
  row = outline->rows;
  n_omitted = outline->n_omitted;
  for (guint i = 0; i < list->locks->len - outline->n_omitted; i++, row += row->heading.size) {
    if (!hw_report_leads_to_match (self, &row->heading, sizeof *row))
      continue;
    if (n_shown++ >= self->limit || !hw_report_is_large_enough (self, row->total, list->total))
      n_omitted++;
    else if (self->json)
      print_lock (self, list->locks->pdata[i]);
    else
      add_lock (table, row, list->total);
  }

  if (self->json)
    hw_printer_end (self->printer);
  else if (list->locks->len == 0)
    hw_printer_line (self->printer, "%s", explain_nothing (self->profile));
  else
    hw_text_table_print (table, self->printer);
  hw_report_print_omitted (self, n_omitted);
  return TRUE;
}
