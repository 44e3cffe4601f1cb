#include "engine/process/hw-mapped-files.h"

#include "engine/linux/hw-task.h"
#include "engine/process/hw-lost-file.h"
#include "engine/symbols/native/hw-go-file.h"
#include "engine/symbols/native/hw-native-namer.h"
#include "wire/hw-js-records.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#define VDSO "[vdso]"
#define MEMFD "/memfd:"
#define PAGE_SIZE G_GUINT64_CONSTANT (4096)
#define LARGEST_VDSO (16 * PAGE_SIZE)

typedef struct {
  HwElf *elf; /* NULL if the file is gone */
  guint32 row;
  HwGoFile *go; /* or NULL */
} File;

struct _HwMappedFiles {
  HwBuilder *builder;
  HwSymbolizer *symbolizer;
  HwArchive *archive;
  GPtrArray *files;  /* by id, less one */
  GHashTable *known; /* a file's identity → its id, or 0 if it is not ELF */
  GStringChunk *paths;
  guint32 vdso_32; /* its id, once a process has given it */
};

static void
free_file (gpointer data)
{
  File *file = data;

  g_free (file->go);
  g_clear_pointer (&file->elf, hw_elf_free);
  g_free (file);
}

HwMappedFiles *
hw_mapped_files_new (HwBuilder *builder, HwSymbolizer *symbolizer, HwArchive *archive)
{
  HwMappedFiles *self = g_new0 (HwMappedFiles, 1);

  self->builder = builder;
  self->symbolizer = symbolizer;
  self->archive = archive;
  self->paths = g_string_chunk_new (4096);
  self->files = g_ptr_array_new_with_free_func (free_file);
  self->known = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
hw_mapped_files_free (HwMappedFiles *self)
{
  g_ptr_array_unref (self->files);
  g_hash_table_unref (self->known);
  g_string_chunk_free (self->paths);
  g_free (self);
}

const HwArchive *
hw_mapped_files_get_archive (const HwMappedFiles *self)
{
  return self->archive;
}

const char *
hw_mapped_files_intern_path (HwMappedFiles *self, const char *path)
{
  return g_string_chunk_insert_const (self->paths, path);
}

/* The process's own root comes first, for containers. The last two reach a deleted file. */
static int
open_mapped_file (guint32 pid, const HwMapping *mapping, struct stat *status)
{
  g_autofree char *in_root = g_strdup_printf ("/proc/%u/root%s", pid, mapping->path);
  g_autofree char *program = g_strdup_printf ("/proc/%u/exe", pid);
  g_autofree char *mapped =
      g_strdup_printf ("/proc/%u/map_files/%" G_GINT64_MODIFIER "x-%" G_GINT64_MODIFIER "x", pid,
                       mapping->start, mapping->end);
  const char *paths[] = { in_root, mapping->path, program, mapped };

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++) {
    if (stat (paths[i], status) == 0 && S_ISREG (status->st_mode) &&
        status->st_ino == mapping->inode)
      return open (paths[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  }
  return -1;
}

/* Every 64-bit process has the same one. Its section headers come last. */
static HwImage *
copy_vdso (void)
{
  const Elf64_Ehdr *header = (const Elf64_Ehdr *) getauxval (AT_SYSINFO_EHDR);
  gsize size = header != NULL ? header->e_shoff + header->e_shnum * sizeof (Elf64_Shdr) : 0;

  return size > 0 ? hw_image_new_take (g_memdup2 (header, size), size) : NULL;
}

static gboolean
is_32_bit_vdso (const HwMapping *mapping)
{
  return mapping->start <= G_MAXUINT32 && g_str_equal (mapping->path, VDSO);
}

int
hw_mapped_file_from_bytes (const void *bytes, gsize size)
{
  int fd = memfd_create ("hotwick-image", MFD_CLOEXEC);

  if (fd >= 0 && write (fd, bytes, size) != (gssize) size)
    close (g_steal_fd (&fd));
  return fd;
}

/* That one can only be had from a process that has it. Returns a file in memory, or -1. */
static int
fetch_vdso (guint32 pid, const HwMapping *mapping)
{
  gsize size = MIN (mapping->end - mapping->start, LARGEST_VDSO);
  g_autofree guint8 *bytes = g_malloc (size);

  if (hw_task_read_memory (&(HwTask){ pid, pid, -1 }, mapping->start, bytes, size) != size)
    return -1;
  return hw_mapped_file_from_bytes (bytes, size);
}

/* The result belongs to @elf, and may be NULL. */
static const char *
get_soname (HwElf *elf)
{
  HwSection section = { 0 };
  Elf_Data *data =
      hw_elf_find_section (elf, ".dynamic", &section) ? hw_section_get_data (&section) : NULL;
  GElf_Dyn entry;

  for (int i = 0; data != NULL && gelf_getdyn (data, i, &entry) != NULL; i++) {
    if (entry.d_tag == DT_SONAME)
      return elf_strptr (elf->elf, section.header.sh_link, entry.d_un.d_val);
  }
  return NULL;
}

/* The kernel says "libz.so.1.2.13" where the loader, and so the agent, says "libz.so.1". Profiles
 * of the two can be compared only if they agree. Returns a new path, or NULL. */
static char *
find_loaders_path (HwElf *elf, const HwMapping *mapping)
{
  const char *soname = get_soname (elf);
  g_autofree char *folder = g_path_get_dirname (mapping->path);
  g_autofree char *path = soname != NULL ? g_build_filename (folder, soname, NULL) : NULL;
  struct stat status;

  if (path == NULL || strchr (soname, '/') != NULL || mapping->inode == 0 ||
      stat (path, &status) != 0 || status.st_ino != mapping->inode)
    return NULL;
  return g_steal_pointer (&path);
}

/* The highest numbers stand for managed code. */
static gboolean
is_full (HwMappedFiles *self)
{
  return self->files->len + 1 >= HW_FRAME_JS_MODULE;
}

static guint32
append_file (HwMappedFiles *self, File file)
{
  g_ptr_array_add (self->files, g_memdup2 (&file, sizeof file));
  return self->files->len;
}

/* Returns the new file's id, or 0. */
static guint32
add_file (HwMappedFiles *self, const HwMapping *mapping, int fd)
{
  gboolean is_vdso = g_str_equal (mapping->path, VDSO);
  HwModuleFile module = { .path = mapping->path, .fd = fd };
  g_autofree char *loaders_path = NULL;
  File file = { 0 };

  if (is_full (self))
    return 0;

  if (fd >= 0 || is_vdso) {
    file.elf = hw_elf_new (fd < 0 ? copy_vdso () : hw_image_open (mapping->path, fd, NULL), NULL);
    if (file.elf == NULL)
      return 0;
    file.go = hw_go_file_new (file.elf);
    module.build_id = file.elf->build_id;
    loaders_path = find_loaders_path (file.elf, mapping);
    if (loaders_path != NULL)
      module.path = loaders_path;
  } else {
    /* No file at that path is the one that ran. */
    module.inode = G_MAXUINT64;
  }

  file.row = hw_symbolizer_add_module (self->symbolizer, &module);
  return append_file (self, file);
}

static guint32
intern_32_bit_vdso (HwMappedFiles *self, guint32 pid, const HwMapping *mapping)
{
  int fd = self->vdso_32 == 0 ? fetch_vdso (pid, mapping) : -1;

  if (fd >= 0) {
    self->vdso_32 = add_file (self, mapping, fd);
    close (fd);
  }
  return self->vdso_32;
}

/* Returns its id, or 0 if it is not ELF or cannot be reached. */
static guint32
intern_lost_file (HwMappedFiles *self, guint32 pid, const HwMapping *mapping)
{
  g_autofree char *identity = NULL;
  HwLostFile file;
  guint32 id;
  int fd;

  if (!hw_lost_file_find (&file, pid, mapping->start) || file.inode != mapping->inode)
    return 0;
  identity = g_strdup_printf ("lost %" G_GUINT64_FORMAT " %u %s", file.inode, file.head_hash,
                              mapping->path);
  id = GPOINTER_TO_UINT (g_hash_table_lookup (self->known, identity));
  if (id == 0 && (fd = hw_lost_file_open (&file)) >= 0) {
    id = add_file (self, mapping, fd);
    g_hash_table_insert (self->known, g_steal_pointer (&identity), GUINT_TO_POINTER (id));
    close (fd);
  }
  return id;
}

/* A JIT may map one memfd thousands of times. No other gets its inode. */
static guint32
intern_memfd (HwMappedFiles *self, guint32 pid, const HwMapping *mapping)
{
  g_autofree char *identity =
      g_strdup_printf ("%" G_GUINT64_FORMAT " %s", mapping->inode, mapping->path);
  gpointer id;

  if (!g_hash_table_lookup_extended (self->known, identity, NULL, &id)) {
    id = GUINT_TO_POINTER (intern_lost_file (self, pid, mapping));
    g_hash_table_insert (self->known, g_steal_pointer (&identity), id);
  }
  return GPOINTER_TO_UINT (id);
}

static guint32
intern_file (HwMappedFiles *self, guint32 pid, const HwMapping *mapping)
{
  struct stat status = { 0 };
  int fd = mapping->path[0] == '/' ? open_mapped_file (pid, mapping, &status) : -1;
  g_autofree char *identity =
      g_strdup_printf ("%" G_GUINT64_FORMAT " %" G_GINT64_FORMAT " %s", mapping->inode,
                       fd >= 0 ? hw_stat_get_mtime_ns (&status) : 0, mapping->path);
  gpointer id = NULL;

  if (fd < 0 && mapping->inode != 0)
    id = GUINT_TO_POINTER (intern_lost_file (self, pid, mapping));
  if (id == NULL && !g_hash_table_lookup_extended (self->known, identity, NULL, &id)) {
    id = GUINT_TO_POINTER (add_file (self, mapping, fd));
    g_hash_table_insert (self->known, g_steal_pointer (&identity), id);
  }
  if (fd >= 0)
    close (fd);
  return GPOINTER_TO_UINT (id);
}

/* The symbolizer is not told of it, so it never looks at what has that path now. */
static guint32
add_missing_file (HwMappedFiles *self, const HwMapping *mapping, const char *build_id)
{
  g_autofree char *name = g_path_get_basename (mapping->path);
  HwModule row = {
    .name = hw_builder_intern_string (self->builder, name, -1),
    .path = hw_builder_intern_string (self->builder, mapping->path, -1),
    .build_id = hw_builder_intern_string (self->builder, build_id, -1),
    .kind = hw_native_namer_get_kind (NULL, mapping->path),
    .symbols = HW_SYMBOLS_MISSING,
  };

  hw_archive_note_missing (self->archive, mapping->path);
  return append_file (self, (File){ NULL, hw_builder_add (self->builder, HW_TABLE_MODULES, &row) });
}

static guint32
add_archived_file (HwMappedFiles *self, const HwMapping *mapping, const char *build_id)
{
  gboolean is_vdso = g_str_equal (mapping->path, VDSO);
  int fd = is_32_bit_vdso (mapping) ? -1 : hw_archive_open (self->archive, mapping);
  guint32 id;

  if (fd < 0 &&
      (!is_vdso || is_32_bit_vdso (mapping) || !hw_archive_has_our_kernel (self->archive)))
    return add_missing_file (self, mapping, build_id);

  id = add_file (self, mapping, fd);
  if (fd >= 0)
    close (fd);
  return id;
}

static guint32
intern_archived_file (HwMappedFiles *self, const HwMapping *mapping)
{
  const char *build_id = hw_archive_get_build_id (self->archive, mapping);
  g_autofree char *identity =
      build_id != NULL
          ? g_strdup_printf ("%s %d %s", build_id, is_32_bit_vdso (mapping), mapping->path)
          : g_strdup_printf ("%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT " %d %s", mapping->inode,
                             mapping->generation, is_32_bit_vdso (mapping), mapping->path);
  gpointer id = NULL;

  if (!g_hash_table_lookup_extended (self->known, identity, NULL, &id) && !is_full (self)) {
    id = GUINT_TO_POINTER (add_archived_file (self, mapping, build_id));
    g_hash_table_insert (self->known, g_steal_pointer (&identity), id);
  }
  return GPOINTER_TO_UINT (id);
}

/* Memory that belongs to no file may still have a name that looks like a path. */
static gboolean
is_path_of_file (const char *path)
{
  static const char *const others[] = { "//", MEMFD, "/dev/zero", "/anon_hugepage", "/SYSV", NULL };

  return path[0] == '/' && !hw_text_starts_with_any (path, others);
}

static gboolean
get_segment (HwElf *elf, int index, GElf_Phdr *segment)
{
  return index < elf->header.e_phnum && gelf_getphdr (elf->elf, index, segment) != NULL;
}

static gboolean
is_in_file (HwElf *elf, const GElf_Phdr *segment)
{
  return segment->p_type == PT_LOAD && segment->p_offset <= elf->image->size &&
         segment->p_filesz <= elf->image->size - segment->p_offset;
}

static void
place_tables (HwElf *elf, const HwMapping *mapping, HwUnwindModule *module)
{
  guint64 header = 0, tables;
  HwSection section = { 0 };
  GElf_Phdr segment;

  for (int i = 0; get_segment (elf, i, &segment); i++) {
    if (segment.p_type == PT_GNU_EH_FRAME)
      header = segment.p_vaddr;
    /* Segments may share a page of the file, but only one of them holds code. */
    if (is_in_file (elf, &segment) && (segment.p_flags & PF_X) != 0 &&
        mapping->offset >= segment.p_offset / PAGE_SIZE * PAGE_SIZE &&
        mapping->offset < segment.p_offset + segment.p_filesz)
      module->bias = mapping->start - mapping->offset + segment.p_offset - segment.p_vaddr;
  }

  tables = header;
  if (header != 0)
    module->eh_frame_hdr = header + module->bias;
  else if (hw_elf_find_section (elf, ".eh_frame", &section))
    module->eh_frame = (tables = section.header.sh_addr) + module->bias;

  for (int i = 0; tables != 0 && get_segment (elf, i, &segment); i++) {
    guint64 start = segment.p_vaddr + module->bias;

    if (is_in_file (elf, &segment) && tables - segment.p_vaddr < segment.p_filesz)
      module->tables =
          (HwUnwindView){ start, start + segment.p_filesz, elf->image->data + segment.p_offset };
  }
}

static File *
get_file (HwMappedFiles *self, guint32 id)
{
  return self->files->pdata[id - 1];
}

gboolean
hw_mapped_files_describe (HwMappedFiles *self, guint32 pid, const HwMapping *mapping,
                          HwUnwindModule *module)
{
  gboolean is_vdso = g_str_equal (mapping->path, VDSO);
  gboolean is_memfd = self->archive == NULL && g_str_has_prefix (mapping->path, MEMFD);
  guint32 id = 0;

  if (!is_vdso && !is_memfd && !is_path_of_file (mapping->path))
    return FALSE;

  if (self->archive != NULL)
    id = intern_archived_file (self, mapping);
  else if (is_memfd)
    id = intern_memfd (self, pid, mapping);
  else if (is_32_bit_vdso (mapping))
    id = intern_32_bit_vdso (self, pid, mapping);
  else if (is_vdso || mapping->inode != 0)
    id = intern_file (self, pid, mapping);
  if (id == 0)
    return FALSE;

  *module = (HwUnwindModule){
    .start = mapping->start,
    .end = mapping->end,
    .bias = mapping->start - mapping->offset,
    .id = id,
    .go = get_file (self, id)->go != NULL ? &get_file (self, id)->go->table : NULL,
  };
  if (get_file (self, id)->elf != NULL)
    place_tables (get_file (self, id)->elf, mapping, module);
  return TRUE;
}

guint32
hw_mapped_files_get_row (HwMappedFiles *self, guint32 id)
{
  return get_file (self, id)->row;
}

HwElf *
hw_mapped_files_get_elf (HwMappedFiles *self, guint32 id)
{
  return get_file (self, id)->elf;
}

gboolean
hw_mapped_files_read (HwMappedFiles *self, guint32 id, guint64 offset, void *bytes, gsize size)
{
  const HwElf *elf = get_file (self, id)->elf;

  if (elf == NULL || offset > elf->image->size || size > elf->image->size - offset)
    return FALSE;
  memcpy (bytes, elf->image->data + offset, size);
  return TRUE;
}
