/* The functions of a module, from its symbol tables, stubs and unwind entries.
 *
 * Once made it never changes and no longer calls libelf, so any thread may read it. The files must
 * outlast it. */
#pragma once

#include "engine/model/hw-rows.h"
#include "engine/symbols/native/hw-elf.h"

typedef struct _HwSymbolTable HwSymbolTable;

/* @debug has more symbols for the same addresses, or is NULL. */
HwSymbolTable *hw_symbol_table_new (HwElf *module, HwElf *debug);
void hw_symbol_table_free (HwSymbolTable *self);

/* Returns HW_SYMBOLS_EXPORTED or HW_SYMBOLS_NAMES. */
HwSymbolLevel hw_symbol_table_get_level (const HwSymbolTable *self);

/* Returns the new name of the function that holds @address, or NULL if it has none. */
char *hw_symbol_table_find_name (const HwSymbolTable *self, guint64 address);
/* Returns the name of its source file, if it is static and another function has the same name.
 * Otherwise NULL. */
const char *hw_symbol_table_find_file (const HwSymbolTable *self, guint64 address);
/* Returns where the function that holds @address starts, or @address if nothing says. */
guint64 hw_symbol_table_find_start (const HwSymbolTable *self, guint64 address);
/* Gives the bounds of the function that holds @address, if a symbol or an unwind entry has them. */
gboolean hw_symbol_table_find_bounds (const HwSymbolTable *self, guint64 address, guint64 *start,
                                      guint64 *end);
/* Returns the new name that the function with @symbol goes by, wherever its code is. */
char *hw_symbol_table_translate (const HwSymbolTable *self, const char *symbol);
