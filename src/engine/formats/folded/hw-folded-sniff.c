/* Tells folded stacks from other text, in which many a line ends in a number too. */

#include "engine/formats/folded/hw-folded.h"

#include "engine/formats/folded/hw-folded-line.h"

#include <string.h>

/* So many lines of titles and warnings may stand above each line of data. */
#define MAX_TITLE_RATIO 20
/* Where no line has callers, one in so many may be damaged. */
#define MIN_SINGLES_RATIO 10

typedef enum {
  LINE_STACK,
  LINE_SINGLE,  /* a name without callers */
  LINE_NEUTRAL, /* no evidence either way */
  LINE_OTHER,
  N_LINE_KINDS
} LineKind;

/* Returns the next line without its trailing blanks, or NULL at the first NUL. */
static const char *
take_line (const char **text, gsize *length)
{
  const char *line = *text + strspn (*text, "\r\n");

  *length = strcspn (line, "\r\n");
  *text = line + *length;
  while (*length > 0 && g_ascii_isspace (line[*length - 1]))
    (*length)--;
  return *line != '\0' ? line : NULL;
}

/* In prose and in source code, a blank follows a semicolon. */
static gboolean
has_callers (const char *text, gsize length)
{
  for (gsize i = 0; i + 1 < length; i++) {
    if (text[i] == ';' && !g_ascii_isspace (text[i + 1]))
      return TRUE;
  }
  return FALSE;
}

/* A row of a table has columns, or nothing but numbers. */
static gboolean
looks_like_name (const HwFoldedLine *line)
{
  gboolean has_letter = FALSE;

  for (gsize i = 0; i < line->length; i++) {
    guchar c = line->names[i];

    if (c < ' ' || (c == ' ' && line->names[i + 1] == ' '))
      return FALSE;
    has_letter |= g_ascii_isalpha (c) || c > G_MAXINT8;
  }
  return has_letter && line->names[line->length + 1] != ' ' &&
         strchr (":=,", line->names[line->length - 1]) == NULL;
}

static LineKind
classify (const char *text, gsize length)
{
  HwFoldedLine line, shorter;

  if (length == 0 || (text[0] == '#' && (length == 1 || text[1] == ' ')))
    return LINE_NEUTRAL;
  /* A stack can be longer than the head. */
  if (length >= HW_SNIFF_SIZE / 2 && has_callers (text, length))
    return LINE_STACK;
  if (!hw_folded_line_split (text, length, &line) || hw_folded_line_is_prose (&line))
    return LINE_OTHER;
  if (has_callers (line.names, line.length))
    return LINE_STACK;
  if (line.length == 0 || hw_folded_line_split (line.names, line.length, &shorter))
    return LINE_NEUTRAL;
  return line.names == text && looks_like_name (&line) ? LINE_SINGLE : LINE_OTHER;
}

gboolean
hw_folded_sniff (const char *head, gsize length)
{
  gsize counts[N_LINE_KINDS] = { 0 }, above_stacks = 0, above_singles = 0, size, n_data;
  const char *rest = head;

  for (const char *text; (text = take_line (&rest, &size)) != NULL;) {
    counts[classify (text, size)]++;
    above_stacks = counts[LINE_STACK] == 0 ? counts[LINE_OTHER] : above_stacks;
    above_singles = counts[LINE_SINGLE] == 0 ? counts[LINE_OTHER] : above_singles;
  }
  rest += strspn (rest, "\r\n");
  n_data = counts[LINE_STACK] + counts[LINE_SINGLE];

  if (counts[LINE_STACK] == 0)
    return rest == head + length && n_data > 0 && above_singles <= n_data &&
           (counts[LINE_OTHER] - above_singles) * MIN_SINGLES_RATIO <= n_data;
  return (rest == head + length || counts[LINE_STACK] > 1) &&
         above_stacks <= n_data * MAX_TITLE_RATIO && counts[LINE_OTHER] - above_stacks <= n_data;
}

static gboolean
callers_end_in_numbers (const HwFoldedLine *stack)
{
  const char *end = stack->names + stack->length, *name = stack->names, *name_end;
  HwFoldedLine part;

  for (; (name_end = hw_folded_find_name_end (name, end)) < end; name = name_end + 1) {
    if (!hw_folded_line_split (name, name_end - name, &part))
      return FALSE;
  }
  return TRUE;
}

/* A name may end in a number too, as "worker 2" does. Then some line lacks a second number, or a
 * stack seems to come twice, or every caller ends in a number as well. */
gboolean
hw_difffolded_sniff (const char *head, gsize length)
{
  g_autoptr (GHashTable) stacks = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gboolean has_plain_caller = FALSE;
  const char *rest = head;
  gsize size;

  for (const char *text; (text = take_line (&rest, &size)) != NULL;) {
    gboolean is_cut = *rest == '\0' && length >= HW_SNIFF_SIZE;
    HwFoldedLine after, before;

    if (is_cut || !hw_folded_line_split (text, size, &after))
      continue;
    if (!hw_folded_line_split (after.names, after.length, &before)) {
      if (classify (text, size) == LINE_OTHER)
        continue;
      return FALSE;
    }
    if (!g_hash_table_add (stacks, g_strndup (before.names, before.length)))
      return FALSE;
    has_plain_caller |= !callers_end_in_numbers (&before);
  }
  return has_plain_caller && g_hash_table_size (stacks) > 1 && hw_folded_sniff (head, length);
}
