#include "agent/coreclr/hw-clr-statics.h"

#include "agent/alloc/hw-word-map.h"
#include "agent/coreclr/hw-clr-names.h"
#include "agent/managed/hw-heap-writer.h"

#include <pthread.h>

#define TYPE_DEF 0x02000000u
#define FIELD_DEF 0x04000000u
#define GLOBAL_TYPE (TYPE_DEF | 1)
#define MODULE_COLLECTIBLE 0x8
#define MODULE_FLAT_LAYOUT 0x20
#define MAX_TRIES 100

typedef struct {
  HwClrId id;
  HwClrId assembly;
  const uint8_t *base;
  uint32_t flags;
} Module;

/* Returns whether to go on. */
typedef bool (*ModuleFunc) (const Module *module);

/* By the address that the runtime gives for a field. That of a structure is inside its box. */
static HwWordMap slots;

static pthread_mutex_t unloading = PTHREAD_MUTEX_INITIALIZER;
static unsigned n_unloaded;

static void
keep_slot (uintptr_t address, uintptr_t slot)
{
  uint64_t *value = hw_word_map_intern (&slots, address);

  if (value != NULL)
    *value = slot;
}

void
hw_clr_statics_add (uintptr_t slot, uintptr_t object)
{
  hw_heap_write_root (slot, object, HW_HOLDER_UNNAMED_STATIC, 0);
  keep_slot (slot, slot);
  keep_slot (object + sizeof (uintptr_t), slot);
}

/* Fails if @func does, or if a module goes meanwhile. */
static bool
list_modules (ModuleFunc func)
{
  unsigned n_before = __atomic_load_n (&n_unloaded, __ATOMIC_SEQ_CST);
  HwClrObject *modules = NULL;
  Module module = { 0 };
  uint32_t n_taken = 0;
  bool goes_on = true;

  if (HW_CLR (EnumModules, &modules) < 0)
    return false;
  while (goes_on && HW_CLR_ON (modules, Next, 1, &module.id, &n_taken) >= 0 && n_taken == 1) {
    module = (Module){ module.id };
    pthread_mutex_lock (&unloading);
    goes_on = n_unloaded == n_before;
    if (goes_on)
      HW_CLR (GetModuleInfo2, module.id, &module.base, 0, NULL, NULL, &module.assembly,
              &module.flags);
    pthread_mutex_unlock (&unloading);
    goes_on = goes_on && func (&module);
  }
  HW_CLR_ON (modules, Release);
  return goes_on;
}

static bool
is_permanent (const Module *module)
{
  return (module->flags & MODULE_COLLECTIBLE) == 0;
}

/* To ask for a class loads it, which can run the program's code. But the runtime uses the class
 * only to find the module, so the one for global members serves for every field. */
static bool
name_fields (const Module *module)
{
  HwClrId global = 0, domain = 0;
  uint32_t first, end;
  HwClrImage image;

  if (!is_permanent (module) || module->assembly == 0 ||
      !hw_clr_image_read (&image, module->base, (module->flags & MODULE_FLAT_LAYOUT) != 0) ||
      HW_CLR (GetAssemblyInfo, module->assembly, 0, NULL, NULL, &domain, NULL) < 0 ||
      HW_CLR (GetClassFromToken, module->id, GLOBAL_TYPE, &global) < 0)
    return true;

  for (uint32_t type = 1; hw_clr_image_list_fields (&image, type, &first, &end); type++) {
    uint32_t owner = 0;

    for (uint32_t field = first; field < end; field++) {
      uintptr_t address = 0, slot;

      if (HW_CLR (GetAppDomainStaticAddress, global, FIELD_DEF | field, domain, &address) < 0 ||
          address == 0 || (slot = hw_word_map_lookup (&slots, address)) == 0)
        continue;
      if (owner == 0)
        owner = hw_clr_announce_definition (module->id, TYPE_DEF | type);
      hw_heap_write_slots (slot, sizeof slot, HW_HOLDER_STATIC, owner,
                           hw_clr_image_name_field (&image, field));
    }
  }
  return true;
}

/* The collection itself may have set off an unloading. */
void
hw_clr_statics_finish (void)
{
  for (unsigned i = 0; slots.length > 0 && i < MAX_TRIES && !list_modules (name_fields); i++)
    continue;
  hw_word_map_clear (&slots);
}

bool
hw_clr_statics_can_be_unloaded (void)
{
  return !list_modules (is_permanent);
}

void
hw_clr_statics_note_unloading (void)
{
  pthread_mutex_lock (&unloading);
  __atomic_fetch_add (&n_unloaded, 1, __ATOMIC_SEQ_CST);
  pthread_mutex_unlock (&unloading);
}
