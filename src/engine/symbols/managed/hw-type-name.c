#include "engine/symbols/managed/hw-type-name.h"

gboolean
hw_type_is (const HwMetadata *metadata, guint32 type, const char *space, const char *name)
{
  return strcmp (hw_metadata_get_string (metadata, type, HW_TYPE_NAME), name) == 0 &&
         strcmp (hw_metadata_get_string (metadata, type, HW_TYPE_NAMESPACE), space) == 0;
}

guint32
hw_type_get_outer (const HwMetadata *metadata, guint32 type)
{
  guint32 link;

  if (HW_TOKEN_TABLE (type) == HW_MD_TYPE_REF) {
    link = hw_metadata_get (metadata, type, HW_TYPE_REF_SCOPE);
    return HW_TOKEN_TABLE (link) == HW_MD_TYPE_REF ? link : 0;
  }
  link = hw_metadata_find (metadata, HW_MD_NESTED_CLASS, HW_NESTED_CLASS_INNER, type);
  return hw_metadata_get (metadata, link, HW_NESTED_CLASS_OUTER);
}

const char *
hw_get_generic_parameter (const HwMetadata *metadata, guint32 owner, guint32 number)
{
  guint32 first = hw_metadata_find (metadata, HW_MD_GENERIC_PARAM, HW_GENERIC_PARAM_OWNER, owner);

  if (first == 0 || number >= HW_MAX_GENERIC_PARAMETERS ||
      !hw_metadata_has (metadata, HW_MD_GENERIC_PARAM, first + number) ||
      hw_metadata_get (metadata, first + number, HW_GENERIC_PARAM_OWNER) != owner)
    return NULL;
  return hw_metadata_get_string (metadata, first + number, HW_GENERIC_PARAM_NAME);
}

void
hw_type_append_bare_name (const HwMetadata *metadata, guint32 type, GString *text)
{
  const char *name = hw_metadata_get_string (metadata, type, HW_TYPE_NAME);
  const char *mark = name[0] == '<' ? strstr (name, ">F") : NULL;

  /* A type that is private to its file is stored as "<File>F", a checksum, "__" and its name. */
  if (mark != NULL && (mark = strstr (mark, "__")) != NULL)
    name = mark + 2;
  g_string_append_len (text, name, (gssize) strcspn (name, "`"));
}

static guint
get_arity (const HwMetadata *metadata, guint32 type)
{
  const char *tick = strchr (hw_metadata_get_string (metadata, type, HW_TYPE_NAME), '`');
  guint64 arity = tick != NULL ? g_ascii_strtoull (tick + 1, NULL, 10) : 0;

  return MIN (arity, HW_MAX_GENERIC_PARAMETERS);
}

static gboolean
is_type (const HwMetadata *metadata, guint32 token)
{
  return hw_metadata_has (metadata, HW_MD_TYPE_DEF, token) ||
         hw_metadata_has (metadata, HW_MD_TYPE_REF, token);
}

gboolean
hw_type_append_name (const HwMetadata *metadata, guint32 type, const char *const *arguments,
                     gboolean with_namespace, GString *text)
{
  guint n_arguments = arguments != NULL ? g_strv_length ((char **) arguments) : 0;
  guint32 chain[HW_MAX_TYPE_NESTING], at = type;
  guint depth = 0, number = 0;
  const char *space;

  do {
    if (depth == HW_MAX_TYPE_NESTING || !is_type (metadata, at))
      return FALSE;
    chain[depth++] = at;
  } while ((at = hw_type_get_outer (metadata, at)) != 0);

  space = hw_metadata_get_string (metadata, chain[depth - 1], HW_TYPE_NAMESPACE);
  if (with_namespace && *space != '\0')
    g_string_append_printf (text, "%s.", space);

  /* An inner type repeats the parameters of those around it, and each level shows its own. */
  while (depth-- > 0) {
    guint arity = get_arity (metadata, chain[depth]);

    hw_type_append_bare_name (metadata, chain[depth], text);
    for (guint i = 0; i < arity; i++, number++) {
      const char *name = number < n_arguments ? arguments[number]
                                              : hw_get_generic_parameter (metadata, type, number);

      g_string_append (text, i == 0 ? "<" : name != NULL ? ", " : ",");
      g_string_append (text, name != NULL ? name : "");
    }
    g_string_append (text, arity > 0 ? ">" : "");
    g_string_append (text, depth > 0 ? "." : "");
  }
  return TRUE;
}
