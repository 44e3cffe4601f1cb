#include "config.h"

#include "engine/symbols/managed/hw-assembly.h"

#include "engine/base/hw-error.h"
#include "engine/symbols/managed/hw-method-name.h"
#include "engine/symbols/managed/hw-method-origin.h"
#include "engine/symbols/managed/hw-type-name.h"

#include <glib/gi18n.h>

/* Offsets in the CLI header (ECMA-335 II.25.3.3). */
#define CLI_METADATA 8
#define CLI_ENTRY_POINT 20
#define CLI_NATIVE_HEADER 64

char *
hw_format_guid (const guint8 *bytes)
{
  static const guint8 order[HW_GUID_SIZE] = {
    3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15
  };
  guint8 ordered[HW_GUID_SIZE];

  for (guint i = 0; i < HW_GUID_SIZE; i++)
    ordered[i] = bytes[order[i]];
  return hw_format_hex (ordered, HW_GUID_SIZE);
}

static HwAssemblyTarget
get_target_of_core_library (const char *name)
{
  if (strcmp (name, "mscorlib") == 0)
    return HW_ASSEMBLY_FOR_FRAMEWORK;
  if (strcmp (name, "System.Runtime") == 0 || strcmp (name, "System.Private.CoreLib") == 0)
    return HW_ASSEMBLY_FOR_DOTNET;
  return HW_ASSEMBLY_FOR_ANY;
}

/* An assembly may refer to both core libraries, but takes System.Object from its own. */
static HwAssemblyTarget
find_target (const HwAssembly *self)
{
  const HwMetadata *metadata = &self->metadata;
  HwAssemblyTarget target = get_target_of_core_library (self->name);

  for (guint32 type = HW_TOKEN (HW_MD_TYPE_REF, 1);
       hw_metadata_has (metadata, HW_MD_TYPE_REF, type); type++) {
    guint32 scope = hw_metadata_get (metadata, type, HW_TYPE_REF_SCOPE);

    if (hw_type_is (metadata, type, "System", "Object") &&
        hw_metadata_has (metadata, HW_MD_ASSEMBLY_REF, scope))
      return get_target_of_core_library (
          hw_metadata_get_string (metadata, scope, HW_ASSEMBLY_REF_NAME));
  }
  for (guint32 other = HW_TOKEN (HW_MD_ASSEMBLY_REF, 1);
       target == HW_ASSEMBLY_FOR_ANY && hw_metadata_has (metadata, HW_MD_ASSEMBLY_REF, other);
       other++)
    target =
        get_target_of_core_library (hw_metadata_get_string (metadata, other, HW_ASSEMBLY_REF_NAME));
  return target;
}

static gboolean
fail (GError **error, HwError code, const char *cause)
{
  g_set_error_literal (error, HW_ERROR, code, cause);
  return FALSE;
}

static gboolean
read_headers (HwAssembly *self, GError **error)
{
  HwMetadata *metadata = &self->metadata;
  HwByteReader mvid;

  if (!hw_pe_init (&self->pe, (HwByteReader){ self->image->data, self->image->size }))
    return fail (error, HW_ERROR_UNKNOWN_FORMAT, _ ("It is not a .NET assembly"));
  if (!self->pe.has_cli_header)
    return fail (error, HW_ERROR_UNKNOWN_FORMAT,
                 _ ("It is native code for Windows, not a .NET assembly"));
  if (!hw_metadata_init (metadata,
                         hw_pe_get_directory (&self->pe, self->pe.cli_header, CLI_METADATA)))
    return fail (error, HW_ERROR_DAMAGED, _ ("Its metadata is damaged or cut short"));
  if (hw_metadata_count (metadata, HW_MD_METHOD_PTR) > 0 ||
      hw_metadata_count (metadata, HW_MD_PARAM_PTR) > 0)
    return fail (error, HW_ERROR_UNSUPPORTED,
                 _ ("Its metadata is in the form for Edit and Continue"));

  mvid = hw_metadata_get_guid (metadata, HW_TOKEN (HW_MD_MODULE, 1), HW_MODULE_MVID);
  if (mvid.failed)
    return fail (error, HW_ERROR_DAMAGED, _ ("Its metadata is damaged or cut short"));

  self->mvid = hw_format_guid (mvid.at);
  self->name =
      g_strdup (hw_metadata_get_string (metadata, HW_TOKEN (HW_MD_ASSEMBLY, 1), HW_ASSEMBLY_NAME));
  self->entry_point = hw_byte_reader_peek (self->pe.cli_header, CLI_ENTRY_POINT, 4);
  self->is_ready_to_run = hw_byte_reader_starts_with (
      hw_pe_get_directory (&self->pe, self->pe.cli_header, CLI_NATIVE_HEADER), "RTR\0", 4);
  self->target = find_target (self);
  return TRUE;
}

