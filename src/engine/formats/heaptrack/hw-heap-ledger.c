#include "config.h"

#include "engine/formats/heaptrack/hw-heap-ledger.h"

#include "engine/formats/hw-pairs.h"
#include "wire/hw-size-class.h"

#include <glib/gi18n.h>

/* A stretch lasts at least this part of the time before it, so that hours fit as well as seconds.
 */
#define STRETCH_DIVISOR 200

enum {
  BYTES,
  ALLOCATIONS,
  LEAKED,
  TEMPORARY,
  N_SUMS
};

typedef struct {
  guint32 stack, size;
  gint64 sums[N_SUMS]; /* in this stretch */
  gint64 held;
  /* A new peak does not visit every account. Each saves what it held when it next changes. */
  gint64 held_at_peak;
  guint64 peak_number;
  gboolean is_changed;
} Account;

struct _HwHeapLedger {
  HwImport *import;
  HwBuilder *builder;
  guint32 thread;
  guint32 metrics[N_SUMS], peak_metric;

  HwPairs numbers; /* of accounts, by stack and size */
  GArray *accounts;
  GArray *changed; /* guint32: accounts */
  gint64 turnover; /* no sum is larger than this */
  gint64 held, peak, peak_time;
  guint64 peak_number;
  gboolean peak_is_new;

  gint64 now, stretch_start;
  gint64 most_held, resident; /* in this stretch */
};

HwHeapLedger *
hw_heap_ledger_new (HwImport *import, guint32 thread)
{
  HwHeapLedger *self = g_new0 (HwHeapLedger, 1);

  self->import = import;
  self->builder = hw_import_get_builder (import);
  self->thread = thread;
  self->accounts = g_array_new (FALSE, TRUE, sizeof (Account));
  self->changed = g_array_new (FALSE, FALSE, sizeof (guint32));

  self->metrics[BYTES] = hw_import_metric (import, "bytes", HW_UNIT_BYTES);
  self->metrics[ALLOCATIONS] = hw_import_metric (import, "allocations", HW_UNIT_COUNT);
  self->metrics[LEAKED] = hw_import_metric (import, "leaked", HW_UNIT_BYTES);
  self->peak_metric = hw_import_metric (import, "peak", HW_UNIT_BYTES);
  self->metrics[TEMPORARY] = hw_import_metric (import, "temporary", HW_UNIT_COUNT);
  hw_import_expect_negative (import, self->metrics[LEAKED]);
  hw_import_note_time (import, thread, 0);
  return self;
}

void
hw_heap_ledger_free (HwHeapLedger *self)
{
  hw_pairs_clear (&self->numbers);
  g_array_unref (self->accounts);
  g_array_unref (self->changed);
  g_free (self);
}

guint32
hw_heap_ledger_find_account (HwHeapLedger *self, guint32 stack, gint64 size)
{
  Account account = { stack, hw_size_class_of (size) };
  guint32 number = hw_pairs_intern (&self->numbers, account.stack, account.size);

  if (number == self->accounts->len)
    g_array_append_val (self->accounts, account);
  return number;
}

static guint32
add_sample (HwHeapLedger *self, gint64 time, const Account *account)
{
  guint32 sample = hw_import_sample (self->import, time, self->thread, account->stack);

  hw_builder_set_size (self->builder, account->size);
  return sample;
}

static gint64
get_held_at_peak (HwHeapLedger *self, const Account *account)
{
  return account->peak_number == self->peak_number ? account->held_at_peak : account->held;
}

/* Returns NULL after a failure. */
static Account *
post (HwHeapLedger *self, guint32 number, gint64 change)
{
  Account *account;

  if (__builtin_add_overflow (self->turnover, ABS (change), &self->turnover)) {
    self->turnover = G_MAXINT64;
    hw_import_fail (self->import, _ ("Its “%s” weights add up to more than 64 bits can hold."),
                    "bytes");
    return NULL;
  }

  account = &g_array_index (self->accounts, Account, number);
  if (!account->is_changed)
    g_array_append_val (self->changed, number);
  account->is_changed = TRUE;
  account->held_at_peak = get_held_at_peak (self, account);
  account->peak_number = self->peak_number;
  account->held += change;
  account->sums[LEAKED] += change;
  self->held += change;
  return account;
}

void
hw_heap_ledger_allocate (HwHeapLedger *self, guint32 number, gint64 size)
{
  Account *account = post (self, number, size);

  if (account == NULL)
    return;
  account->sums[BYTES] += size;
  account->sums[ALLOCATIONS]++;
  self->most_held = MAX (self->most_held, self->held);
  if (self->held > self->peak) {
    self->peak = self->held;
    self->peak_number++;
    self->peak_is_new = TRUE;
  }
}

void
hw_heap_ledger_release (HwHeapLedger *self, guint32 number, gint64 size, gboolean is_temporary)
{
  Account *account = post (self, number, -size);

  if (account != NULL)
    account->sums[TEMPORARY] += is_temporary;
}

void
hw_heap_ledger_note_resident (HwHeapLedger *self, gint64 bytes)
{
  self->resident = MAX (self->resident, bytes);
}

static void
add_reading (HwHeapLedger *self, HwCounter counter, gint64 value)
{
  hw_builder_add (self->builder, HW_TABLE_READINGS, &(HwReading){ self->now, value, counter });
}

static void
end_stretch (HwHeapLedger *self)
{
  if (!hw_import_count (self->import, HW_IMPORT_SAMPLES, self->changed->len + 1))
    return;

  for (guint i = 0; i < self->changed->len; i++) {
    guint32 number = g_array_index (self->changed, guint32, i);
    Account *account = &g_array_index (self->accounts, Account, number);
    guint32 sample = add_sample (self, self->now, account);

    for (int sum = 0; sum < N_SUMS; sum++) {
      hw_import_weigh (self->import, sample, self->metrics[sum], (HwDecimal){ account->sums[sum] });
      account->sums[sum] = 0;
    }
    account->is_changed = FALSE;
  }
  g_array_set_size (self->changed, 0);

  add_reading (self, HW_COUNTER_HEAP, self->most_held);
  if (self->resident > 0)
    add_reading (self, HW_COUNTER_RESIDENT, self->resident);
  if (self->peak_is_new)
    self->peak_time = self->now;
  self->peak_is_new = FALSE;
  self->most_held = MAX (self->held, 0);
  self->resident = 0;
  self->stretch_start = self->now;
}

void
hw_heap_ledger_advance (HwHeapLedger *self, gint64 time)
{
  self->now = hw_import_note_time (self->import, self->thread, MAX (time, self->now));
  if (self->now - self->stretch_start > self->now / STRETCH_DIVISOR)
    end_stretch (self);
}

void
hw_heap_ledger_finish (HwHeapLedger *self)
{
  end_stretch (self);
  for (guint i = 0; i < self->accounts->len; i++) {
    const Account *account = &g_array_index (self->accounts, Account, i);
    gint64 held = get_held_at_peak (self, account);

    if (held != 0)
      hw_import_weigh (self->import, add_sample (self, self->peak_time, account), self->peak_metric,
                       (HwDecimal){ held });
  }
}
