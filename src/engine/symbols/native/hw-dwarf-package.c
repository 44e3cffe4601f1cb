/* libdw reads packages only from 0.191, and then only beside a file that it opened itself. So each
 * unit is shown to it as a small ELF file, whose sections are that unit's parts of the package and
 * of the skeleton's file. Nothing is copied. */
#include "engine/symbols/native/hw-dwarf-package.h"

#include "engine/symbols/managed/hw-byte-reader.h"

#include <dwarf.h>

#define MAX_COLUMNS 16
#define MAX_PROBES 4096
#define NAME_SIZE 24

typedef enum {
  PART_INFO,
  PART_ABBREVIATIONS,
  PART_STRING_OFFSETS,
  PART_RANGE_LISTS,
  PART_STRINGS,
  PART_ADDRESSES,
  PART_RANGES,
  N_PARTS
} Part;

static const struct {
  const char *name;
  guint32 column; /* its number in the index, if each unit has a piece of it */
} parts[N_PARTS] = {
  { ".debug_info.dwo", 1 },     { ".debug_abbrev.dwo", 3 }, { ".debug_str_offsets.dwo", 6 },
  { ".debug_rnglists.dwo", 8 }, { ".debug_str.dwo" },       { ".debug_addr.dwo" },
  { ".debug_ranges.dwo" },
};

/* The first section is empty, and the second has the names. */
typedef struct {
  Elf64_Ehdr header;
  Elf64_Shdr sections[2 + N_PARTS];
  char names[1 + N_PARTS][NAME_SIZE];
} Shell;

typedef struct {
  HwElf *file;
  Dwarf *dwarf;
} Unit;

struct _HwDwarfPackage {
  HwElf *package;
  HwByteReader whole[N_PARTS];
  GArray *units; /* Unit */

  /* The index: a hash table of ids, and a row of offsets and one of sizes for each unit. */
  guint32 n_columns, n_slots;
  HwByteReader ids, rows, columns, offsets, sizes;
};

static HwByteReader
read_section (HwElf *file, const char *name)
{
  HwSection section;
  const Elf_Data *data;

  if (!hw_elf_find_section (file, name, &section) ||
      ((section.header.sh_flags & SHF_COMPRESSED) != 0 &&
       elf_compress (section.handle, 0, 0) < 0) ||
      (data = hw_section_get_data (&section)) == NULL)
    return (HwByteReader){ 0 };
  return (HwByteReader){ data->d_buf, data->d_size };
}

/* Version 2 is GNU's, for DWARF 4. */
static gboolean
read_index (HwDwarfPackage *self)
{
  HwByteReader index = read_section (self->package, ".debug_cu_index");
  guint32 version = hw_byte_reader_read (&index, 4);
  guint64 n_units;

  self->n_columns = hw_byte_reader_read (&index, 4);
  n_units = hw_byte_reader_read (&index, 4);
  self->n_slots = hw_byte_reader_read (&index, 4);
  if ((version != 2 && version != 5) || self->n_columns > MAX_COLUMNS)
    return FALSE;

  self->ids = hw_byte_reader_take (&index, (guint64) self->n_slots * 8);
  self->rows = hw_byte_reader_take (&index, (guint64) self->n_slots * 4);
  self->columns = hw_byte_reader_take (&index, (guint64) self->n_columns * 4);
  self->offsets = hw_byte_reader_take (&index, n_units * self->n_columns * 4);
  self->sizes = hw_byte_reader_take (&index, n_units * self->n_columns * 4);
  return !index.failed;
}

static void
clear_unit (gpointer data)
{
  Unit *unit = data;

  dwarf_end (unit->dwarf);
  hw_elf_free (unit->file);
}

HwDwarfPackage *
hw_dwarf_package_new (HwElf *package, HwElf *file)
{
  HwDwarfPackage *self = g_new0 (HwDwarfPackage, 1);
  const HwByteReader *strings = &self->whole[PART_STRINGS];

  self->package = package;
  self->units = g_array_new (FALSE, FALSE, sizeof (Unit));
  g_array_set_clear_func (self->units, clear_unit);
  if (!read_index (self)) {
    hw_dwarf_package_free (self);
    return NULL;
  }

  for (Part part = 0; part <= PART_STRINGS; part++)
    self->whole[part] = read_section (package, parts[part].name);
  self->whole[PART_ADDRESSES] = read_section (file, ".debug_addr");
  self->whole[PART_RANGES] = read_section (file, ".debug_ranges");
  /* libdw before 0.189 trusts the last string to end. */
  if (strings->left > 0)
    ((char *) strings->at)[strings->left - 1] = '\0';
  return self;
}

