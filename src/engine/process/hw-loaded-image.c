/* Section headers are not loaded, so the few that names need are made up from the program headers
 * and the dynamic segment. */
#include "engine/process/hw-loaded-image.h"

#include "engine/linux/hw-task.h"

#include <dwarf.h>
#include <elf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#define MAX_SIZE (512 << 20)
#define MAX_SEGMENTS 32

/* Those that others refer to come first. */
enum {
  SECTION_NAMES = 1,
  SECTION_STRINGS,
  SECTION_TEXT,
};

typedef struct {
  HwTask task;
  guint64 bias;
  Elf64_Ehdr header;
  Elf64_Phdr segments[MAX_SEGMENTS];
  guint8 *bytes;
  gsize size;
  GArray *sections; /* Elf64_Shdr */
  GString *names;
} Image;

static gboolean
read_memory (const Image *self, guint64 address, void *bytes, gsize size)
{
  return hw_task_read_memory (&self->task, address, bytes, size) == size;
}

static gboolean
is_copied (const Elf64_Phdr *segment)
{
  return segment->p_type == PT_DYNAMIC ||
         (segment->p_type == PT_LOAD && (segment->p_flags & PF_W) == 0);
}

static gboolean
copy_segments (Image *self, guint64 start)
{
  const Elf64_Ehdr *header = &self->header;

  if (!read_memory (self, start, &self->header, sizeof self->header) ||
      header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_phnum > MAX_SEGMENTS ||
      !read_memory (self, start + header->e_phoff, self->segments,
                    header->e_phnum * sizeof (Elf64_Phdr)))
    return FALSE;

  self->size = sizeof *header;
  for (int i = header->e_phnum; i-- > 0;) {
    const Elf64_Phdr *segment = &self->segments[i];

    if (segment->p_type == PT_LOAD)
      self->bias = start - (segment->p_vaddr - segment->p_offset);
    if (!is_copied (segment))
      continue;
    if (segment->p_offset > MAX_SIZE || segment->p_filesz > MAX_SIZE - segment->p_offset)
      return FALSE;
    self->size = MAX (self->size, (segment->p_offset + segment->p_filesz + 7) / 8 * 8);
  }

  self->bytes = g_malloc0 (self->size);
  for (const Elf64_Phdr *at = self->segments; at < self->segments + header->e_phnum; at++) {
    if (is_copied (at) &&
        !read_memory (self, self->bias + at->p_vaddr, self->bytes + at->p_offset, at->p_filesz))
      return FALSE;
  }
  return TRUE;
}

/* Returns a section from @address for at most @size bytes, which is empty if they were not copied.
 */
static Elf64_Shdr
locate (const Image *self, guint64 address, guint64 size)
{
  for (const Elf64_Phdr *at = self->segments; at < self->segments + self->header.e_phnum; at++) {
    guint64 into = address - at->p_vaddr;

    if (is_copied (at) && into < at->p_filesz)
      return (Elf64_Shdr){ .sh_flags = SHF_ALLOC,
                           .sh_addr = address,
                           .sh_offset = at->p_offset + into,
                           .sh_size = MIN (size, at->p_filesz - into) };
  }
  return (Elf64_Shdr){ 0 };
}

/* The result lasts until the next is added. */
static Elf64_Shdr *
add_section (Image *self, const char *name, guint32 type, Elf64_Shdr section)
{
  section.sh_name = self->names->len;
  section.sh_type = type;
  section.sh_link = SECTION_STRINGS;
  g_string_append_len (self->names, name, (gssize) strlen (name) + 1);
  g_array_append_val (self->sections, section);
  return &g_array_index (self->sections, Elf64_Shdr, self->sections->len - 1);
}

static Elf64_Shdr
locate_segment (const Image *self, guint32 type, guint32 flags)
{
  for (const Elf64_Phdr *at = self->segments; at < self->segments + self->header.e_phnum; at++) {
    if (at->p_type == type && (at->p_flags & flags) == flags)
      return locate (self, at->p_vaddr, at->p_filesz);
  }
  return (Elf64_Shdr){ 0 };
}

static guint64
get_dynamic (const Image *self, gint64 tag)
{
  Elf64_Shdr dynamic = locate_segment (self, PT_DYNAMIC, 0);
  Elf64_Dyn entry;

  for (gsize i = 0; i < dynamic.sh_size / sizeof entry; i++) {
    memcpy (&entry, self->bytes + dynamic.sh_offset + i * sizeof entry, sizeof entry);
    if (entry.d_tag == tag || entry.d_tag == DT_NULL)
      return entry.d_tag == tag ? entry.d_un.d_val : 0;
  }
  return 0;
}

