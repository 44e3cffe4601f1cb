/* Reads a .dwp file: the entries that -gsplit-dwarf left out of a module, packed together. One
 * thread at a time. */
#pragma once

#include "engine/symbols/native/hw-elf.h"

#include <elfutils/libdw.h>

typedef struct _HwDwarfPackage HwDwarfPackage;

/* Takes @package. @file has the skeleton units, and must outlast the result. Returns NULL if
 * @package is not one. */
HwDwarfPackage *hw_dwarf_package_new (HwElf *package, HwElf *file);
void hw_dwarf_package_free (HwDwarfPackage *self);

/* Finds the root of the unit that was split from @skeleton, by its id, so never one of another
 * build. It lasts as long as @self.
 *
 * libdw does not know that the two belong together. So the unit's file numbers are for the caller
 * to look up in @skeleton, and its lists of ranges start from 0 and not from @skeleton's address.
 */
gboolean hw_dwarf_package_find_unit (HwDwarfPackage *self, Dwarf_Die *skeleton, Dwarf_Die *root);
