#include "engine/symbols/managed/hw-signature.h"

#include "engine/symbols/managed/hw-type-name.h"

#define MAX_DEPTH 32
#define MAX_TYPES 4096 /* a TypeSpec can use others many times over */
#define MAX_LENGTH 16384
#define MAX_RANK 32

#define CONVENTION_MASK 0x0f
#define CONVENTION_VARARG 0x05
#define CONVENTION_GENERIC 0x10
#define PARAM_IN 0x01
#define PARAM_OUT 0x02

enum {
  TYPE_POINTER = 0x0f,
  TYPE_BY_REF = 0x10,
  TYPE_VALUE = 0x11,
  TYPE_CLASS = 0x12,
  TYPE_TYPE_PARAMETER = 0x13,
  TYPE_ARRAY = 0x14,
  TYPE_GENERIC_INSTANCE = 0x15,
  TYPE_FUNCTION_POINTER = 0x1b,
  TYPE_VECTOR = 0x1d,
  TYPE_METHOD_PARAMETER = 0x1e,
  TYPE_REQUIRED_MODIFIER = 0x1f,
  TYPE_OPTIONAL_MODIFIER = 0x20,
  TYPE_SENTINEL = 0x41,
};

static const char *const keywords[] = {
  [0x01] = "void",   [0x02] = "bool",   [0x03] = "char",           [0x04] = "sbyte",
  [0x05] = "byte",   [0x06] = "short",  [0x07] = "ushort",         [0x08] = "int",
  [0x09] = "uint",   [0x0a] = "long",   [0x0b] = "ulong",          [0x0c] = "float",
  [0x0d] = "double", [0x0e] = "string", [0x16] = "TypedReference", [0x18] = "nint",
  [0x19] = "nuint",  [0x1c] = "object",
};

typedef struct {
  const HwMetadata *metadata;
  guint32 type;
  guint32 method;
  guint depth;
  guint n_types;
} Decoder;

/* The functions below call each other, within MAX_DEPTH and MAX_TYPES. */

static gboolean decode_type (Decoder *self, HwByteReader *blob, GString *text);

static guint32
read_type_token (HwByteReader *blob)
{
  static const guint8 tables[] = { HW_MD_TYPE_DEF, HW_MD_TYPE_REF, HW_MD_TYPE_SPEC, HW_MD_MODULE };
  guint32 coded = hw_byte_reader_read_compressed (blob);

  return HW_TOKEN (tables[coded & 3], HW_TOKEN_ROW (coded >> 2));
}

/* Returns the code that follows them, without reading it. */
static guint
skip_modifiers (HwByteReader *blob)
{
  for (;;) {
    guint code = hw_byte_reader_peek (*blob, 0, 1);

    if (code != TYPE_REQUIRED_MODIFIER && code != TYPE_OPTIONAL_MODIFIER && code != TYPE_SENTINEL)
      return code;
    hw_byte_reader_take (blob, 1);
    if (code != TYPE_SENTINEL)
      read_type_token (blob);
  }
}

static gboolean
decode_named (Decoder *self, HwByteReader *blob, GString *text)
{
  guint32 type = read_type_token (blob);
  HwByteReader spec;

  if (hw_metadata_has (self->metadata, HW_MD_TYPE_SPEC, type)) {
    spec = hw_metadata_get_blob (self->metadata, type, HW_TYPE_SPEC_SIGNATURE);
    return decode_type (self, &spec, text);
  }
  if (!hw_type_is (self->metadata, type, "System", "Decimal"))
    return hw_type_append_name (self->metadata, type, NULL, FALSE, text);
  g_string_append (text, "decimal");
  return TRUE;
}

/* Returns @count types, or NULL. */
static GStrv
decode_list (Decoder *self, HwByteReader *blob, guint32 count)
{
  g_auto (GStrv) types = NULL;
  gsize length = 0;

  if (count > HW_MAX_GENERIC_PARAMETERS)
    return NULL;
  types = g_new0 (char *, count + 1);
  for (guint32 i = 0; i < count; i++) {
    GString *text = g_string_new (NULL);
    gboolean is_decoded = decode_type (self, blob, text);

    length += text->len;
    types[i] = g_string_free (text, FALSE);
    if (!is_decoded || length > MAX_LENGTH)
      return NULL;
  }
  return g_steal_pointer (&types);
}

