#include "engine/formats/hw-json-sniff.h"

#include <string.h>

/* A line of folded stacks may start with a bracket too, but not with a quote after it. */
static gboolean
starts_document (const char *text)
{
  text += strspn (text, HW_JSON_SPACES);
  if (*text == '[') {
    text += 1 + strspn (text + 1, HW_JSON_SPACES);
    if (*text == ']')
      return TRUE;
  }
  return *text == '{' && text[1 + strspn (text + 1, HW_JSON_SPACES)] == '"';
}

const char *
hw_json_find_document (const char *head)
{
  while (*head != '\0' && !starts_document (head)) {
    head += strspn (head, HW_JSON_SPACES);
    head += strcspn (head, "\r\n");
  }
  return head + strspn (head, HW_JSON_SPACES);
}

gboolean
hw_json_sniff (const char *head, gboolean in_array, const char *const *keys)
{
  const char *text = hw_json_find_document (head);
  int depth = 0;

  if (*text != (in_array ? '[' : '{'))
    return FALSE;

  for (; *text != '\0'; text++) {
    const char *start = text + 1;

    depth += (*text == '{' || *text == '[') - (*text == '}' || *text == ']');
    if (depth == 0)
      break;
    if (*text != '"')
      continue;

    for (text++; *text != '"'; text++) {
      text += *text == '\\';
      if (*text == '\0')
        return FALSE;
    }
    if (depth == 1 + in_array && text[1 + strspn (text + 1, HW_JSON_SPACES)] == ':') {
      g_autofree char *key = g_strndup (start, text - start);

      if (g_strv_contains (keys, key))
        return TRUE;
    }
  }
  return FALSE;
}
