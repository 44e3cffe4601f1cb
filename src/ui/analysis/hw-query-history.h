/* The current query, with those that can be undone and redone. Main thread only. */
#pragma once

#include "engine/query/hw-query.h"

typedef struct _HwQueryHistory HwQueryHistory;
/* Called after each change. @old is valid until the next. @is_step is FALSE for an amendment. */
typedef void (*HwQueryChanged) (const HwQuery *old, gboolean is_step, gpointer user_data);

HwQueryHistory *hw_query_history_new (HwQueryChanged changed, gpointer user_data);
void hw_query_history_free (HwQueryHistory *self);

/* The query belongs to @self. */
const HwQuery *hw_query_history_get (const HwQueryHistory *self);
/* Whether the query has a range, a choice of threads or a transform. */
gboolean hw_query_history_is_filtered (const HwQueryHistory *self);

/* Takes @query, as a step that can be undone, unless it equals the current one. */
void hw_query_history_push (HwQueryHistory *self, HwQuery *query);
/* Takes @query, as part of the last step. */
void hw_query_history_amend (HwQueryHistory *self, HwQuery *query);

gboolean hw_query_history_can_undo (const HwQueryHistory *self);
gboolean hw_query_history_can_redo (const HwQueryHistory *self);
void hw_query_history_undo (HwQueryHistory *self);
void hw_query_history_redo (HwQueryHistory *self);

/* Adds the current query to @state. */
void hw_query_history_save (const HwQueryHistory *self, JsonObject *state);
/* Amends the query to the one in @state, if that fits @profile. */
void hw_query_history_restore (HwQueryHistory *self, JsonObject *state, HwProfile *profile);
