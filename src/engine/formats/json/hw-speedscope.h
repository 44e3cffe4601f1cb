/* speedscope's own format, sampled or evented. These are members of an HwFormat. */
#pragma once

#include "engine/formats/hw-formats.h"

gboolean hw_speedscope_sniff (const char *head, gsize length);
HwProfile *hw_speedscope_import (HwInput *input, GError **error);
gboolean hw_speedscope_export (const HwExport *job, GOutputStream *stream, GError **error);
