/* Spells the types of an assembly as C# does. Any thread. */
#pragma once

#include "engine/symbols/managed/hw-metadata.h"

#define HW_MAX_TYPE_NESTING 32
#define HW_MAX_GENERIC_PARAMETERS 256

/* @type is a TypeDef or TypeRef token throughout. */

gboolean hw_type_is (const HwMetadata *metadata, guint32 type, const char *space, const char *name);
/* Returns the type that @type is declared in, or 0. */
guint32 hw_type_get_outer (const HwMetadata *metadata, guint32 type);

/* Appends the name of @type alone: "List" for "List`1". */
void hw_type_append_bare_name (const HwMetadata *metadata, guint32 type, GString *text);
/* Appends it with the types around it and its @arguments, or its parameters if those are NULL.
 * Returns FALSE if the metadata is damaged. */
gboolean hw_type_append_name (const HwMetadata *metadata, guint32 type,
                              const char *const *arguments, gboolean with_namespace, GString *text);

/* Returns the name of a type parameter of @owner, a TypeDef or MethodDef; or NULL. */
const char *hw_get_generic_parameter (const HwMetadata *metadata, guint32 owner, guint32 number);
