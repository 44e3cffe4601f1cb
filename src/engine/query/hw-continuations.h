/* Notices .NET's work after an await that lies under the thread pool, where nothing says which
 * request or caller it was for. Any thread. */
#pragma once

#include "engine/model/hw-profile.h"

typedef struct {
  double share;     /* of the CPU time, if it is worth recording again with "async"; otherwise 0 */
  gboolean is_mute; /* "async" was recorded, but the runtime said nothing of its tasks */
} HwContinuations;

HwContinuations hw_continuations_find (const HwProfile *profile);

/* Returns new, translated text with the command line's remedy, or NULL if all is well. */
char *hw_continuations_dup_advice (HwContinuations self);
