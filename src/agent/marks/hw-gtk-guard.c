#include "agent/marks/hw-gtk-guard.h"

#include "agent/core/hw-arch.h"
#include "wire/hw-prefix.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#ifdef __i386__
typedef Elf32_Rel Relocation;
#define GET_SYMBOL ELF32_R_SYM
#define TABLE DT_REL
#define TABLE_SIZE DT_RELSZ
#else
typedef Elf64_Rela Relocation;
#define GET_SYMBOL ELF64_R_SYM
#define TABLE DT_RELA
#define TABLE_SIZE DT_RELASZ
#endif

typedef char *(*GetUri) (void *file);

static GetUri get_uri;

static char *
get_uri_if_any (void *file)
{
  return file != NULL ? get_uri (file) : NULL;
}

/* The loader has added the bias to those that are addresses. */
static uintptr_t
get_dynamic (const struct link_map *library, long tag)
{
  const ElfW (Dyn) *entry = library->l_ld;

  while (entry->d_tag != DT_NULL && entry->d_tag != tag)
    entry++;
  return entry->d_tag == tag ? entry->d_un.d_ptr : 0;
}

static GetUri *
find_slot (const struct link_map *library, long table_tag, long size_tag)
{
  const Relocation *table = (const void *) get_dynamic (library, table_tag);
  const ElfW (Sym) *symbols = (const void *) get_dynamic (library, DT_SYMTAB);
  const char *names = (const char *) get_dynamic (library, DT_STRTAB);
  size_t length = get_dynamic (library, size_tag) / sizeof *table;

  for (size_t i = 0; table != NULL && symbols != NULL && names != NULL && i < length; i++) {
    const char *rest =
        hw_prefix_skip (names + symbols[GET_SYMBOL (table[i].r_info)].st_name, "g_file_get_uri");

    if (rest != NULL && *rest == '\0')
      return (GetUri *) (library->l_addr + table[i].r_offset);
  }
  return NULL;
}

/* The loader protects the pages that end inside that segment. */
static bool
is_protected (const struct dl_find_object *object, uintptr_t page)
{
  const ElfW (Ehdr) *header = object->dlfo_map_start;
  const ElfW (Phdr) *segments = (const void *) ((const char *) header + header->e_phoff);

  for (const ElfW (Phdr) *at = segments; at < segments + header->e_phnum; at++) {
    uintptr_t start = object->dlfo_link_map->l_addr + at->p_vaddr;

    if (at->p_type == PT_GNU_RELRO && page + HW_PAGE_SIZE - 1 - start < at->p_memsz)
      return true;
  }
  return false;
}

/* GTK is always linked to bind as it loads, so the slot holds the function itself. */
void
hw_gtk_guard_install (void *code)
{
  static bool is_taken;
  struct dl_find_object object;
  const struct link_map *library =
      _dl_find_object (code, &object) == 0 ? object.dlfo_link_map : NULL;
  GetUri *slot;
  uintptr_t page;

  if (library == NULL ||
      hw_prefix_skip (hw_prefix_skip_folders (library->l_name), "libgtk-4.so") == NULL ||
      __atomic_exchange_n (&is_taken, true, __ATOMIC_RELAXED))
    return;

  slot = find_slot (library, DT_JMPREL, DT_PLTRELSZ) ?: find_slot (library, TABLE, TABLE_SIZE);
  page = (uintptr_t) slot & ~(HW_PAGE_SIZE - 1);
  if (slot == NULL || hw_syscall (SYS_mprotect, page, HW_PAGE_SIZE, PROT_READ | PROT_WRITE) != 0)
    return;

  get_uri = *slot;
  __atomic_store_n (slot, get_uri_if_any, __ATOMIC_RELEASE);
  if (is_protected (&object, page))
    hw_syscall (SYS_mprotect, page, HW_PAGE_SIZE, PROT_READ);
}