/* glibc adds the bias to these in place, and musl does not. */
static guint64
get_table (const Image *self, gint64 tag)
{
  guint64 address = get_dynamic (self, tag);

  return address >= self->bias ? address - self->bias : address;
}

/* Nothing gives their number directly, but another table follows them. */
static void
add_symbols (Image *self, Elf64_Shdr text)
{
  static const gint64 others[] = { DT_STRTAB, DT_HASH,    DT_GNU_HASH, DT_VERSYM,
                                   DT_VERDEF, DT_VERNEED, DT_RELA,     DT_JMPREL };
  guint64 start = get_table (self, DT_SYMTAB), size = MAX_SIZE;
  Elf64_Shdr table;
  Elf64_Sym symbol;

  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    size = MIN (size, get_table (self, others[i]) - start);
  table = locate (self, start, size / sizeof symbol * sizeof symbol);
  table.sh_entsize = sizeof symbol;
  add_section (self, ".dynsym", SHT_DYNSYM, table);

  for (gsize i = 0; i < table.sh_size / sizeof symbol; i++) {
    guint8 *place = self->bytes + table.sh_offset + i * sizeof symbol;

    memcpy (&symbol, place, sizeof symbol);
    if (symbol.st_shndx != SHN_UNDEF)
      symbol.st_shndx = symbol.st_value - text.sh_addr < text.sh_size ? SECTION_TEXT : SHN_ABS;
    memcpy (place, &symbol, sizeof symbol);
  }
}

/* The index of the unwind table starts with the distance to that table. */
static void
add_unwind_table (Image *self)
{
  Elf64_Shdr index = locate_segment (self, PT_GNU_EH_FRAME, 0);
  gint32 distance;

  if (index.sh_size < 8 || self->bytes[index.sh_offset + 1] != (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
    return;
  memcpy (&distance, self->bytes + index.sh_offset + 4, sizeof distance);
  add_section (self, ".eh_frame", SHT_PROGBITS,
               locate (self, index.sh_addr + 4 + distance, MAX_SIZE));
}

static void
add_sections (Image *self)
{
  Elf64_Shdr text = locate_segment (self, PT_LOAD, PF_X);

  add_section (self, "", SHT_NULL, (Elf64_Shdr){ 0 })->sh_link = 0;
  add_section (self, ".shstrtab", SHT_STRTAB, (Elf64_Shdr){ 0 });
  add_section (self, ".dynstr", SHT_STRTAB,
               locate (self, get_table (self, DT_STRTAB), get_dynamic (self, DT_STRSZ)));
  add_section (self, ".text", SHT_PROGBITS, text)->sh_flags |= SHF_EXECINSTR;
  add_section (self, ".dynamic", SHT_DYNAMIC, locate_segment (self, PT_DYNAMIC, 0));
  add_symbols (self, text);
  add_unwind_table (self);
  for (const Elf64_Phdr *at = self->segments; at < self->segments + self->header.e_phnum; at++) {
    if (at->p_type == PT_NOTE)
      add_section (self, ".note", SHT_NOTE, locate (self, at->p_vaddr, at->p_filesz))
          ->sh_addralign = at->p_align;
  }
}

static int
write_file (Image *self)
{
  Elf64_Shdr *names = &g_array_index (self->sections, Elf64_Shdr, SECTION_NAMES);
  const struct iovec parts[] = {
    { self->bytes, self->size },
    { self->sections->data, self->sections->len * sizeof (Elf64_Shdr) },
    { self->names->str, self->names->len },
  };
  int fd = memfd_create ("hotwick-image", MFD_CLOEXEC);

  names->sh_offset = parts[0].iov_len + parts[1].iov_len;
  names->sh_size = parts[2].iov_len;
  self->header.e_shoff = self->size;
  self->header.e_shentsize = sizeof (Elf64_Shdr);
  self->header.e_shnum = self->sections->len;
  self->header.e_shstrndx = SECTION_NAMES;
  memcpy (self->bytes, &self->header, sizeof self->header);

  if (fd >= 0 &&
      writev (fd, parts, G_N_ELEMENTS (parts)) != (gssize) (names->sh_offset + names->sh_size))
    close (g_steal_fd (&fd));
  return fd;
}

int
hw_loaded_image_copy (guint32 pid, guint64 start)
{
  g_autoptr (GArray) sections = g_array_new (FALSE, FALSE, sizeof (Elf64_Shdr));
  g_autoptr (GString) names = g_string_new (NULL);
  Image image = { .task = { pid, pid, -1 }, .sections = sections, .names = names };
  int fd = -1;

  if (copy_segments (&image, start)) {
    add_sections (&image);
    fd = write_file (&image);
  }
  g_free (image.bytes);
  return fd;
}
