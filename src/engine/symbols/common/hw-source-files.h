/* Resolves the source paths of one module and takes their digests, once for each. It reads files,
 * so it belongs on a worker. One thread at a time. */
#pragma once

#include "engine/symbols/common/hw-batch.h"

typedef struct _HwSourceFiles HwSourceFiles;

/* A file that was changed after @built_ns gets HW_DIGEST_CHANGED. */
HwSourceFiles *hw_source_files_new (gint64 built_ns);
void hw_source_files_free (HwSourceFiles *self);

/* @folder is where the compiler ran. Either may be NULL. The strings belong to @self. */
HwSourcePath hw_source_files_resolve (HwSourceFiles *self, const char *folder, const char *path);
