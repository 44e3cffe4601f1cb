/* Folded stacks: a line for each stack, with its names from the root and then its weight. These
 * are members of an HwFormat. */
#pragma once

#include "engine/formats/hw-formats.h"

gboolean hw_folded_sniff (const char *head, gsize length);
HwProfile *hw_folded_import (HwInput *input, GError **error);
gboolean hw_folded_export (const HwExport *job, GOutputStream *stream, GError **error);

/* The same with two weights on each line, before and after. See hw-comparison.h. */
gboolean hw_difffolded_sniff (const char *head, gsize length);
HwProfile *hw_difffolded_import (HwInput *input, GError **error);
