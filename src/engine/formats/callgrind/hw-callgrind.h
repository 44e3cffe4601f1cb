/* The callgrind format, as Valgrind, Xdebug and others write it and KCachegrind reads it. These are
 * members of an HwFormat. */
#pragma once

#include "engine/formats/hw-formats.h"

/* Stands for a file or an object that is not known. */
#define HW_CALLGRIND_UNKNOWN "???"

gboolean hw_callgrind_sniff (const char *head, gsize length);
HwProfile *hw_callgrind_import (HwInput *input, GError **error);
gboolean hw_callgrind_export (const HwExport *job, GOutputStream *stream, GError **error);
