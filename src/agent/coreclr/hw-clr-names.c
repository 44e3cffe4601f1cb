#include "agent/coreclr/hw-clr-names.h"

#include "agent/core/hw-arch.h"
#include "agent/managed/hw-numbers.h"
#include "wire/hw-code-paths.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>

#define MODULE_FROM_DISK 0x1
#define MODULE_FLAT_LAYOUT 0x20
#define MAX_NESTING 8
#define STUB_PREFIX "IL_STUB_"
#define COLD __attribute__ ((noinline))

typedef struct {
  char text[HW_CLR_NAME_LENGTH];
  size_t length;
} Name;

size_t
hw_clr_convert_text (const HwClrChar *wide, size_t length, char *text, size_t size)
{
  static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };
  size_t n_bytes = 0;

  for (size_t i = 0; i < length && wide[i] != 0; i++) {
    uint32_t code = wide[i];
    unsigned n_more;

    if ((code & 0xfc00) == 0xd800 && i + 1 < length && (wide[i + 1] & 0xfc00) == 0xdc00)
      code = 0x10000 + ((code & 0x3ff) << 10 | (wide[++i] & 0x3ff));
    n_more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    if (n_bytes + n_more + 1 >= size)
      break;
    text[n_bytes++] = (char) (leads[n_more] | code >> 6 * n_more);
    while (n_more-- > 0)
      text[n_bytes++] = (char) (0x80 | (code >> 6 * n_more & 0x3f));
  }
  text[n_bytes] = '\0';
  return n_bytes;
}

/* Adds one part of a dotted name, less the "`1" of a generic type. */
static void
append (Name *name, const HwClrChar *wide)
{
  size_t length = 0;

  while (length < HW_CLR_NAME_LENGTH && wide[length] != 0 && wide[length] != '`')
    length++;
  if (name->length > 0 && name->length + 1 < sizeof name->text)
    name->text[name->length++] = '.';
  name->length += hw_clr_convert_text (wide, length, name->text + name->length,
                                       sizeof name->text - name->length);
}

static void
append_type (Name *name, HwClrObject *metadata, uint32_t type)
{
  uint32_t types[MAX_NESTING] = { type };
  size_t n_types = 1;

  while (n_types < MAX_NESTING &&
         HW_CLR_ON (metadata, GetNestedClassProps, types[n_types - 1], &types[n_types]) == 0)
    n_types++;
  while (n_types-- > 0) {
    HwClrChar wide[HW_CLR_NAME_LENGTH];

    if (HW_CLR_ON (metadata, GetTypeDefProps, types[n_types], wide, HW_CLR_NAME_LENGTH, NULL, NULL,
                   NULL) >= 0)
      append (name, wide);
  }
}

HwClrObject *
hw_clr_open_metadata (HwClrId module)
{
  static const HwClrGuid import = {
    0x7dac8207, 0xd3ae, 0x4c75, { 0x9b, 0x67, 0x92, 0x80, 0x1a, 0x49, 0x7d, 0x44 }
  };
  HwClrObject *metadata = NULL;

  return HW_CLR (GetModuleMetaData, module, 0, &import, &metadata) == 0 ? metadata : NULL;
}

/* Only for a module with no file: opening its metadata slows the runtime's own use of it. */
static COLD void
read_name (HwClrId module, uint32_t token, bool is_method, Name *name)
{
  HwClrChar wide[HW_CLR_NAME_LENGTH];
  HwClrObject *metadata = hw_clr_open_metadata (module);
  uint32_t type = 0;

  if (metadata == NULL)
    return;

  if (!is_method) {
    append_type (name, metadata, token);
  } else if (HW_CLR_ON (metadata, GetMethodProps, token, &type, wide, HW_CLR_NAME_LENGTH, NULL,
                        NULL, NULL, NULL, NULL, NULL) >= 0) {
    append_type (name, metadata, type);
    append (name, wide);
  }
  HW_CLR_ON (metadata, Release);
}

/* A module from the disk that has only a name is in a single-file program. Turns that name into
 * "PROGRAM/NAME", and sets @beside to the path that it would have outside the bundle. */
static bool
place_in_bundle (char path[PATH_MAX], char beside[PATH_MAX])
{
  size_t name_size = hw_text_length (path) + 1;
  long length = hw_syscall (SYS_readlinkat, AT_FDCWD, "/proc/self/exe", beside, PATH_MAX);

  if (length <= 0 || (size_t) length + 1 + name_size > PATH_MAX)
    return false;
  beside[length] = '\0';
  if (!hw_clr_file_exists (beside))
    return false;

  memmove (path + length + 1, path, name_size);
  memcpy (path, beside, length);
  path[length] = '/';
  memcpy ((char *) hw_path_get_name (beside), path + length + 1, name_size);
  return true;
}

