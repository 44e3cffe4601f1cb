#include "engine/symbols/managed/hw-method-name.h"

#include "engine/symbols/managed/hw-method-origin.h"
#include "engine/symbols/managed/hw-signature.h"
#include "engine/symbols/managed/hw-type-name.h"

#define FLAG_STATIC 0x0010
#define FLAG_VIRTUAL 0x0040
#define FLAG_SPECIAL_NAME 0x0800

static const char *const operators[][2] = {
  { "Addition", "+" },       { "Subtraction", "-" },      { "Multiply", "*" },
  { "Multiplication", "*" }, { "Division", "/" },         { "Modulus", "%" },
  { "UnaryPlus", "+" },      { "UnaryNegation", "-" },    { "Increment", "++" },
  { "Decrement", "--" },     { "BitwiseAnd", "&" },       { "BitwiseOr", "|" },
  { "ExclusiveOr", "^" },    { "OnesComplement", "~" },   { "LogicalNot", "!" },
  { "LeftShift", "<<" },     { "RightShift", ">>" },      { "UnsignedRightShift", ">>>" },
  { "Equality", "==" },      { "Inequality", "!=" },      { "LessThan", "<" },
  { "GreaterThan", ">" },    { "LessThanOrEqual", "<=" }, { "GreaterThanOrEqual", ">=" },
  { "True", "true" },        { "False", "false" },
};

