/* Names the addresses of one ELF module. Making one only opens and checks the file; the rest is
 * read by the first batch of each stage. See HwNamerClass for threads. */
#pragma once

#include "engine/symbols/common/hw-batch.h"
#include "engine/symbols/common/hw-downloads.h"
#include "engine/symbols/common/hw-module-file.h"

typedef struct _HwNativeNamer HwNativeNamer;

extern const HwNamerClass hw_native_namer_class;

/* An error's message gives the cause alone. Free the result through its class. */
HwNativeNamer *hw_native_namer_new (const HwModuleFile *file, const char *const *debug_folders,
                                    GError **error);

/* Call it before any batch. */
void hw_native_namer_set_downloads (HwNativeNamer *self, HwDownloads *downloads);

/* Returns NULL if there is none. The text belongs to @self. */
const char *hw_native_namer_get_build_id (HwNativeNamer *self);
/* Whether a frame at @address is to be left out, and its time given to its caller. */
gboolean hw_native_namer_is_folded (const HwNativeNamer *self, guint64 address);
/* @self is NULL for a file that could not be opened. Call it before any batch. */
HwCodeKind hw_native_namer_get_kind (HwNativeNamer *self, const char *path);

/* The rest is for a namer that only one thread uses. */

typedef struct {
  guint64 start;
  const guint8 *bytes; /* belong to the namer */
  gsize size;
  guint machine; /* as ELF numbers it */
} HwMachineCode;

/* Finds the whole function that holds @address. Call it before the next two. */
gboolean hw_native_namer_find_code (HwNativeNamer *self, guint64 address, HwMachineCode *code);
/* Returns the new name of the function at @address, with an offset unless it starts there. */
char *hw_native_namer_name_address (HwNativeNamer *self, guint64 address);
/* Returns the new name of the function whose address the loader puts at @slot, or NULL. */
char *hw_native_namer_name_slot (HwNativeNamer *self, guint64 slot);
