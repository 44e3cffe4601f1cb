#include "engine/formats/folded/hw-folded-line.h"

#include <string.h>

static gboolean
is_blank (char c)
{
  return c == ' ' || c == '\t';
}

gboolean
hw_folded_line_split (const char *text, gsize length, HwFoldedLine *line)
{
  const char *end = text + length, *number = end;

  while (number > text && !is_blank (number[-1]))
    number--;
  if (number == text || !hw_decimal_parse (number, end - number, &line->weight))
    return FALSE;

  while (text < number && is_blank (*text))
    text++;
  while (number > text && is_blank (number[-1]))
    number--;
  line->names = text;
  line->length = number - text;

  /* A comment has a blank after its sign, unlike a name such as "#private". */
  return text[0] != '#' || !is_blank (text[1]);
}

gboolean
hw_folded_line_is_prose (const HwFoldedLine *line)
{
  gsize n_words = 1;
  gboolean has_label = FALSE;

  for (gsize i = 0; i < line->length; i++) {
    if (strchr (";()<>[]", line->names[i]) != NULL)
      return FALSE;
    n_words += is_blank (line->names[i]);
    has_label |= line->names[i] == ':' && is_blank (line->names[i + 1]);
  }
  return n_words >= 3 || has_label;
}

/* Rust's array types, as in "f<[u8; 32]>", reach us unescaped from some tools. */
const char *
hw_folded_find_name_end (const char *name, const char *end)
{
  const char *next = name, *counted = name;
  int depth = 0;

  while ((next = memchr (next, ';', end - next)) != NULL) {
    if (next[1] != ' ')
      return next;
    for (; counted < next; counted++)
      depth += (*counted == '[') - (*counted == ']');
    if (depth <= 0)
      return next;
    next++;
  }
  return end;
}
