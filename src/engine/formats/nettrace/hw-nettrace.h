/* The traces that .NET's EventPipe writes. See HwFormat. */
#pragma once

#include "engine/formats/hw-formats.h"

gboolean hw_nettrace_sniff (const char *head, gsize length);
HwProfile *hw_nettrace_import (HwInput *input, GError **error);
