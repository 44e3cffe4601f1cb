/* Shortens function names. Brackets are only counted: a name that does not balance is left alone.
 */
#include "engine/query/hw-text.h"

#include <string.h>

#define OPERATOR "operator"
#define ANONYMOUS "(anonymous namespace)::"

/* GLib's two measure the whole text, and these run at each token of a name that may be huge. */
static gboolean
starts_with (const char *text, const char *start)
{
  return strncmp (text, start, strlen (start)) == 0;
}

static gboolean
ends_with (const GString *text, const char *end)
{
  return text->len >= strlen (end) && strcmp (text->str + text->len - strlen (end), end) == 0;
}

static gboolean
is_word (char c)
{
  return g_ascii_isalnum (c) || c == '_' || (guchar) c >= 0x80;
}

/* Returns the length of the token at @at, for those whose brackets are not brackets. */
static gsize
measure_token (const char *name, const char *at)
{
  if (at[0] == '-' && at[1] == '>')
    return 2;
  if (at[0] == 'o' && (at == name || !is_word (at[-1])) && starts_with (at, OPERATOR)) {
    const char *symbol = at + strlen (OPERATOR);

    if (starts_with (symbol, "()") || starts_with (symbol, "[]"))
      return strlen (OPERATOR) + 2;
    return strlen (OPERATOR) + strspn (symbol, "<>=-+*/%^&|!~,");
  }
  return 1;
}

/* Returns the end of the token or bracketed group at @at, or NULL if it is never closed. */
static const char *
skip (const char *name, const char *at)
{
  int depth = 0;

  do {
    if (*at == '\0')
      return NULL;
    depth += (*at == '<' || *at == '(' || *at == '[' || *at == '{') -
             (*at == '>' || *at == ')' || *at == ']' || *at == '}');
    at += measure_token (name, at);
  } while (depth > 0);
  return depth == 0 ? at : NULL;
}

static gboolean
is_balanced (const char *name)
{
  const char *at = name;

  while (at != NULL && *at != '\0')
    at = skip (name, at);
  return at != NULL;
}

static char *
drop_parameters (const char *name)
{
  GString *text = g_string_new (NULL);

  for (const char *at = name, *end; *at != '\0'; at = end) {
    end = skip (name, at);
    /* A name comes right before parameters, unlike in "worker (12)" or ANONYMOUS. */
    if (*at != '(' || at == name || strchr (" :", at[-1]) != NULL) {
      g_string_append_len (text, at, end - at);
      continue;
    }
    if (starts_with (end, " const"))
      end += strlen (" const");
    if (starts_with (end, " &"))
      end += strspn (end, " &");
  }
  return g_string_free (text, FALSE);
}

/* Of Rust's "<Type as Trait>", keeps "Type". */
static void
append_self_type (GString *text, const char *name, const char *open, const char *close)
{
  for (const char *at = open + 1, *end; at < close && !starts_with (at, " as "); at = end) {
    end = skip (name, at);
    if (*at != '<')
      g_string_append_len (text, at, end - at);
  }
}

static char *
drop_templates (const char *name)
{
  GString *text = g_string_new (NULL);

  for (const char *at = name, *end; *at != '\0'; at = end) {
    end = skip (name, at);
    if (*at == '<' && at == name && starts_with (end, "::"))
      append_self_type (text, name, at, end - 1);
    else if (*at != '<' || at == name || strchr (".+", at[-1]) != NULL) /* C#'s "Program.<Main>$" */
      g_string_append_len (text, at, end - at);
    else if (ends_with (text, "::")) /* Rust's "parse::<T>" */
      g_string_truncate (text, text->len - 2);
    else if (ends_with (text, " ")) /* "operator<< <T>" */
      g_string_truncate (text, text->len - 1);
  }
  return g_string_free (text, FALSE);
}

/* A dot parts C#'s names, but not those of "libc.so.6+0x10" or GCC's "parse.part.0". */
static gboolean
is_dotted (const char *name)
{
  const char *space = strchr (name, ' ');

  return g_ascii_isupper (name[0]) && strstr (name, "+0x") == NULL &&
         (space == NULL || space[1] == '(') && strstr (name, "::") == NULL;
}

/* Keeps the last @n_parts parts. One such as "{lambda#1}" says too little to count. */
static char *
keep_last_parts (const char *name, guint n_parts)
{
  const char *starts[2] = { name, name };
  gboolean dotted = is_dotted (name);
  gboolean in_closure = FALSE;

  for (const char *at = name; *at != '\0'; at = skip (name, at)) {
    const char *next = NULL;

    if (at[0] == ':' && at[1] == ':')
      next = at + 2;
    else if (dotted && at[0] == '.' && at > name && at[-1] != '.' &&
             (g_ascii_isupper (at[1]) || at[1] == '.' || at[1] == '<' ||
              starts_with (at, ".get_") || starts_with (at, ".set_")))
      next = at + 1;

    if (next == NULL || *next == '\0')
      continue;
    in_closure = in_closure || *next == '{';
    if (!in_closure) {
      starts[1] = starts_with (starts[0], ANONYMOUS) ? next : starts[0];
      starts[0] = next;
    }
  }
  return g_strdup (starts[n_parts - 1]);
}

char *
hw_text_shorten (const char *name, HwNameForm form)
{
  g_autofree char *plain = NULL;
  g_autofree char *simple = NULL;

  if (form == HW_NAME_FULL || !is_balanced (name))
    return g_strdup (name);

  plain = drop_parameters (name);
  if (form == HW_NAME_NO_PARAMETERS || !is_balanced (plain))
    return g_steal_pointer (&plain);

  simple = drop_templates (plain);
  if (*simple == '\0' || !is_balanced (simple))
    return g_steal_pointer (&plain);
  if (form == HW_NAME_NO_TEMPLATES)
    return g_steal_pointer (&simple);
  return keep_last_parts (simple, form == HW_NAME_NO_NAMESPACES ? 2 : 1);
}

char *
hw_text_fit (const char *name, guint max_chars)
{
  g_autofree char *text = NULL;

  if (max_chars == 0)
    return g_strdup ("");
  for (HwNameForm form = HW_NAME_FULL; form < HW_N_NAME_FORMS; form++) {
    g_free (text);
    text = hw_text_shorten (name, form);
    if (g_utf8_strlen (text, -1) <= max_chars)
      return g_steal_pointer (&text);
  }
  *g_utf8_offset_to_pointer (text, max_chars - 1) = '\0';
  return g_strconcat (text, "…", NULL);
}
