#include "engine/process/hw-address-space.h"

#include "engine/linux/hw-procfs.h"
#include "engine/process/hw-stack-copy.h"

#include <sys/uio.h>

typedef enum {
  UNOPENED,
  MODULE,
  OTHER_CODE,
} RegionKind;

typedef struct {
  HwMapping mapping;
  RegionKind kind;
  HwUnwindModule module;
} Region;

struct _HwAddressSpace {
  HwMappedFiles *files;
  guint32 pid;
  GArray *regions; /* oldest first */
  gboolean is_in_doubt;
  gboolean is_hidden;
};

HwAddressSpace *
hw_address_space_new (HwMappedFiles *files, guint32 pid, const HwAddressSpace *parent)
{
  HwAddressSpace *self = g_new (HwAddressSpace, 1);

  *self = parent != NULL ? *parent : (HwAddressSpace){ files };
  self->pid = pid;
  self->regions =
      parent != NULL ? g_array_copy (parent->regions) : g_array_new (FALSE, FALSE, sizeof (Region));
  return self;
}

void
hw_address_space_free (HwAddressSpace *self)
{
  g_array_unref (self->regions);
  g_free (self);
}

void
hw_address_space_doubt (HwAddressSpace *self)
{
  self->is_in_doubt = TRUE;
}

gboolean
hw_address_space_is_in_doubt (const HwAddressSpace *self)
{
  return self->is_in_doubt;
}

gboolean
hw_address_space_is_hidden (const HwAddressSpace *self)
{
  return self->is_hidden;
}

void
hw_address_space_add_mapping (HwAddressSpace *self, const HwMapping *mapping)
{
  g_autofree char *path = g_strdup (mapping->path);
  Region region = { *mapping };

  hw_procfs_strip_deleted (path);
  region.mapping.path = hw_mapped_files_intern_path (self->files, path);

  for (guint i = self->regions->len; i-- > 0;) {
    const HwMapping *old = &g_array_index (self->regions, Region, i).mapping;

    if (old->start >= mapping->start && old->end <= mapping->end)
      g_array_remove_index (self->regions, i);
  }
  g_array_append_val (self->regions, region);
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static void
add_line (HwAddressSpace *self, const char *line)
{
  g_auto (GStrv) fields = g_strsplit (line, " ", 6);
  g_autoptr (GString) path = NULL;
  HwMapping mapping;
  char *end;

  if (g_strv_length (fields) < 6 || strchr (fields[1], 'x') == NULL)
    return;

  mapping.start = g_ascii_strtoull (fields[0], &end, 16);
  mapping.end = g_ascii_strtoull (end + (*end == '-'), NULL, 16);
  mapping.offset = g_ascii_strtoull (fields[2], NULL, 16);
  mapping.inode = g_ascii_strtoull (fields[4], NULL, 10);
  path = g_string_new (g_strchug (fields[5]));
  g_string_replace (path, "\\012", "\n", 0);
  mapping.path = path->str;
  hw_address_space_add_mapping (self, &mapping);
}

void
hw_address_space_set_maps (HwAddressSpace *self, const char *maps)
{
  g_autofree char *lines = g_strdup (maps);
  char *rest = lines;

  /* A process that has gone keeps what was known of it. */
  if (maps != NULL && *maps != '\0')
    g_array_set_size (self->regions, 0);
  while (rest != NULL)
    add_line (self, strsep (&rest, "\n"));
}

void
hw_address_space_reload (HwAddressSpace *self)
{
  g_autofree char *maps = hw_procfs_read_maps (self->pid);

  self->is_in_doubt = FALSE;
  self->is_hidden |= maps == NULL && self->regions->len == 0;
  hw_address_space_set_maps (self, maps);
}

static Region *
find_region (HwAddressSpace *self, guint64 address)
{
  for (guint i = self->regions->len; i-- > 0;) {
    Region *region = &g_array_index (self->regions, Region, i);

    if (address < region->mapping.start || address >= region->mapping.end)
      continue;
    if (region->kind == UNOPENED)
      region->kind =
          hw_mapped_files_describe (self->files, self->pid, &region->mapping, &region->module)
              ? MODULE
              : OTHER_CODE;
    return region;
  }
  return NULL;
}

gboolean
hw_address_space_has_code (HwAddressSpace *self, guint64 address)
{
  if (find_region (self, address) == NULL && self->is_in_doubt)
    hw_address_space_reload (self);
  return find_region (self, address) != NULL;
}

static const HwUnwindModule *
find_module (void *data, uint64_t pc)
{
  const Region *region = find_region (data, pc);

  return region != NULL && region->kind == MODULE ? &region->module : NULL;
}

/* Only code: any other memory has moved on since the stack was copied. */
static bool
read_code (void *data, uint64_t address, void *bytes, size_t size)
{
  HwAddressSpace *self = data;
  const Region *region = find_region (self, address);
  struct iovec here = { bytes, size };
  struct iovec there = { (void *) (uintptr_t) address, size };

  if (region == NULL || size > region->mapping.end - address)
    return false;
  if (region->kind == MODULE)
    return hw_mapped_files_read (self->files, region->module.id,
                                 address - region->mapping.start + region->mapping.offset, bytes,
                                 size);
  return process_vm_readv ((pid_t) self->pid, &here, 1, &there, 1, 0) == (ssize_t) size;
}

/* A 64-bit process has at least its vDSO higher up. */
static gboolean
is_32_bit (HwAddressSpace *self)
{
  for (guint i = self->regions->len; i-- > 0;) {
    if (g_array_index (self->regions, Region, i).mapping.start > G_MAXUINT32)
      return FALSE;
  }
  return self->regions->len > 0;
}

HwUnwindTarget
hw_address_space_get_target (HwAddressSpace *self)
{
  return (HwUnwindTarget){
    .read = read_code,
    .find_module = find_module,
    .data = self,
    .arch = hw_arch_for_width (is_32_bit (self)),
  };
}

static const Region *
find_region_of_word (HwAddressSpace *self, HwFrameWord word)
{
  guint32 id = hw_frame_word_module (word);

  for (guint i = self->regions->len; i-- > 0;) {
    const Region *region = &g_array_index (self->regions, Region, i);

    if (id != 0 ? region->kind == MODULE && region->module.id == id
                : word >= region->mapping.start && word < region->mapping.end)
      return region;
  }
  return NULL;
}

const char *
hw_address_space_find_path (HwAddressSpace *self, HwFrameWord word)
{
  const Region *region = find_region_of_word (self, word);

  return region != NULL ? region->mapping.path : NULL;
}

guint64
hw_address_space_find_address (HwAddressSpace *self, HwFrameWord word)
{
  const Region *region = hw_frame_word_module (word) != 0 ? find_region_of_word (self, word) : NULL;

  return hw_frame_word_offset (word) + (region != NULL ? region->module.bias : 0);
}

HwElf *
hw_address_space_get_file (HwAddressSpace *self, const HwUnwindModule *module)
{
  return hw_mapped_files_get_elf (self->files, module->id);
}
