/* The options of the views, each the state of an action, and the search that some of them spell.
 * Main thread only. Whatever a getter returns belongs to the options until they next change. */
#pragma once

#include "engine/query/hw-search.h"
#include "ui/analysis/hw-parts.h"

#include <json-glib/json-glib.h>

typedef struct _HwViewOptions HwViewOptions;

/* Adds an action to @actions for each option. The caller removes them before it frees the options.
 * @changed gets HW_PART_SEARCH or HW_PART_OPTIONS. */
HwViewOptions *hw_view_options_new (GSimpleActionGroup *actions, HwPartsChanged changed,
                                    gpointer user_data);
void hw_view_options_free (HwViewOptions *self);

GVariant *hw_view_options_get (const HwViewOptions *self, const char *name);
gboolean hw_view_options_get_flag (const HwViewOptions *self, const char *name);
const char *hw_view_options_get_choice (const HwViewOptions *self, const char *name);
/* Consumes a floating @value. */
void hw_view_options_set (HwViewOptions *self, const char *name, GVariant *value);

/* NULL if there is no text to search for, or it is not valid. */
HwSearch *hw_view_options_get_search (const HwViewOptions *self);
const GError *hw_view_options_get_search_error (const HwViewOptions *self);

void hw_view_options_save (const HwViewOptions *self, JsonObject *state);
/* Leaves an option as it is if @state lacks it, or it is damaged. */
void hw_view_options_restore (HwViewOptions *self, JsonObject *state);
