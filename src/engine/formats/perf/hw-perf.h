/* Linux perf: the text of `perf script`, and perf.data. These are members of an HwFormat. */
#pragma once

#include "engine/formats/hw-formats.h"
#include "engine/formats/hw-import.h"

gboolean hw_perf_script_sniff (const char *head, gsize length);
HwProfile *hw_perf_script_import (HwInput *input, GError **error);

gboolean hw_perf_data_sniff (const char *head, gsize length);
HwProfile *hw_perf_data_import (HwInput *input, GError **error);