static gboolean
is_tuple (const HwMetadata *metadata, guint32 type, guint32 count)
{
  char name[] = "ValueTuple`N";

  /* One of eight holds the rest of a longer tuple. */
  name[sizeof name - 2] = (char) ('0' + count % 10);
  return count >= 2 && count <= 7 && hw_type_is (metadata, type, "System", name);
}

static gboolean
decode_instance (Decoder *self, HwByteReader *blob, GString *text)
{
  g_auto (GStrv) arguments = NULL;
  g_autofree char *joined = NULL;
  guint32 type, count;

  hw_byte_reader_take (blob, 1); /* class or value type */
  type = read_type_token (blob);
  count = hw_byte_reader_read_compressed (blob);
  if ((arguments = decode_list (self, blob, count)) == NULL)
    return FALSE;

  joined = g_strjoinv (", ", arguments);
  if (hw_type_is (self->metadata, type, "System", "Nullable`1"))
    g_string_append_printf (text, "%s?", joined);
  else if (is_tuple (self->metadata, type, count))
    g_string_append_printf (text, "(%s)", joined);
  else
    return hw_type_append_name (self->metadata, type, (const char *const *) arguments, FALSE, text);
  return TRUE;
}

static gboolean
decode_function_pointer (Decoder *self, HwByteReader *blob, GString *text)
{
  guint convention = hw_byte_reader_read (blob, 1);
  g_auto (GStrv) types = decode_list (self, blob, hw_byte_reader_read_compressed (blob) + 1);

  if (types == NULL)
    return FALSE;
  g_string_append (text,
                   (convention & CONVENTION_MASK) != 0 ? "delegate* unmanaged<" : "delegate*<");
  for (char **parameter = types + 1; *parameter != NULL; parameter++)
    g_string_append_printf (text, "%s, ", *parameter);
  g_string_append_printf (text, "%s>", types[0]);
  return TRUE;
}

/* Returns the rank. */
static guint32
read_array_shape (HwByteReader *blob)
{
  guint32 rank = hw_byte_reader_read_compressed (blob);

  /* Sizes, then lower bounds; C# shows neither. */
  for (guint list = 0; list < 2; list++) {
    for (guint32 left = hw_byte_reader_read_compressed (blob); left > 0 && !blob->failed; left--)
      hw_byte_reader_read_compressed (blob);
  }
  return rank;
}

static gboolean
decode_array (Decoder *self, HwByteReader *blob, gboolean has_shape, GString *text)
{
  g_autoptr (GString) brackets = g_string_new ("[");
  gsize start = text->len, place;
  guint32 rank;

  if (!decode_type (self, blob, text) ||
      (rank = has_shape ? read_array_shape (blob) : 1) > MAX_RANK)
    return FALSE;
  for (guint32 i = 1; i < rank; i++)
    g_string_append_c (brackets, ',');
  g_string_append_c (brackets, ']');

  /* C# writes the outermost array's brackets first. */
  for (place = text->len; place > start && strchr ("[,]", text->str[place - 1]) != NULL;)
    place--;
  g_string_insert (text, (gssize) place, brackets->str);
  return TRUE;
}

static gboolean
decode_parameter_of (Decoder *self, guint32 owner, HwByteReader *blob, GString *text)
{
  const char *name =
      hw_get_generic_parameter (self->metadata, owner, hw_byte_reader_read_compressed (blob));

  g_string_append (text, name != NULL ? name : "");
  return name != NULL;
}

static gboolean
decode_element (Decoder *self, guint code, HwByteReader *blob, GString *text)
{
  switch (code) {
  case TYPE_POINTER:
    return decode_type (self, blob, text) && g_string_append_c (text, '*') != NULL;
  case TYPE_BY_REF:
    return decode_type (self, blob, g_string_append (text, "ref "));
  case TYPE_VALUE:
  case TYPE_CLASS:
    return decode_named (self, blob, text);
  case TYPE_TYPE_PARAMETER:
    return decode_parameter_of (self, self->type, blob, text);
  case TYPE_METHOD_PARAMETER:
    return decode_parameter_of (self, self->method, blob, text);
  case TYPE_ARRAY:
  case TYPE_VECTOR:
    return decode_array (self, blob, code == TYPE_ARRAY, text);
  case TYPE_GENERIC_INSTANCE:
    return decode_instance (self, blob, text);
  case TYPE_FUNCTION_POINTER:
    return decode_function_pointer (self, blob, text);
  default:
    if (code >= G_N_ELEMENTS (keywords) || keywords[code] == NULL)
      return FALSE;
    g_string_append (text, keywords[code]);
    return TRUE;
  }
}

