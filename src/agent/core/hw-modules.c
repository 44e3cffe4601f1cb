#include "agent/core/hw-modules.h"

#include "agent/core/hw-arch.h"
#include "agent/core/hw-go-module.h"
#include "agent/core/hw-hash.h"
#include "agent/core/hw-maps.h"
#include "wire/hw-prefix.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#define INDEX_SIZE (2 * HW_MAX_MODULES)
/* Covers the program headers and, as linkers lay files out, the build id. */
#define IDENTITY_BYTES 1024

typedef ElfW (Ehdr) FileHeader;
typedef ElfW (Phdr) Segment;
typedef ElfW (Nhdr) Note;

typedef struct {
  HwUnwindModule unwind;
  uint64_t identity;
  const Segment *segments;
  size_t n_segments;
  const char *fixed_name; /* only for the modules that are never unloaded */
  uint32_t announced_to;  /* a link's serial */
} Module;

static Module modules[HW_MAX_MODULES];
static uint16_t by_identity[INDEX_SIZE];
static uint32_t n_modules;
/* The program, the loader, the vDSO and the agent come first. The loader does not always give the
 * place of the first two's headers. */
static uint32_t n_fixed;
static uint32_t agent_id;
static uint32_t companion_id;

static bool
segment_holds (const Segment *segment, uintptr_t bias, uintptr_t address, size_t size)
{
  uintptr_t offset = address - bias - segment->p_vaddr;

  return segment->p_type == PT_LOAD && (segment->p_flags & PF_R) != 0 &&
         offset < segment->p_memsz && size <= segment->p_memsz - offset;
}

/* Returns the readable part of @module that holds the given range, or an empty view. */
static HwUnwindView
find_view (const Module *module, uintptr_t address, size_t size)
{
  for (size_t i = 0; i < module->n_segments; i++) {
    const Segment *segment = &module->segments[i];
    uintptr_t start = module->unwind.bias + segment->p_vaddr;

    if (segment_holds (segment, module->unwind.bias, address, size))
      return (HwUnwindView){ start, start + segment->p_memsz, (const uint8_t *) start };
  }
  return (HwUnwindView){ 0 };
}

static Module *
add_module (uintptr_t bias, const Segment *segments, size_t n_segments)
{
  uint32_t row = __atomic_load_n (&n_modules, __ATOMIC_RELAXED);
  Module *module;

  do {
    if (row == HW_MAX_MODULES)
      return NULL;
  } while (!__atomic_compare_exchange_n (&n_modules, &row, row + 1, true, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED));

  module = &modules[row];
  module->segments = segments;
  module->n_segments = n_segments;
  module->unwind = (HwUnwindModule){ .start = UINT64_MAX, .bias = bias, .id = row + 1 };
  for (size_t i = 0; i < n_segments; i++) {
    uintptr_t start = bias + segments[i].p_vaddr;

    if (segments[i].p_type == PT_GNU_EH_FRAME)
      module->unwind.eh_frame_hdr = start;
    if (segments[i].p_type != PT_LOAD)
      continue;
    if (start < module->unwind.start)
      module->unwind.start = start;
    if (start + segments[i].p_memsz > module->unwind.end)
      module->unwind.end = start + segments[i].p_memsz;
  }
  module->unwind.tables = find_view (module, module->unwind.eh_frame_hdr, 1);
  module->unwind.go = hw_go_module_find_table (bias, segments, n_segments);
  return module;
}

static bool
is_loaded_at (const struct dl_phdr_info *info, uintptr_t address)
{
  for (size_t i = 0; i < info->dlpi_phnum; i++) {
    if (segment_holds (&info->dlpi_phdr[i], info->dlpi_addr, address, 1))
      return true;
  }
  return false;
}

static int
add_if_fixed (struct dl_phdr_info *info, size_t size, void *data)
{
  bool is_vdso = is_loaded_at (info, getauxval (AT_SYSINFO_EHDR));
  bool is_agent = is_loaded_at (info, (uintptr_t) modules);

  if (n_fixed == 0 || is_vdso || is_agent || is_loaded_at (info, _r_debug.r_ldbase)) {
    Module *module = add_module (info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum);

    module->fixed_name = is_vdso ? "[vdso]" : info->dlpi_name;
    if (is_agent)
      agent_id = module->unwind.id;
    n_fixed++;
  }
  return 0;
}

