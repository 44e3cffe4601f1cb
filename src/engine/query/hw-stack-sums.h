/* The weights of the samples that a query chooses, summed for each stack. With millions of samples
 * that is most of the work of a tree, and it does not depend on how the stacks are then shaped.
 * Immutable. Any thread. */
#pragma once

#include "engine/query/hw-query.h"

typedef struct _HwStackSums HwStackSums;

/* Copies the @size bytes of @weights, which are in the metrics of @query. */
HwStackSums *hw_stack_sums_new (HwProfile *profile, const HwQuery *query, const gint64 *weights,
                                gsize size);
HwStackSums *hw_stack_sums_ref (HwStackSums *self);
void hw_stack_sums_unref (HwStackSums *self);

/* Returns the weights if they hold for @query too, or else NULL. @self may be NULL. */
const gint64 *hw_stack_sums_find (const HwStackSums *self, const HwProfile *profile,
                                  const HwQuery *query);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwStackSums, hw_stack_sums_unref)
