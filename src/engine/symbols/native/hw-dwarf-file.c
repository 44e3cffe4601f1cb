#include "engine/symbols/native/hw-dwarf-file.h"

#include "engine/symbols/native/hw-debug-files.h"

#include <elfutils/libdwelf.h>
#include <zstd.h>
#if HW_HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif

#define COMPRESSED_WITH_ZSTD 2
#define MAX_COMPRESSION_RATIO 1024

/* libdw unpacks every section that it knows as it opens a file, which is most of the cost. */
static gboolean
is_unused (const char *name)
{
  static const char *const names[] = {
    ".debug_loc",     ".debug_loclists", ".debug_frame",    ".debug_macro",
    ".debug_macinfo", ".debug_aranges",  ".debug_pubnames", NULL,
  };

  return g_strv_contains (names, name);
}

static gboolean
decompress (guint type, const void *packed, gsize packed_size, void *bytes, gsize size)
{
#if HW_HAVE_LIBDEFLATE
  if (type == ELFCOMPRESS_ZLIB) {
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor ();
    gboolean is_done = state != NULL &&
                       libdeflate_zlib_decompress (state, packed, packed_size, bytes, size, NULL) ==
                           LIBDEFLATE_SUCCESS;

    libdeflate_free_decompressor (state);
    return is_done;
  }
#endif
  return type == COMPRESSED_WITH_ZSTD && ZSTD_decompress (bytes, size, packed, packed_size) == size;
}

/* A section that stays packed is left to libdw, which before 0.189 knows only zlib. */
static void
unpack (HwDwarfFile *self, HwElf *file, HwSection *section)
{
  gsize skip = gelf_fsize (file->elf, ELF_T_CHDR, 1, EV_CURRENT);
  GElf_Chdr header;
  Elf_Data *data;
  g_autofree guint8 *bytes = NULL;

  if (gelf_getchdr (section->handle, &header) == NULL ||
      (data = hw_section_get_data (section)) == NULL || data->d_size < skip ||
      header.ch_size / MAX_COMPRESSION_RATIO > data->d_size ||
      (bytes = g_try_malloc (header.ch_size)) == NULL ||
      !decompress (header.ch_type, (const char *) data->d_buf + skip, data->d_size - skip, bytes,
                   header.ch_size))
    return;

  hw_section_replace_data (section, bytes, header.ch_size);
  g_ptr_array_add (self->unpacked, g_steal_pointer (&bytes));
  section->header.sh_flags &= ~(GElf_Xword) SHF_COMPRESSED;
  gelf_update_shdr (section->handle, &section->header);
}

/* libdw before 0.189 trusts the last string of a section to end. */
static void
end_strings (HwElf *file, const char *name)
{
  HwSection section;
  Elf_Data *data;

  if (hw_elf_find_section (file, name, &section) && (data = hw_section_get_data (&section)) != NULL)
    ((char *) data->d_buf)[data->d_size - 1] = '\0';
}

static Dwarf *
begin (HwDwarfFile *self, HwElf *file)
{
  Dwarf *dwarf;

  for (HwSection section = { 0 }; hw_elf_next_section (file, &section);) {
    if (is_unused (section.name)) {
      section.header.sh_type = SHT_NOBITS;
      gelf_update_shdr (section.handle, &section.header);
    } else if ((section.header.sh_flags & SHF_COMPRESSED) != 0) {
      unpack (self, file, &section);
    }
  }
  dwarf = dwarf_begin_elf (file->elf, DWARF_C_READ, NULL);
  end_strings (file, ".debug_str");
  end_strings (file, ".debug_line_str");
  return dwarf;
}

HwDwarfFile *
hw_dwarf_file_open (HwElf *file, const char *const *debug_folders)
{
  g_autoptr (HwDwarfFile) self = g_new0 (HwDwarfFile, 1);
  g_autofree char *shared_id = NULL;
  const char *link;
  const void *id;
  gssize id_size;

  self->unpacked = g_ptr_array_new_with_free_func (g_free);
  if ((self->dwarf = begin (self, file)) == NULL)
    return NULL;
  if ((id_size = dwelf_dwarf_gnu_debugaltlink (self->dwarf, &link, &id)) <= 0)
    return g_steal_pointer (&self);

  /* Left to itself, libdw would take whatever file has that name, from whichever build. */
  shared_id = hw_format_hex (id, id_size);
  self->shared_file = hw_debug_files_find_shared (file, link, shared_id, debug_folders);
  if (self->shared_file == NULL || (self->shared = begin (self, self->shared_file)) == NULL)
    return NULL;
  dwarf_setalt (self->dwarf, self->shared);
  return g_steal_pointer (&self);
}

void
hw_dwarf_file_free (HwDwarfFile *self)
{
  dwarf_end (self->dwarf);
  dwarf_end (self->shared);
  g_clear_pointer (&self->shared_file, hw_elf_free);
  g_ptr_array_unref (self->unpacked);
  g_free (self);
}
