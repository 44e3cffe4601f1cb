/* The warnings that say why a module lacks names, and that stop being true once it has them. Any
 * thread. */
#pragma once

#include <glib.h>

typedef enum {
  HW_SYMBOL_WARNING_MISSING,  /* about a module's path; the detail is the cause */
  HW_SYMBOL_WARNING_SPLIT,    /* about a module's name; the detail is that again */
  HW_SYMBOL_WARNING_DOWNLOAD, /* about nothing; the detail is the cause */
} HwSymbolWarning;

/* Returns new, translated text. */
char *hw_symbol_warning_new (HwSymbolWarning kind, const char *about, const char *detail);
/* Whether @text is such a warning, in English or in the user's language. */
gboolean hw_symbol_warning_matches (const char *text, HwSymbolWarning kind, const char *about);
