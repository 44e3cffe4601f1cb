#include "engine/process/hw-managed-names.h"

#include "engine/symbols/managed/hw-managed-namer.h"

#include <string.h>

#define UNKNOWN_METHOD "[unknown method]"
#define UNKNOWN_TYPE "[unknown type]"
#define MAX_RANK 32
/* Each level of a generic type can double the length of its name. */
#define MAX_ARGUMENT_LENGTH 1024

typedef struct {
  guint32 assembly;
  guint32 token;
  HwString name; /* 0 for a MethodDef, until it is asked for */
} Method;

struct _HwManagedNames {
  HwBuilder *builder;
  HwSymbolizer *symbolizer;
  GHashTable *assemblies; /* number → row + 1 */
  GHashTable *methods;    /* number → Method */
  GHashTable *types;      /* number → HwString */
};

HwManagedNames *
hw_managed_names_new (HwBuilder *builder, HwSymbolizer *symbolizer)
{
  HwManagedNames *self = g_new (HwManagedNames, 1);

  self->builder = builder;
  self->symbolizer = symbolizer;
  self->assemblies = g_hash_table_new (NULL, NULL);
  self->methods = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->types = g_hash_table_new (NULL, NULL);
  return self;
}

void
hw_managed_names_free (HwManagedNames *self)
{
  g_hash_table_unref (self->assemblies);
  g_hash_table_unref (self->methods);
  g_hash_table_unref (self->types);
  g_free (self);
}

static guint32
get_module (HwManagedNames *self, guint32 assembly)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->assemblies, GUINT_TO_POINTER (assembly))) - 1;
}

static gboolean
read_assembly (HwManagedNames *self, const HwAssemblyRecord *record)
{
  g_autofree char *path = g_strndup (record->path, PATH_MAX);
  g_autofree char *mvid = hw_format_guid (record->mvid);
  guint32 row;

  if ((record->flags & HW_ASSEMBLY_IN_MEMORY) != 0) {
    g_autofree char *file_name = g_strconcat (path, ".dll", NULL);
    HwModule module = {
      .name = hw_builder_intern_string (self->builder, path, -1),
      .kind = hw_path_is_managed_library (file_name) ? HW_CODE_MANAGED_LIBRARY : HW_CODE_MANAGED,
      .symbols = HW_SYMBOLS_NAMES,
    };

    row = hw_builder_intern_module (self->builder, &module);
  } else {
    row = hw_symbolizer_add_assembly (self->symbolizer,
                                      &(HwModuleFile){ .path = path, .build_id = mvid, .fd = -1 });
  }
  g_hash_table_insert (self->assemblies, GUINT_TO_POINTER (record->id), GUINT_TO_POINTER (row + 1));
  return record->id != 0;
}

static gboolean
read_method (HwManagedNames *self, const HwMethodRecord *record)
{
  Method method = { record->assembly, record->token };

  if (record->token == 0)
    method.name = hw_builder_intern_string (self->builder, record->name, -1);
  g_hash_table_insert (self->methods, GUINT_TO_POINTER (record->id),
                       g_memdup2 (&method, sizeof method));
  return record->id != 0;
}

static char *
name_array (const char *element, guint rank)
{
  g_autofree char *commas = g_strnfill (rank - 1, ',');
  gsize length = strlen (element);

  /* In C#, an array of int[,] is int[][,]. */
  while (length > 0 && strchr ("[,]", element[length - 1]) != NULL &&
         !g_str_equal (element, UNKNOWN_TYPE))
    length--;
  return g_strdup_printf ("%.*s[%s]%s", (int) length, element, commas, element + length);
}

static char *
name_type (HwManagedNames *self, const HwTypeRecord *record)
{
  const char *arguments[HW_MAX_TYPE_ARGUMENTS + 1] = { NULL };
  const HwAssembly *assembly;

  for (guint i = 0; i < record->n_arguments; i++) {
    arguments[i] = hw_builder_get_string (
        self->builder, hw_managed_names_intern_type (self, record->arguments[i]));
    if (strlen (arguments[i]) > MAX_ARGUMENT_LENGTH)
      arguments[i] = "…";
  }
  if (record->rank > 0)
    return arguments[0] != NULL ? name_array (arguments[0], record->rank) : NULL;
  if (record->token == 0)
    return g_strdup ((const char *) (record->arguments + record->n_arguments));

  assembly = hw_symbolizer_get_assembly (self->symbolizer, get_module (self, record->assembly));
  if (assembly == NULL)
    return NULL;
  return hw_assembly_name_type (assembly, record->token, arguments[0] != NULL ? arguments : NULL,
                                NULL);
}

