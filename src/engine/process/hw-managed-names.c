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
  HwString name;     /* 0 for a MethodDef, until it is asked for */
  HwString instance; /* as in HwFunction; HW_NONE until it is asked for */
  gint continues;    /* -1 until it is asked for */
  guint32 n_arguments;
  guint32 arguments[];
} Method;

typedef struct {
  guint64 offset;
  guint32 module;
  HwFrameDetail detail;
  guint32 reserved;
} FrameKey;

struct _HwManagedNames {
  HwBuilder *builder;
  HwSymbolizer *symbolizer;
  GHashTable *assemblies; /* number → row + 1 */
  GHashTable *methods;    /* number → Method */
  GHashTable *types;      /* number → HwString */
  GHashTable *frames;     /* a FrameKey's bytes → row + 1, for those that have a detail */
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
  self->frames =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);
  return self;
}

void
hw_managed_names_free (HwManagedNames *self)
{
  g_hash_table_unref (self->assemblies);
  g_hash_table_unref (self->methods);
  g_hash_table_unref (self->types);
  g_hash_table_unref (self->frames);
  g_free (self);
}

guint32
hw_managed_names_get_module (HwManagedNames *self, guint32 assembly)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->assemblies, GUINT_TO_POINTER (assembly))) - 1;
}

static const HwAssembly *
get_assembly (HwManagedNames *self, const Method *method)
{
  return hw_symbolizer_get_assembly (self->symbolizer,
                                     hw_managed_names_get_module (self, method->assembly));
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
  gsize size = record->n_arguments * sizeof (guint32);
  Method *method;

  if (record->n_arguments > 2 * HW_MAX_TYPE_ARGUMENTS ||
      record->record.size <= sizeof *record + size)
    return FALSE;

  method = g_malloc (sizeof *method + size);
  *method = (Method){ record->assembly, record->token, 0, HW_NONE, -1, record->n_arguments };
  memcpy (method->arguments, record->arguments, size);
  if (record->token == 0)
    method->name = hw_builder_intern_string (
        self->builder, (const char *) (record->arguments + record->n_arguments), -1);
  g_hash_table_insert (self->methods, GUINT_TO_POINTER (record->id), method);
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

  assembly = hw_symbolizer_get_assembly (self->symbolizer,
                                         hw_managed_names_get_module (self, record->assembly));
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

  *module = found != NULL ? hw_managed_names_get_module (self, found->assembly) : HW_NONE;
  *token = found != NULL ? found->token : 0;
  return *module != HW_NONE && *token != 0;
}

gboolean
hw_managed_names_continues (HwManagedNames *self, guint32 method)
{
  Method *found = g_hash_table_lookup (self->methods, GUINT_TO_POINTER (method));

  if (found != NULL && found->continues < 0) {
    const HwAssembly *assembly = get_assembly (self, found);

    found->continues = assembly != NULL && hw_assembly_method_continues (assembly, found->token);
  }
  return found != NULL && found->continues;
}

static char *
name_argument (HwManagedNames *self, guint32 type)
{
  const char *name =
      hw_builder_get_string (self->builder, hw_managed_names_intern_type (self, type));
  GString *text = g_string_new (strlen (name) > MAX_ARGUMENT_LENGTH ? "…" : name);

  /* What Mono and CoreCLR put in the place of any class. */
  if (g_str_has_suffix (name, "_REF"))
    g_string_assign (text, HW_SHARED_ARGUMENT);
  g_string_replace (text, "System.__Canon", HW_SHARED_ARGUMENT, 0);
  return g_string_free (text, FALSE);
}

static HwString
intern_instance (HwManagedNames *self, Method *method)
{
  const HwAssembly *assembly = get_assembly (self, method);
  g_auto (GStrv) arguments = NULL;
  g_autofree char *text = NULL;

  /* Coverage is of the source, where a generic method is one. */
  if (assembly == NULL || g_strcmp0 (hw_builder_get_info (self->builder)->mode, "coverage") == 0)
    return 0;

  arguments = g_new0 (char *, method->n_arguments + 1);
  for (guint32 i = 0; i < method->n_arguments; i++)
    arguments[i] = name_argument (self, method->arguments[i]);
  text = hw_assembly_name_instance (assembly, method->token, (const char *const *) arguments);
  return hw_builder_intern_string (self->builder, text, -1);
}

/* Fails unless @method is a MethodDef. */
static gboolean
locate (HwManagedNames *self, guint32 method, HwIlRange range, FrameKey *key)
{
  Method *found = g_hash_table_lookup (self->methods, GUINT_TO_POINTER (method));
  guint32 module, token;

  if (!hw_managed_names_get_token (self, method, &module, &token))
    return FALSE;
  if (found->instance == HW_NONE)
    found->instance = intern_instance (self, found);
  *key =
      (FrameKey){ hw_managed_offset (token, range.offset), module, { range.end, found->instance } };
  return TRUE;
}

/* The symbolizer has one frame for each offset, so those that differ in a detail are kept here. */
static guint32
intern_located_frame (HwManagedNames *self, const FrameKey *key)
{
  g_autoptr (GBytes) bytes = NULL;
  guint32 frame;

  if (key->detail.il_end == 0 && key->detail.instance == 0)
    return hw_symbolizer_get_frame (self->symbolizer, key->module, key->offset);

  bytes = g_bytes_new (key, sizeof *key);
  frame = GPOINTER_TO_UINT (g_hash_table_lookup (self->frames, bytes)) - 1;
  if (frame == HW_NONE) {
    frame = hw_builder_add (self->builder, HW_TABLE_FRAMES, &(HwFrame){ 0 });
    hw_symbolizer_move_frame (self->symbolizer, frame, key->module, key->offset, key->detail);
    g_hash_table_insert (self->frames, g_steal_pointer (&bytes), GUINT_TO_POINTER (frame + 1));
  }
  return frame;
}

guint32
hw_managed_names_intern_frame (HwManagedNames *self, guint32 method, HwIlRange range)
{
  HwCodeKind kind = HW_CODE_MANAGED_LIBRARY;
  guint32 module, token;
  const char *name;
  FrameKey key;

  if (locate (self, method, range, &key))
    return intern_located_frame (self, &key);

  hw_managed_names_get_token (self, method, &module, &token);
  name = hw_builder_get_string (self->builder, hw_managed_names_intern_method (self, method));
  /* The framework compiles an expression tree under this name, as it does to call an endpoint. */
  if (module != HW_NONE && !g_str_has_prefix (name, "lambda_method"))
    kind = ((const HwModule *) hw_builder_get (self->builder, HW_TABLE_MODULES, module))->kind;
  return hw_builder_intern_named_frame (self->builder, name, -1, module, kind);
}

void
hw_managed_names_rename_frame (HwManagedNames *self, guint32 frame, guint32 method, HwIlRange range)
{
  HwFrame named;
  FrameKey key;

  if (locate (self, method, range, &key)) {
    hw_symbolizer_move_frame (self->symbolizer, frame, key.module, key.offset, key.detail);
    return;
  }
  named = *(const HwFrame *) hw_builder_get (self->builder, HW_TABLE_FRAMES,
                                             hw_managed_names_intern_frame (self, method, range));
  *(HwFrame *) hw_builder_edit (self->builder, HW_TABLE_FRAMES, frame) = named;
}

HwString
hw_managed_names_intern_method (HwManagedNames *self, guint32 method)
{
  Method *found = g_hash_table_lookup (self->methods, GUINT_TO_POINTER (method));
  const HwAssembly *assembly = NULL;

  if (found != NULL && found->name == 0)
    assembly = get_assembly (self, found);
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
