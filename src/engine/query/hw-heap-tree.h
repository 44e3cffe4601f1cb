/* Merges objects into a tree of types, and lays it out as rows. Private to the queries. One thread
 * at a time. Names are borrowed, and are compared as pointers. */
#pragma once

#include "engine/query/hw-heap-rows.h"

/* Past these, the middle of a path is HW_NAME_MORE_STEPS. */
#define HW_HEAP_MAX_STEPS 64
#define HW_HEAP_MAX_NODES 250000
/* A run of up to this many types that repeats, as in a linked list, is shown once. */
#define HW_HEAP_MAX_RUN 4

typedef struct _HwHeapTree HwHeapTree;

HwHeapTree *hw_heap_tree_new (void);
void hw_heap_tree_free (HwHeapTree *self);

/* Returns the node called @name below @parent, which may be HW_NONE. */
guint32 hw_heap_tree_intern (HwHeapTree *self, guint32 parent, const char *name,
                             HwHeapRowKind kind);
/* Returns the node for an object of @type that is held by one at @parent. It folds repeats, and
 * keeps to the limits. */
guint32 hw_heap_tree_step (HwHeapTree *self, guint32 parent, const char *type);
/* For its amounts. The row lasts until the next node is added. */
HwHeapRow *hw_heap_tree_get (HwHeapTree *self, guint32 node);

/* Works out what each node retains from the bytes of those below it. */
void hw_heap_tree_sum (HwHeapTree *self);
/* The caller frees the rows. */
HwHeapRows hw_heap_tree_dup_rows (HwHeapTree *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwHeapTree, hw_heap_tree_free)