/* @name follows "op_". */
static gboolean
append_operator (const char *name, const HwSignature *signature, GString *text)
{
  const char *checked = g_str_has_prefix (name, "Checked") ? "checked " : "";

  name += *checked != '\0' ? strlen ("Checked") : 0;
  if (strcmp (name, "Implicit") == 0 || strcmp (name, "Explicit") == 0) {
    g_string_append_printf (text, "%s operator %s%s", *name == 'I' ? "implicit" : "explicit",
                            checked, signature->result->str);
    return TRUE;
  }

  for (guint i = 0; i < G_N_ELEMENTS (operators); i++) {
    const char *rest =
        g_str_has_prefix (name, operators[i][0]) ? name + strlen (operators[i][0]) : "?";
    gboolean assigns = strcmp (rest, "Assignment") == 0;

    if (*rest == '\0' || assigns) {
      g_string_append_printf (text, "operator %s%s%s", checked, operators[i][1],
                              assigns && !g_str_has_suffix (operators[i][0], "crement") ? "=" : "");
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean
append_accessor (const char *name, const HwSignature *signature, GString *text)
{
  static const char *const verbs[] = { "get", "set", "add", "remove", NULL };
  g_autofree char *verb = g_strndup (name, strcspn (name, "_"));
  const char *member = name + strlen (verb);
  guint n_plain = strcmp (verb, "get") == 0 ? 0 : 1;

  if (*member++ != '_' || !g_strv_contains (verbs, verb))
    return FALSE;
  g_string_append_printf (text, "%s.%s", signature->n_parameters > n_plain ? "this[]" : member,
                          verb);
  return TRUE;
}

/* Returns whether such a member is declared with a result type. */
static gboolean
append_member (const HwMetadata *metadata, const HwMethodOrigin *origin,
               const HwSignature *signature, GString *text)
{
  guint flags = hw_metadata_get (metadata, origin->method, HW_METHOD_FLAGS);
  const char *name = origin->method != 0
                         ? hw_metadata_get_string (metadata, origin->method, HW_METHOD_NAME)
                         : origin->name;
  const char *dot = strrchr (name, '.');
  const char *last = dot != NULL ? dot + 1 : name; /* after an interface's name */
  gboolean is_finalizer = strcmp (name, "Finalize") == 0 && (flags & FLAG_VIRTUAL) != 0;

  if (strcmp (name, ".ctor") == 0 || strcmp (name, ".cctor") == 0 || is_finalizer) {
    g_string_append (text, is_finalizer ? "~" : name[2] == 'c' ? "static " : "");
    hw_type_append_bare_name (metadata, origin->type, text);
    return FALSE;
  }
  /* Top-level statements, and the entry point that waits for an async Main. */
  if (strcmp (name, "<Main>$") == 0 || strcmp (name, "<Main>") == 0) {
    g_string_append (text, "Main");
    return TRUE;
  }

  g_string_append_len (text, name, last - name);
  if (g_str_has_prefix (last, "op_") && ((flags & FLAG_SPECIAL_NAME) != 0 || dot != NULL) &&
      append_operator (last + strlen ("op_"), signature, text))
    return !g_str_has_suffix (last, "plicit");
  if ((flags & FLAG_SPECIAL_NAME) == 0 || !append_accessor (last, signature, text))
    g_string_append (text, last);
  return TRUE;
}

static void
append_generic_parameters (const HwMetadata *metadata, guint32 method, GString *text)
{
  const char *name;
  guint number;

  for (number = 0; (name = hw_get_generic_parameter (metadata, method, number)) != NULL; number++)
    g_string_append_printf (text, "%s%s", number == 0 ? "<" : ", ", name);
  g_string_append (text, number > 0 ? ">" : "");
}

gboolean
hw_method_name_spell (const HwAssembly *assembly, guint32 token, HwMethodName *method)
{
  const HwMetadata *metadata = &assembly->metadata;
  g_auto (HwMethodOrigin) origin = { 0 };
  g_auto (HwSignature) source = { 0 };
  g_auto (HwSignature) shown = { 0 };
  g_autoptr (GString) name = g_string_new (NULL);
  gboolean has_result, is_static;

  if (!hw_metadata_has (metadata, HW_MD_METHOD_DEF, token))
    return FALSE;
  hw_method_origin_find (&origin, assembly, token);
  if (*origin.name == '\0' ||
      !hw_signature_decode (&source, metadata, origin.method != 0 ? origin.method : token) ||
      !hw_signature_decode (&shown, metadata, origin.signer) ||
      !hw_type_append_name (metadata, origin.type, NULL, TRUE, name))
    return FALSE;

  has_result = append_member (metadata, &origin, &source, g_string_append_c (name, '.'));
  append_generic_parameters (metadata, origin.method, name);
  if (origin.local_name != NULL) {
    g_string_append_printf (name, ".%s", origin.local_name);
    has_result = TRUE;
  }

  is_static = has_result && origin.signer == origin.method &&
              (hw_metadata_get (metadata, origin.method, HW_METHOD_FLAGS) & FLAG_STATIC) != 0;
  method->part = origin.part;
  method->name = g_strdup (name->str);
  method->parameters = g_strconcat ("(", shown.types->str, ")", NULL);
  method->lambda = g_steal_pointer (&origin.lambda);
  method->signature =
      g_strconcat (is_static ? "static " : "", has_result ? shown.result->str : "",
                   has_result ? " " : "", name->str, "(", shown.parameters->str, ")", NULL);
  return TRUE;
}

char *
hw_method_instance_spell (const HwAssembly *assembly, guint32 token, const char *const *arguments)
{
  const HwMetadata *metadata = &assembly->metadata;
  guint32 owners[] = { hw_metadata_find_run (metadata, HW_MD_TYPE_DEF, HW_TYPE_DEF_METHODS, token),
                       token };
  g_autoptr (GPtrArray) parameters = g_ptr_array_new ();
  guint n_arguments = g_strv_length ((char **) arguments);
  GString *text = g_string_new (NULL);
  const char *name;

  for (gsize i = 0; i < G_N_ELEMENTS (owners); i++) {
    for (guint n = 0; (name = hw_get_generic_parameter (metadata, owners[i], n)) != NULL; n++)
      g_ptr_array_add (parameters, (gpointer) name);
  }
  for (guint i = 0; i < parameters->len; i++) {
    guint from_end = parameters->len - i;

    g_string_append_printf (text, "%s%s = %s", i > 0 ? ", " : "", (char *) parameters->pdata[i],
                            from_end <= n_arguments ? arguments[n_arguments - from_end]
                                                    : HW_SHARED_ARGUMENT);
  }
  return g_string_free (text, FALSE);
}