void
hw_modules_init (void)
{
  HW_PAST_PROGRAM (dl_iterate_phdr) (add_if_fixed, NULL);
}

static size_t
find_build_id (const Module *module, const uint8_t **build_id)
{
  for (size_t i = 0; i < module->n_segments; i++) {
    const Segment *segment = &module->segments[i];
    uintptr_t next = module->unwind.bias + segment->p_vaddr;
    uint64_t end = next + segment->p_filesz;
    uint64_t slack = segment->p_align == 8 ? 7 : 3;

    if (segment->p_type != PT_NOTE || find_view (module, next, segment->p_filesz).bytes == NULL)
      continue;

    while (next + sizeof (Note) <= end) {
      const Note *note = (const Note *) next;
      const char *owner = (const char *) (note + 1);
      uint64_t contents = ((uint64_t) next + sizeof *note + note->n_namesz + slack) & ~slack;

      if (contents + note->n_descsz > end)
        break;
      if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 && owner[0] == 'G' &&
          note->n_descsz <= HW_MAX_BUILD_ID) {
        *build_id = (const uint8_t *) (uintptr_t) contents;
        return note->n_descsz;
      }
      next = (contents + note->n_descsz + slack) & ~slack;
    }
  }
  return 0;
}

/* The recorder has a 64-bit vDSO of its own to take names from, but no other. */
static size_t
get_image_size (const Module *module, const char *path)
{
  const FileHeader *header = (const FileHeader *) (uintptr_t) module->unwind.start;
  size_t size;

  if (sizeof (uintptr_t) == 8 || path[0] != '[')
    return 0;
  size = header->e_shoff + header->e_shnum * header->e_shentsize;
  return hw_can_read ((uintptr_t) header + size - 1) ? size : 0;
}

static bool
is_descriptor_path (const char *path)
{
  return hw_prefix_skip (path, "/proc/") != NULL || hw_prefix_skip (path, "/dev/fd/") != NULL;
}

static bool
announce (const HwLink *link, const Module *module, const char *path, char *scratch)
{
  const uint8_t *build_id = NULL;
  size_t build_id_size = find_build_id (module, &build_id);
  size_t image_size = get_image_size (module, path);
  struct statx file = { 0 };
  HwModuleRecord *record;
  size_t length;

  /* The loader's name may be relative to a folder that the target has left, or be that of one of
   * its descriptors. */
  if ((path[0] != '/' || build_id_size == 0 || is_descriptor_path (path)) && path[0] != '[' &&
      hw_maps_find_path (module->unwind.start, scratch, HW_MODULES_SCRATCH_SIZE))
    path = scratch;
  if (build_id_size == 0)
    hw_syscall (SYS_statx, AT_FDCWD, path, 0, STATX_BASIC_STATS, &file);

  length = hw_text_length (path);
  record = hw_ring_reserve (&link->log, sizeof *record + length + 1 + image_size);
  if (record == NULL)
    return false;

  record->id = module->unwind.id;
  record->flags = module == &modules[0] ? HW_MODULE_PROGRAM : 0;
  record->inode = file.stx_ino;
  record->size = file.stx_size;
  record->mtime = file.stx_mtime.tv_sec * 1000000000 + file.stx_mtime.tv_nsec;
  record->address = module->unwind.start;
  record->build_id_size = build_id_size;
  if (build_id_size > 0)
    memcpy (record->build_id, build_id, build_id_size);
  memcpy (record->path, path, length + 1);
  if (image_size > 0) {
    record->flags |= HW_MODULE_WITH_IMAGE;
    memcpy (record->path + length + 1, (const void *) (uintptr_t) module->unwind.start, image_size);
  }
  hw_ring_commit (record, HW_RECORD_MODULE);
  return true;
}

