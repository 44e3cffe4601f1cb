/* Heap snapshots in words, for both front ends. Any thread. Returned strings are new, translated
 * and plain. Users count snapshots from 1. */
#pragma once

#include "engine/query/hw-heap.h"
#include "engine/query/hw-text.h"

/* A type's @name without the framework's namespaces: "Dictionary<int, Shop.Order>". */
char *hw_heap_dup_short_name (const char *name);
/* "4.00 MiB", or "~4.00 MiB" if @heap is partial. */
char *hw_heap_dup_retained (const HwHeap *heap, gint64 bytes, HwTextFlags flags);
/* "55.1 MiB in 31,200 objects". */
char *hw_heap_dup_amounts (HwHeapAmounts amounts, HwTextFlags flags);
/* "Snapshot 2 at 3.00 s", with its process if the profile has several. */
char *hw_heap_dup_title (const HwProfile *profile, guint32 snapshot, HwTextFlags flags);
/* Says that @snapshot is partial, why, and what follows from that. */
char *hw_heap_dup_warning (const HwProfile *profile, guint32 snapshot);
/* The same for one of @heap's snapshots, or NULL if neither is partial. */
char *hw_heap_dup_own_warning (const HwHeap *heap, const HwProfile *profile);
