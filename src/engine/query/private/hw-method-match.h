/* The part of HwNamesakes that is about .NET and Mono methods, which are matched by what they are
 * rather than by what they are called. See engine/model/hw-method-names.h. One thread at a time. */
#pragma once

#include "engine/model/hw-profile.h"

typedef struct _HwMethodMatch HwMethodMatch;

/* Both profiles must outlive it. */
HwMethodMatch *hw_method_match_new (const HwProfile *first, const HwProfile *second);
void hw_method_match_free (HwMethodMatch *self);

/* Returns a string that lasts as long as @self, or NULL if @function is no method. */
const char *hw_method_match_get_name (HwMethodMatch *self, const HwProfile *profile,
                                      guint32 function);
