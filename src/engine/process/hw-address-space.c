#include "engine/process/hw-address-space.h"

#include "engine/linux/hw-procfs.h"
#include "engine/model/hw-index.h"
#include "engine/process/hw-address-tree.h"
#include "engine/process/hw-stack-copy.h"
#include "engine/symbols/native/hw-demangle.h"

#include <sys/uio.h>

#define N_MISSED_PAGES 256
#define PAGE_BITS 12

typedef enum {
  UNOPENED,
  MODULE,
  OTHER_CODE,
} RegionKind;

typedef struct {
  guint64 start, end; /* the part of the mapping that no later one hides */
  guint64 serial;
  HwMapping mapping;
  RegionKind kind;
  HwUnwindModule module;
} Region;

struct _HwAddressSpace {
  HwMappedFiles *files;
  guint32 pid;
  GTree *regions; /* by start; none overlap */
  Region *last_found;
  guint64 n_added;
  gboolean is_in_doubt;
  gboolean has_new_miss;
  guint32 missed_pages[N_MISSED_PAGES]; /* hashes of those that were read, and were no code */
  gboolean is_hidden;
  gboolean has_new_modules;
};

static Region *
get_region (GTreeNode *node)
{
  return node != NULL ? g_tree_node_value (node) : NULL;
}

static void
insert_copy (HwAddressSpace *self, const Region *region)
{
  Region *copy = g_memdup2 (region, sizeof *region);

  g_tree_insert (self->regions, &copy->start, copy);
}

HwAddressSpace *
hw_address_space_new (HwMappedFiles *files, guint32 pid, const HwAddressSpace *parent)
{
  HwAddressSpace *self = g_new (HwAddressSpace, 1);

  *self = parent != NULL ? *parent : (HwAddressSpace){ files };
  self->pid = pid;
  self->last_found = NULL;
  self->has_new_modules = parent != NULL;
  self->regions = hw_address_tree_new ();
  for (GTreeNode *node = parent != NULL ? g_tree_node_first (parent->regions) : NULL; node != NULL;
       node = g_tree_node_next (node))
    insert_copy (self, get_region (node));
  return self;
}

void
hw_address_space_free (HwAddressSpace *self)
{
  g_tree_unref (self->regions);
  g_free (self);
}

guint
hw_address_space_count (const HwAddressSpace *self)
{
  return g_tree_nnodes (self->regions);
}

static gboolean
is_running (const HwAddressSpace *self)
{
  return hw_mapped_files_get_archive (self->files) == NULL;
}

