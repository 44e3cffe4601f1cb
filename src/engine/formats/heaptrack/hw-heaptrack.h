/* heaptrack's data files, with the metrics of Hotwick's own allocation mode. These are members of
 * an HwFormat. */
#pragma once

#include "engine/formats/hw-formats.h"

gboolean hw_heaptrack_sniff (const char *head, gsize length);
HwProfile *hw_heaptrack_import (HwInput *input, GError **error);
