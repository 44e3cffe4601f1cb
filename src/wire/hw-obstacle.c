#include "wire/hw-obstacle.h"

#include "wire/hw-prefix.h"

#include <elf.h>
#include <string.h>

#define N_ELEMENTS(array) (sizeof (array) / sizeof *(array))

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
  static const char *const loaders[] = { "ld-linux", "ld.so" };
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

  if (size < sizeof header || hw_prefix_skip (head, ELFMAG) == NULL)
    return HW_OBSTACLE_NONE;

  memcpy (&header, head, sizeof header);
  *is_32_bit = header.wide.e_ident[EI_CLASS] == ELFCLASS32;
  if (header.wide.e_machine != (*is_32_bit ? EM_386 : EM_X86_64))
    return HW_OBSTACLE_EMULATOR;

  segment_size = *is_32_bit ? sizeof segment.narrow : sizeof segment.wide;
  offset = *is_32_bit ? header.narrow.e_phoff : header.wide.e_phoff;
  n_segments = *is_32_bit ? header.narrow.e_phnum : header.wide.e_phnum;
  for (unsigned i = 0; i < n_segments; i++, offset += segment_size) {
    if (offset > size - segment_size)
      return HW_OBSTACLE_NONE;
    memcpy (&segment, head + offset, segment_size);
    if (segment.wide.p_type == PT_INTERP)
      return judge_loader (head, size,
                           *is_32_bit ? segment.narrow.p_offset : segment.wide.p_offset);
  }

  /* The loader itself can be run, with a program as its argument. */
  return starts_with_any (hw_prefix_skip_folders (path), loaders, N_ELEMENTS (loaders))
             ? HW_OBSTACLE_NONE
             : HW_OBSTACLE_STATIC;
}
