/* The table of runtimes. A row lasts for good. Any thread. */
#pragma once

#include "engine/runtimes/hw-runtime.h"

/* Each returns NULL if there is none. */
const HwRuntime *hw_runtimes_find_by_id (guint32 id);
const HwRuntime *hw_runtimes_find_by_file (const char *path);
/* @maps is the text of /proc/PID/maps. */
const HwRuntime *hw_runtimes_find_in_maps (const char *maps);
/* The path in one line of those, or NULL unless it is mapped as code. A linker or a debugger maps a
 * runtime's file too, but only to read it. */
const char *hw_runtimes_get_code_file (const char *mapping);

/* Each asks the rows in turn, as HwRuntime describes. */
gboolean hw_runtimes_is_program (const char *file);
gboolean hw_runtimes_can_attach (guint32 pid);
void hw_runtimes_offer_agent (HwCommandLine *command, const char *agent,
                              const HwSettings *settings);
/* Leaves @command as it is for a file that is no runtime's, which is no failure. */
gboolean hw_runtimes_start (HwCommandLine *command, const char *file, GError **error);
