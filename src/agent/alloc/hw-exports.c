#include "agent/alloc/hw-exports.h"

#include "agent/core/hw-arch.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>

#define MAX_ALIASES 32

typedef struct {
  ElfW (Sym) * symbol;
  const ElfW (Ehdr) * header;
  uintptr_t bias;
  const char *name;
} Export;

static bool
find_export (Export *self, const void *address)
{
  Dl_info info;

  self->symbol = NULL;
  if (dladdr1 (address, &info, (void **) &self->symbol, RTLD_DL_SYMENT) == 0 ||
      self->symbol == NULL || info.dli_saddr != address)
    return false;
  self->name = info.dli_sname;
  self->header = info.dli_fbase;
  self->bias = (uintptr_t) address - self->symbol->st_value;
  return true;
}

static bool
set_value (const Export *self, uintptr_t value)
{
  const ElfW (Phdr) *segments =
      (const void *) ((const char *) self->header + self->header->e_phoff);
  uintptr_t place = (uintptr_t) &self->symbol->st_value;
  uintptr_t page = place & ~(HW_PAGE_SIZE - 1);

  for (const ElfW (Phdr) *at = segments; at < segments + self->header->e_phnum; at++) {
    int protection = PROT_READ | ((at->p_flags & PF_X) != 0 ? PROT_EXEC : 0) |
                     ((at->p_flags & PF_W) != 0 ? PROT_WRITE : 0);

    if (at->p_type == PT_LOAD && place - self->bias - at->p_vaddr < at->p_memsz &&
        hw_syscall (SYS_mprotect, page, HW_PAGE_SIZE, protection | PROT_WRITE) == 0) {
      self->symbol->st_value = value;
      hw_syscall (SYS_mprotect, page, HW_PAGE_SIZE, protection);
      return true;
    }
  }
  return false;
}

/* The loader passes over a symbol whose value is 0. */
void
hw_exports_withdraw (const void *wrapper)
{
  Export export;

  if (find_export (&export, wrapper))
    set_value (&export, 0);
}

/* dladdr() gives one name for an address, so each is hidden for a moment to get at the next. The
 * loader adds the bias to a value with no check that the sum is inside the library. */
void
hw_exports_redirect (const char *name, const void *function, const void *wrapper)
{
  Export aliases[MAX_ALIASES];
  size_t n_aliases = 0;

  while (function != NULL && n_aliases < MAX_ALIASES &&
         find_export (&aliases[n_aliases], function)) {
    const Export *alias = &aliases[n_aliases];

    if (strcmp (alias->name, name) == 0) {
      set_value (alias, (uintptr_t) wrapper - alias->bias);
      break;
    }
    if (!set_value (alias, 0))
      break;
    n_aliases++;
  }
  for (size_t i = 0; i < n_aliases; i++)
    set_value (&aliases[i], (uintptr_t) function - aliases[i].bias);
}
