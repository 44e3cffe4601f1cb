/* What all the views of one profile share: the query, its results, the selection and the search.
 *
 * Main thread only. Queries run on worker threads, so results arrive a little after a change.
 * Whatever a getter returns belongs to the analysis until the main loop next runs. */
#pragma once

#include "engine/disassembly/hw-disassembly.h"
#include "engine/query/hw-callers.h"
#include "engine/query/hw-diff.h"
#include "engine/query/hw-event-list.h"
#include "engine/query/hw-flame-chart.h"
#include "engine/query/hw-frame-times.h"
#include "engine/query/hw-line-costs.h"
#include "engine/query/hw-lock-outline.h"
#include "engine/query/hw-memory-use.h"
#include "engine/query/hw-process-tree.h"
#include "engine/query/hw-summary.h"
#include "engine/query/hw-timeline.h"
#include "engine/query/hw-type-list.h"
#include "engine/query/hw-wait-totals.h"
#include "ui/analysis/hw-heap-result.h"
#include "ui/analysis/hw-parts.h"

#include <gtk/gtk.h>

#define HW_TYPE_ANALYSIS (hw_analysis_get_type ())
G_DECLARE_FINAL_TYPE (HwAnalysis, hw_analysis, HW, ANALYSIS, GObject)

/* Properties: "profile", "busy", and "corrections", which are set as hw-own-code.h describes and
 * apply to every profile. Signal: "changed", with the HwParts. */
HwAnalysis *hw_analysis_new (void);
/* An analysis whose tree is that of a diff against @baseline. Takes a reference. */
HwAnalysis *hw_analysis_new_comparison (HwProfile *baseline);
gboolean hw_analysis_is_comparison (HwAnalysis *self);

/* Takes a reference. Call it with each later snapshot of the same recording, or with that recording
 * read back from its file; another profile needs another HwAnalysis. */
void hw_analysis_set_profile (HwAnalysis *self, HwProfile *profile);
/* The latest snapshot, or NULL. A result may still be of an earlier one. */
HwProfile *hw_analysis_get_profile (HwAnalysis *self);

/* Whether later snapshots are to come. Views then keep their parts where they are. */
void hw_analysis_set_live (HwAnalysis *self, gboolean live);
gboolean hw_analysis_is_live (HwAnalysis *self);

/* Whether any result is still to come. */
gboolean hw_analysis_get_busy (HwAnalysis *self);
/* Whether the results among @parts answer the present query and search, if not for the latest
 * snapshot. */
gboolean hw_analysis_is_current (HwAnalysis *self, HwParts parts);

/* Only the tree and the results that are held are computed. Widgets use hw_analysis_watch(). */
void hw_analysis_hold (HwAnalysis *self, HwParts parts);
void hw_analysis_release (HwAnalysis *self, HwParts parts);

/* The query. */
const HwQuery *hw_analysis_get_query (HwAnalysis *self);
/* Whether it has a range, a choice of threads or a transform other than simplifying. */
gboolean hw_analysis_is_filtered (HwAnalysis *self);
/* Takes @query, as a step that can be undone. */
void hw_analysis_set_query (HwAnalysis *self, HwQuery *query);
/* The same, but as part of the last step, and results under way still arrive: for a drag. */
void hw_analysis_amend_query (HwAnalysis *self, HwQuery *query);

/* The results. Each is NULL until it is first computed, and after an error. */
HwCallTree *hw_analysis_get_tree (HwAnalysis *self);
HwMatches *hw_analysis_get_matches (HwAnalysis *self);
HwDiff *hw_analysis_get_diff (HwAnalysis *self);
HwFunctionList *hw_analysis_get_functions (HwAnalysis *self);
/* Functions, whatever the grouping. Computed only while there are no callers to show. */
HwFunctionList *hw_analysis_get_hottest (HwAnalysis *self);
HwCallers *hw_analysis_get_callers (HwAnalysis *self);
HwTimeline *hw_analysis_get_timeline (HwAnalysis *self);
/* Of the busiest among the chosen threads. */
HwFlameChart *hw_analysis_get_chart (HwAnalysis *self);
HwLineCosts *hw_analysis_get_lines (HwAnalysis *self);
HwProcessTree *hw_analysis_get_processes (HwAnalysis *self);
HwDisassembly *hw_analysis_get_disassembly (HwAnalysis *self);
HwSummary *hw_analysis_get_summary (HwAnalysis *self);
HwEventList *hw_analysis_get_events (HwAnalysis *self);
/* All of them, whatever the query. */
HwFrameTimes *hw_analysis_get_frames (HwAnalysis *self);
/* These stay NULL for a profile that has no such data. */
HwTypeList *hw_analysis_get_types (HwAnalysis *self);
HwCoverage *hw_analysis_get_coverage (HwAnalysis *self);
HwWaitTotals *hw_analysis_get_waits (HwAnalysis *self);
HwLockOutline *hw_analysis_get_locks (HwAnalysis *self);
/* NULL without a heap snapshot. */
const HwHeapResult *hw_analysis_get_heap (HwAnalysis *self);
HwMemoryUse *hw_analysis_get_memory (HwAnalysis *self);
/* Why there is no tree, or NULL. */
const GError *hw_analysis_get_error (HwAnalysis *self);

/* The selection is an item, and the node of the tree where it was picked or else is heaviest. */
const HwKey *hw_analysis_get_selection (HwAnalysis *self);
guint32 hw_analysis_get_selected_node (HwAnalysis *self);
/* The root, or HW_NONE, selects nothing. */
void hw_analysis_select_node (HwAnalysis *self, guint32 node);
void hw_analysis_select_item (HwAnalysis *self, const HwProfile *profile, HwItem item);

/* The node that fills the width of the flame graph. */
guint32 hw_analysis_get_zoom (HwAnalysis *self);
void hw_analysis_set_zoom (HwAnalysis *self, guint32 node);

/* NULL if there is no text to search for, or it is not valid. */
HwSearch *hw_analysis_get_search (HwAnalysis *self);
const GError *hw_analysis_get_search_error (HwAnalysis *self);

/* The actions that views insert as "view". The options, listed in hw-view-options.c, are the
 * states of some of them. */
GActionGroup *hw_analysis_get_actions (HwAnalysis *self);
GVariant *hw_analysis_get_option (HwAnalysis *self, const char *name);
gboolean hw_analysis_get_flag (HwAnalysis *self, const char *name);
const char *hw_analysis_get_choice (HwAnalysis *self, const char *name);
/* Consumes a floating @value. */
void hw_analysis_set_option (HwAnalysis *self, const char *name, GVariant *value);

/* Returns new JSON for HwInfo.view_state. */
char *hw_analysis_save_state (HwAnalysis *self);
/* Call it after hw_analysis_set_profile(). Whatever in @json is damaged or does not fit the profile
 * is left out. @json may be NULL. */
void hw_analysis_restore_state (HwAnalysis *self, const char *json);
