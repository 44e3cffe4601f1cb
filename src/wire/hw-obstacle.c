#include "wire/hw-obstacle.h"

#include "wire/hw-prefix.h"

#include <elf.h>
#include <string.h>

#define N_ELEMENTS(array) (sizeof (array) / sizeof *(array))
/* That of _dl_find_object(), the agent's latest. */
#define NEEDED_VERSION "GLIBC_2.35"
#define LOADER_HEAD_SIZE 16384

static bool
starts_with_any (const char *text, const char *const *prefixes, size_t n_prefixes)
{
  for (size_t i = 0; text != NULL && i < n_prefixes; i++) {
    if (hw_prefix_skip (text, prefixes[i]) != NULL)
      return true;
  }
  return false;
}

HwObstacle
hw_obstacle_find_in_path (const char *path)
{
  /* qemu-system-x86_64, qemu-img and the like are ordinary programs. */
  static const char *const processors[] = { "aarch64",   "alpha",  "arm",        "hexagon", "hppa",
                                            "i386",      "m68k",   "microblaze", "mips",    "or1k",
                                            "loongarch", "ppc",    "riscv",      "s390x",   "sh4",
                                            "sparc",     "x86_64", "xtensa" };
  /* Each of Valgrind's tools is a program, such as memcheck-amd64-linux. */
  static const char *const platforms[] = { "-amd64-linux", "-x86-linux" };
  static const char *const snaps[] = { "/snap/", "/var/lib/snapd/snap/", "/usr/lib/snapd/snap-",
                                       "/usr/libexec/snapd/snap-" };
  const char *name = hw_prefix_skip_folders (path);
  bool is_valgrinds = false;

  if (starts_with_any (hw_prefix_skip (name, "qemu-"), processors, N_ELEMENTS (processors)))
    return HW_OBSTACLE_EMULATOR;
  for (const char *next = path; *next != '\0'; next++) {
    is_valgrinds |= hw_prefix_skip (next, "/valgrind") != NULL;
    if (is_valgrinds && next > name && starts_with_any (next, platforms, N_ELEMENTS (platforms)))
      return HW_OBSTACLE_VALGRIND;
  }
  return starts_with_any (path, snaps, N_ELEMENTS (snaps)) ? HW_OBSTACLE_SNAP : HW_OBSTACLE_NONE;
}

static bool
is_elf (const char *head, size_t size)
{
  return size >= sizeof (Elf64_Ehdr) && hw_prefix_skip (head, ELFMAG) != NULL;
}

/* Returns the offset of the loader's name, 0 if there is none, or -1 if @head does not tell. */
static int64_t
locate_loader (const char *head, size_t size)
{
  /* The two are alike as far as e_machine, and their segments as far as p_type. */
  union {
    Elf64_Ehdr wide;
    Elf32_Ehdr narrow;
  } header;
  union {
    Elf64_Phdr wide;
    Elf32_Phdr narrow;
  } segment;
  size_t segment_size;
  uint64_t offset;
  unsigned n_segments;
  bool is_32_bit;

  if (!is_elf (head, size))
    return -1;

  memcpy (&header, head, sizeof header);
  is_32_bit = header.wide.e_ident[EI_CLASS] == ELFCLASS32;
  segment_size = is_32_bit ? sizeof segment.narrow : sizeof segment.wide;
  offset = is_32_bit ? header.narrow.e_phoff : header.wide.e_phoff;
  n_segments = is_32_bit ? header.narrow.e_phnum : header.wide.e_phnum;
  for (unsigned i = 0; i < n_segments; i++, offset += segment_size) {
    if (offset > size - segment_size)
      return -1;
    memcpy (&segment, head + offset, segment_size);
    if (segment.wide.p_type == PT_INTERP)
      return is_32_bit ? segment.narrow.p_offset : (int64_t) segment.wide.p_offset;
  }
  return 0;
}

/* The loader itself can be run, with a program as its argument. */
static bool
is_loader (const char *path)
{
  static const char *const loaders[] = { "ld-linux", "ld.so", "ld-2." };

  return starts_with_any (hw_prefix_skip_folders (path), loaders, N_ELEMENTS (loaders));
}

static HwObstacle
judge_loader (const char *head, size_t size, uint64_t offset)
{
  char loader[64] = { 0 };

  if (offset < size)
    memcpy (loader, head + offset,
            size - offset < sizeof loader ? size - offset : sizeof loader - 1);
  return hw_prefix_skip (hw_prefix_skip_folders (loader), "ld-musl") != NULL ? HW_OBSTACLE_MUSL
                                                                             : HW_OBSTACLE_NONE;
}

HwObstacle
hw_obstacle_find_in_program (const char *path, const char *head, size_t size, bool *is_32_bit)
{
  int64_t offset = locate_loader (head, size);
  Elf64_Ehdr header;

  if (!is_elf (head, size))
    return HW_OBSTACLE_NONE;

  memcpy (&header, head, sizeof header);
  *is_32_bit = header.e_ident[EI_CLASS] == ELFCLASS32;
  if (header.e_machine != (*is_32_bit ? EM_386 : EM_X86_64))
    return HW_OBSTACLE_EMULATOR;
  if (offset != 0)
    return judge_loader (head, size, offset);
  return is_loader (path) ? HW_OBSTACLE_NONE : HW_OBSTACLE_STATIC;
}

const char *
hw_obstacle_get_loader (const char *path, char *head, size_t size, HwReadAt read_at, int fd)
{
  int64_t offset = locate_loader (head, size);
  ssize_t length;

  if (offset <= 0)
    return offset == 0 && is_loader (path) ? path : NULL;

  for (size_t i = offset; (uint64_t) offset < size && i < size; i++) {
    if (head[i] == '\0')
      return head + offset;
  }
  /* Tools that give a program another loader put its name anywhere. */
  if ((length = read_at (fd, head, size - 1, offset)) <= 0)
    return NULL;
  head[length] = '\0';
  return head;
}

/* The names of the versions that a loader defines are among its first strings. */
bool
hw_obstacle_is_old_loader (HwReadAt read_at, int fd)
{
  char text[1024];
  const size_t step = sizeof text - sizeof NEEDED_VERSION;
  bool is_glibc = false;
  ssize_t length;

  for (int64_t offset = 0;
       offset < LOADER_HEAD_SIZE && (length = read_at (fd, text, sizeof text - 1, offset)) > 0;
       offset += step) {
    text[length] = '\0';
    for (ssize_t i = 0; i < length; i++) {
      if (hw_prefix_skip (text + i, NEEDED_VERSION) != NULL)
        return false;
      is_glibc |= hw_prefix_skip (text + i, "GLIBC_2.") != NULL;
    }
  }
  return is_glibc;
}