static uint64_t
compute_identity (const struct dl_find_object *object)
{
  const uint64_t *words = object->dlfo_map_start;
  uint64_t hash = hw_hash_add (hw_hash_add (0, (uintptr_t) object->dlfo_map_start),
                               (uintptr_t) object->dlfo_map_end);

  for (const char *c = object->dlfo_link_map->l_name; *c != '\0'; c++)
    hash = hash * 131 + (uint8_t) *c;
  for (size_t i = 0; i < IDENTITY_BYTES / sizeof *words; i += 4)
    hash = hw_hash_add (hash, words[i] + 3 * words[i + 1] + 5 * words[i + 2] + 7 * words[i + 3]);
  return hash;
}

static bool
has_headers (const struct dl_find_object *object)
{
  const FileHeader *header = object->dlfo_map_start;

  return hw_can_read ((uintptr_t) header) && header->e_ident[EI_MAG0] == ELFMAG0 &&
         header->e_ident[EI_MAG1] == ELFMAG1 && header->e_phoff < UINT32_MAX &&
         hw_can_read ((uintptr_t) header + header->e_phoff) &&
         hw_can_read ((uintptr_t) header + header->e_phoff + header->e_phnum * sizeof (Segment));
}

/* Two threads may each add the same library. It then has two numbers, which does no harm. */
static Module *
intern_loaded (const HwLink *link, const struct dl_find_object *object)
{
  const FileHeader *header = object->dlfo_map_start;
  uint64_t identity = compute_identity (object);
  uint32_t slot = identity % INDEX_SIZE;
  Module *module;
  uint16_t id;

  for (; (id = __atomic_load_n (&by_identity[slot], __ATOMIC_ACQUIRE)) != 0;
       slot = (slot + 1) % INDEX_SIZE) {
    if (modules[id - 1].identity == identity)
      return &modules[id - 1];
  }

  if (!has_headers (object))
    return NULL;
  module =
      add_module (object->dlfo_link_map->l_addr,
                  (const Segment *) ((const char *) header + header->e_phoff), header->e_phnum);
  if (module == NULL) {
    hw_link_notice (link, HW_NOTICE_TOO_MANY_MODULES, HW_MAX_MODULES);
    return NULL;
  }

  module->identity = identity;
  __atomic_compare_exchange_n (&by_identity[slot], &id, module->unwind.id, false, __ATOMIC_RELEASE,
                               __ATOMIC_RELAXED);
  return module;
}

void
hw_modules_set_companion (const HwLink *link, uintptr_t address)
{
  struct dl_find_object object;
  const Module *module = NULL;

  if (link != NULL && _dl_find_object ((void *) address, &object) == 0)
    module = intern_loaded (link, &object);
  companion_id = module != NULL ? module->unwind.id : 0;
}

bool
hw_modules_is_agent (uint32_t id)
{
  return id == agent_id || (id == companion_id && id != 0);
}

const HwUnwindModule *
hw_modules_get (uint32_t id)
{
  return &modules[id - 1].unwind;
}

const HwUnwindModule *
hw_modules_find (const HwLink *link, uintptr_t address, char scratch[HW_MODULES_SCRATCH_SIZE],
                 bool *log_full)
{
  struct dl_find_object object;
  Module *module = NULL;
  const char *name = NULL;

  for (uint32_t i = 0; i < n_fixed && module == NULL; i++) {
    if (address >= modules[i].unwind.start && address < modules[i].unwind.end) {
      module = &modules[i];
      name = module->fixed_name;
    }
  }

  if (module == NULL) {
    /* The loader unmaps a library before it forgets it. */
    if (_dl_find_object ((void *) address, &object) != 0 ||
        !hw_can_read ((uintptr_t) object.dlfo_map_start))
      return NULL;
    module = intern_loaded (link, &object);
    if (module == NULL)
      return NULL;
    name = object.dlfo_link_map->l_name;
  }

  if (!hw_modules_is_agent (module->unwind.id) &&
      __atomic_load_n (&module->announced_to, __ATOMIC_ACQUIRE) != link->serial) {
    if (!announce (link, module, name, scratch)) {
      *log_full = true;
      return NULL;
    }
    __atomic_store_n (&module->announced_to, link->serial, __ATOMIC_RELEASE);
  }
  return &module->unwind;
}
