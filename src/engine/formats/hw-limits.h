/* The limits on what is opened and exported, which docs/limits.md lists, and the refusals that name
 * them. Any thread. */
#pragma once

#include "engine/model/hw-profile.h"

#define HW_MAX_STACK_DEPTH (1U << 20)
#define HW_MAX_NAME_LENGTH (1U << 20)
/* What lies past HW_LONG_NAME bytes in a name is excess, and counts at each use. */
#define HW_LONG_NAME 1024
#define HW_MAX_NAME_EXCESS (1U << 30)
#define HW_MAX_IMPORTED_THREADS (1U * 1000 * 1000)
#define HW_MAX_IMPORTED_NAMES (2U * 1000 * 1000)
#define HW_MAX_IMPORTED_PLACES (5U * 1000 * 1000)
#define HW_MAX_IMPORTED_STACKS (10U * 1000 * 1000)
#define HW_MAX_IMPORTED_RECORDS (10U * 1000 * 1000)
#define HW_MAX_IMPORTED_LINES (30U * 1000 * 1000)
#define HW_MAX_IMPORTED_VALUES (300U * 1000 * 1000)
#define HW_MAX_EXPORTED_NODES (25U * 1000 * 1000)
#define HW_MAX_EXPORTED_FRAMES (250U * 1000 * 1000)

typedef enum {
  HW_LIMIT_STACK_DEPTH,
  HW_LIMIT_NAME_LENGTH,
  HW_LIMIT_NAME_EXCESS,
  HW_LIMIT_IMPORTED_THREADS,
  HW_LIMIT_IMPORTED_NAMES,
  HW_LIMIT_IMPORTED_PLACES,
  HW_LIMIT_IMPORTED_STACKS,
  HW_LIMIT_IMPORTED_RECORDS,
  HW_LIMIT_IMPORTED_LINES,
  HW_LIMIT_IMPORTED_VALUES,
  HW_LIMIT_EXPORTED_NODES,
  HW_LIMIT_EXPORTED_FRAMES,
} HwLimit;

/* Sets @error, and returns FALSE. */
gboolean hw_limits_refuse (HwLimit limit, GError **error);

/* Checks the depth of every stack and the length of every name. */
gboolean hw_limits_check_profile (const HwProfile *profile, GError **error);

/* Returns a new array with the number of functions in each stack, inlined ones too, or one more
 * than HW_MAX_EXPORTED_FRAMES if it has more. */
guint32 *hw_limits_dup_depths (const HwProfile *profile);
