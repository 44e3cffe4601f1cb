/* Opens an ELF file's DWARF, with the file that dwz may have split from it. One thread at a time.
 */
#pragma once

#include "engine/symbols/native/hw-elf.h"

#include <elfutils/libdw.h>

typedef struct {
  Dwarf *dwarf;

  /*< private >*/
  HwElf *shared_file;
  Dwarf *shared;
  GPtrArray *unpacked;
} HwDwarfFile;

/* @file must outlast the result, and is of no other use afterwards. Returns NULL if it is damaged,
 * or if the shared file is not found. */
HwDwarfFile *hw_dwarf_file_open (HwElf *file, const char *const *debug_folders);
void hw_dwarf_file_free (HwDwarfFile *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwDwarfFile, hw_dwarf_file_free)
