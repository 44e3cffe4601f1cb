#include "engine/process/hw-jit-names.h"

#include "engine/process/hw-js-places.h"
#include "wire/hw-code-paths.h"

/* "RESULT package.Class.method(PARAMETERS)". Returns where the class starts, or NULL. */
static const char *
find_java_method (const char *name)
{
  const char *space = strchr (name, ' '), *open = strchr (name, '(');

  if (space == NULL || open == NULL || open < space || !g_str_has_suffix (name, ")") ||
      space + 1 + strcspn (space + 1, " :") < open || memchr (space, '.', open - space) == NULL)
    return NULL;
  return space + 1;
}

gboolean
hw_jit_name_is_java (const char *name)
{
  return find_java_method (name) != NULL;
}

static HwFunction
describe (HwBuilder *builder, const char *name, gssize length, const char *module, HwCodeKind kind)
{
  HwModule row = { hw_builder_intern_string (builder, module, -1), .kind = kind,
                   .symbols = HW_SYMBOLS_NAMES };

  return (HwFunction){ .name = hw_builder_intern_string (builder, name, length),
                       .module = hw_builder_intern_module (builder, &row),
                       .file = HW_NONE,
                       .kind = kind };
}

static guint32
intern_java (HwBuilder *builder, const char *name, const char *method)
{
  static const char *const libraries[] = {
    "java.", "javax.", "jdk.", "sun.", "com.sun.", "kotlin.", "kotlinx.", "scala.", NULL,
  };
  const char *parameters = strchr (method, '(');
  gboolean is_library = hw_text_starts_with_any (method, libraries);
  HwFunction function =
      describe (builder, method, parameters - method, is_library ? "Java library" : "Java",
                is_library ? HW_CODE_JAVA_LIBRARY : HW_CODE_JAVA);

  function.signature = hw_builder_intern_string (builder, name, -1);
  function.plain_name = function.name;
  function.parameters = hw_builder_intern_string (builder, parameters, -1);
  return hw_builder_intern_function (builder, &function);
}

/* Takes a last ":NUMBER" off @text. Returns the number, or @otherwise. */
static guint32
take_last_number (char *text, guint32 otherwise)
{
  char *colon = strrchr (text, ':');
  guint64 number;

  if (colon == NULL || !g_ascii_string_to_unsigned (colon + 1, 10, 0, G_MAXINT32, &number, NULL))
    return otherwise;
  *colon = '\0';
  return (guint32) number;
}

/* "JS:*name script:line:column", where the sign is that of the tier. Returns HW_NONE for others. */
static guint32
intern_javascript (HwBuilder *builder, const char *name)
{
  static const char *const tags[] = {
    "JS:", "LazyCompile:", "Function:", "Script:", "Eval:", NULL
  };
  static const char *const script_starts[] = { " /", " file:", " node:" };
  g_autofree char *text = NULL;
  HwJsPlace place = { 0 };
  char *space = NULL;

  if (!hw_text_starts_with_any (name, tags))
    return HW_NONE;
  name = strchr (name, ':') + 1;
  text = g_strdup (name + strspn (name, "*~^+'"));
  for (gsize i = 0; i < G_N_ELEMENTS (script_starts) && space == NULL; i++)
    space = strstr (text, script_starts[i]);
  if (space == NULL && (space = strrchr (text, ' ')) == NULL)
    return HW_NONE;

  *space = '\0';
  place.first_line = take_last_number (space + 1, take_last_number (space + 1, 0));
  place.start = HW_JS_NO_START;
  return hw_js_intern_function (builder, &place, text, space + 1);
}

static guint32
intern_function (const HwJitName *self, HwBuilder *builder, gboolean is_among_java)
{
  static const char *const v8_stubs[] = { "Builtin:", "BytecodeHandler:", NULL };
  const char *method = find_java_method (self->name);
  guint32 row = method != NULL ? intern_java (builder, self->name, method)
                               : intern_javascript (builder, self->name);
  HwFunction function;

  if (row != HW_NONE)
    return row;
  if (is_among_java)
    function = describe (builder, self->name, -1, "Java library", HW_CODE_JAVA_LIBRARY);
  else if (hw_text_starts_with_any (self->name, v8_stubs))
    function = describe (builder, self->name, -1, "V8", HW_CODE_JAVASCRIPT_LIBRARY);
  else
    function = describe (builder, self->name, -1, "[jit]", HW_CODE_MANAGED);
  return hw_builder_intern_function (builder, &function);
}

guint32
hw_jit_name_intern_frame (const HwJitName *self, HwBuilder *builder, gboolean is_among_java)
{
  HwLocation location = { intern_function (self, builder, is_among_java),
                          hw_builder_intern_file (builder, self->file), self->line, HW_NONE };
  HwFrame frame = { .location = hw_builder_intern_location (builder, &location) };

  frame.module =
      ((const HwFunction *) hw_builder_get (builder, HW_TABLE_FUNCTIONS, location.function))
          ->module;
  return hw_builder_intern_frame (builder, &frame);
}