HwAssembly *
hw_assembly_new (HwImage *image, GError **error)
{
  g_autoptr (HwAssembly) self = NULL;
  gboolean is_read;

  if (image == NULL)
    return NULL;
  self = g_new0 (HwAssembly, 1);
  self->image = image;

  hw_image_guard_begin ();
  is_read = read_headers (self, error);
  hw_image_guard_end ();
  return is_read ? g_steal_pointer (&self) : NULL;
}

HwAssembly *
hw_assembly_open (const char *path, int fd, GError **error)
{
  g_autoptr (GError) cause = NULL;
  HwAssembly *self = hw_assembly_new (hw_image_open (path, fd, &cause), &cause);

  if (self == NULL)
    g_set_error (error, cause->domain, cause->code,
                 _ ("Cannot read the assembly “%s”. %s. Check the path, or build it again."), path,
                 cause->message);
  return self;
}

void
hw_assembly_free (HwAssembly *self)
{
  hw_image_free (self->image);
  g_free (self->name);
  g_free (self->mvid);
  g_free (self);
}

guint32
hw_assembly_next_method (const HwAssembly *self, guint32 token)
{
  guint32 next = HW_TOKEN (HW_MD_METHOD_DEF, HW_TOKEN_ROW (token)) + 1;

  hw_image_guard_begin ();
  while (hw_metadata_has (&self->metadata, HW_MD_METHOD_DEF, next) &&
         hw_metadata_get (&self->metadata, next, HW_METHOD_RVA) == 0)
    next++;
  hw_image_guard_end ();
  return hw_metadata_has (&self->metadata, HW_MD_METHOD_DEF, next) ? next : 0;
}

/* Ends a guarded read of @token. */
static gboolean
finish_naming (const HwAssembly *self, guint32 token, gboolean is_named, GError **error)
{
  if (hw_image_guard_end () && is_named)
    return TRUE;

  g_set_error (error, HW_ERROR, HW_ERROR_DAMAGED,
               _ ("Token 0x%08x is missing or damaged in the assembly “%s”. Build it again."),
               token, self->image->path != NULL ? self->image->path : self->name);
  return FALSE;
}

gboolean
hw_assembly_name_method (const HwAssembly *self, guint32 token, HwMethodName *method,
                         GError **error)
{
  *method = (HwMethodName){ 0 };
  hw_image_guard_begin ();
  if (finish_naming (self, token, hw_method_name_spell (self, token, method), error))
    return TRUE;

  hw_method_name_clear (method);
  return FALSE;
}

void
hw_method_name_clear (HwMethodName *method)
{
  g_clear_pointer (&method->name, g_free);
  g_clear_pointer (&method->signature, g_free);
  g_clear_pointer (&method->parameters, g_free);
  g_clear_pointer (&method->lambda, g_free);
}

gboolean
hw_assembly_method_continues (const HwAssembly *self, guint32 token)
{
  g_auto (HwMethodOrigin) origin = { 0 };

  hw_image_guard_begin ();
  if (hw_metadata_has (&self->metadata, HW_MD_METHOD_DEF, token))
    hw_method_origin_find (&origin, self, token);
  return hw_image_guard_end () && origin.continues;
}

char *
hw_assembly_name_instance (const HwAssembly *self, guint32 token, const char *const *arguments)
{
  char *text;

  hw_image_guard_begin ();
  text = hw_method_instance_spell (self, token, arguments);
  if (!hw_image_guard_end ())
    *text = '\0';
  return text;
}

char *
hw_assembly_name_type (const HwAssembly *self, guint32 token, const char *const *arguments,
                       GError **error)
{
  GString *text = g_string_new (NULL);
  gboolean is_named;

  hw_image_guard_begin ();
  is_named = hw_type_append_name (&self->metadata, token, arguments, TRUE, text);
  return g_string_free (text, !finish_naming (self, token, is_named, error));
}