static void
clear_range (HwAddressSpace *self, guint64 start, guint64 end)
{
  Region *old;

  self->last_found = NULL;
  while ((old = hw_address_tree_find_below (self->regions, end - 1)) != NULL && old->end > start) {
    if (old->end > end) {
      Region rest = *old;

      rest.start = end;
      insert_copy (self, &rest);
    }
    if (old->start < start)
      old->end = start;
    else
      g_tree_remove (self->regions, &old->start);
  }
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
  Region region = { mapping->start, mapping->end, ++self->n_added, *mapping };

  if (mapping->start >= mapping->end)
    return;

  hw_procfs_strip_deleted (path);
  region.mapping.path = hw_mapped_files_intern_path (self->files, path);
  if (mapping->build_id != NULL)
    region.mapping.build_id = hw_mapped_files_intern_path (self->files, mapping->build_id);
  clear_range (self, region.start, region.end);
  insert_copy (self, &region);
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static void
add_line (HwAddressSpace *self, const char *line)
{
  g_auto (GStrv) fields = g_strsplit (line, " ", 6);
  g_autoptr (GString) path = NULL;
  HwMapping mapping = { 0 };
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
    clear_range (self, 0, G_MAXUINT64);
  while (rest != NULL)
    add_line (self, strsep (&rest, "\n"));
}

void
hw_address_space_reload (HwAddressSpace *self)
{
  g_autofree char *maps = NULL;

  if (!is_running (self))
    return;

  maps = hw_procfs_read_maps (self->pid);
  self->is_in_doubt = FALSE;
  self->is_hidden |= maps == NULL && hw_address_space_count (self) == 0;
  hw_address_space_set_maps (self, maps);
}

static gboolean
holds (const Region *region, guint64 address)
{
  return region != NULL && address >= region->start && address < region->end;
}

static Region *
find_region (HwAddressSpace *self, guint64 address)
{
  Region *region = holds (self->last_found, address)
                       ? self->last_found
                       : hw_address_tree_find_below (self->regions, address);

  if (!holds (region, address))
    return NULL;
  self->has_new_modules |= region->kind == UNOPENED;
  if (region->kind == UNOPENED)
    region->kind =
        hw_mapped_files_describe (self->files, self->pid, &region->mapping, &region->module)
            ? MODULE
            : OTHER_CODE;
  self->last_found = region;
  return region;
}

HwFrameWord
hw_address_space_find_word (HwAddressSpace *self, guint64 address)
{
  const Region *region = find_region (self, address);

  return region != NULL && region->kind == MODULE
             ? hw_frame_word (region->module.id, address - region->module.bias)
             : hw_frame_word (0, address);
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

/* Most are words on a stack that only look like return addresses, and they come up again. */
static void
note_miss (HwAddressSpace *self, guint64 address)
{
  guint32 hash = hw_hash_mix (address >> PAGE_BITS) >> 32;
  guint32 *slot = &self->missed_pages[hash % N_MISSED_PAGES];

  self->has_new_miss |= *slot != hash;
  *slot = hash;
}

gboolean
hw_address_space_take_miss (HwAddressSpace *self)
{
  gboolean has_new_miss = self->has_new_miss;

  self->has_new_miss = FALSE;
  return has_new_miss;
}

/* Only code: any other memory has moved on since the stack was copied. */
static bool
read_code (void *data, uint64_t address, void *bytes, size_t size)
{
  HwAddressSpace *self = data;
  const Region *region = find_region (self, address);
  struct iovec here = { bytes, size };
  struct iovec there = { (void *) (uintptr_t) address, size };

  if (region == NULL || size > region->mapping.end - address) {
    note_miss (self, address + size - 1);
    return false;
  }
  if (region->kind == MODULE)
    return hw_mapped_files_read (self->files, region->module.id,
                                 address - region->mapping.start + region->mapping.offset, bytes,
                                 size);
  return is_running (self) &&
         process_vm_readv ((pid_t) self->pid, &here, 1, &there, 1, 0) == (ssize_t) size;
}

/* A 64-bit process has at least its vDSO higher up. */
static gboolean
is_32_bit (HwAddressSpace *self)
{
  const Region *highest = get_region (g_tree_node_last (self->regions));

  return highest != NULL && highest->start <= G_MAXUINT32;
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
  const Region *found = NULL;

  if (id == 0)
    return holds (found = hw_address_tree_find_below (self->regions, word), word) ? found : NULL;

  /* A library that was unloaded and loaded again is there twice. */
  for (GTreeNode *node = g_tree_node_first (self->regions); node != NULL;
       node = g_tree_node_next (node)) {
    const Region *region = get_region (node);

    if (region->kind == MODULE && region->module.id == id &&
        (found == NULL || region->serial > found->serial))
      found = region;
  }
  return found;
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

/* A module's data follows its code. */
char *
hw_address_space_dup_variable (HwAddressSpace *self, guint64 address)
{
  const Region *below = hw_address_tree_find_below (self->regions, address);
  const Region *region = below != NULL ? find_region (self, below->start) : NULL;
  g_autofree char *stem = NULL;
  g_autofree char *name = NULL;
  const char *symbol;
  guint64 offset = 0;
  HwElf *file;

  if (region == NULL || region->kind != MODULE ||
      (file = hw_address_space_get_file (self, &region->module)) == NULL)
    return NULL;

  hw_image_guard_begin ();
  symbol = hw_elf_find_symbol (file, STT_OBJECT, address - region->module.bias, &offset);
  stem = symbol != NULL ? hw_symbol_get_stem (symbol) : NULL;
  if (!hw_image_guard_end () || stem == NULL)
    return NULL;

  name = hw_demangle (stem);
  name[strcspn (name, "[")] = '\0'; /* as in "cache[abi:cxx11]" */
  return offset > 0 ? g_strdup_printf ("%s+%" G_GUINT64_FORMAT, name, offset)
                    : g_steal_pointer (&name);
}

GPtrArray *
hw_address_space_take_new_modules (HwAddressSpace *self, guint64 size)
{
  GPtrArray *modules = self->has_new_modules ? g_ptr_array_new () : NULL;

  for (GTreeNode *node = modules != NULL ? g_tree_node_first (self->regions) : NULL; node != NULL;
       node = g_tree_node_next (node)) {
    Region *region = get_region (node);

    if (region->kind == MODULE && region->mapping.end - region->mapping.start >= size)
      g_ptr_array_add (modules, &region->module);
  }
  self->has_new_modules = FALSE;
  return modules;
}

HwElf *
hw_address_space_get_file (HwAddressSpace *self, const HwUnwindModule *module)
{
  return hw_mapped_files_get_elf (self->files, module->id);
}
