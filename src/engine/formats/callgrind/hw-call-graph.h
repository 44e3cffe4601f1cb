/* A graph of calls with costs, and the stacks that may be estimated from it. One thread at a time.
 *
 * A graph says what each caller spent in a function, but not on which of the function's callees.
 * The estimate shares a function's costs among its callers in proportion. Self costs stay exact. */
#pragma once

#include "engine/formats/hw-import.h"

typedef struct _HwCallGraph HwCallGraph;

/* @import must outlive the graph. */
HwCallGraph *hw_call_graph_new (HwImport *import);
void hw_call_graph_free (HwCallGraph *self);

/* Returns the node for a function on a thread. Both are rows of the import. */
guint32 hw_call_graph_node (HwCallGraph *self, guint32 thread, guint32 function);

/* Returns the entry for a place in @node: its own cost there if @callee is HW_NONE, or else the
 * whole cost of its calls to that node from there. */
guint32 hw_call_graph_entry (HwCallGraph *self, guint32 node, guint32 frame, guint32 callee);
/* Returns FALSE if the sum overflows. */
gboolean hw_call_graph_add (HwCallGraph *self, guint32 entry, guint32 metric, gint64 cost);

/* Counts @n_calls more calls at the entry @call. They weigh on @start, an own entry of its callee.
 */
gboolean hw_call_graph_count (HwCallGraph *self, guint32 call, guint32 start, gint64 n_calls);

/* Gives each function's costs and calls to the function that it @becomes, which must become itself.
 * Nothing may be added afterwards. */
void hw_call_graph_merge (HwCallGraph *self, const guint32 *becomes);

/* Adds the stacks to the import, and a last metric "calls" if calls were counted.
 * A cost counts ten to the power of its metric's @exponents. */
void hw_call_graph_unfold (HwCallGraph *self, const int *exponents, GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwCallGraph, hw_call_graph_free)
