/* Finds an address's line and the calls inlined there. A compilation unit is read when an address
 * first falls in it, and only once. One thread at a time. */
#pragma once

#include "engine/symbols/common/hw-source-files.h"
#include "engine/symbols/native/hw-symbol-table.h"

typedef struct _HwDwarf HwDwarf;

/* @file has the DWARF of @module, and may be that. It, @symbols and @sources must outlast the
 * result, which is NULL if the DWARF is of no use. */
HwDwarf *hw_dwarf_new (const HwElf *module, HwElf *file, const char *const *debug_folders,
                       const HwSymbolTable *symbols, HwSourceFiles *sources);
void hw_dwarf_free (HwDwarf *self);

/* Fills @places with HwPlace from the outermost function inward, or empties it if nothing is
 * known. A name may be NULL. The strings belong to @self. */
void hw_dwarf_find_places (HwDwarf *self, guint64 address, GArray *places);

/* Whether an address has fallen in a unit whose .dwo or .dwp file was not found. */
gboolean hw_dwarf_lacks_split_units (const HwDwarf *self);
