/* Decodes a method's signature (ECMA-335 II.23.2) into C#. Any thread. */
#pragma once

#include "engine/symbols/managed/hw-metadata.h"

typedef struct {
  GString *result;     /* "ref int" */
  GString *parameters; /* "List<T> items, out int count" */
  GString *types;      /* "List<T>, out int" */
  guint n_parameters;
} HwSignature;

/* @method is a MethodDef token. Returns FALSE if the signature is damaged, nests more than 32 deep
 * or spells out to more than 16 KB. Clear @self either way. */
gboolean hw_signature_decode (HwSignature *self, const HwMetadata *metadata, guint32 method);
void hw_signature_clear (HwSignature *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwSignature, hw_signature_clear)