static COLD uint32_t
announce_module (HwClrId module)
{
  HwClrChar wide[PATH_MAX];
  char path[PATH_MAX], beside[PATH_MAX];
  const uint8_t *base = NULL;
  HwClrId assembly = 0;
  uint32_t flags = 0, length = 0, number;
  HwClrImage image;
  bool is_bundled, has_file;

  /* While a module loads, this fails for want of its assembly but gives the rest. */
  wide[0] = 0;
  HW_CLR (GetModuleInfo2, module, &base, PATH_MAX, &length, wide, &assembly, &flags);
  hw_clr_convert_text (wide, PATH_MAX, path, sizeof path);
  is_bundled = path[0] != '/' && (flags & MODULE_FROM_DISK) != 0;
  has_file = (is_bundled || (path[0] == '/' && hw_clr_file_exists (path))) &&
             hw_clr_image_read (&image, base, (flags & MODULE_FLAT_LAYOUT) != 0) &&
             (!is_bundled || place_in_bundle (path, beside));
  if (!has_file && assembly != 0 &&
      HW_CLR (GetAssemblyInfo, assembly, PATH_MAX, &length, wide, NULL, NULL) >= 0)
    hw_clr_convert_text (wide, PATH_MAX, path, sizeof path);

  /* Other threads may use the module as soon as its number is kept, so that comes last. */
  number = hw_managed_announce_assembly (0, path, has_file ? image.mvid : NULL);
  hw_numbers_keep (HW_MANAGED_FILE, module, has_file);
  hw_numbers_keep (HW_MANAGED_OWN, module, !hw_path_is_managed_library (path));
  hw_numbers_keep (HW_MANAGED_LINES, module,
                   has_file && hw_clr_image_has_pdb (&image, is_bundled ? beside : path));
  hw_numbers_keep (HW_MANAGED_ASSEMBLY, module, number);
  return number;
}

uint32_t
hw_clr_announce_module (HwClrId module)
{
  uint32_t number = hw_managed_find (HW_MANAGED_ASSEMBLY, module);

  return number != 0 || module == 0 || hw_link_get () == NULL ? number : announce_module (module);
}

bool
hw_clr_module_has_lines (HwClrId module)
{
  return hw_managed_find (HW_MANAGED_LINES, module) != 0;
}

bool
hw_clr_module_is_own (HwClrId module)
{
  return hw_clr_announce_module (module) != 0 && hw_managed_find (HW_MANAGED_OWN, module) != 0;
}

bool
hw_clr_read_method_row (HwClrId module, uint32_t token, HwClrMethodRow *row)
{
  const uint8_t *base = NULL;
  uint32_t flags = 0;
  HwClrImage image;

  HW_CLR (GetModuleInfo2, module, &base, 0, NULL, NULL, NULL, &flags);
  return hw_clr_image_read (&image, base, (flags & MODULE_FLAT_LAYOUT) != 0) &&
         hw_clr_image_read_method (&image, token, row);
}

static bool
is_stub (const char *name)
{
  size_t length = 0;

  while (STUB_PREFIX[length] != '\0' && name[length] == STUB_PREFIX[length])
    length++;
  return STUB_PREFIX[length] == '\0';
}

