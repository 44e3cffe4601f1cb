#include "engine/symbols/managed/hw-method-origin.h"

#include "engine/symbols/managed/hw-type-name.h"

#define MAX_WRAPPINGS 8
#define MAX_SIBLINGS 65536
#define MAX_OVERLOADS 256
#define MAX_ATTRIBUTES 64

/* A method body's header (ECMA-335 II.25.4), and the instructions that lead to a part. */
#define BODY_FORMAT_MASK 3
#define BODY_TINY 2
#define BODY_FAT_SIZE 12
#define OPCODE_CALL 0x28
#define OPCODE_LDFTN_END 0x06

/* Returns the new text between the brackets of "<Source>suffix", or NULL. */
static char *
unwrap (const char *name, const char **suffix)
{
  guint depth = 0;

  if (name[0] != '<')
    return NULL;
  for (const char *at = name; *at != '\0'; at++) {
    if (*at == '<') {
      depth++;
    } else if (*at == '>' && --depth == 0) {
      *suffix = at + 1;
      return g_strndup (name + 1, at - name - 1);
    }
  }
  return NULL;
}

static gboolean
is_lambda_suffix (const char *suffix)
{
  return g_str_has_prefix (suffix, "b__") ||
         (g_str_has_prefix (suffix, "m__") && !g_str_has_prefix (suffix, "m__Finally"));
}

/* Roslyn counts a method's lambdas in decimal. mcs counts those of a type, in hexadecimal. */
static guint
read_lambda_number (const char *suffix)
{
  return g_ascii_strtoull (strrchr (suffix, '_') + 1, NULL, *suffix == 'b' ? 10 : 16) + 1;
}

/* For a lambda of mcs in a closure or a state machine, whose @type_suffix has a number too. */
static char *
label_inner_lambda (const char *type_suffix, const char *suffix)
{
  static const char *const kinds[] = { "c__AnonStorey", "c__Iterator", "c__async" };
  guint type_number = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    if (g_str_has_prefix (type_suffix, kinds[i]))
      type_number = g_ascii_strtoull (type_suffix + strlen (kinds[i]), NULL, 16);
  }
  return g_strdup_printf ("%u.%u", type_number + 1, read_lambda_number (suffix));
}

/* Compilers replace the dots in "Interface.Method" when they make a type's name of it. */
static gboolean
is_same_name (const char *wanted, const char *name)
{
  for (; *wanted != '\0'; wanted++, name++) {
    if (*wanted != *name && !(*name == '.' && (*wanted == '-' || *wanted == '_')))
      return FALSE;
  }
  return *name == '\0';
}

/* The source of a state machine names its type in an attribute, before any assembly's name. */
static gboolean
has_state_machine (const HwMetadata *metadata, guint32 method, guint32 machine)
{
  const char *name = hw_metadata_get_string (metadata, machine, HW_TYPE_NAME);
  const char *suffix = strrchr (name, '>');
  guint32 first =
      hw_metadata_find (metadata, HW_MD_CUSTOM_ATTRIBUTE, HW_CUSTOM_ATTRIBUTE_PARENT, method);

  for (guint32 row = first; suffix != NULL && row < first + MAX_ATTRIBUTES &&
                            hw_metadata_get (metadata, row, HW_CUSTOM_ATTRIBUTE_PARENT) == method;
       row++) {
    HwByteReader value =
        hw_byte_reader_seek (hw_metadata_get_blob (metadata, row, HW_CUSTOM_ATTRIBUTE_VALUE), 2);
    HwByteReader text = hw_byte_reader_take (&value, hw_byte_reader_read_compressed (&value));

    if (text.left >= strlen (suffix) &&
        hw_byte_reader_starts_with (hw_byte_reader_seek (text, text.left - strlen (suffix)), suffix,
                                    strlen (suffix)))
      return TRUE;
  }
  return FALSE;
}

static gboolean
refers_to (const HwAssembly *assembly, guint32 method, guint32 part)
{
  HwByteReader body =
      hw_pe_seek (&assembly->pe, hw_metadata_get (&assembly->metadata, method, HW_METHOD_RVA));
  guint first = hw_byte_reader_peek (body, 0, 1);
  HwByteReader code =
      (first & BODY_FORMAT_MASK) == BODY_TINY
          ? hw_byte_reader_slice (body, 1, first >> 2)
          : hw_byte_reader_slice (body, BODY_FAT_SIZE, hw_byte_reader_peek (body, 4, 4));

  for (gsize i = 0; i < code.left; i++) {
    if ((code.at[i] == OPCODE_CALL || code.at[i] == OPCODE_LDFTN_END) &&
        hw_byte_reader_peek (code, i + 1, 4) == part)
      return TRUE;
  }
  return FALSE;
}

/* Returns the first method of @type that is called @name, or 0. Sets @exact to the one that @part
 * belongs to, or to 0 if there are overloads and nothing tells them apart. */
static guint32
find_source (const HwAssembly *assembly, guint32 type, const char *name, guint32 part,
             guint32 *exact)
{
  const HwMetadata *metadata = &assembly->metadata;
  guint32 home = hw_metadata_find_run (metadata, HW_MD_TYPE_DEF, HW_TYPE_DEF_METHODS, part);
  guint32 start = hw_metadata_get (metadata, type, HW_TYPE_DEF_METHODS);
  guint32 end = hw_metadata_get_run_end (metadata, type, HW_TYPE_DEF_METHODS), first = 0;
  guint n_overloads = 0;

  for (guint32 method = start;
       method < MIN (end, start + MAX_SIBLINGS) && n_overloads < MAX_OVERLOADS; method++) {
    if (!is_same_name (name, hw_metadata_get_string (metadata, method, HW_METHOD_NAME)))
      continue;
    if (has_state_machine (metadata, method, home) || refers_to (assembly, method, part))
      return *exact = method;
    first = n_overloads++ == 0 ? method : first;
  }
  *exact = n_overloads == 1 ? first : 0;
  return first;
}

