/* The assemblies, methods and types that one agent has announced, by its numbers. A number that
 * has not been announced gives a name that says so. Only for the recorder's thread. */
#pragma once

#include "engine/process/hw-code-map.h"
#include "engine/symbols/hw-symbolizer.h"
#include "wire/hw-managed-records.h"

typedef struct _HwManagedNames HwManagedNames;

/* It borrows both. */
HwManagedNames *hw_managed_names_new (HwBuilder *builder, HwSymbolizer *symbolizer);
void hw_managed_names_free (HwManagedNames *self);

/* Takes an assembly's, a method's or a type's record, as an HwRecordHandler does. */
gboolean hw_managed_names_read (HwManagedNames *self, const HwRecord *record);

/* Returns the row in the frames table for a place in @method. */
guint32 hw_managed_names_intern_frame (HwManagedNames *self, guint32 method, HwIlRange range);
/* Makes @frame, a row that the caller added, into that place. */
void hw_managed_names_rename_frame (HwManagedNames *self, guint32 frame, guint32 method,
                                    HwIlRange range);

/* Returns the assembly's row in the modules table, or HW_NONE. */
guint32 hw_managed_names_get_module (HwManagedNames *self, guint32 assembly);
/* Sets the assembly's row in the modules table and the MethodDef, if @method has both. */
gboolean hw_managed_names_get_token (HwManagedNames *self, guint32 method, guint32 *module,
                                     guint32 *token);

/* Whether entering @method is no new call, as when an async method goes on after an await. */
gboolean hw_managed_names_continues (HwManagedNames *self, guint32 method);

HwString hw_managed_names_intern_method (HwManagedNames *self, guint32 method);
/* "System.Collections.Generic.List<System.Int32>[]" */
HwString hw_managed_names_intern_type (HwManagedNames *self, guint32 type);
