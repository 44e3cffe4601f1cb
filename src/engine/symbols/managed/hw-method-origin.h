/* Traces a method that Roslyn or mcs made up back to the one in the source. Any thread.
 *
 * Such a method, or the type around it, is named "<Source>" and a suffix for its kind. */
#pragma once

#include "engine/symbols/managed/hw-assembly.h"

typedef struct {
  HwMethodPart part;
  guint32 type;       /* the TypeDef in the source */
  char *name;         /* of the method there, as the metadata has it: "get_Count" */
  guint32 method;     /* that method, or the first of its overloads; 0 if it is a field's value */
  char *local_name;   /* of a local function, or NULL */
  guint32 signer;     /* the method whose signature describes this one best */
  char *lambda;       /* as in HwFunction, or NULL */
  gboolean continues; /* it only carries on a call that another method has begun */
} HwMethodOrigin;

/* @token is a MethodDef token that the assembly has. */
void hw_method_origin_find (HwMethodOrigin *self, const HwAssembly *assembly, guint32 token);
void hw_method_origin_clear (HwMethodOrigin *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwMethodOrigin, hw_method_origin_clear)