/* mcs names an async lambda's state machine for the method around the lambda. Returns the lambda
 * that @method is a part of in that way, or else @method. */
static guint32
find_async_lambda (const HwMetadata *metadata, guint32 method)
{
  guint32 machine = hw_metadata_find_run (metadata, HW_MD_TYPE_DEF, HW_TYPE_DEF_METHODS, method);
  guint32 outer, start, end;

  if (strstr (hw_metadata_get_string (metadata, machine, HW_TYPE_NAME), ">c__async") == NULL ||
      *hw_metadata_get_string (metadata, method, HW_METHOD_NAME) == '<')
    return method;

  outer = hw_type_get_outer (metadata, machine);
  start = hw_metadata_get (metadata, outer, HW_TYPE_DEF_METHODS);
  end = hw_metadata_get_run_end (metadata, outer, HW_TYPE_DEF_METHODS);
  for (guint32 owner = start; owner < MIN (end, start + MAX_SIBLINGS); owner++) {
    if (*hw_metadata_get_string (metadata, owner, HW_METHOD_NAME) == '<' &&
        has_state_machine (metadata, owner, machine))
      return owner;
  }
  return method;
}

/* Moves out of the types that the compiler made, taking the source's name from them if the method's
 * own name does not have it. */
static void
leave_made_up_types (HwMethodOrigin *self, const HwAssembly *assembly, guint32 method)
{
  const char *suffix = "";
  g_autofree char *own_source = unwrap (self->name, &suffix);
  gboolean is_lambda = own_source != NULL && is_lambda_suffix (suffix);
  g_autofree char *own_suffix = g_strdup (suffix);
  gboolean is_named = own_source != NULL && *own_source != '\0';
  guint32 type = self->type, outer, exact;

  for (guint i = 0;
       i < MAX_WRAPPINGS && (outer = hw_type_get_outer (&assembly->metadata, type)) != 0;
       i++, type = outer) {
    g_autofree char *source =
        unwrap (hw_metadata_get_string (&assembly->metadata, type, HW_TYPE_NAME), &suffix);

    if (source == NULL)
      break;
    /* mcs also names a closure's type for its method, but the type's constructor is no part of it.
     */
    if (is_named || *source == '\0' || (i == 0 && !is_lambda && strstr (suffix, "AnonStorey")))
      continue;
    is_named = TRUE;
    self->part = is_lambda ? HW_METHOD_LAMBDA : HW_METHOD_STATE_MACHINE;
    if (is_lambda)
      self->lambda = label_inner_lambda (suffix, own_suffix);
    else
      self->continues = TRUE;
    if (find_source (assembly, outer, source, method, &exact) != 0 && exact != 0)
      self->signer = exact;
    g_free (self->name);
    self->name = g_steal_pointer (&source);
  }
  if (is_named)
    self->type = type;
}

/* Takes one lambda or local function off the name. */
static gboolean
leave_inner_function (HwMethodOrigin *self)
{
  const char *suffix = "";
  g_autofree char *source = unwrap (self->name, &suffix);

  if (source == NULL || *source == '\0')
    return FALSE;
  if (g_str_has_prefix (suffix, "g__") && self->local_name == NULL) {
    self->local_name = g_strndup (suffix + 3, strcspn (suffix + 3, "|"));
    self->part = HW_METHOD_LOCAL_FUNCTION;
  } else if (is_lambda_suffix (suffix) && self->local_name == NULL) {
    self->part = HW_METHOD_LAMBDA;
    if (self->lambda == NULL)
      self->lambda = g_strdup_printf ("%u", read_lambda_number (suffix));
  } else {
    return FALSE;
  }
  g_free (self->name);
  self->name = g_steal_pointer (&source);
  return TRUE;
}

void
hw_method_origin_find (HwMethodOrigin *self, const HwAssembly *assembly, guint32 token)
{
  const HwMetadata *metadata = &assembly->metadata;
  guint32 method = find_async_lambda (metadata, token), exact;

  *self = (HwMethodOrigin){
    .type = hw_metadata_find_run (metadata, HW_MD_TYPE_DEF, HW_TYPE_DEF_METHODS, method),
    .name = g_strdup (hw_metadata_get_string (metadata, method, HW_METHOD_NAME)),
    .method = method,
    .signer = method,
  };
  /* The second is the entry point that waits for an async Main. */
  self->continues = method != token || strcmp (self->name, "<Main>") == 0;
  leave_made_up_types (self, assembly, method);
  while (leave_inner_function (self))
    continue;
  if (self->part == HW_METHOD_WHOLE)
    return;

  self->method = find_source (assembly, self->type, self->name, self->signer, &exact);
  if (self->part == HW_METHOD_STATE_MACHINE && self->signer != method)
    self->method = self->signer;
  else if (self->part != HW_METHOD_LOCAL_FUNCTION && exact != 0)
    self->signer = exact;

  /* Each overload has a first lambda, and it is not known whose this is. */
  if (self->lambda != NULL && self->method != 0 && exact == 0) {
    g_autofree char *label = self->lambda;

    self->lambda = g_strdup_printf ("%u.%s", HW_TOKEN_ROW (self->signer), label);
  }
}

void
hw_method_origin_clear (HwMethodOrigin *self)
{
  g_clear_pointer (&self->name, g_free);
  g_clear_pointer (&self->local_name, g_free);
  g_clear_pointer (&self->lambda, g_free);
}
