/* The actions that change the query or act on the selection. Main thread only. */
#pragma once

#include "ui/analysis/hw-results.h"

typedef struct _HwViewActions HwViewActions;

/* Adds the actions to @group, which already has those of the options. The caller removes them
 * before it frees any of the four. They change the parts of @state, which announce it themselves.
 */
HwViewActions *hw_view_actions_new (GSimpleActionGroup *group, const HwViewState *state,
                                    const HwResults *results);
void hw_view_actions_free (HwViewActions *self);

/* Enables the actions that apply now, and sets their states from the query. */
void hw_view_actions_update (HwViewActions *self);
