/* The words for the reasons why a thread waits. Any thread. */
#pragma once

#include "engine/model/hw-profile.h"

/* Whether its wall-clock samples have reasons. */
gboolean hw_profile_has_reasons (const HwProfile *profile);

/* The word for it in files and options: "lock". */
const char *hw_wait_reason_get_name (HwWaitReason reason);
/* A translated title for a legend: "Lock". */
const char *hw_wait_reason_get_title (HwWaitReason reason);

/* Reads words parted by commas into @reasons, with a bit for each. Fails with HW_ERROR_USAGE. */
gboolean hw_wait_reasons_parse (const char *text, guint *reasons, GError **error);