static gboolean
read_type (HwManagedNames *self, const HwTypeRecord *record)
{
  g_autofree char *name = NULL;

  if (record->id == 0 || record->n_arguments > HW_MAX_TYPE_ARGUMENTS || record->rank > MAX_RANK ||
      record->record.size <= sizeof *record + record->n_arguments * sizeof (guint32))
    return FALSE;

  /* The file may be cut short while it is mapped. */
  hw_image_guard_begin ();
  name = name_type (self, record);
  if (hw_image_guard_end ())
    g_hash_table_insert (self->types, GUINT_TO_POINTER (record->id),
                         GUINT_TO_POINTER (hw_builder_intern_string (self->builder, name, -1)));
  return TRUE;
}

gboolean
hw_managed_names_read (HwManagedNames *self, const HwRecord *record)
{
  gconstpointer whole = record;

  switch (record->type) {
  case HW_RECORD_ASSEMBLY:
    return record->size > sizeof (HwAssemblyRecord) && read_assembly (self, whole);
  case HW_RECORD_METHOD:
    return record->size > sizeof (HwMethodRecord) && read_method (self, whole);
  case HW_RECORD_TYPE:
    return record->size > sizeof (HwTypeRecord) && read_type (self, whole);
  default:
    return FALSE;
  }
}

gboolean
hw_managed_names_get_token (HwManagedNames *self, guint32 method, guint32 *module, guint32 *token)
{
  const Method *found = g_hash_table_lookup (self->methods, GUINT_TO_POINTER (method));

  *module = found != NULL ? get_module (self, found->assembly) : HW_NONE;
  *token = found != NULL ? found->token : 0;
  return *module != HW_NONE && *token != 0;
}

guint32
hw_managed_names_intern_frame (HwManagedNames *self, guint32 method, gint32 il_offset)
{
  HwCodeKind kind = HW_CODE_MANAGED_LIBRARY;
  guint32 module, token;
  const char *name;

  if (hw_managed_names_get_token (self, method, &module, &token))
    return hw_symbolizer_get_managed_frame (self->symbolizer, module, token, il_offset);

  if (module != HW_NONE)
    kind = ((const HwModule *) hw_builder_get (self->builder, HW_TABLE_MODULES, module))->kind;
  name = hw_builder_get_string (self->builder, hw_managed_names_intern_method (self, method));
  return hw_builder_intern_named_frame (self->builder, name, -1, module, kind);
}

void
hw_managed_names_rename_frame (HwManagedNames *self, guint32 frame, guint32 method,
                               gint32 il_offset)
{
  guint32 module, token;
  HwFrame named;

  if (hw_managed_names_get_token (self, method, &module, &token)) {
    hw_symbolizer_move_frame (self->symbolizer, frame, module,
                              hw_managed_offset (token, il_offset));
    return;
  }
  named = *(const HwFrame *) hw_builder_get (
      self->builder, HW_TABLE_FRAMES, hw_managed_names_intern_frame (self, method, il_offset));
  *(HwFrame *) hw_builder_edit (self->builder, HW_TABLE_FRAMES, frame) = named;
}

HwString
hw_managed_names_intern_method (HwManagedNames *self, guint32 method)
{
  Method *found = g_hash_table_lookup (self->methods, GUINT_TO_POINTER (method));
  const HwAssembly *assembly = NULL;

  if (found != NULL && found->name == 0)
    assembly = hw_symbolizer_get_assembly (self->symbolizer, get_module (self, found->assembly));
  if (assembly != NULL) {
    g_auto (HwMethodName) name = { 0 };

    hw_image_guard_begin ();
    hw_assembly_name_method (assembly, found->token, &name, NULL);
    if (hw_image_guard_end ())
      found->name = hw_builder_intern_string (self->builder, name.name, -1);
  }
  if (found != NULL && found->name != 0)
    return found->name;
  return hw_builder_intern_string (self->builder, UNKNOWN_METHOD, -1);
}

HwString
hw_managed_names_intern_type (HwManagedNames *self, guint32 type)
{
  HwString name = GPOINTER_TO_UINT (g_hash_table_lookup (self->types, GUINT_TO_POINTER (type)));

  return name != 0 ? name : hw_builder_intern_string (self->builder, UNKNOWN_TYPE, -1);
}
