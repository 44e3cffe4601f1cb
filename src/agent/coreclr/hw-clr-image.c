#include "agent/coreclr/hw-clr-image.h"

#include "agent/core/hw-arch.h"
#include "agent/core/hw-link.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* The layouts are those of ECMA-335, partition II, sections 24 and 25. */
#define MAGIC_64_BIT 0x20b
#define DEBUG_DIRECTORY 6
#define CLI_DIRECTORY 14
#define SECTION_SIZE 40
#define DEBUG_ENTRY_SIZE 28
#define DEBUG_CODE_VIEW 2
#define DEBUG_EMBEDDED_PDB 17
#define METADATA_MAGIC 0x424a5342u

typedef struct {
  const uint8_t *base;
  const uint8_t *sections;
  uint32_t n_sections; /* 0 if addresses need no translating */
} Layout;

static uint32_t
peek (const uint8_t *bytes, unsigned size)
{
  uint32_t value = 0;

  while (size-- > 0)
    value = value << 8 | bytes[size];
  return value;
}

/* Follows the relative virtual address that is stored at @field. */
static const uint8_t *
follow (const Layout *layout, const uint8_t *field)
{
  uint32_t address = peek (field, 4);

  for (uint32_t i = 0; i < layout->n_sections; i++) {
    const uint8_t *section = layout->sections + i * SECTION_SIZE;
    uint32_t offset = address - peek (section + 12, 4);

    if (offset < peek (section + 16, 4))
      return layout->base + peek (section + 20, 4) + offset;
  }
  return address != 0 && layout->n_sections == 0 ? layout->base + address : NULL;
}

/* The first row of the first table is the module's: a generation, a name, and then the MVID. */
static const uint8_t *
find_mvid (const uint8_t *root)
{
  const uint8_t *header = root + 16 + peek (root + 12, 4) + 4;
  const uint8_t *tables = NULL, *guids = NULL, *row;
  uint32_t index;

  for (uint32_t n_streams = peek (header - 2, 2); n_streams > 0; n_streams--) {
    const char *name = (const char *) header + 8;

    if (name[1] == '~' || name[1] == '-')
      tables = root + peek (header, 4);
    else if (name[1] == 'G')
      guids = root + peek (header, 4);
    header += 8 + (hw_text_length (name) + 4) / 4 * 4;
  }
  if (tables == NULL || guids == NULL)
    return NULL;

  row = tables + 24 + ((tables[6] & 0x40) != 0 ? 4 : 0);
  row +=
      4 * (__builtin_popcount (peek (tables + 8, 4)) + __builtin_popcount (peek (tables + 12, 4)));
  index = peek (row + 2 + ((tables[6] & 1) != 0 ? 4 : 2), 2);
  return index > 0 && hw_can_read ((uintptr_t) guids + index * 16 - 1) ? guids + (index - 1) * 16
                                                                       : NULL;
}

/* The runtime has no use for these entries, so it has not checked them. */
static void
read_debug_entries (HwClrImage *self, const Layout *layout, const uint8_t *directory)
{
  const uint8_t *entry = follow (layout, directory);
  uint32_t n_entries = entry != NULL ? peek (directory + 4, 4) / DEBUG_ENTRY_SIZE : 0;

  for (; n_entries > 0 && hw_can_read ((uintptr_t) entry) &&
         hw_can_read ((uintptr_t) entry + DEBUG_ENTRY_SIZE - 1);
       n_entries--, entry += DEBUG_ENTRY_SIZE) {
    const uint8_t *data = follow (layout, entry + 20);

    self->embeds_pdb |= peek (entry + 12, 4) == DEBUG_EMBEDDED_PDB;
    if (peek (entry + 12, 4) == DEBUG_CODE_VIEW && data != NULL)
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

  header = base + peek (base + 0x3c, 4);
  directories = header + 24 + (peek (header + 24, 2) == MAGIC_64_BIT ? 112 : 96);
  layout.sections = header + 24 + peek (header + 20, 2);
  layout.n_sections = is_flat ? peek (header + 6, 2) : 0;

  cli = follow (&layout, directories + 8 * CLI_DIRECTORY);
  root = cli != NULL ? follow (&layout, cli + 8) : NULL;
  if (root == NULL || peek (root, 4) != METADATA_MAGIC)
    return false;

  self->mvid = find_mvid (root);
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
