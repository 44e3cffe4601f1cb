/* Makes a copy of a profile in which frames have better names. Every row keeps its number, as in a
 * later snapshot, and no frame loses what it had. One thread at a time. */
#pragma once

#include "engine/model/hw-profile.h"

typedef struct _HwNameMerger HwNameMerger;

/* @profile must outlast the result. */
HwNameMerger *hw_name_merger_new (const HwProfile *profile);
void hw_name_merger_free (HwNameMerger *self);

/* Takes the names of @module from @named, which has that one module, if any of them is better.
 * @rows has a guint32 for each of @frames: its row in @named. Returns whether it took them. Call it
 * once for each module. */
gboolean hw_name_merger_add (HwNameMerger *self, guint32 module, const GArray *frames,
                             const HwProfile *named, const GArray *rows);

/* Returns the new profile, without the warnings that no longer hold. Call it once. */
HwProfile *hw_name_merger_finish (HwNameMerger *self, gboolean has_downloaded);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwNameMerger, hw_name_merger_free)
