/* Decides which mentions of a name are one function, where the file that comes with a mention may
 * be wrong or missing. One thread at a time.
 *
 * Two functions of one name are declared under different files, but a doubtful mention may come
 * before the declaration. So each module, name and file gets a row at first, and the rows that were
 * never declared are settled at the end. */
#pragma once

#include "engine/formats/hw-import.h"

typedef struct _HwFunctionFiles HwFunctionFiles;

/* @import must outlive it, and get its functions from nowhere else until it is settled. */
HwFunctionFiles *hw_function_files_new (HwImport *import);
void hw_function_files_free (HwFunctionFiles *self);

/* Returns a row of the import's functions. @module and @file may be HW_NONE. */
guint32 hw_function_files_find (HwFunctionFiles *self, guint32 module, HwString name, guint32 file);
/* Says that @function's file is truly its own. */
void hw_function_files_declare (HwFunctionFiles *self, guint32 function);
/* The same if that is a C or C++ source file. Code from a header was probably inlined. */
void hw_function_files_declare_source (HwFunctionFiles *self, guint32 function);

/* Returns a new array with the row that each row becomes, and moves the locations there. */
guint32 *hw_function_files_settle (HwFunctionFiles *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwFunctionFiles, hw_function_files_free)