static gboolean
decode_type (Decoder *self, HwByteReader *blob, GString *text)
{
  gboolean is_decoded;

  if (self->depth == MAX_DEPTH || self->n_types++ >= MAX_TYPES)
    return FALSE;
  skip_modifiers (blob);
  self->depth++;
  is_decoded = decode_element (self, hw_byte_reader_read (blob, 1), blob, text);
  self->depth--;
  return is_decoded && !blob->failed && text->len <= MAX_LENGTH;
}

/* @row is the parameter's in the Param table, or 0. */
static gboolean
decode_parameter (Decoder *self, HwByteReader *blob, guint32 row, GString *text)
{
  guint direction = hw_metadata_get (self->metadata, row, HW_PARAM_FLAGS) & (PARAM_IN | PARAM_OUT);

  if (skip_modifiers (blob) == TYPE_BY_REF && (direction == PARAM_IN || direction == PARAM_OUT)) {
    hw_byte_reader_take (blob, 1);
    g_string_append (text, direction == PARAM_IN ? "in " : "out ");
  }
  return decode_type (self, blob, text);
}

gboolean
hw_signature_decode (HwSignature *self, const HwMetadata *metadata, guint32 method)
{
  Decoder decoder = {
    .metadata = metadata,
    .type = hw_metadata_find_run (metadata, HW_MD_TYPE_DEF, HW_TYPE_DEF_METHODS, method),
    .method = method,
  };
  HwByteReader blob = hw_metadata_get_blob (metadata, method, HW_METHOD_SIGNATURE);
  guint32 row = hw_metadata_get (metadata, method, HW_METHOD_PARAMS);
  guint32 end = hw_metadata_get_run_end (metadata, method, HW_METHOD_PARAMS);
  guint convention = hw_byte_reader_read (&blob, 1);

  if ((convention & CONVENTION_GENERIC) != 0)
    hw_byte_reader_read_compressed (&blob);
  self->n_parameters = hw_byte_reader_read_compressed (&blob);
  self->result = g_string_new (NULL);
  self->parameters = g_string_new (NULL);
  self->types = g_string_new (NULL);
  if (!decode_type (&decoder, &blob, self->result))
    return FALSE;

  for (guint number = 1; number <= self->n_parameters; number++) {
    gsize start = self->parameters->len;
    const char *name;
    gboolean has_row;

    /* A parameter need not have a row, and the result may have one, numbered 0. */
    while (row < end && hw_metadata_get (metadata, row, HW_PARAM_SEQUENCE) < number)
      row++;
    has_row = row < end && hw_metadata_get (metadata, row, HW_PARAM_SEQUENCE) == number;
    g_string_append (self->parameters, number > 1 ? ", " : "");
    if (!decode_parameter (&decoder, &blob, has_row ? row : 0, self->parameters))
      return FALSE;
    g_string_append (self->types, self->parameters->str + start);
    name = hw_metadata_get_string (metadata, has_row ? row : 0, HW_PARAM_NAME);
    if (*name != '\0')
      g_string_append_printf (self->parameters, " %s", name);
  }
  if ((convention & CONVENTION_MASK) == CONVENTION_VARARG) {
    const char *rest = self->n_parameters > 0 ? ", __arglist" : "__arglist";

    g_string_append (self->parameters, rest);
    g_string_append (self->types, rest);
  }
  return TRUE;
}

void
hw_signature_clear (HwSignature *self)
{
  if (self->result != NULL) {
    g_string_free (g_steal_pointer (&self->result), TRUE);
    g_string_free (g_steal_pointer (&self->parameters), TRUE);
    g_string_free (g_steal_pointer (&self->types), TRUE);
  }
}
