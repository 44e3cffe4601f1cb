/* Names the Python frames of one agent, from the code objects that it has copied. Only for the
 * recorder's thread. */
#pragma once

#include "engine/process/hw-python-rows.h"

typedef struct _HwPythonNames HwPythonNames;

HwPythonNames *hw_python_names_new (HwBuilder *builder);
void hw_python_names_free (HwPythonNames *self);

/* @record has its full size, and a NUL after that. Fails if it makes no sense. */
gboolean hw_python_names_read (HwPythonNames *self, const HwPythonCodeRecord *record);
/* The frame of code that is not yet known gets its name when that is. */
guint32 hw_python_names_intern_frame (HwPythonNames *self, HwFrameWord word);
