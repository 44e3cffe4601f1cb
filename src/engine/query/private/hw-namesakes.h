/* Gives a function the same name in two profiles, though it may have a qualifier in only one of
 * them, or a longer one. See engine/model/hw-function-names.h. One thread at a time. */
#pragma once

#include "engine/model/hw-profile.h"

typedef struct _HwNamesakes HwNamesakes;

/* Both profiles must outlive it. */
HwNamesakes *hw_namesakes_new (const HwProfile *first, const HwProfile *second);
void hw_namesakes_free (HwNamesakes *self);

/* The name for a function of either profile. It lasts as long as @self. */
const char *hw_namesakes_get_name (HwNamesakes *self, const HwProfile *profile, guint32 function);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwNamesakes, hw_namesakes_free)
