#include "agent/coreclr/hw-clr-fast-path.h"

#include "agent/alloc/hw-lock.h"
#include "agent/coreclr/hw-clr-il.h"
#include "agent/coreclr/hw-clr-names.h"

#include <string.h>

#define MAX_OVERLOADS 4
#define MAX_INLINERS 256

/* From ECMA-335. A tiny header is one byte. */
#define HEADER_KIND_MASK 3
#define HEADER_TINY 2
#define OP_NOP 0x00
#define OP_LDARG_0 0x02
#define OP_LDNULL 0x14
#define OP_DUP 0x25
#define OP_CALL 0x28
#define OP_BRTRUE_S 0x2d

typedef struct __attribute__ ((packed)) {
  uint8_t header;
  uint8_t load;
  uint8_t call;
  uint32_t callee;
  uint8_t copy;
  uint8_t branch;
} Opening;

static HwClrId core_library;
static uint32_t allocator_types[2];
static uint32_t caller;

static HwLock lock;
static bool knows_inliners;
static HwClrMethod inliners[MAX_INLINERS];
static uint32_t n_inliners;

static uint32_t
find_methods (HwClrObject *metadata, const HwClrChar *name, uint32_t methods[MAX_OVERLOADS])
{
  uint32_t n_methods = 0;
  void *search = NULL;

  HW_CLR_ON (metadata, EnumMethodsWithName, &search, allocator_types[0], name, methods,
             MAX_OVERLOADS, &n_methods);
  HW_CLR_ON (metadata, CloseEnum, search);
  return n_methods;
}

/* Turns "fast_path (type) ?? slow_path (type)" into "null ?? slow_path (type)". */
static bool
rewrite (uint32_t method, uint32_t fast_path)
{
  const Opening *old = NULL;
  uint32_t size = 0;
  Opening *new;

  if (HW_CLR (GetILFunctionBody, core_library, method, (const void **) &old, &size) < 0 ||
      size < sizeof *old || (old->header & HEADER_KIND_MASK) != HEADER_TINY ||
      old->load != OP_LDARG_0 || old->call != OP_CALL || old->callee != fast_path ||
      old->copy != OP_DUP || old->branch != OP_BRTRUE_S)
    return false;

  new = hw_il_allocate (core_library, size);
  if (new == NULL)
    return false;

  memcpy (new, old, size);
  *new = (Opening){ old->header, OP_LDNULL, OP_NOP, OP_NOP, OP_DUP, OP_BRTRUE_S };
  return HW_CLR (SetILFunctionBody, core_library, method, new) >= 0;
}

void
hw_clr_fast_path_close (HwClrId module)
{
  uint32_t fast_paths[MAX_OVERLOADS], callers[MAX_OVERLOADS];
  HwClrObject *metadata;

  /* It is the first to load, while there is one thread. */
  if (core_library != 0)
    return;
  core_library = module;
  metadata = hw_clr_open_metadata (module);
  if (metadata == NULL)
    return;

  if (HW_CLR_ON (metadata, FindTypeDefByName, u"System.RuntimeTypeHandle", 0,
                 &allocator_types[0]) >= 0 &&
      find_methods (metadata, u"InternalAllocNoChecks_FastPath", fast_paths) == 1) {
    HW_CLR_ON (metadata, FindTypeDefByName, u"System.Runtime.CompilerServices.CastHelpers", 0,
               &allocator_types[1]);
    for (uint32_t i = find_methods (metadata, u"InternalAllocNoChecks", callers); i > 0; i--) {
      if (rewrite (callers[i - 1], fast_paths[0]))
        caller = callers[i - 1];
    }
  }
  HW_CLR_ON (metadata, Release);
}

/* The runtime will not list them until the module has finished loading. */
static void
find_inliners (void)
{
  HwClrObject *list = NULL;
  int32_t is_incomplete;

  hw_lock (&lock);
  if (!knows_inliners && HW_CLR (EnumNgenModuleMethodsInliningThisMethod, core_library,
                                 core_library, caller, &is_incomplete, &list) >= 0) {
    HW_CLR_ON (list, NextMethods, MAX_INLINERS, inliners, &n_inliners);
    HW_CLR_ON (list, Release);
    knows_inliners = true;
  }
  hw_unlock (&lock);
}

bool
hw_clr_fast_path_is_inlined_in (HwClrId function)
{
  HwClrId class, module;
  uint32_t token;

  if (caller == 0 || HW_CLR (GetFunctionInfo, function, &class, &module, &token) < 0 ||
      module != core_library)
    return false;

  find_inliners ();
  for (uint32_t i = 0; i < n_inliners; i++) {
    if (inliners[i].token == token)
      return true;
  }
  return token == caller;
}

bool
hw_clr_is_allocator (HwClrId function)
{
  HwClrId class = 0, module, parent;
  uint32_t token, n_arguments;

  return HW_CLR (GetFunctionInfo, function, &class, &module, &token) >= 0 &&
         module == core_library && class != 0 &&
         HW_CLR (GetClassIDInfo2, class, &module, &token, &parent, 0, &n_arguments, NULL) >= 0 &&
         (token == allocator_types[0] || token == allocator_types[1]);
}
