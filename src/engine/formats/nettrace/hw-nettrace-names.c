#include "engine/formats/nettrace/hw-nettrace-names.h"

#include <string.h>

/* A name past one of these stays as the runtime spelt it. */
#define MAX_LENGTH 4096
#define MAX_NESTING 32
#define MAX_ARITY 32

/* The runtime leaves "native" out of the names of the pointer-sized integers. */
static const char *const keywords[][2] = {
  { "unsigned int8", "byte" },
  { "unsigned int16", "ushort" },
  { "unsigned int32", "uint" },
  { "unsigned int64", "ulong" },
  { "unsigned int", "nuint" },
  { "int8", "sbyte" },
  { "int16", "short" },
  { "int32", "int" },
  { "int64", "long" },
  { "int", "nint" },
  { "float32", "float" },
  { "float64", "double" },
  { "wchar", "char" },
  { "System.String", "string" },
  { "System.Object", "object" },
  { "System.Decimal", "decimal" },
  { "value class", "" },
  { "class", "" },
  { "instance", "" },
  { "generic", "" },
};

#define WORD_ENDS " ,<>[]()&*`"

/* Returns the end of the word at @at. */
static const char *
append_word (GString *text, const char *at)
{
  const char *end = at + strcspn (at, WORD_ENDS);

  for (gsize i = 0; i < G_N_ELEMENTS (keywords); i++) {
    gsize length = strlen (keywords[i][0]);

    if (strncmp (at, keywords[i][0], length) == 0 && strchr (WORD_ENDS, at[length]) != NULL) {
      g_string_append (text, keywords[i][1]);
      return at + length;
    }
  }
  /* Type parameters have only their places: !0 is the type's first, and !!0 the method's. */
  if (*at == '!') {
    guint64 place = g_ascii_strtoull (at + strspn (at, "!"), NULL, 10);

    g_string_append_c (text, at[1] == '!' ? 'U' : 'T');
    if (place > 0)
      g_string_append_printf (text, "%u", (guint) place + 1);
    return end;
  }
  for (const char *dot; (dot = memchr (at, '.', end - at)) != NULL;)
    at = dot + 1;
  g_string_append_len (text, at, end - at);
  return end;
}

/* Spells a list of types from a signature, without their namespaces. */
static char *
spell_signature (const char *at)
{
  GString *text = g_string_new (NULL);
  gsize item = 0;
  int depth = 0;

  while (*at != '\0') {
    if (strchr (WORD_ENDS, *at) == NULL) {
      if (text->len > 0 && g_ascii_isalnum (text->str[text->len - 1]))
        g_string_append_c (text, ' ');
      at = append_word (text, at);
      continue;
    }
    depth += (*at == '<' || *at == '[') - (*at == '>' || *at == ']');
    if (*at == '`')
      at += strspn (at + 1, "0123456789");
    else if (*at == '&')
      g_string_insert (text, (gssize) item, "ref ");
    else if (*at == ',' && at[1] != ',' && at[1] != ']')
      g_string_append (text, ", ");
    else if (*at != ' ')
      g_string_append_c (text, *at);
    if (depth == 0 && (*at == ',' || *at == '('))
      item = text->len;
    at++;
  }
  return g_string_free (text, FALSE);
}

/* Appends one level of a nested type, such as "List`1", with the arguments from @n_used on. If
 * there are no @arguments, its parameters are named by their places. */
static void
append_level (GString *text, const char *level, GPtrArray *arguments, guint *n_used,
              gboolean takes_all)
{
  const char *tick = strrchr (level, '`');
  guint64 arity = 0;

  if (tick == NULL || !g_ascii_string_to_unsigned (tick + 1, 10, 1, MAX_ARITY, &arity, NULL))
    tick = level + strlen (level);
  if (arguments != NULL)
    arity = MIN (takes_all ? G_MAXUINT : arity, arguments->len - *n_used);

  g_string_append_len (text, level, tick - level);
  for (guint i = 0; i < arity; i++, ++*n_used) {
    g_string_append (text, i == 0 ? "<" : ", ");
    if (arguments != NULL)
      g_string_append (text, arguments->pdata[*n_used]);
    else
      g_string_append_printf (text, *n_used == 0 ? "T" : "T%u", *n_used + 1);
  }
  g_string_append (text, arity > 0 ? ">" : "");
}

static gboolean
is_rank (const char *at)
{
  return at[0] == '[' && at[1 + strspn (at + 1, ",*")] == ']';
}

/* Takes one type from @at. Returns NULL if it is not well formed. */
static char *
take_type (const char **at, guint depth) // NOLINT(misc-no-recursion): MAX_NESTING deep
{
  g_autofree char *path = g_strndup (*at, strcspn (*at, "[],"));
  g_auto (GStrv) levels = g_strsplit (path, "+", -1);
  g_autoptr (GPtrArray) arguments = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) text = g_string_new (NULL);
  gsize ranks;
  guint n_used = 0;

  *at += strlen (path);
  if (**at == '[' && !is_rank (*at)) {
    do {
      char *argument;

      ++*at;
      if (depth == MAX_NESTING || (argument = take_type (at, depth + 1)) == NULL)
        return NULL;
      g_ptr_array_add (arguments, argument);
    } while (**at == ',');
    if (**at != ']')
      return NULL;
    ++*at;
  }

  for (char **level = levels; *level != NULL; level++) {
    g_string_append (text, level > levels ? "." : "");
    append_level (text, *level, arguments, &n_used, level[1] == NULL);
  }
  /* C# writes the outermost array's rank first. */
  for (ranks = text->len; is_rank (*at); *at = strchr (*at, ']') + 1)
    g_string_insert_len (text, (gssize) ranks, *at, strchr (*at, ']') + 1 - *at);
  return g_string_free (g_steal_pointer (&text), FALSE);
}

