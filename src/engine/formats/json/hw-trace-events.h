/* Chrome's trace events, as a bare array or under "traceEvents". These are members of an
 * HwFormat. */
#pragma once

#include "engine/formats/hw-formats.h"

gboolean hw_trace_events_sniff (const char *head, gsize length);
HwProfile *hw_trace_events_import (HwInput *input, GError **error);
