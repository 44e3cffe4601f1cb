/* An lcov tracefile, as genhtml and coverage services read it. This is a member of an HwFormat. */
#pragma once

#include "engine/formats/hw-formats.h"

gboolean hw_lcov_export (const HwExport *job, GOutputStream *stream, GError **error);
