#include "config.h"

#include "engine/query/hw-wait-findings.h"

#include "engine/query/hw-deadlocks.h"
#include "engine/query/hw-lock-outline.h"
#include "engine/query/hw-wait-reasons.h"
#include "engine/query/hw-wait-totals.h"

#include <glib/gi18n.h>

#define MAX_FINDINGS 3
#define LEAST_LOCK_NS 100000000
#define LEAST_LOCK_SHARE 0.1 /* of the recording's length */
#define LEAST_WAITING_NS 500000000
#define LEAST_WAITING_SHARE 0.75

void
hw_find_deadlocks (const HwSummary *summary, GCancellable *cancellable, GPtrArray *findings)
{
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (GPtrArray) cycles = hw_deadlocks_list (summary->profile, query);

  for (guint i = 0; i < MIN (cycles->len, MAX_FINDINGS); i++) {
    g_autofree char *text = hw_deadlock_describe (summary->profile, cycles->pdata[i]);

    hw_findings_add (findings, "locks", "%s", text);
  }
}

static void
add_lock (const HwProfile *profile, const HwLockRow *lock, GPtrArray *findings)
{
  const HwLockRow *waiter = hw_lock_row_find (lock, HW_LOCK_ROW_WAITER);
  const HwLockRow *holder = hw_lock_row_find (lock, HW_LOCK_ROW_HOLDER);
  g_autofree char *total = hw_text_duration (lock->total, HW_TEXT_PLAIN);
  g_autofree char *waiting = hw_finding_dup_name (profile, waiter->heading.item.row);
  g_autofree char *holding = NULL;
  g_autofree char *share = NULL;

  if (holder == NULL || holder->heading.item.kind != HW_ITEM_FUNCTION ||
      holder->total < lock->total / 4) {
    hw_findings_add (findings, "locks", _ ("Threads waited %s for “%s”, most of all in “%s”."),
                     total, lock->heading.name, waiting);
    return;
  }
  holding = hw_finding_dup_name (profile, holder->heading.item.row);
  share = hw_text_percent (hw_share (holder->total, lock->total), HW_TEXT_PLAIN);
  hw_findings_add (
      findings, "locks",
      _ ("Threads waited %s for “%s”, most of all in “%s”. For %s of that, its holder was in “%s”."),
      total, lock->heading.name, waiting, share, holding)
      ->function = holder->heading.item.row;
}

void
hw_find_contention (const HwSummary *summary, GCancellable *cancellable, GPtrArray *findings)
{
  HwProfile *profile = summary->profile;
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwLockList) list =
      hw_profile_has_locks (profile) ? hw_lock_list_new (profile, query, cancellable, NULL) : NULL;
  g_autoptr (HwLockOutline) outline = list != NULL ? hw_lock_outline_new (list) : NULL;
  guint32 row = 0;

  for (guint i = 0; outline != NULL && i < MIN (list->locks->len, MAX_FINDINGS); i++) {
    const HwContendedLock *lock = list->locks->pdata[i];

    if (!lock->is_deadlocked && lock->total >= LEAST_LOCK_NS &&
        hw_share (lock->total, profile->info.duration) >= LEAST_LOCK_SHARE)
      add_lock (profile, &outline->rows[row], findings);
    row += outline->rows[row].heading.size;
  }
}

/* Threads also wait for each other, so the program as a whole must have run little. */
void
hw_find_waiting (const HwSummary *summary, GCancellable *cancellable, GPtrArray *findings)
{
  HwProfile *profile = summary->profile;
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwWaitTotals) waits = NULL;
  g_autofree char *running = NULL;
  g_autofree char *share = NULL;
  HwWaitReason most = HW_WAIT_LOCK;

  query->hide_idle = TRUE;
  if (!hw_profile_has_reasons (profile) || profile->info.duration < LEAST_WAITING_NS ||
      (waits = hw_wait_totals_new (profile, query, cancellable, NULL)) == NULL ||
      hw_share (waits->totals[HW_WAIT_NONE], MIN (profile->info.duration, waits->total)) >
          1 - LEAST_WAITING_SHARE)
    return;

  for (HwWaitReason reason = most; reason < HW_N_WAIT_REASONS; reason++)
    most = waits->totals[reason] > waits->totals[most] ? reason : most;
  if (waits->totals[most] <= 0)
    return;
  running = hw_text_duration (waits->totals[HW_WAIT_NONE], HW_TEXT_PLAIN);
  share = hw_text_percent (hw_share (waits->totals[most], waits->total), HW_TEXT_PLAIN);
  hw_findings_add (
      findings, "flame",
      _ ("The program mostly waited: it ran for only %s. The commonest reason is “%s”, with %s of the time of the threads that are not idle."),
      running, hw_wait_reason_get_title (most), share);
}