void
hw_dwarf_package_free (HwDwarfPackage *self)
{
  g_array_unref (self->units);
  hw_elf_free (self->package);
  g_free (self);
}

/* Returns the unit's row, from 1, or 0. */
static guint32
find_row (const HwDwarfPackage *self, guint64 id)
{
  guint32 low = id & G_MAXUINT32, high = id >> 32;

  for (guint32 i = 0; i < MIN (self->n_slots, MAX_PROBES); i++) {
    guint64 slot = (low + i * (high | 1)) & (self->n_slots - 1);
    guint32 row = hw_byte_reader_peek (self->rows, slot * 4, 4);

    if (row == 0 || (hw_byte_reader_peek (self->ids, slot * 8, 4) == low &&
                     hw_byte_reader_peek (self->ids, slot * 8 + 4, 4) == high))
      return row;
  }
  return 0;
}

static HwByteReader
cut_by_index (const HwDwarfPackage *self, Part part, guint32 row)
{
  for (guint64 column = 0; column < self->n_columns; column++) {
    guint64 cell = ((guint64) (row - 1) * self->n_columns + column) * 4;

    if (hw_byte_reader_peek (self->columns, column * 4, 4) == parts[part].column)
      return hw_byte_reader_slice (self->whole[part], hw_byte_reader_peek (self->offsets, cell, 4),
                                   hw_byte_reader_peek (self->sizes, cell, 4));
  }
  return (HwByteReader){ 0 };
}

static guint64
get_base (Dwarf_Die *skeleton, guint name)
{
  Dwarf_Attribute attribute;
  Dwarf_Word base;

  return dwarf_formudata (dwarf_attr (skeleton, name, &attribute), &base) == 0 ? base : 0;
}

static HwByteReader
cut_part (const HwDwarfPackage *self, Part part, guint32 row, Dwarf_Die *skeleton)
{
  guint64 base = 0;

  if (parts[part].column != 0)
    return cut_by_index (self, part, row);
  if (part == PART_ADDRESSES)
    base = MAX (get_base (skeleton, DW_AT_addr_base), get_base (skeleton, DW_AT_GNU_addr_base));
  else if (part == PART_RANGES)
    base = get_base (skeleton, DW_AT_GNU_ranges_base);
  return hw_byte_reader_seek (self->whole[part], base);
}

/* Each section is the file's first byte, until it is pointed elsewhere. */
static HwElf *
make_shell (void)
{
  Shell *shell = g_new0 (Shell, 1);

  shell->header = (Elf64_Ehdr){
    .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
    .e_type = ET_REL,
    .e_version = EV_CURRENT,
    .e_shoff = offsetof (Shell, sections),
    .e_ehsize = sizeof (Elf64_Ehdr),
    .e_shentsize = sizeof (Elf64_Shdr),
    .e_shnum = G_N_ELEMENTS (shell->sections),
    .e_shstrndx = 1,
  };
  shell->sections[1] = (Elf64_Shdr){ .sh_type = SHT_STRTAB,
                                     .sh_offset = offsetof (Shell, names),
                                     .sh_size = sizeof shell->names };
  for (Part part = 0; part < N_PARTS; part++) {
    g_strlcpy (shell->names[1 + part], parts[part].name, NAME_SIZE);
    shell->sections[2 + part] =
        (Elf64_Shdr){ .sh_name = (1 + part) * NAME_SIZE, .sh_type = SHT_PROGBITS, .sh_size = 1 };
  }
  return hw_elf_new (hw_image_new_take (shell, sizeof *shell), NULL);
}

gboolean
hw_dwarf_package_find_unit (HwDwarfPackage *self, Dwarf_Die *skeleton, Dwarf_Die *root)
{
  uint64_t id, found_id;
  guint32 row;
  Dwarf_CU *first;
  guint8 type;
  Unit unit;

  if (dwarf_cu_info (skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL) != 0 ||
      (row = find_row (self, id)) == 0)
    return FALSE;

  unit.file = make_shell ();
  for (Part part = 0; part < N_PARTS; part++) {
    HwByteReader bytes = cut_part (self, part, row, skeleton);
    HwSection section = { .handle = elf_getscn (unit.file->elf, 2 + part) };

    hw_section_replace_data (&section, bytes.at, bytes.left);
  }
  unit.dwarf = dwarf_begin_elf (unit.file->elf, DWARF_C_READ, NULL);
  g_array_append_val (self->units, unit);

  return dwarf_get_units (unit.dwarf, NULL, &first, NULL, &type, root, NULL) == 0 &&
         type == DW_UT_split_compile &&
         dwarf_cu_info (first, NULL, NULL, NULL, NULL, &found_id, NULL, NULL) == 0 &&
         found_id == id;
}