char *
hw_nettrace_spell_type (const char *type)
{
  const char *at = type;
  g_autofree char *spelt = strlen (type) <= MAX_LENGTH ? take_type (&at, 0) : NULL;

  return spelt != NULL && *at == '\0' ? g_steal_pointer (&spelt) : g_strdup (type);
}

/* The compiler calls what it makes "<Source>" and a suffix. Returns the suffix, or NULL. */
static const char *
find_suffix (const char *name)
{
  const char *end = strrchr (name, '>');

  return name[0] == '<' && end != NULL ? end + 1 : NULL;
}

/* Takes the brackets and the suffix off @name, in place. */
static void
unwrap (char *name)
{
  *strrchr (name, '>') = '\0';
  memmove (name, name + 1, strlen (name));
}

static void
append_member (GString *text, const char *type, const char *member)
{
  static const char *const verbs[] = { "get", "set", "add", "remove", NULL };
  g_autofree char *verb = g_strndup (member, strcspn (member, "_"));
  const char *bare = strrchr (type, '.') != NULL ? strrchr (type, '.') + 1 : type;

  if (g_str_equal (member, ".ctor") || g_str_equal (member, ".cctor"))
    g_string_append_printf (text, "%s%.*s", member[2] == 'c' ? "static " : "",
                            (int) strcspn (bare, "`"), bare);
  else if (g_str_equal (member, "<Main>$") || g_str_equal (member, "<Main>"))
    g_string_append (text, "Main");
  else if (member[strlen (verb)] == '_' && g_strv_contains (verbs, verb))
    g_string_append_printf (text, "%s.%s", member + strlen (verb) + 1, verb);
  else
    g_string_append (text, member);
}

/* Takes a lambda or a local function off @member. Returns the new name for it, or NULL. The lambdas
 * of a closure's class are numbered within it, so its own number is part of theirs. */
static char *
leave_inner_function (HwNettraceName *self, char *member, const char *closure)
{
  const char *suffix = find_suffix (member);
  char *inner;

  if (suffix == NULL || !(g_str_has_prefix (suffix, "b__") || g_str_has_prefix (suffix, "g__")))
    return NULL;

  inner = *suffix == 'b' ? g_strdup ("lambda") : g_strndup (suffix + 3, strcspn (suffix + 3, "|"));
  suffix += strchr (suffix, '|') != NULL ? strcspn (suffix, "|") + 1 : 3;
  g_free (self->number);
  self->number = g_strconcat (closure, *closure != '\0' ? "_" : "", suffix, NULL);
  self->is_state_machine = FALSE;
  unwrap (member);
  return inner;
}

static char *
spell_method (HwNettraceName *self, const char *type, const char *method)
{
  /* Every instantiation of a generic type is the same code to its author. */
  g_autofree char *path = g_strndup (type, strcspn (type, "["));
  g_auto (GStrv) levels = g_strsplit (*path != '\0' ? path : "?", "+", -1);
  g_autofree char *member = g_strdup (method);
  g_autofree char *inner = NULL;
  GString *text = g_string_new (NULL);
  guint n_levels = g_strv_length (levels), n_used = 0;
  const char *suffix = find_suffix (levels[n_levels - 1]), *closure = "";

  if (n_levels > 1 && suffix != NULL && *suffix == 'd' && g_str_equal (method, "MoveNext")) {
    self->number =
        g_strndup (suffix + strspn (suffix, "d_"), strcspn (suffix + strspn (suffix, "d_"), "`"));
    self->is_state_machine = TRUE;
    g_free (member);
    member = g_strdup (levels[--n_levels]);
    unwrap (member);
  }
  if (g_str_has_prefix (levels[n_levels - 1], "<>c__DisplayClass"))
    closure = levels[n_levels - 1] + strlen ("<>c__DisplayClass");
  inner = leave_inner_function (self, member, closure);
  if (inner != NULL && n_levels > 1 && g_str_has_prefix (levels[n_levels - 1], "<>c"))
    n_levels--;

  for (guint i = 0; i < n_levels; i++) {
    append_level (text, levels[i], NULL, &n_used, FALSE);
    g_string_append_c (text, '.');
  }
  append_member (text, levels[n_levels - 1], member);
  if (inner != NULL)
    g_string_append_printf (text, ".%s", inner);
  return g_string_free (text, FALSE);
}

void
hw_nettrace_name_init (HwNettraceName *self, const char *type, const char *method,
                       const char *signature)
{
  /* A pointer to a function, as a result, has brackets of its own, but not after two spaces. */
  const char *gap = strlen (signature) <= MAX_LENGTH ? strstr (signature, "  (") : NULL;
  g_autofree char *result = g_strndup (signature, gap != NULL ? gap - signature : 0);

  *self = (HwNettraceName){ 0 };
  self->result = spell_signature (result);
  self->parameters = gap != NULL ? spell_signature (gap) : g_strdup (signature);
  if (g_str_equal (type, "dynamicClass") || *type == '\0')
    self->name = g_strdup (method);
  else if (strcspn (type, "[") + strlen (method) > MAX_LENGTH)
    self->name = g_strconcat (type, ".", method, NULL);
  else
    self->name = spell_method (self, type, method);
}

void
hw_nettrace_name_clear (HwNettraceName *self)
{
  g_free (self->name);
  g_free (self->result);
  g_free (self->parameters);
  g_free (self->number);
}
