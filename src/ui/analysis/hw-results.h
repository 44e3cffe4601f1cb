/* Keeps the results that are wanted up to date with an HwViewState, each with a job of its own.
 * Main thread only. Whatever a getter returns belongs to the results until the main loop next runs.
 */
#pragma once

#include "engine/query/hw-diff.h"
#include "ui/analysis/hw-view-state.h"

typedef struct _HwResults HwResults;

/* @state must outlast the results, which only read it. @done is called when a job ends, with the
 * part that has a new result, or with 0 if the job was cancelled. */
HwResults *hw_results_new (const HwViewState *state, HwPartsChanged done, gpointer user_data);
/* Cancels the jobs under way. @done is not called again. */
void hw_results_free (HwResults *self);

/* A result is wanted while it has been held more often than released. The tree always is. */
void hw_results_hold (HwResults *self, HwParts parts);
void hw_results_release (HwResults *self, HwParts parts);

/* Asks for each wanted result that is out of date. If @urgent, jobs that answer an earlier question
 * are cancelled. */
void hw_results_update (HwResults *self, gboolean urgent);
gboolean hw_results_is_busy (const HwResults *self);
/* As hw_job_is_current(), for all of @parts. */
gboolean hw_results_is_current (const HwResults *self, HwParts parts);

/* The result of any one part but the tree. It is NULL until it is first computed, after an error,
 * and if it does not apply to the selection. */
gpointer hw_results_get (const HwResults *self, HwParts part);
HwCallTree *hw_results_get_tree (const HwResults *self);
HwMatches *hw_results_get_matches (const HwResults *self);
HwDiff *hw_results_get_diff (const HwResults *self);
/* Why there is no tree, or NULL. */
const GError *hw_results_get_error (const HwResults *self);
