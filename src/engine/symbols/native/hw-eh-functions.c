#include "engine/symbols/native/hw-eh-functions.h"

#include "engine/symbols/native/hw-ranges.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#define FORMAT_MASK 0x0f
#define BASE_MASK 0xf0

typedef struct {
  const unsigned char *ident;
  Elf_Data *data;
  guint64 address;
  Dwarf_Off last_cie;
  guint8 last_encoding;
} Reader;

/* Returns 0 for the formats that no linker uses for addresses. */
static gsize
get_size (const Reader *self, guint8 encoding)
{
  switch (encoding & FORMAT_MASK & ~DW_EH_PE_signed) {
  case DW_EH_PE_absptr:
    return self->ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
  case DW_EH_PE_udata2:
    return 2;
  case DW_EH_PE_udata4:
    return 4;
  case DW_EH_PE_udata8:
    return 8;
  default:
    return 0;
  }
}

static guint64
read_number (const guint8 *bytes, gsize size, guint8 encoding)
{
  guint64 value = 0;

  for (gsize i = 0; i < size; i++)
    value |= (guint64) bytes[i] << (8 * i);
  if ((encoding & DW_EH_PE_signed) != 0 && size < 8 && (bytes[size - 1] & 0x80) != 0)
    value |= G_MAXUINT64 << (8 * size);
  return value;
}

static guint8
read_address_encoding (const Reader *self, Dwarf_Off offset)
{
  const guint8 *end = (const guint8 *) self->data->d_buf + self->data->d_size;
  Dwarf_CFI_Entry entry;
  Dwarf_Off next;
  const guint8 *at;

  if (offset >= self->data->d_size ||
      dwarf_next_cfi (self->ident, self->data, true, offset, &next, &entry) != 0 ||
      !dwarf_cfi_cie_p (&entry))
    return DW_EH_PE_omit;
  if (entry.cie.augmentation[0] != 'z')
    return DW_EH_PE_absptr;

  at = entry.cie.augmentation_data;
  for (const char *letter = entry.cie.augmentation + 1; *letter != '\0' && at < end; letter++) {
    if (*letter == 'R')
      return *at;
    if (*letter == 'L')
      at++;
    else if (*letter == 'P')
      at += 1 + get_size (self, *at);
  }
  return DW_EH_PE_absptr;
}

static void
add_function (Reader *self, const Dwarf_FDE *fde, GArray *ranges)
{
  guint64 start;
  guint8 encoding;
  gsize size;

  if (fde->CIE_pointer != self->last_cie) {
    self->last_cie = fde->CIE_pointer;
    self->last_encoding = read_address_encoding (self, fde->CIE_pointer);
  }
  encoding = self->last_encoding;
  size = get_size (self, encoding);
  if (size == 0 || fde->end - fde->start < (gssize) (2 * size))
    return;

  start = read_number (fde->start, size, encoding);
  if ((encoding & BASE_MASK) == DW_EH_PE_pcrel)
    start += self->address + (fde->start - (const guint8 *) self->data->d_buf);
  else if ((encoding & BASE_MASK) != DW_EH_PE_absptr)
    return;
  if (self->ident[EI_CLASS] == ELFCLASS32)
    start &= G_MAXUINT32;
  if (start != 0)
    hw_ranges_add (ranges, start, start + read_number (fde->start + size, size, encoding), 0);
}

GArray *
hw_eh_functions_read (HwElf *file)
{
  Reader reader = { file->header.e_ident, .last_cie = -1, .last_encoding = DW_EH_PE_omit };
  GArray *ranges = hw_ranges_new ();
  HwSection section;

  if (reader.ident[EI_DATA] != ELFDATA2LSB || !hw_elf_find_section (file, ".eh_frame", &section) ||
      (reader.data = hw_section_get_data (&section)) == NULL)
    return ranges;

  reader.address = section.header.sh_addr;
  for (Dwarf_Off offset = 0, next = 0; offset < reader.data->d_size; offset = next) {
    Dwarf_CFI_Entry entry;
    int result = dwarf_next_cfi (reader.ident, reader.data, true, offset, &next, &entry);

    if (result > 0 || next <= offset)
      break;
    if (result == 0 && !dwarf_cfi_cie_p (&entry))
      add_function (&reader, &entry.fde, ranges);
  }
  hw_ranges_sort (ranges);
  return ranges;
}
