/* A file that another process has mapped, opened here for its unwind tables and its code. Only for
 * the recorder's thread. */
#pragma once

#include "engine/process/hw-archive.h"
#include "engine/symbols/hw-symbolizer.h"
#include "engine/symbols/native/hw-elf.h"
#include "unwind/hw-unwind.h"

/* All the files of one recording. */
typedef struct _HwMappedFiles HwMappedFiles;

/* It borrows all three. @archive is NULL for processes that are running now. */
HwMappedFiles *hw_mapped_files_new (HwBuilder *builder, HwSymbolizer *symbolizer,
                                    HwArchive *archive);
void hw_mapped_files_free (HwMappedFiles *self);

const HwArchive *hw_mapped_files_get_archive (const HwMappedFiles *self);

/* Returns a copy of @path that belongs to @self. */
const char *hw_mapped_files_intern_path (HwMappedFiles *self, const char *path);

/* Fills @module for what @pid has at @mapping. A file that is gone gives a module without tables.
 * Returns FALSE if the mapping is not of an ELF file. */
gboolean hw_mapped_files_describe (HwMappedFiles *self, guint32 pid, const HwMapping *mapping,
                                   HwUnwindModule *module);

/* These take an HwUnwindModule's id. The first returns its row in the modules table, and the second
 * the file, which belongs to @self, or NULL if it is gone. */
guint32 hw_mapped_files_get_row (HwMappedFiles *self, guint32 id);
HwElf *hw_mapped_files_get_elf (HwMappedFiles *self, guint32 id);
gboolean hw_mapped_files_read (HwMappedFiles *self, guint32 id, guint64 offset, void *bytes,
                               gsize size);

/* For a module that has no file. Returns a new descriptor of a copy of @bytes, or -1. */
int hw_mapped_file_from_bytes (const void *bytes, gsize size);
