/* Decides which of a callgrind file's mentions of a name are one function. One thread at a time.
 *
 * Two functions of one name are declared under different files. But the file that comes with a call
 * is often wrong or missing, and a call may come before the declaration. So each object, name and
 * file gets a row at first, and the rows that were never declared are settled at the end. */
#pragma once

#include "engine/formats/hw-import.h"

typedef struct _HwCallgrindFunctions HwCallgrindFunctions;

/* @import must outlive it, and get its functions from nowhere else until it is settled. */
HwCallgrindFunctions *hw_callgrind_functions_new (HwImport *import);
void hw_callgrind_functions_free (HwCallgrindFunctions *self);

/* Returns a row of the import's functions. @module and @file may be HW_NONE. */
guint32 hw_callgrind_functions_find (HwCallgrindFunctions *self, guint32 module, HwString name,
                                     guint32 file);
/* Says that @function's file is truly its own. */
void hw_callgrind_functions_declare (HwCallgrindFunctions *self, guint32 function);

/* Returns a new array with the row that each row becomes, and moves the locations there. */
guint32 *hw_callgrind_functions_settle (HwCallgrindFunctions *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwCallgrindFunctions, hw_callgrind_functions_free)
