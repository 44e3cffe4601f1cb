/* Named set-ups: one JSON file each, in the user's configuration folder. Main thread only. */
#pragma once

#include "ui/state/hw-setup.h"

/* Returns the names, new and sorted. */
GStrv hw_presets_list (void);
/* Returns a new path. The file may not exist. */
char *hw_presets_dup_path (const char *name);

gboolean hw_presets_save (HwSetup *setup, const char *name, GError **error);
/* Reads a preset from anywhere. A failure leaves @setup as it was. */
gboolean hw_presets_load (HwSetup *setup, const char *path, GError **error);
