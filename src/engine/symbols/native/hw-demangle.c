#include "engine/symbols/native/hw-demangle.h"

#include <setjmp.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

/* libiberty's own limit on recursion refuses C++ symbols past 1,024 bytes, which templates often
 * exceed. Its use of the stack grows with the symbol, so this limit takes that one's place. */
#define MAX_SYMBOL_LENGTH 4096
/* A short symbol can refer to its own parts in a way that doubles the name again and again. */
#define MAX_NAME_LENGTH 32768

typedef int (*Demangler) (const char *, int, demangle_callbackref, void *);

typedef struct {
  GString *text;
  jmp_buf too_long;
} Output;

static gboolean
is_number (const char *text)
{
  return *text != '\0' && text[strspn (text, "0123456789")] == '\0';
}

static gboolean
is_clone_suffix (const char *word)
{
  static const char *const words[] = {
    "cold",   "part",       "isra",        "constprop", "lto_priv", "llvm",
    "__uniq", "localalias", "specialized", "__part",    "clone",    NULL,
  };

  return g_strv_contains (words, word);
}

char *
hw_symbol_get_stem (const char *symbol)
{
  g_autofree char *rest = NULL;
  gsize length;
  char *dot;

  /* glibc's name for calls from inside itself. */
  if (g_str_has_prefix (symbol, "__GI_"))
    symbol += strlen ("__GI_");
  length = *symbol != '\0' ? 1 + strcspn (symbol + 1, "@") : 0;
  rest = g_strndup (symbol, length);

  /* A bare number goes only if no other dot is left, since Go's names have both. */
  while ((dot = strrchr (rest, '.')) != NULL && dot != rest) {
    gboolean is_clone = is_clone_suffix (dot + 1);

    if (!is_clone && !is_number (dot + 1))
      break;
    *dot = '\0';
    if (is_clone || strchr (rest, '.') == NULL)
      length = dot - rest;
  }
  return g_strndup (symbol, length);
}

static void
append (const char *text, size_t length, void *data)
{
  Output *output = data;

  g_string_append_len (output->text, text, (gssize) length);
  if (output->text->len > MAX_NAME_LENGTH)
    longjmp (output->too_long, 1);
}

static gboolean
try_demangler (Demangler demangler, const char *stem, int options, GString *text)
{
  Output output = { g_string_truncate (text, 0) };

  if (setjmp (output.too_long) != 0)
    return FALSE;
  return demangler (stem, options, append, &output) != 0 && output.text->len > 0;
}

char *
hw_demangle (const char *stem)
{
  GString *text;

  if ((!g_str_has_prefix (stem, "_Z") && !g_str_has_prefix (stem, "_R")) ||
      strlen (stem) > MAX_SYMBOL_LENGTH)
    return g_strdup (stem);

  /* Rust first: its older symbols are valid C++ too. */
  text = g_string_new (NULL);
  if (!try_demangler (rust_demangle_callback, stem, DMGL_NO_OPTS, text) &&
      !try_demangler (cplus_demangle_v3_callback, stem,
                      DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP | DMGL_NO_RECURSE_LIMIT, text))
    g_string_assign (text, stem);
  return g_string_free (text, FALSE);
}

gboolean
hw_name_is_mangled (const char *name)
{
  return g_str_has_prefix (name, "_Z");
}
