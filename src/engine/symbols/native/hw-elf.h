/* An ELF file in memory. One thread at a time: libelf fills its tables as they are read. */
#pragma once

#include "engine/symbols/common/hw-image.h"

#include <gelf.h>

typedef struct {
  HwImage *image;
  Elf *elf;
  GElf_Ehdr header;
  char *build_id; /* hexadecimal, or NULL */
} HwElf;

typedef struct {
  Elf_Scn *handle;
  GElf_Shdr header;
  const char *name;
} HwSection;

/* Takes @image, which may be NULL to give NULL. */
HwElf *hw_elf_new (HwImage *image, GError **error);
void hw_elf_free (HwElf *self);

/* Steps a zeroed @section through the sections that have contents. */
gboolean hw_elf_next_section (HwElf *self, HwSection *section);
gboolean hw_elf_find_section (HwElf *self, const char *name, HwSection *section);
/* Returns NULL unless there are bytes to read. They belong to the file. */
Elf_Data *hw_section_get_data (const HwSection *section);

/* Has libdw read @bytes in place of the file's. They must outlast that. */
void hw_section_replace_data (const HwSection *section, const void *bytes, gsize size);

/* Returns the symbol of @type, such as STT_OBJECT, that holds @address, or NULL. It belongs to the
 * file. This reads the whole table, so it is for a few addresses. @offset may be NULL. */
const char *hw_elf_find_symbol (HwElf *self, guint type, guint64 address, guint64 *offset);

/* Whether it is a program rather than a shared library. */
gboolean hw_elf_is_program (HwElf *self);
gboolean hw_elf_needs_libraries (HwElf *self);
gboolean hw_elf_has_dwarf (HwElf *self);
/* Returns the @size bytes that are loaded at @address, which belong to the file; or NULL. */
const guint8 *hw_elf_find_bytes (HwElf *self, guint64 address, guint64 size);
/* Returns the lowest address of code, or 0. */
guint64 hw_elf_get_code_start (HwElf *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwElf, hw_elf_free)
