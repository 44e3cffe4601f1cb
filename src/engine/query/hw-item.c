#include "engine/query/hw-item.h"

#include "engine/base/hw-compare.h"

#include <string.h>

const char *const hw_item_kind_names[] = { "root", "process", "thread", "function", "module" };
G_STATIC_ASSERT (G_N_ELEMENTS (hw_item_kind_names) == HW_N_ITEM_KINDS);

const char *
hw_item_get_name (const HwProfile *profile, HwItem item)
{
  switch (item.kind) {
  case HW_ITEM_PROCESS:
    return profile->strings[profile->processes[item.row].name];
  case HW_ITEM_THREAD:
    return profile->strings[profile->threads[item.row].name];
  case HW_ITEM_FUNCTION:
    return item.row != HW_NONE ? hw_profile_get_function_name (profile, item.row) : HW_NAME_SYSTEM;
  case HW_ITEM_MODULE:
    return item.row != HW_NONE ? profile->strings[profile->modules[item.row].name] : "[no module]";
  default:
    return "all";
  }
}

const char *
hw_item_get_module (const HwProfile *profile, HwItem item)
{
  guint32 module = HW_NONE;

  if (item.kind == HW_ITEM_FUNCTION && item.row != HW_NONE)
    module = profile->functions[item.row].module;
  return module != HW_NONE ? profile->strings[profile->modules[module].name] : "";
}

HwCodeKind
hw_item_get_code_kind (const HwProfile *profile, HwItem item)
{
  if (item.kind == HW_ITEM_FUNCTION && item.row != HW_NONE)
    return profile->functions[item.row].kind;
  if (item.kind == HW_ITEM_MODULE)
    return item.row != HW_NONE ? profile->modules[item.row].kind : HW_CODE_UNKNOWN;
  return HW_CODE_MARKER;
}

gboolean
hw_item_is_nameless (const HwProfile *profile, HwItem item)
{
  const char *module = hw_item_get_module (profile, item);
  const char *name = hw_item_get_name (profile, item);
  gsize length = strlen (module);

  if (item.kind != HW_ITEM_FUNCTION)
    return FALSE;
  /* The last two are other tools' words. */
  return (strncmp (name, module, length) == 0 && strncmp (name + length, "+0x", 3) == 0) ||
         strncmp (name, "0x", 2) == 0 || g_str_equal (name, "[unknown]");
}

char *
hw_item_dup_label (const HwProfile *profile, HwItem item)
{
  const char *name = hw_item_get_name (profile, item);
  guint32 id = 0;

  if (item.kind == HW_ITEM_PROCESS || item.kind == HW_ITEM_THREAD) {
    id = item.kind == HW_ITEM_PROCESS ? profile->processes[item.row].pid
                                      : profile->threads[item.row].tid;
    name = *name != '\0' ? name : hw_item_kind_names[item.kind];
  }
  return id != 0 ? g_strdup_printf ("%s (%u)", name, id) : g_strdup (name);
}

int
hw_item_compare (const HwProfile *profile, HwItem a, HwItem b)
{
  int order = strcmp (hw_item_get_name (profile, a), hw_item_get_name (profile, b));

  if (order == 0)
    order = strcmp (hw_item_get_module (profile, a), hw_item_get_module (profile, b));
  return order != 0 ? order : HW_COMPARE (a.row, b.row);
}
