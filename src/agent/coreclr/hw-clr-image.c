#include "agent/coreclr/hw-clr-image.h"

#include "agent/core/hw-arch.h"
#include "agent/core/hw-link.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* The layouts are those of ECMA-335, partition II, sections 22, 24 and 25. */
#define MAGIC_64_BIT 0x20b
#define DEBUG_DIRECTORY 6
#define CLI_DIRECTORY 14
#define SECTION_SIZE 40
#define DEBUG_ENTRY_SIZE 28
#define DEBUG_CODE_VIEW 2
#define DEBUG_EMBEDDED_PDB 17
#define METADATA_MAGIC 0x424a5342u

enum {
  STRING_HEAP = 0x1,
  GUID_HEAP = 0x2,
  BLOB_HEAP = 0x4,
};

enum {
  MODULE,
  TYPE_REF,
  TYPE_DEF,
  FIELD_POINTER,
  FIELD,
  METHOD_POINTER,
  METHOD_DEF,
  PARAMETER_POINTER,
  PARAMETER,
  INTERFACE,
  MEMBER_REF,
  MODULE_REF = 0x1a,
  TYPE_SPEC,
  ASSEMBLY_REF = 0x23,
  N_TABLES = 64
};

typedef struct {
  const uint8_t *base;
  const uint8_t *sections;
  uint32_t n_sections; /* 0 if addresses need no translating */
} Layout;

/* Follows the relative virtual address that is stored at @field. */
static const uint8_t *
follow (const Layout *layout, const uint8_t *field)
{
  uint32_t address = hw_clr_peek (field, 4);

  for (uint32_t i = 0; i < layout->n_sections; i++) {
    const uint8_t *section = layout->sections + i * SECTION_SIZE;
    uint32_t offset = address - hw_clr_peek (section + 12, 4);

    if (offset < hw_clr_peek (section + 16, 4))
      return layout->base + hw_clr_peek (section + 20, 4) + offset;
  }
  return address != 0 && layout->n_sections == 0 ? layout->base + address : NULL;
}

static void
find_streams (HwClrImage *self, const uint8_t *root)
{
  const uint8_t *header = root + 16 + hw_clr_peek (root + 12, 4) + 4;

  for (uint32_t n_streams = hw_clr_peek (header - 2, 2); n_streams > 0; n_streams--) {
    const char *name = (const char *) header + 8;
    HwClrStream stream = { root + hw_clr_peek (header, 4), hw_clr_peek (header + 4, 4) };

    if (name[1] == '~' || name[1] == '-')
      self->tables = stream;
    else if (name[1] == 'G')
      self->guids = stream;
    else if (name[1] == 'S' && name[2] == 't')
      self->strings = stream;
    header += 8 + (hw_text_length (name) + 4) / 4 * 4;
  }
}

/* Sets the number of rows in each table, and returns the first row of the first. */
static const uint8_t *
count_rows (const HwClrImage *self, uint32_t counts[N_TABLES])
{
  const uint8_t *tables = self->tables.start, *next = tables + 24;

  for (unsigned i = 0; i < N_TABLES; i++) {
    bool is_present = (tables[8 + i / 8] >> i % 8 & 1) != 0;

    counts[i] = is_present ? hw_clr_peek (next, 4) : 0;
    next += is_present ? 4 : 0;
  }
  return next + ((tables[6] & 0x40) != 0 ? 4 : 0);
}

static unsigned
measure_heap_index (const HwClrImage *self, unsigned heap)
{
  return (self->tables.start[6] & heap) != 0 ? 4 : 2;
}

/* @counts are those of the tables that it can point into, ORed together. */
static unsigned
measure_index (uint32_t counts, unsigned n_tag_bits)
{
  return counts >> (16 - n_tag_bits) != 0 ? 4 : 2;
}

