/* Shortens function names. Brackets are only counted: a name that does not balance is left alone.
 */
#include "engine/query/hw-text.h"

#include <string.h>

#define OPERATOR "operator"
#define ANONYMOUS "(anonymous namespace)::"
#define CALL "::operator()"
#define MAX_INSTANCE_CHARS 32
#define MAX_WORD_CHARS 8
#define FEWEST_CLASS_CHARS 3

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

/* Whether @at is the sign of a comparison or shift in a template's argument: "<(1)<(2)>". */
static gboolean
is_sign (const char *name, const char *at)
{
  const char *before = at > name && at[-1] == *at ? at - 1 : at;

  return before - name > 2 && before[-1] == ')' && before[-2] != '(' &&
         (*at == '<' || at[1] == '=');
}

/* Returns the end of the token or bracketed group at @at, or NULL if it is never closed. Angle
 * brackets are not counted inside others, where they may be signs. */
static const char *
skip (const char *name, const char *at)
{
  int depth = 0;
  int angles = 0;

  do {
    if (*at == '\0')
      return NULL;
    depth += (*at == '(' || *at == '[' || *at == '{') - (*at == ')' || *at == ']' || *at == '}');
    if (depth == 0 && (*at == '<' || *at == '>') && (angles == 0 || !is_sign (name, at)))
      angles += *at == '<' ? 1 : -1;
    at += measure_token (name, at);
  } while (depth > 0 || (depth == 0 && angles > 0));
  return depth == 0 && angles == 0 ? at : NULL;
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

/* Whether the group from @at to @end holds a C# method's type arguments: "(T = System.Int32)". */
static gboolean
is_instance (const char *name, const char *at, const char *end)
{
  return *at == '(' && at > name && at[-1] == ' ' && g_strstr_len (at, end - at, " = ") != NULL;
}

/* They tell instances apart, but may be many times as long as the name. */
static void
append_instance (GString *text, const char *at, const char *end)
{
  gboolean is_long = g_utf8_strlen (at, end - at) > MAX_INSTANCE_CHARS + 2;

  g_string_append_len (text, at,
                       (is_long ? g_utf8_offset_to_pointer (at, MAX_INSTANCE_CHARS) : end) - at);
  g_string_append (text, is_long ? "…)" : "");
}

static char *
drop_templates (const char *name)
{
  GString *text = g_string_new (NULL);

  for (const char *at = name, *end; *at != '\0'; at = end) {
    end = skip (name, at);
    if (*at == '<' && at == name && starts_with (end, "::"))
      append_self_type (text, name, at, end - 1);
    else if (is_instance (name, at, end))
      append_instance (text, at, end);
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
         (space == NULL || space[1] == '(' || memchr (name, '.', space - name) != NULL) &&
         strstr (name, "::") == NULL;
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
              starts_with (at, ".get_") || starts_with (at, ".set_") ||
              starts_with (at, ".static ") || starts_with (at, "." OPERATOR)))
      next = at + 1;

    if (next == NULL || *next == '\0')
      continue;
    in_closure = in_closure || *next == '{' || starts_with (next, "$_");
    if (!in_closure) {
      starts[1] = starts_with (starts[0], ANONYMOUS) ? next : starts[0];
      starts[0] = next;
    }
  }
  /* Every lambda has that function. */
  if (in_closure && g_str_has_suffix (starts[0], CALL))
    return g_strndup (starts[n_parts - 1], strlen (starts[n_parts - 1]) - strlen (CALL));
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

gboolean
hw_text_needs_class (const char *bare)
{
  const char *at = bare;

  if (starts_with (bare, OPERATOR) && !is_word (bare[strlen (OPERATOR)]))
    return TRUE;
  while (g_ascii_isalpha (*at))
    at++;
  return *at == '\0' && at - bare <= MAX_WORD_CHARS;
}

/* Returns the start of the class and then @bare, or NULL if too little of the class would fit. */
static char *
fit_class (const char *name, const char *bare, guint max_chars)
{
  g_autofree char *whole = hw_text_shorten (name, HW_NAME_NO_NAMESPACES);
  glong n_chars = (glong) max_chars - g_utf8_strlen (bare, -1) - 1;

  if (n_chars < FEWEST_CLASS_CHARS || !hw_text_needs_class (bare))
    return NULL;
  *g_utf8_offset_to_pointer (whole, n_chars) = '\0';
  return g_strconcat (whole, "…", bare, NULL);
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
    if (g_utf8_strlen (text, -1) <= max_chars) {
      char *with_class = form == HW_NAME_BARE ? fit_class (name, text, max_chars) : NULL;

      return with_class != NULL ? with_class : g_steal_pointer (&text);
    }
  }
  *g_utf8_offset_to_pointer (text, max_chars - 1) = '\0';
  return g_strconcat (text, "…", NULL);
}
