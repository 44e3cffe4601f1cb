/* What all the views of one profile share: the query, its results, the selection and the search.
 *
 * Main thread only. Queries run on worker threads, so results arrive a little after a change. */
#pragma once

#include "engine/model/hw-profile.h"

#define HW_TYPE_ANALYSIS (hw_analysis_get_type ())
G_DECLARE_FINAL_TYPE (HwAnalysis, hw_analysis, HW, ANALYSIS, GObject)

/* Properties: "profile", "busy". */
HwAnalysis *hw_analysis_new (void);

/* Takes a reference. Call it with each later snapshot of the same recording, or with that recording
 * read back from its file; another profile needs another HwAnalysis. */
void hw_analysis_set_profile (HwAnalysis *self, HwProfile *profile);
/* The latest snapshot, which belongs to @self, or NULL. */
HwProfile *hw_analysis_get_profile (HwAnalysis *self);

/* Whether any result is still to come. */
gboolean hw_analysis_get_busy (HwAnalysis *self);

/* Returns new JSON for HwInfo.view_state. */
char *hw_analysis_save_state (HwAnalysis *self);
/* Call it after hw_analysis_set_profile(). Whatever in @json is damaged or does not fit the profile
 * is left out. @json may be NULL. */
void hw_analysis_restore_state (HwAnalysis *self, const char *json);
