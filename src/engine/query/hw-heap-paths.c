#include "config.h"

#include "engine/query/hw-heap-paths.h"

#include "engine/base/hw-compare.h"
#include "engine/base/hw-error.h"

#include <glib/gi18n.h>

#define MAX_CANDIDATES 5

/* Whether @text is the first @length bytes of @name, or their end after a namespace or a class. */
static gboolean
ends_with_name (const char *name, gsize length, const char *text)
{
  gsize start = length - strlen (text);

  return strlen (text) <= length && g_ascii_strncasecmp (name + start, text, length - start) == 0 &&
         (start == 0 || strchr (".+/", name[start - 1]) != NULL);
}

static gboolean
is_short_for (const char *text, const char *name)
{
  return ends_with_name (name, strlen (name), text) ||
         (g_str_has_suffix (name, ">") && ends_with_name (name, strcspn (name, "<"), text));
}

const HwHeapRow *
hw_heap_find_type (const HwHeap *self, const char *text, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);
  const HwHeapRow *found = NULL;
  guint n_found = 0;

  for (const HwHeapRow *row = self->types.rows; row < self->types.rows + self->types.n_rows;
       row++) {
    if (g_str_equal (row->heading.name, text))
      return row;
    if (!is_short_for (text, row->heading.name))
      continue;
    found = row;
    if (n_found++ < MAX_CANDIDATES)
      g_string_append_printf (list, "%s“%s”", n_found > 1 ? ", " : "", row->heading.name);
  }

  if (n_found == 0)
    g_set_error (error, HW_ERROR, HW_ERROR_USAGE,
                 _ ("The snapshot has no type “%s”. Look for part of its name with --search."),
                 text);
  else if (n_found > 1)
    g_set_error (error, HW_ERROR, HW_ERROR_USAGE, _ ("Several types are called “%s”, such as %s."),
                 text, list->str);
  return n_found == 1 ? found : NULL;
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  const HwHeapRow *first = *(const HwHeapRow *const *) a, *second = *(const HwHeapRow *const *) b;
  int order =
      HW_COMPARE (hw_heap_row_get_growth (second).bytes, hw_heap_row_get_growth (first).bytes);

  return order != 0 ? order : HW_COMPARE (second->now.bytes, first->now.bytes);
}

GPtrArray *
hw_heap_list_paths (const HwHeap *self, const HwHeapRow *type)
{
  GPtrArray *paths = g_ptr_array_new ();

  for (HwHeapRow *row = self->holders.rows; row < self->holders.rows + self->holders.n_rows;
       row++) {
    if (row->kind == HW_HEAP_ROW_TYPE && (type == NULL || row->heading.name == type->heading.name))
      g_ptr_array_add (paths, row);
  }
  g_ptr_array_sort (paths, compare_paths);
  return paths;
}

GPtrArray *
hw_heap_list_steps (const HwHeap *self, const HwHeapRow *end)
{
  GPtrArray *steps = g_ptr_array_new ();

  g_ptr_array_set_size (steps, (int) end->heading.depth + 1);
  for (guint32 row = end - self->holders.rows; row != HW_NONE; row = self->holders.rows[row].parent)
    steps->pdata[self->holders.rows[row].heading.depth] = &self->holders.rows[row];
  return steps;
}
