#include "engine/symbols/managed/hw-generated.h"

#include "engine/symbols/managed/hw-type-name.h"

#define MAX_ATTRIBUTES 64

#define OPCODE_NOP 0x00
#define OPCODE_LDARG_0 0x02
#define OPCODE_CALL 0x28
#define OPCODE_RET 0x2a
#define TINY_HEADER(size) ((size) << 2 | 2)

static guint32
find_type (const HwMetadata *metadata, guint32 member)
{
  if (HW_TOKEN_TABLE (member) == HW_MD_MEMBER_REF)
    return hw_metadata_get (metadata, member, HW_MEMBER_REF_PARENT);
  return hw_metadata_find_run (metadata, HW_MD_TYPE_DEF, HW_TYPE_DEF_METHODS, member);
}

static gboolean
is_marked (const HwMetadata *metadata, guint32 token)
{
  guint32 first =
      hw_metadata_find (metadata, HW_MD_CUSTOM_ATTRIBUTE, HW_CUSTOM_ATTRIBUTE_PARENT, token);

  for (guint32 row = first; first != 0 && row < first + MAX_ATTRIBUTES &&
                            hw_metadata_get (metadata, row, HW_CUSTOM_ATTRIBUTE_PARENT) == token;
       row++) {
    guint32 type = find_type (metadata, hw_metadata_get (metadata, row, HW_CUSTOM_ATTRIBUTE_TYPE));

    if ((hw_metadata_has (metadata, HW_MD_TYPE_REF, type) ||
         hw_metadata_has (metadata, HW_MD_TYPE_DEF, type)) &&
        hw_type_is (metadata, type, "System.Runtime.CompilerServices",
                    "CompilerGeneratedAttribute"))
      return TRUE;
  }
  return FALSE;
}

/* The class of top-level statements is marked, but the programmer can add to it. */
static gboolean
is_generated_type (const HwMetadata *metadata, guint32 type)
{
  for (guint i = 0; i < HW_MAX_TYPE_NESTING && type != 0; i++) {
    if (is_marked (metadata, type) && !hw_type_is (metadata, type, "", "Program"))
      return TRUE;
    type = hw_type_get_outer (metadata, type);
  }
  return FALSE;
}

/* Whether it only calls its base type's, as the one does that a class without any is given. */
static gboolean
is_empty_constructor (const HwAssembly *assembly, guint32 method)
{
  const HwMetadata *metadata = &assembly->metadata;
  HwByteReader body = hw_pe_seek (&assembly->pe, hw_metadata_get (metadata, method, HW_METHOD_RVA));
  guint n_nops = hw_byte_reader_peek (body, 7, 1) == OPCODE_NOP;
  guint n_parameters =
      hw_byte_reader_peek (hw_metadata_get_blob (metadata, method, HW_METHOD_SIGNATURE), 1, 1);

  return n_parameters == 0 && hw_byte_reader_peek (body, 0, 1) == TINY_HEADER (7 + n_nops) &&
         hw_byte_reader_peek (body, 1, 1) == OPCODE_LDARG_0 &&
         hw_byte_reader_peek (body, 2, 1) == OPCODE_CALL &&
         hw_byte_reader_peek (body, 7 + n_nops, 1) == OPCODE_RET;
}

/* Roslyn and mcs call these "<Source>" and a suffix. "<Main>$" holds top-level statements. */
static gboolean
is_written_function (const char *name)
{
  return strstr (name, ">b__") != NULL || strstr (name, ">g__") != NULL ||
         (strstr (name, ">m__") != NULL && strstr (name, ">m__Finally") == NULL) ||
         g_str_equal (name, "<Main>$");
}

static gboolean
is_written_accessor (const char *name)
{
  const char *last = strrchr (name, '.') != NULL ? strrchr (name, '.') + 1 : name;

  return (g_str_has_prefix (last, "get_") || g_str_has_prefix (last, "set_")) &&
         !g_str_equal (last, "get_EqualityContract");
}

static gboolean
is_generated (const HwAssembly *assembly, guint32 method)
{
  const HwMetadata *metadata = &assembly->metadata;
  const char *name = hw_metadata_get_string (metadata, method, HW_METHOD_NAME);
  guint32 type = find_type (metadata, method);
  const char *type_name = hw_metadata_get_string (metadata, type, HW_TYPE_NAME);

  if (name[0] == '<')
    return !is_written_function (name);
  /* State machines and closures are nested. That of an async lambda is not always marked. */
  if (type_name[0] == '<' && hw_type_get_outer (metadata, type) != 0)
    return !g_str_equal (name, "MoveNext");
  if (is_generated_type (metadata, type))
    return TRUE;
  if (is_marked (metadata, method))
    return !is_written_accessor (name);
  return g_str_equal (name, ".ctor") && is_empty_constructor (assembly, method);
}

gboolean
hw_method_is_generated (const HwAssembly *assembly, guint32 method)
{
  gboolean result;

  hw_image_guard_begin ();
  result = hw_metadata_has (&assembly->metadata, HW_MD_METHOD_DEF, method) &&
           is_generated (assembly, method);
  return hw_image_guard_end () && result;
}
