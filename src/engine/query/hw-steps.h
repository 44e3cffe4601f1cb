/* A profile's stacks with inlined functions spelt out and a query's transforms applied.
 *
 * Every result starts here, so this is the one place that knows what a transform does. Steps are
 * not merged: two of them may have the same parent and function. One thread at a time. */
#pragma once

#include "engine/query/hw-query.h"

typedef struct {
  guint32 parent;   /* a lower-numbered step, or HW_NONE */
  guint32 function; /* the lowest row with its name and module; HW_NONE for HW_NAME_SYSTEM */
  guint32 location; /* HW_NONE for HW_NAME_SYSTEM */
} HwStackStep;

typedef struct {
  HwStackStep *steps; /* some may be on the way to no leaf */
  guint32 n_steps;
  guint32 *leaves; /* for each stack, its innermost step; HW_NONE if dropped or not wanted */
  /* For each stack: its innermost function is hidden, and a caller has its cost. */
  guint8 *handed_up;
} HwStackSteps;

/* Fills @self, which is zeroed, for the stacks set in @wanted, or all of them if that is NULL. */
gboolean hw_steps_init (HwStackSteps *self, const HwProfile *profile, const HwQuery *query,
                        const guint8 *wanted, GCancellable *cancellable, GError **error);
void hw_steps_clear (HwStackSteps *self);

/* Returns a new array with the depth of each of @steps, from 1. */
guint32 *hw_steps_dup_depths (const HwStackStep *steps, guint32 n_steps);

/* Fails if so many steps would take too much memory. */
gboolean hw_steps_check_count (guint64 n_steps, GError **error);

/* Returns new marks on the functions that @key matches, or that are in the module it matches. For
 * NULL they are on the functions of the system. */
guint8 *hw_dup_function_marks (const HwProfile *profile, const HwKey *key);

/* @function may be HW_NONE. */
static inline gboolean
hw_is_marked (const guint8 *marks, guint32 function)
{
  return marks[(guint32) (function + 1)];
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwStackSteps, hw_steps_clear)