/* The first row of the first table is the module's: a generation, a name, and then the MVID. */
static const uint8_t *
find_mvid (const HwClrImage *self)
{
  const uint8_t *guids = self->guids.start;
  uint32_t counts[N_TABLES], index;

  if (self->tables.start == NULL || guids == NULL)
    return NULL;

  index = hw_clr_peek (count_rows (self, counts) + 2 + measure_heap_index (self, STRING_HEAP), 2);
  return index > 0 && hw_can_read ((uintptr_t) guids + index * 16 - 1) ? guids + (index - 1) * 16
                                                                       : NULL;
}

/* Sets the size of a row of each table up to that of member references. */
static void
measure_rows (const HwClrImage *self, const uint32_t n[N_TABLES], size_t sizes[MEMBER_REF + 1])
{
  size_t string = measure_heap_index (self, STRING_HEAP),
         blob = measure_heap_index (self, BLOB_HEAP);
  size_t scope = measure_index (n[MODULE] | n[MODULE_REF] | n[ASSEMBLY_REF] | n[TYPE_REF], 2);
  uint32_t types = n[TYPE_DEF] | n[TYPE_REF] | n[TYPE_SPEC];

  sizes[MODULE] = 2 + string + 3 * (size_t) measure_heap_index (self, GUID_HEAP);
  sizes[TYPE_REF] = scope + 2 * string;
  sizes[FIELD_POINTER] = measure_index (n[FIELD], 0);
  sizes[FIELD] = 2 + string + blob;
  sizes[METHOD_POINTER] = measure_index (n[METHOD_DEF], 0);
  sizes[PARAMETER_POINTER] = measure_index (n[PARAMETER], 0);
  sizes[PARAMETER] = 4 + string;
  sizes[TYPE_DEF] =
      4 + 2 * string + measure_index (types, 2) + sizes[FIELD_POINTER] + sizes[METHOD_POINTER];
  sizes[METHOD_DEF] = 8 + string + blob + sizes[PARAMETER_POINTER];
  sizes[INTERFACE] = measure_index (n[TYPE_DEF], 0) + measure_index (types, 2);
  sizes[MEMBER_REF] = measure_index (types | n[MODULE_REF] | n[METHOD_DEF], 3) + string + blob;
}

bool
hw_clr_image_read_method (const HwClrImage *self, uint32_t token, HwClrMethodRow *method)
{
  uint32_t counts[N_TABLES], table = token >> 24, number = token & 0xffffff, name;
  unsigned string = measure_heap_index (self, STRING_HEAP);
  const uint8_t *row = count_rows (self, counts);
  size_t sizes[MEMBER_REF + 1];

  if ((table != METHOD_DEF && table != MEMBER_REF) || number == 0 || number > counts[table])
    return false;
  measure_rows (self, counts, sizes);
  for (uint32_t i = 0; i <= table; i++)
    row += (i < table ? counts[i] : number - 1) * sizes[i];
  if (row + sizes[table] > self->tables.start + self->tables.size)
    return false;

  name = hw_clr_peek (row + (table == METHOD_DEF
                                 ? 8
                                 : sizes[table] - measure_heap_index (self, BLOB_HEAP) - string),
                      string);
  if (name >= self->strings.size || self->strings.start[self->strings.size - 1] != '\0')
    return false;

  *method = (HwClrMethodRow){ .name = (const char *) self->strings.start + name };
  if (table == METHOD_DEF) {
    method->implementation = hw_clr_peek (row + 4, 2);
    method->attributes = hw_clr_peek (row + 6, 2);
  }
  return true;
}

bool
hw_clr_image_list_fields (const HwClrImage *self, uint32_t type, uint32_t *first, uint32_t *end)
{
  uint32_t counts[N_TABLES];
  const uint8_t *row = count_rows (self, counts), *list;
  size_t sizes[MEMBER_REF + 1];

  if (type == 0 || type > counts[TYPE_DEF] || counts[FIELD_POINTER] != 0)
    return false;
  measure_rows (self, counts, sizes);
  row += counts[MODULE] * sizes[MODULE] + counts[TYPE_REF] * sizes[TYPE_REF];
  if (row + counts[TYPE_DEF] * sizes[TYPE_DEF] > self->tables.start + self->tables.size)
    return false;

  list = row + type * sizes[TYPE_DEF] - sizes[METHOD_POINTER] - sizes[FIELD_POINTER];
  *first = hw_clr_peek (list, sizes[FIELD_POINTER]);
  *end = type < counts[TYPE_DEF] ? hw_clr_peek (list + sizes[TYPE_DEF], sizes[FIELD_POINTER])
                                 : UINT32_MAX;
  if (*end > counts[FIELD])
    *end = counts[FIELD] + 1;
  return true;
}

