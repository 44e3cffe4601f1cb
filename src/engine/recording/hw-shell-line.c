#include "engine/recording/hw-shell-line.h"

#include <string.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

static void
end_word (GPtrArray *words, GString *word)
{
  if (word->len > 0)
    g_ptr_array_add (words, g_strdup (word->str));
  g_string_truncate (word, 0);
}

/* Whether @c has a meaning outside quotes that the fields cannot hold. “2<” names a descriptor, and
 * “~ann” is another user's home. */
static gboolean
is_for_shell (const char *c, const GString *word)
{
  if (*c == '<')
    return word->len > 0 && word->str[strspn (word->str, G_CSET_DIGITS)] == '\0';
  if (*c == '~')
    return word->len == 0 && g_ascii_isalpha (c[1]);
  return strchr ("|&;>()*?[$`\n", *c) != NULL;
}

/* Adds the words with their quotes, and “&&” and “<” as words. Fails if a quotation stays open. */
static gboolean
read_words (const char *text, GPtrArray *words, gboolean *needs_shell)
{
  g_autoptr (GString) word = g_string_new (NULL);
  char quote = '\0';

  for (const char *c = text; *c != '\0'; c++) {
    if (*c == '\\' && quote != '\'' && c[1] != '\0') {
      if (*++c != '\n')
        g_string_append_len (word, c - 1, 2);
    } else if (quote != '\0' || *c == '\'' || *c == '"') {
      *needs_shell |= quote == '"' && (*c == '$' || *c == '`');
      if (quote == '\0' || quote == *c)
        quote = (char) (quote == '\0' ? *c : '\0');
      g_string_append_c (word, *c);
    } else if (*c == ' ' || *c == '\t') {
      end_word (words, word);
    } else if (*c == '#' && word->len == 0) {
      c += strcspn (c, "\n") - 1;
    } else if (strncmp (c, "&&", 2) == 0 || (*c == '<' && !is_for_shell (c, word))) {
      end_word (words, word);
      g_ptr_array_add (words, g_strdup (*c == '<' ? "<" : "&&"));
      c += *c == '&';
    } else {
      *needs_shell |= is_for_shell (c, word);
      g_string_append_c (word, *c);
    }
  }
  end_word (words, word);
  return quote == '\0';
}

static gboolean
is_operator (const char *word)
{
  return g_str_equal (word, "<") || g_str_equal (word, "&&");
}

static gboolean
is_assignment (const char *word)
{
  gsize length = word != NULL ? strspn (word, NAME_CHARACTERS) : 0;

  return length > 0 && word[length] == '=' && !g_ascii_isdigit (*word);
}

static void
add_word (GString *line, const char *word)
{
  g_string_append_printf (line, "%s%s", line->len > 0 ? " " : "", word);
}

static char *
unquote (const char *word)
{
  char *bare = word != NULL ? g_shell_unquote (word, NULL) : NULL;

  return bare != NULL ? bare : g_strdup ("");
}

/* Fails if the words are more than one command. */
static gboolean
sort_words (HwShellLine *self, char **word)
{
  g_autoptr (GString) environment = g_string_new (NULL);
  g_autoptr (GString) arguments = g_string_new (NULL);
  const char *folder = NULL, *program = NULL, *input = NULL;

  if (g_strv_length (word) > 3 && g_str_equal (word[0], "cd") && g_str_equal (word[2], "&&")) {
    folder = word[1];
    word += 3;
  }
  if (g_strcmp0 (word[0], "env") == 0 && is_assignment (word[1]))
    word++;

  for (; *word != NULL; word++) {
    if (g_str_equal (*word, "<") && input == NULL && word[1] != NULL && !is_operator (word[1]))
      input = *++word;
    else if (is_operator (*word))
      return FALSE;
    else if (program != NULL)
      add_word (arguments, *word);
    else if (is_assignment (*word))
      add_word (environment, *word);
    else
      program = *word;
  }

  *self = (HwShellLine){ unquote (folder), unquote (program), unquote (input),
                         g_strdup (environment->str), g_strdup (arguments->str) };
  return TRUE;
}

gboolean
hw_shell_line_parse (HwShellLine *self, const char *text)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *stripped = g_strstrip (g_strdup (text));
  const char *line = stripped + (g_str_has_prefix (stripped, "$ ") ? 2 : 0);
  gboolean needs_shell = FALSE;

  *self = (HwShellLine){ 0 };
  if (strlen (line) > HW_SHELL_LINE_MAX_BYTES || !read_words (line, words, &needs_shell))
    return FALSE;

  g_ptr_array_add (words, NULL);
  if (needs_shell || !sort_words (self, (char **) words->pdata)) {
    g_autofree char *quoted = g_shell_quote (line);

    *self = (HwShellLine){ g_strdup (""),
                           g_strdup ("sh"),
                           g_strdup (""),
                           g_strdup (""),
                           g_strconcat ("-c ", quoted, NULL),
                           TRUE };
  }
  return *self->program != '\0';
}

void
hw_shell_line_clear (HwShellLine *self)
{
  g_free (self->folder);
  g_free (self->program);
  g_free (self->input);
  g_free (self->environment);
  g_free (self->arguments);
  *self = (HwShellLine){ 0 };
}
