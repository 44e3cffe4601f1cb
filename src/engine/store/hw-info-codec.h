/* The content of a session's INFO chunks: the facts that changed. Private to the store. Any
 * thread. */
#pragma once

#include "engine/model/hw-info.h"
#include "engine/store/hw-chunk.h"

/* Appends to @content the facts of @info that differ from @before. */
void hw_info_encode (const HwInfo *info, const HwInfo *before, GByteArray *content);

/* Applies @content to @info. If it is malformed, returns FALSE and changes nothing. */
gboolean hw_info_decode (HwInfo *info, HwVarints *content);
