#include "config.h"

#include "engine/process/hw-python-rows.h"

#include "engine/symbols/common/hw-module-file.h"
#include "engine/symbols/common/hw-source-files.h"

#include <glib/gi18n.h>

/* As in "<string>" and "<frozen os>". */
static gboolean
is_file (const char *path)
{
  return path[0] != '<' && path[0] != '\0';
}

static void
take_digest (HwBuilder *builder, guint32 file, const char *path)
{
  HwSourceFiles *files = hw_source_files_new (0);
  HwString digest =
      hw_builder_intern_string (builder, hw_source_files_resolve (files, NULL, path).digest, -1);

  ((HwSourceFile *) hw_builder_edit (builder, HW_TABLE_FILES, file))->digest = digest;
  hw_source_files_free (files);
}

/* Sets the module, file and kind of @function. A library's file is named from the top of its
 * package, since so many are called __init__.py. */
static void
place (HwBuilder *builder, HwFunction *function, const char *path)
{
  static const char *const made_by_libraries[] = {
    "<frozen ", "<__array_function__ ", "<attrs ", "<cattrs ", "<decorator-gen-", NULL,
  };
  const char *in_library = hw_path_skip_python_library (path);
  guint32 n_modules = hw_builder_count (builder, HW_TABLE_MODULES);
  HwModule module = { .kind = HW_CODE_PYTHON, .symbols = HW_SYMBOLS_LINES };

  if (in_library != NULL || hw_text_starts_with_any (path, made_by_libraries))
    module.kind = HW_CODE_PYTHON_LIBRARY;
  module.name = hw_builder_intern_string (
      builder, in_library != NULL ? in_library : hw_path_get_name (path), -1);
  module.path = hw_builder_intern_string (builder, path, -1);

  function->kind = module.kind;
  function->module = hw_builder_intern_module (builder, &module);
  function->file = is_file (path) ? hw_builder_intern_file (builder, path) : HW_NONE;
  if (function->module == n_modules && module.kind == HW_CODE_PYTHON && function->file != HW_NONE)
    take_digest (builder, function->file, path);
}

/* Has the function's line added to its name when the recording ends. */
static void
mark_namesake (HwBuilder *builder, guint32 row)
{
  HwFunction function = *(const HwFunction *) hw_builder_get (builder, HW_TABLE_FUNCTIONS, row);
  g_autofree char *line = NULL;

  if (function.plain_name != 0)
    return;
  line = g_strdup_printf ("line %u", function.line);
  function.plain_name = function.name;
  function.instance = hw_builder_intern_string (builder, line, -1);
  *(HwFunction *) hw_builder_edit (builder, HW_TABLE_FUNCTIONS, row) = function;
}

guint32
hw_python_intern_function (HwBuilder *builder, const char *name, const char *path,
                           guint32 first_line)
{
  HwFunction function = { .name = hw_builder_intern_string (builder, name, -1),
                          .line = first_line };
  g_autofree char *signature = NULL;
  guint32 first, row;

  place (builder, &function, path);
  first = hw_builder_intern_function (builder, &function);
  if (((const HwFunction *) hw_builder_get (builder, HW_TABLE_FUNCTIONS, first))->line ==
      first_line)
    return first;

  /* One file has many a lambda, and before 3.11 a method's name lacks its class. */
  signature = g_strdup_printf ("%s (line %u)", name, first_line);
  function.signature = hw_builder_intern_string (builder, signature, -1);
  row = hw_builder_intern_function (builder, &function);
  mark_namesake (builder, first);
  mark_namesake (builder, row);
  return row;
}

guint32
hw_python_intern_frame (HwBuilder *builder, guint32 function, guint32 line)
{
  HwFunction row = *(const HwFunction *) hw_builder_get (builder, HW_TABLE_FUNCTIONS, function);
  HwLocation location = { .function = function, .file = row.file, .line = line, .caller = HW_NONE };

  return hw_builder_intern_frame (
      builder, &(HwFrame){ .module = row.module,
                           .location = hw_builder_intern_location (builder, &location) });
}

/* The fourth part says "alpha" or "beta", and the fifth which. */
static char *
describe_version (guint32 version)
{
  guint level = version >> 4 & 0xf;

  if (version == 0)
    return g_strdup ("Python");
  if (level == 0xa || level == 0xb)
    return g_strdup_printf ("Python %u.%u.%u%x%u", version >> 24, version >> 16 & 0xff,
                            version >> 8 & 0xff, level, version & 0xf);
  return g_strdup_printf ("Python %u.%u", version >> 24, version >> 16 & 0xff);
}

void
hw_python_explain_build (HwBuilder *builder, gint64 time, const char *path, guint32 version,
                         HwPythonBuild build)
{
  g_autofree char *title = describe_version (version);

  hw_builder_add_message (
      builder, HW_MESSAGE_WARNING, time,
      build == HW_PYTHON_OTHER_VERSION
          ? _ ("%s (“%s”) is sampled as native code, because Hotwick does not know that version. To see Python functions, use a release of CPython from 3.10 to 3.14.")
      : build == HW_PYTHON_FREE_THREADED
          ? _ ("%s (“%s”) is sampled as native code, because it is a free-threaded build. To see Python functions, use the ordinary build.")
          : _ ("%s (“%s”) is sampled as native code, because Hotwick does not know how that build lays out its objects. To see Python functions, use an ordinary 64-bit build."),
      title, path);
}
