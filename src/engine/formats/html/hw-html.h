/* A web page that needs no other file. See HwFormat. */
#pragma once

#include "engine/formats/hw-formats.h"

gboolean hw_html_export (const HwExport *job, GOutputStream *stream, GError **error);
