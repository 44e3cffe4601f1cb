#include "config.h"

#include "engine/symbols/native/hw-elf.h"

#include "engine/base/hw-error.h"

#include <elfutils/libdwelf.h>
#include <glib/gi18n.h>
#include <string.h>

#define MAX_BUILD_ID_SIZE 64

HwElf *
hw_elf_new (HwImage *image, GError **error)
{
  static gsize initialized;
  g_autoptr (HwElf) self = NULL;
  const void *id;
  gssize id_size;

  if (image == NULL)
    return NULL;
  if (g_once_init_enter (&initialized)) {
    elf_version (EV_CURRENT);
    g_once_init_leave (&initialized, TRUE);
  }

  self = g_new0 (HwElf, 1);
  self->image = image;
  if (image->size > SELFMAG && memcmp (image->data, ELFMAG, SELFMAG) == 0)
    self->elf = elf_memory ((char *) image->data, image->size);
  if (self->elf == NULL || gelf_getehdr (self->elf, &self->header) == NULL) {
    g_set_error_literal (error, HW_ERROR, HW_ERROR_UNKNOWN_FORMAT, _ ("It is not an ELF file"));
    return NULL;
  }

  id_size = dwelf_elf_gnu_build_id (self->elf, &id);
  if (id_size > 0 && id_size <= MAX_BUILD_ID_SIZE)
    self->build_id = hw_format_hex (id, id_size);
  return g_steal_pointer (&self);
}

void
hw_elf_free (HwElf *self)
{
  hw_image_guard_begin ();
  elf_end (self->elf);
  hw_image_guard_end ();
  hw_image_free (self->image);
  g_free (self->build_id);
  g_free (self);
}

gboolean
hw_elf_next_section (HwElf *self, HwSection *section)
{
  size_t names;

  if (elf_getshdrstrndx (self->elf, &names) != 0)
    return FALSE;

  while ((section->handle = elf_nextscn (self->elf, section->handle)) != NULL) {
    if (gelf_getshdr (section->handle, &section->header) != NULL &&
        section->header.sh_type != SHT_NOBITS && section->header.sh_size > 0 &&
        (section->name = elf_strptr (self->elf, names, section->header.sh_name)) != NULL)
      return TRUE;
  }
  return FALSE;
}

gboolean
hw_elf_find_section (HwElf *self, const char *name, HwSection *section)
{
  section->handle = NULL;
  while (hw_elf_next_section (self, section)) {
    if (strcmp (section->name, name) == 0)
      return TRUE;
  }
  return FALSE;
}

Elf_Data *
hw_section_get_data (const HwSection *section)
{
  Elf_Data *data = elf_getdata (section->handle, NULL);

  return data != NULL && data->d_buf != NULL && data->d_size > 0 ? data : NULL;
}

void
hw_section_replace_data (const HwSection *section, const void *bytes, gsize size)
{
  /* libelf describes a section twice, and which one libdw reads depends on its version. */
  Elf_Data *both[] = { elf_getdata (section->handle, NULL), elf_rawdata (section->handle, NULL) };

  for (gsize i = 0; i < G_N_ELEMENTS (both); i++) {
    if (both[i] != NULL) {
      both[i]->d_buf = (void *) bytes;
      both[i]->d_size = size;
      both[i]->d_type = ELF_T_BYTE;
    }
  }
}

gboolean
hw_elf_is_program (HwElf *self)
{
  gboolean has_name = FALSE;
  HwSection section;
  Elf_Data *data;
  GElf_Dyn entry;

  if (self->header.e_type == ET_EXEC)
    return TRUE;
  if (!hw_elf_find_section (self, ".dynamic", &section) ||
      (data = hw_section_get_data (&section)) == NULL)
    return FALSE;

  for (int i = 0; gelf_getdyn (data, i, &entry) != NULL && entry.d_tag != DT_NULL; i++) {
    if (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE) != 0)
      return TRUE;
    has_name |= entry.d_tag == DT_SONAME;
  }
  /* Older linkers set no flag. The C library has an interpreter too, but also a name. */
  return !has_name && hw_elf_find_section (self, ".interp", &section);
}

gboolean
hw_elf_needs_libraries (HwElf *self)
{
  HwSection section;
  Elf_Data *data =
      hw_elf_find_section (self, ".dynamic", &section) ? hw_section_get_data (&section) : NULL;
  GElf_Dyn entry;

  for (int i = 0; data != NULL && gelf_getdyn (data, i, &entry) != NULL; i++) {
    if (entry.d_tag == DT_NEEDED)
      return TRUE;
  }
  return FALSE;
}

gboolean
hw_elf_has_dwarf (HwElf *self)
{
  HwSection section;

  return hw_elf_find_section (self, ".debug_info", &section) ||
         hw_elf_find_section (self, ".zdebug_info", &section);
}

guint64
hw_elf_get_code_start (HwElf *self)
{
  guint64 start = G_MAXUINT64;
  GElf_Shdr header;

  for (Elf_Scn *section = NULL; (section = elf_nextscn (self->elf, section)) != NULL;) {
    if (gelf_getshdr (section, &header) != NULL && (header.sh_flags & SHF_EXECINSTR) != 0)
      start = MIN (start, header.sh_addr);
  }
  return start != G_MAXUINT64 ? start : 0;
}

const guint8 *
hw_elf_find_bytes (HwElf *self, guint64 address, guint64 size)
{
  GElf_Phdr segment;

  for (int i = 0; gelf_getphdr (self->elf, i, &segment) != NULL; i++) {
    guint64 skip = address - segment.p_vaddr;

    if (segment.p_type == PT_LOAD && skip < segment.p_filesz && size <= segment.p_filesz - skip &&
        segment.p_offset <= self->image->size &&
        segment.p_filesz <= self->image->size - segment.p_offset)
      return self->image->data + segment.p_offset + skip;
  }
  return NULL;
}

static gboolean
is_loaded_at (HwElf *self, guint64 address)
{
  GElf_Phdr segment;

  for (int i = 0; gelf_getphdr (self->elf, i, &segment) != NULL; i++) {
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz)
      return TRUE;
  }
  return FALSE;
}

const char *
hw_elf_find_symbol (HwElf *self, guint type, guint64 address, guint64 *offset)
{
  HwSection table;
  Elf_Data *data;
  GElf_Sym entry;

  if (!is_loaded_at (self, address) ||
      (!hw_elf_find_section (self, ".symtab", &table) &&
       !hw_elf_find_section (self, ".dynsym", &table)) ||
      (data = hw_section_get_data (&table)) == NULL)
    return NULL;

  for (int i = 0; gelf_getsym (data, i, &entry) != NULL; i++) {
    if (GELF_ST_TYPE (entry.st_info) != type || entry.st_shndx == SHN_UNDEF ||
        address - entry.st_value >= entry.st_size)
      continue;
    if (offset != NULL)
      *offset = address - entry.st_value;
    return elf_strptr (self->elf, table.header.sh_link, entry.st_name);
  }
  return NULL;
}
