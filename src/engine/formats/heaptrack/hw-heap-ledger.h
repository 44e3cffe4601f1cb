/* Turns a log of allocations and frees into samples and readings of the heap. One thread at a time.
 *
 * A log has far more entries than a profile needs, so they are summed by stack and size over short
 * stretches of time. */
#pragma once

#include "engine/formats/hw-import.h"

typedef struct _HwHeapLedger HwHeapLedger;

/* @import must outlive it. The log starts at time 0, and all samples go to @thread. */
HwHeapLedger *hw_heap_ledger_new (HwImport *import, guint32 thread);
void hw_heap_ledger_free (HwHeapLedger *self);

/* Returns the account for blocks like this. @stack is a row of the import's, and @size is not
 * negative. */
guint32 hw_heap_ledger_find_account (HwHeapLedger *self, guint32 stack, gint64 size);
void hw_heap_ledger_allocate (HwHeapLedger *self, guint32 number, gint64 size);
void hw_heap_ledger_release (HwHeapLedger *self, guint32 number, gint64 size,
                             gboolean is_temporary);
void hw_heap_ledger_note_resident (HwHeapLedger *self, gint64 bytes);
/* Says that the entries so far were made by @time, unless that is earlier than the last. */
void hw_heap_ledger_advance (HwHeapLedger *self, gint64 time);
/* Call it once, after the last entry. */
void hw_heap_ledger_finish (HwHeapLedger *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwHeapLedger, hw_heap_ledger_free)
