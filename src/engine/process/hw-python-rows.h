/* The rows for Python code, whichever sampler has read it. Each source file is a module. Only for
 * the builder's thread. */
#pragma once

#include "engine/model/hw-builder.h"
#include "wire/hw-python-records.h"

/* Returns the row in the functions table. */
guint32 hw_python_intern_function (HwBuilder *builder, const char *name, const char *path,
                                   guint32 first_line);
/* Returns the row in the frames table. @line may be 0. */
guint32 hw_python_intern_frame (HwBuilder *builder, guint32 function, guint32 line);

/* Warns that the interpreter at @path is sampled as native code, and says why. */
void hw_python_explain_build (HwBuilder *builder, gint64 time, const char *path, guint32 version,
                              HwPythonBuild build);
