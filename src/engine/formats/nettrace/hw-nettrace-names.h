/* Spells the names in a .NET trace as C# does, and as a recording has them. The trace has only the
 * runtime's own spelling, and the assemblies may be on another machine. Any thread. */
#pragma once

#include <glib.h>

/* Owns its strings. */
typedef struct {
  char *name;       /* "Shop.Cart<T>.Add" */
  char *result;     /* "bool" */
  char *parameters; /* "(List<T>, ref int)" */
  /* The compiler's number for a lambda, a local function or a state machine, or else NULL. */
  char *number;
  gboolean is_state_machine; /* the body of a member that is async or an iterator */
} HwNettraceName;

/* From "Shop.Cart`1[System.__Canon]", "Add" and "instance bool  (class List`1<!0>,int32&)". */
void hw_nettrace_name_init (HwNettraceName *self, const char *type, const char *method,
                            const char *signature);
void hw_nettrace_name_clear (HwNettraceName *self);

/* Returns the new text "List<System.String>[]" for "List`1[System.String][]". */
char *hw_nettrace_spell_type (const char *type);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwNettraceName, hw_nettrace_name_clear)
