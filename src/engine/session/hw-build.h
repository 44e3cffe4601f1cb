/* Builds the project that a recording names as its program. That comes before the session, so none
 * of it is recorded. Any thread. */
#pragma once

#include "engine/recording/hw-options.h"

#include <gio/gio.h>

/* Gets each line that the build prints, with its newline. It may be any bytes. */
typedef void (*HwBuildOutput) (const char *line, gpointer data);

gboolean hw_build_is_needed (const HwOptions *options);

/* Returns the new path of the program, for the options' "built". If the build itself fails, the
 * error is HW_ERROR_NOT_RUNNABLE, and the output has the cause. */
char *hw_build_run (const HwOptions *options, HwBuildOutput output, gpointer data,
                    GCancellable *cancellable, GError **error);