const char *
hw_clr_image_name_field (const HwClrImage *self, uint32_t field)
{
  uint32_t counts[N_TABLES], name;
  const uint8_t *row = count_rows (self, counts);
  size_t sizes[MEMBER_REF + 1];

  measure_rows (self, counts, sizes);
  for (uint32_t i = 0; i <= FIELD; i++)
    row += (i < FIELD ? counts[i] : field - 1) * sizes[i];
  if (field == 0 || row + sizes[FIELD] > self->tables.start + self->tables.size)
    return "";

  name = hw_clr_peek (row + 2, measure_heap_index (self, STRING_HEAP));
  if (name >= self->strings.size || self->strings.start[self->strings.size - 1] != '\0')
    return "";
  return (const char *) self->strings.start + name;
}

/* The runtime has no use for these entries, so it has not checked them. */
static void
read_debug_entries (HwClrImage *self, const Layout *layout, const uint8_t *directory)
{
  const uint8_t *entry = follow (layout, directory);
  uint32_t n_entries = entry != NULL ? hw_clr_peek (directory + 4, 4) / DEBUG_ENTRY_SIZE : 0;

  for (; n_entries > 0 && hw_can_read ((uintptr_t) entry) &&
         hw_can_read ((uintptr_t) entry + DEBUG_ENTRY_SIZE - 1);
       n_entries--, entry += DEBUG_ENTRY_SIZE) {
    const uint8_t *data = follow (layout, entry + 20);

    self->embeds_pdb |= hw_clr_peek (entry + 12, 4) == DEBUG_EMBEDDED_PDB;
    if (hw_clr_peek (entry + 12, 4) == DEBUG_CODE_VIEW && data != NULL)
      self->pdb_path = (const char *) data + 24;
  }
}

bool
hw_clr_image_read (HwClrImage *self, const uint8_t *base, bool is_flat)
{
  const uint8_t *header, *directories, *cli, *root;
  Layout layout = { base };

  *self = (HwClrImage){ 0 };
  if (base == NULL || base[0] != 'M' || base[1] != 'Z')
    return false;

  header = base + hw_clr_peek (base + 0x3c, 4);
  directories = header + 24 + (hw_clr_peek (header + 24, 2) == MAGIC_64_BIT ? 112 : 96);
  layout.sections = header + 24 + hw_clr_peek (header + 20, 2);
  layout.n_sections = is_flat ? hw_clr_peek (header + 6, 2) : 0;

  cli = follow (&layout, directories + 8 * CLI_DIRECTORY);
  root = cli != NULL ? follow (&layout, cli + 8) : NULL;
  if (root == NULL || hw_clr_peek (root, 4) != METADATA_MAGIC)
    return false;

  find_streams (self, root);
  self->mvid = find_mvid (self);
  read_debug_entries (self, &layout, directories + 8 * DEBUG_DIRECTORY);
  return self->mvid != NULL;
}

/* The kernel refuses a bad pointer without a fault. */
bool
hw_clr_file_exists (const char *path)
{
  return path != NULL && hw_syscall (SYS_faccessat, AT_FDCWD, path, F_OK) == 0;
}

bool
hw_clr_image_has_pdb (const HwClrImage *self, const char *path)
{
  size_t length = hw_text_length (path);
  char beside[PATH_MAX];

  if (self->embeds_pdb || hw_clr_file_exists (self->pdb_path))
    return true;
  if (length < sizeof ".dll" || length >= sizeof beside)
    return false;

  memcpy (beside, path, length);
  memcpy (beside + length - 3, "pdb", sizeof "pdb");
  return hw_clr_file_exists (beside);
}