/* Returns its module. */
static HwClrId
name_dynamic_function (HwClrId function, char name[HW_CLR_NAME_LENGTH])
{
  HwClrChar wide[HW_CLR_NAME_LENGTH] = { 0 };
  HwClrChar *whole = NULL;
  HwClrId module = 0;
  uint32_t length = 0;

  HW_CLR (GetDynamicFunctionInfo, function, &module, NULL, NULL, HW_CLR_NAME_LENGTH, &length, wide);
  /* The runtime gives no part of a name that does not fit. */
  if (length > HW_CLR_NAME_LENGTH)
    whole = hw_map (NULL, length * sizeof *whole, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (whole != NULL)
    HW_CLR (GetDynamicFunctionInfo, function, &module, NULL, NULL, length, &length, whole);
  hw_clr_convert_text (whole != NULL ? whole : wide, HW_CLR_NAME_LENGTH, name, HW_CLR_NAME_LENGTH);
  if (whole != NULL)
    hw_syscall (SYS_munmap, whole, length * sizeof *whole);
  return module;
}

bool
hw_clr_function_is_emitted (HwClrId function)
{
  char name[HW_CLR_NAME_LENGTH];
  int32_t is_dynamic = 0;

  if (HW_CLR (IsFunctionDynamic, function, &is_dynamic) != 0 || !is_dynamic)
    return false;
  name_dynamic_function (function, name);
  return !is_stub (name);
}

static COLD uint32_t
announce_dynamic_function (HwClrId function)
{
  char name[HW_CLR_NAME_LENGTH];
  HwClrId module = name_dynamic_function (function, name);

  return hw_managed_announce_method (function, is_stub (name) ? 0 : hw_clr_announce_module (module),
                                     0, name);
}

/* The runtime gives no class for code that the instances of a generic type share. */
static uint32_t
announce_instance (HwClrId function, uint32_t assembly, uint32_t token)
{
  HwClrId own[HW_MAX_TYPE_ARGUMENTS], outer[HW_MAX_TYPE_ARGUMENTS], class = 0, module, parent;
  uint32_t arguments[2 * HW_MAX_TYPE_ARGUMENTS], n_own = 0, n_outer = 0, unused;

  if (HW_CLR (GetFunctionInfo2, function, 0, &class, &module, &unused, HW_MAX_TYPE_ARGUMENTS,
              &n_own, own) < 0 ||
      n_own > HW_MAX_TYPE_ARGUMENTS)
    return hw_managed_announce_method (function, assembly, token, NULL);
  if (class == 0 ||
      HW_CLR (GetClassIDInfo2, class, &module, &unused, &parent, HW_MAX_TYPE_ARGUMENTS, &n_outer,
              outer) < 0 ||
      n_outer > HW_MAX_TYPE_ARGUMENTS)
    n_outer = 0;

  for (uint32_t i = 0; i < n_outer + n_own; i++)
    arguments[i] = hw_clr_announce_class (i < n_outer ? outer[i] : own[i - n_outer]);
  return hw_managed_announce_instance (function, assembly, token, arguments, n_outer + n_own);
}

static COLD uint32_t
announce_function (HwClrId function)
{
  HwClrId class, module = 0;
  uint32_t token = 0, assembly;
  int32_t is_dynamic = 0;
  Name name = { 0 };

  if (HW_CLR (IsFunctionDynamic, function, &is_dynamic) == 0 && is_dynamic)
    return announce_dynamic_function (function);

  HW_CLR (GetFunctionInfo, function, &class, &module, &token);
  if ((assembly = hw_clr_announce_module (module)) == 0)
    return 0;
  if (hw_managed_find (HW_MANAGED_FILE, module) != 0)
    return announce_instance (function, assembly, token);

  read_name (module, token, true, &name);
  return hw_managed_announce_method (function, assembly, 0, name.text);
}

uint32_t
hw_clr_announce_function (HwClrId function)
{
  uint32_t number = hw_managed_find (HW_MANAGED_METHOD, function);

  return number != 0 || function == 0 || hw_link_get () == NULL ? number
                                                                : announce_function (function);
}

static COLD uint32_t
announce_fileless_class (HwClrId class, HwClrId module, uint32_t token)
{
  Name name = { 0 };

  read_name (module, token, false, &name);
  return hw_managed_announce_type (class, &(HwManagedType){ .name = name.text });
}

/* Arguments that lie deeper than MAX_NESTING stay unknown, which bounds the recursion. */
static uint32_t
announce_class (HwClrId class, unsigned depth)
{
  uint32_t number = hw_managed_find (HW_MANAGED_TYPE, class);
  HwClrId ids[HW_MAX_TYPE_ARGUMENTS];
  uint32_t arguments[HW_MAX_TYPE_ARGUMENTS];
  HwManagedType type = { .arguments = arguments };
  HwClrId module = 0, parent;
  uint32_t kind;

  if (number != 0 || class == 0 || depth > MAX_NESTING || hw_link_get () == NULL)
    return number;

  if (HW_CLR (IsArrayClass, class, &kind, &ids[0], &type.rank) == 0) {
    type.n_arguments = 1;
  } else {
    type.rank = 0;
    if (HW_CLR (GetClassIDInfo2, class, &module, &type.token, &parent, HW_MAX_TYPE_ARGUMENTS,
                &type.n_arguments, ids) < 0 ||
        (type.assembly = hw_clr_announce_module (module)) == 0)
      return 0;
    if (hw_managed_find (HW_MANAGED_FILE, module) == 0)
      return announce_fileless_class (class, module, type.token);
  }

  for (uint32_t i = 0; i < type.n_arguments && i < HW_MAX_TYPE_ARGUMENTS; i++)
    arguments[i] = announce_class (ids[i], depth + 1);
  return hw_managed_announce_type (class, &type);
}

uint32_t
hw_clr_announce_class (HwClrId class)
{
  return announce_class (class, 0);
}

uint32_t
hw_clr_announce_definition (HwClrId module, uint32_t token)
{
  uint32_t assembly = hw_clr_announce_module (module);

  if (hw_managed_find (HW_MANAGED_FILE, module) == 0)
    return announce_fileless_class (0, module, token);
  return hw_managed_announce_type (0, &(HwManagedType){ assembly, token });
}
