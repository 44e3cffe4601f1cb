#include "engine/process/hw-js-places.h"

#include "engine/symbols/common/hw-source-files.h"

#define PACKAGES "/node_modules/"
/* With this bit, a number is that of a frame. */
#define FROM_OUTSIDE (1U << 31)

struct _HwJsPlaces {
  HwBuilder *builder;
  GHashTable *frames; /* by an agent's number */
  HwSourceFiles *sources;
};

HwJsPlaces *
hw_js_places_new (HwBuilder *builder)
{
  HwJsPlaces *self = g_new (HwJsPlaces, 1);

  *self = (HwJsPlaces){ builder, g_hash_table_new (NULL, NULL), hw_source_files_new (0) };
  return self;
}

void
hw_js_places_free (HwJsPlaces *self)
{
  g_hash_table_unref (self->frames);
  hw_source_files_free (self->sources);
  g_free (self);
}

static guint32
intern_module (HwBuilder *builder, const char *name, const char *path, HwCodeKind kind)
{
  return hw_builder_intern_module (builder,
                                   &(HwModule){ hw_builder_intern_string (builder, name, -1),
                                                hw_builder_intern_string (builder, path, -1),
                                                .kind = kind, .symbols = HW_SYMBOLS_LINES });
}

/* Returns the new name of the package that holds @path, or NULL. Debian keeps them elsewhere. */
static char *
find_package (const char *path)
{
  static const char *const folders[] = { PACKAGES, "/share/nodejs/" };

  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++) {
    const char *name = g_strrstr (path, folders[i]);
    const char *end = name != NULL ? strchrnul (name += strlen (folders[i]), '/') : NULL;

    if (end != NULL && *name == '@' && *end == '/')
      end = strchrnul (end + 1, '/');
    if (end != NULL)
      return g_strndup (name, end - name);
  }
  return NULL;
}

/* A package is one module, and so is each script of the program's own. */
static guint32
find_module (HwBuilder *builder, const char *path, gboolean is_built_in)
{
  g_autofree char *package = find_package (path);
  const char *slash = strrchr (path, '/');

  if (is_built_in || g_str_has_prefix (path, "node:"))
    return intern_module (builder, "Node.js", NULL, HW_CODE_JAVASCRIPT_LIBRARY);
  if (package != NULL)
    return intern_module (builder, package, NULL, HW_CODE_JAVASCRIPT_LIBRARY);
  if (*path == '\0')
    return intern_module (builder, "eval", NULL, HW_CODE_JAVASCRIPT);
  return intern_module (builder, slash != NULL ? slash + 1 : path, path, HW_CODE_JAVASCRIPT);
}

/* A module's URL may end with a query. */
static char *
convert_url (const char *script)
{
  g_autofree char *url =
      g_str_has_prefix (script, "file://") ? g_strndup (script, strcspn (script, "?#")) : NULL;
  char *path = url != NULL ? g_filename_from_uri (url, NULL, NULL) : NULL;

  return path != NULL ? path : g_strdup (script);
}

guint32
hw_js_intern_function (HwBuilder *builder, const HwJsPlace *place, const char *name,
                       const char *script)
{
  g_autofree char *path = convert_url (script);
  const char *shown = *name != '\0' ? name : place->start == 0 ? "(top level)" : "(anonymous)";
  /* It keeps the functions of one name in a script apart. */
  g_autofree char *signature =
      place->start > 0 ? g_strdup_printf ("%s, at character %d", shown, place->start) : NULL;
  HwFunction function = {
    .name = hw_builder_intern_string (builder, shown, -1),
    .signature = hw_builder_intern_string (builder, signature, -1),
    .module = find_module (builder, path, place->start == HW_JS_BUILT_IN),
    .file = hw_builder_intern_file (builder, path),
    .line = place->first_line,
  };

  function.kind =
      ((const HwModule *) hw_builder_get (builder, HW_TABLE_MODULES, function.module))->kind;
  return hw_builder_intern_function (builder, &function);
}

static guint32
find_frame (HwJsPlaces *self, guint64 id)
{
  if (id >= FROM_OUTSIDE)
    return id - FROM_OUTSIDE < hw_builder_count (self->builder, HW_TABLE_FRAMES) ? id - FROM_OUTSIDE
                                                                                 : HW_NONE;
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->frames, GUINT_TO_POINTER (id))) - 1;
}

static void
take_digest (HwJsPlaces *self, guint32 file)
{
  const HwSourceFile *row = hw_builder_get (self->builder, HW_TABLE_FILES, file);
  const char *path = hw_builder_get_string (self->builder, row->path);
  HwString digest = 0;

  if (row->digest == 0)
    digest = hw_builder_intern_string (
        self->builder, hw_source_files_resolve (self->sources, NULL, path).digest, -1);
  if (digest != 0)
    ((HwSourceFile *) hw_builder_edit (self->builder, HW_TABLE_FILES, file))->digest = digest;
}

static guint32
intern_frame (HwJsPlaces *self, const HwJsPlace *place, const char *name, const char *script)
{
  HwBuilder *builder = self->builder;
  guint32 row = hw_js_intern_function (builder, place, name, script);
  HwFunction function = *(const HwFunction *) hw_builder_get (builder, HW_TABLE_FUNCTIONS, row);
  guint32 caller = find_frame (self, place->caller);
  HwLocation location = { row, function.file, place->line, HW_NONE };

  if (function.kind == HW_CODE_JAVASCRIPT && function.file != HW_NONE)
    take_digest (self, function.file);
  if (caller != HW_NONE)
    location.caller =
        ((const HwFrame *) hw_builder_get (builder, HW_TABLE_FRAMES, caller))->location;
  return hw_builder_intern_frame (
      builder, &(HwFrame){ 0, function.module, hw_builder_intern_location (builder, &location) });
}

gboolean
hw_js_places_read (HwJsPlaces *self, const HwRecord *record)
{
  const HwJsPlaceRecord *whole = (gconstpointer) record;
  gssize size = (gssize) record->size - (gssize) offsetof (HwJsPlaceRecord, text);
  const char *end = size > 0 ? memchr (whole->text, '\0', size) : NULL;

  if (end == NULL || memchr (end + 1, '\0', whole->text + size - (end + 1)) == NULL ||
      whole->id < HW_JS_FIRST_PLACE || whole->id >= FROM_OUTSIDE ||
      whole->place.caller >= whole->id)
    return FALSE;

  g_hash_table_insert (
      self->frames, GUINT_TO_POINTER (whole->id),
      GUINT_TO_POINTER (intern_frame (self, &whole->place, whole->text, end + 1) + 1));
  return TRUE;
}

guint32
hw_js_places_add (HwJsPlaces *self, const HwJsPlace *place, const char *name, const char *script)
{
  return FROM_OUTSIDE | intern_frame (self, place, name, script);
}

guint32
hw_js_places_get_frame (HwJsPlaces *self, guint64 id)
{
  guint32 frame = find_frame (self, id);

  if (frame != HW_NONE)
    return frame;
  return hw_builder_intern_named_frame (self->builder,
                                        id == HW_JS_PLACE_WASM ? "[WebAssembly]" : "[JavaScript]",
                                        -1, HW_NONE, HW_CODE_JAVASCRIPT);
}
