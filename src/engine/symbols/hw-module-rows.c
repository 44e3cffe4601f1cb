#include "engine/symbols/hw-module-rows.h"

#include "engine/model/hw-index.h"
#include "engine/model/hw-method-names.h"
#include "engine/model/hw-own-code.h"

struct _HwModuleRows {
  HwBuilder *builder;
  guint32 module;
  HwIndex first_by_name; /* the first function of each name and signature */
  GHashTable *local;     /* those of their rows that only one source file can see */
};

typedef struct {
  HwBuilder *builder;
  const HwFunction *function;
} Key;

HwModuleRows *
hw_module_rows_new (HwBuilder *builder, guint32 module)
{
  HwModuleRows *self = g_new0 (HwModuleRows, 1);

  self->builder = builder;
  self->module = module;
  self->local = g_hash_table_new (NULL, NULL);
  return self;
}

void
hw_module_rows_free (HwModuleRows *self)
{
  hw_index_clear (&self->first_by_name);
  g_hash_table_unref (self->local);
  g_free (self);
}

static guint32
intern_file (HwModuleRows *self, const HwSourcePath *source)
{
  guint32 row = hw_builder_intern_file (self->builder, source->path);
  HwString digest, known;

  if (row == HW_NONE || source->digest == NULL)
    return row;

  digest = hw_builder_intern_string (self->builder, source->digest, -1);
  known = ((const HwSourceFile *) hw_builder_get (self->builder, HW_TABLE_FILES, row))->digest;
  /* Two modules that were built from different texts of one file cannot both match it. */
  if (known != 0 && known != digest)
    digest = hw_builder_intern_string (self->builder, HW_DIGEST_CHANGED, -1);
  if (known != digest)
    ((HwSourceFile *) hw_builder_edit (self->builder, HW_TABLE_FILES, row))->digest = digest;
  return row;
}

static gboolean
match_name (gconstpointer data, guint32 row)
{
  const Key *key = data;
  const HwFunction *candidate = hw_builder_get (key->builder, HW_TABLE_FUNCTIONS, row);

  return candidate->name == key->function->name &&
         candidate->signature == key->function->signature &&
         candidate->lambda == key->function->lambda &&
         candidate->instance == key->function->instance;
}

static HwCodeKind
get_kind (HwModuleRows *self)
{
  if (self->module == HW_NONE)
    return HW_CODE_UNKNOWN;
  return ((const HwModule *) hw_builder_get (self->builder, HW_TABLE_MODULES, self->module))->kind;
}

static guint32
intern_function (HwModuleRows *self, const HwPlace *place, HwString instance)
{
  HwFunction function = { .module = self->module, .kind = place->kind ?: get_kind (self) };
  const HwFunction *first;
  guint32 hash, row;

  if (function.kind == HW_CODE_OWN &&
      hw_function_is_borrowed (place->name, place->declared_in.path))
    function.kind = HW_CODE_LIBRARY;
  function.name = hw_builder_intern_string (self->builder, place->name, -1);
  function.signature = hw_builder_intern_string (self->builder, place->signature, -1);
  function.file = intern_file (self, &place->declared_in);
  function.line = place->declared_at;
  if (place->parameters != NULL) {
    function.plain_name = function.name;
    function.parameters = hw_builder_intern_string (self->builder, place->parameters, -1);
    function.lambda = hw_builder_intern_string (self->builder, place->lambda, -1);
    function.instance = instance;
    function.name = hw_method_names_intern (self->builder, &function, 0);
  }

  hash = hw_hash_pair (hw_hash_pair (function.name, function.signature),
                       hw_hash_pair (function.lambda, function.instance));
  row = hw_index_find (&self->first_by_name, hash, match_name, &(Key){ self->builder, &function });
  if (row == HW_NONE) {
    row = hw_builder_add (self->builder, HW_TABLE_FUNCTIONS, &function);
    hw_index_add (&self->first_by_name, hash, row);
  }

  first = hw_builder_get (self->builder, HW_TABLE_FUNCTIONS, row);
  if (function.file == HW_NONE)
    return row;
  if (first->file != HW_NONE && first->file != function.file)
    return place->is_local || g_hash_table_contains (self->local, GUINT_TO_POINTER (row))
               ? hw_builder_intern_function (self->builder, &function)
               : row;
  if (place->is_local)
    g_hash_table_add (self->local, GUINT_TO_POINTER (row));
  /* Of the parts of one managed method, the earliest is the method itself. */
  if (first->file == HW_NONE || (function.line != 0 && function.line < first->line))
    *(HwFunction *) hw_builder_edit (self->builder, HW_TABLE_FUNCTIONS, row) = function;
  return row;
}

static guint32
intern_location (HwModuleRows *self, const HwPlace *places, guint n_places, HwString instance)
{
  guint32 row = HW_NONE;

  for (guint i = 0; i < n_places; i++) {
    HwLocation location = { .line = places[i].line,
                            .caller = row,
                            .last_line = places[i].last_line };

    location.function = intern_function (self, &places[i], instance);
    location.file = intern_file (self, &places[i].file);
    row = hw_builder_intern_location (self->builder, &location);
  }
  return row;
}

guint32
hw_module_rows_intern_location (HwModuleRows *self, const HwPlace *places, guint n_places)
{
  return intern_location (self, places, n_places, 0);
}

void
hw_module_rows_write (HwModuleRows *self, const HwBatch *batch)
{
  guint next_place = 0;

  for (guint i = 0; i < batch->requests->len; i++) {
    const HwSymbolRequest *request = &g_array_index (batch->requests, HwSymbolRequest, i);
    guint32 location;

    if (request->n_places == 0)
      continue;
    location = intern_location (self, &g_array_index (batch->places, HwPlace, next_place),
                                request->n_places, request->detail.instance);
    next_place += request->n_places;
    ((HwFrame *) hw_builder_edit (self->builder, HW_TABLE_FRAMES, request->frame))->location =
        location;
  }
}
