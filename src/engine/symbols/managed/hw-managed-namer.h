/* Names the methods of one assembly, and then finds their lines in its PDB. See HwNamerClass for
 * threads. */
#pragma once

#include "engine/symbols/common/hw-batch.h"
#include "engine/symbols/common/hw-module-file.h"
#include "engine/symbols/managed/hw-assembly.h"

typedef struct _HwManagedNamer HwManagedNamer;

extern const HwNamerClass hw_managed_namer_class;

/* An error's message gives the cause alone. Free the result through its class. */
HwManagedNamer *hw_managed_namer_new (const HwModuleFile *file, GError **error);
const HwAssembly *hw_managed_namer_get_assembly (HwManagedNamer *self);

/* Returns the offset of a managed frame, as HwFrame describes it. */
static inline guint64
hw_managed_offset (guint32 token, gint32 il_offset)
{
  return (il_offset >= 0 ? (guint64) il_offset + 1 : 0) << 32 | token;
}
