/* A flame graph as one SVG file that zooms and searches in a browser. Any thread. */
#pragma once

#include "engine/formats/hw-formats.h"

gboolean hw_svg_export (const HwExport *job, GOutputStream *stream, GError **error);
