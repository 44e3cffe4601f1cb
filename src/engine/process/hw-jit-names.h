/* Makes frames of the names in a perf map or a jitdump. Those of Java and V8 are known by their
 * forms, and get their languages' kinds. Only for the builder's thread. */
#pragma once

#include "engine/model/hw-builder.h"

/* Its strings are borrowed. */
typedef struct {
  const char *name;
  const char *file; /* may be NULL */
  guint32 line;
} HwJitName;

gboolean hw_jit_name_is_java (const char *name);
/* With @is_among_java, what is no method is one of the virtual machine's stubs. */
guint32 hw_jit_name_intern_frame (const HwJitName *self, HwBuilder *builder,
                                  gboolean is_among_java);
