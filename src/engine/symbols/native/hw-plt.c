#include "engine/symbols/native/hw-plt.h"

#include "engine/symbols/native/hw-ranges.h"

#include <string.h>

#define JUMP_OPCODE 0xff
#define JUMP_VIA_ADDRESS 0x25 /* relative to the next instruction in 64-bit code */
#define JUMP_VIA_EBX 0xa3     /* relative to the global offset table */
#define JUMP_SIZE 6
#define SHORT_STUB_SIZE 8
#define STUB_SIZE 16

typedef struct {
  HwElf *file;
  guint64 table;     /* the address of the global offset table */
  GArray *slots;     /* HwRange, whose values are indices into targets */
  GArray *targets;   /* HwPltStub, not yet placed */
  gboolean with_own; /* also the slots that hold an address of the module itself */
} Reader;

static gboolean
read_relocation (Elf_Data *data, int index, GElf_Rela *relocation)
{
  GElf_Rel plain;

  if (data->d_type == ELF_T_RELA)
    return gelf_getrela (data, index, relocation) != NULL;
  if (gelf_getrel (data, index, &plain) == NULL)
    return FALSE;
  *relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
  return TRUE;
}

static void
read_slots (Reader *self, const HwSection *section)
{
  Elf_Scn *linked = elf_getscn (self->file->elf, section->header.sh_link);
  Elf_Data *data = hw_section_get_data (section);
  Elf_Data *symbols = elf_getdata (linked, NULL);
  GElf_Shdr symbols_header;
  GElf_Rela relocation;
  GElf_Sym symbol;

  if (data == NULL || gelf_getshdr (linked, &symbols_header) == NULL)
    return;

  for (int i = 0; read_relocation (data, i, &relocation); i++) {
    guint type = GELF_R_TYPE (relocation.r_info);
    HwPltStub target = { 0 };

    /* i386 gives these two the same numbers. */
    if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
        gelf_getsym (symbols, (int) GELF_R_SYM (relocation.r_info), &symbol) != NULL)
      target.symbol = elf_strptr (self->file->elf, symbols_header.sh_link, symbol.st_name);
    else if (type == R_X86_64_IRELATIVE || (self->with_own && type == R_X86_64_RELATIVE))
      target.resolver = relocation.r_addend;
    else
      continue;
    hw_ranges_add (self->slots, relocation.r_offset, relocation.r_offset + 1, self->targets->len);
    g_array_append_val (self->targets, target);
  }
}

static void
read_all_slots (Reader *self)
{
  for (HwSection section = { 0 }; hw_elf_next_section (self->file, &section);) {
    if ((section.header.sh_type == SHT_RELA || section.header.sh_type == SHT_REL) &&
        (section.header.sh_flags & SHF_ALLOC) != 0)
      read_slots (self, &section);
  }
  hw_ranges_sort (self->slots);
}

/* Linkers lay a stub out in many ways, but each has one jump through its target's slot. */
static const HwRange *
find_slot (const Reader *self, const guint8 *code, gsize size, guint64 address)
{
  for (gsize i = 0; i + JUMP_SIZE <= size; i++) {
    const HwRange *slot = NULL;
    gint32 operand;

    if (code[i] != JUMP_OPCODE)
      continue;
    memcpy (&operand, code + i + 2, sizeof operand);
    operand = GINT32_FROM_LE (operand);
    if (code[i + 1] == JUMP_VIA_EBX)
      slot = hw_ranges_find (self->slots, self->table + operand);
    else if (code[i + 1] == JUMP_VIA_ADDRESS && self->file->header.e_machine == EM_386)
      slot = hw_ranges_find (self->slots, (guint32) operand);
    else if (code[i + 1] == JUMP_VIA_ADDRESS)
      slot = hw_ranges_find (self->slots, address + i + JUMP_SIZE + operand);
    if (slot != NULL)
      return slot;
  }
  return NULL;
}

static gsize
get_stub_size (const HwSection *section, const guint8 *code)
{
  static const guint8 short_padding[] = { 0x66, 0x90 };

  if (section->header.sh_entsize == SHORT_STUB_SIZE ||
      (code[0] == JUMP_OPCODE && memcmp (code + JUMP_SIZE, short_padding, 2) == 0))
    return SHORT_STUB_SIZE;
  return STUB_SIZE;
}

static void
read_stubs (const Reader *self, const HwSection *section, GArray *stubs)
{
  Elf_Data *data = hw_section_get_data (section);
  gsize size;

  if (data == NULL || data->d_size < SHORT_STUB_SIZE)
    return;

  size = get_stub_size (section, data->d_buf);
  for (gsize at = 0; at + size <= data->d_size; at += size) {
    guint64 address = section->header.sh_addr + at;
    const HwRange *slot = find_slot (self, (const guint8 *) data->d_buf + at, size, address);

    if (slot != NULL) {
      HwPltStub stub = g_array_index (self->targets, HwPltStub, slot->value);

      stub.start = address;
      stub.end = address + size;
      g_array_append_val (stubs, stub);
    }
  }
}

GArray *
hw_plt_read (HwElf *file)
{
  g_autoptr (GArray) slots = hw_ranges_new ();
  g_autoptr (GArray) targets = g_array_new (FALSE, FALSE, sizeof (HwPltStub));
  GArray *stubs = g_array_new (FALSE, FALSE, sizeof (HwPltStub));
  Reader reader = { file, 0, slots, targets };
  HwSection section;

  if (file->header.e_machine != EM_X86_64 && file->header.e_machine != EM_386)
    return stubs;
  if (hw_elf_find_section (file, ".got.plt", &section) ||
      hw_elf_find_section (file, ".got", &section))
    reader.table = section.header.sh_addr;

  read_all_slots (&reader);

  for (section.handle = NULL; hw_elf_next_section (file, &section);) {
    if (g_str_has_prefix (section.name, ".plt") || strcmp (section.name, ".iplt") == 0)
      read_stubs (&reader, &section, stubs);
  }
  return stubs;
}

GArray *
hw_plt_read_slots (HwElf *file)
{
  g_autoptr (GArray) slots = hw_ranges_new ();
  g_autoptr (GArray) targets = g_array_new (FALSE, FALSE, sizeof (HwPltStub));
  GArray *placed = g_array_new (FALSE, FALSE, sizeof (HwPltStub));

  read_all_slots (&(Reader){ file, 0, slots, targets, TRUE });
  for (guint i = 0; i < slots->len; i++) {
    const HwRange *slot = &g_array_index (slots, HwRange, i);
    HwPltStub target = g_array_index (targets, HwPltStub, slot->value);

    target.start = slot->start;
    target.end = slot->end;
    g_array_append_val (placed, target);
  }
  return placed;
}

guint64
hw_plt_find_slot (HwElf *file, const char *symbol)
{
  g_autoptr (GArray) slots = hw_ranges_new ();
  g_autoptr (GArray) targets = g_array_new (FALSE, FALSE, sizeof (HwPltStub));

  read_all_slots (&(Reader){ file, 0, slots, targets });
  for (guint i = 0; i < slots->len; i++) {
    const HwRange *slot = &g_array_index (slots, HwRange, i);

    if (g_strcmp0 (g_array_index (targets, HwPltStub, slot->value).symbol, symbol) == 0)
      return slot->start;
  }
  return 0;
}
