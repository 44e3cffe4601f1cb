#include "engine/model/hw-method-names.h"

#include <string.h>

/* A small file can stand for very many long names. Past these, the rest keep theirs. */
#define MAX_METHODS (2U * 1000 * 1000)
#define MAX_TOTAL_LENGTH (256U << 20)

/* The parts of a method's identity, each of which divides the one before. */
enum {
  KEY_NAME,
  KEY_MODULE,
  KEY_IS_LAMBDA,
  KEY_PARAMETERS,
  KEY_LAMBDA,
  KEY_INSTANCE,
  N_KEYS
};

typedef struct {
  guint32 keys[N_KEYS];
  guint32 line;
  guint32 function;
  guint shown;
} Method;

HwString
hw_method_names_intern (HwBuilder *builder, const HwFunction *method, guint shown)
{
  g_autoptr (GString) text = g_string_new (hw_builder_get_string (builder, method->plain_name));
  gboolean is_lambda = method->lambda != 0;
  gboolean has_instance = (shown & HW_METHOD_SHOW_INSTANCE) != 0 && method->instance != 0;

  if ((shown & HW_METHOD_SHOW_PARAMETERS) != 0)
    g_string_append (text, hw_builder_get_string (builder, method->parameters));
  if (is_lambda)
    g_string_append (text, HW_LAMBDA_MARK);
  if ((shown & HW_METHOD_SHOW_NUMBER) != 0)
    g_string_append_printf (text, " %s", hw_builder_get_string (builder, method->lambda));
  if ((shown & HW_METHOD_SHOW_LINE) != 0)
    g_string_append_printf (text, ", line %u", method->line);
  if (has_instance)
    g_string_append_printf (text, "%s%s", is_lambda ? ", " : " (",
                            hw_builder_get_string (builder, method->instance));
  if (is_lambda || has_instance)
    g_string_append_c (text, ')');
  return hw_builder_intern_string (builder, text->str, (gssize) text->len);
}

static int
compare_methods (gconstpointer a, gconstpointer b)
{
  return memcmp (((const Method *) a)->keys, ((const Method *) b)->keys, N_KEYS * sizeof (guint32));
}

static GArray *
list_methods (HwBuilder *builder)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (Method));

  for (guint32 i = 0; i < hw_builder_count (builder, HW_TABLE_FUNCTIONS) && list->len < MAX_METHODS;
       i++) {
    const HwFunction *row = hw_builder_get (builder, HW_TABLE_FUNCTIONS, i);
    const HwModule *module;

    if (row->plain_name == 0 || row->module == HW_NONE)
      continue;
    module = hw_builder_get (builder, HW_TABLE_MODULES, row->module);
    g_array_append_vals (list,
                         &(Method){ { row->plain_name, module->name, row->lambda != 0,
                                      row->parameters, row->lambda, row->instance },
                                    row->line,
                                    i },
                         1);
  }
  g_array_sort (list, compare_methods);
  return list;
}

/* Returns the end of the run that agrees with @first in the keys up to @last_key. */
static Method *
skip_alike (Method *first, const Method *end, guint last_key)
{
  Method *at = first + 1;

  while (at < end && memcmp (at->keys, first->keys, (last_key + 1) * sizeof (guint32)) == 0)
    at++;
  return at;
}

/* Chooses what to show for the methods, or else the lambdas, of one name. */
static void
tell_apart (Method *first, Method *end)
{
  g_autoptr (GHashTable) n_on_line = NULL;
  gboolean is_overloaded = first->keys[KEY_PARAMETERS] != end[-1].keys[KEY_PARAMETERS];
  gboolean has_lambdas = first->keys[KEY_IS_LAMBDA] && skip_alike (first, end, KEY_LAMBDA) < end;

  n_on_line = has_lambdas ? g_hash_table_new (NULL, NULL) : NULL;
  for (Method *at = first; has_lambdas && at < end; at = skip_alike (at, end, KEY_LAMBDA)) {
    gpointer line = GUINT_TO_POINTER (at->line);

    g_hash_table_insert (
        n_on_line, line,
        GUINT_TO_POINTER (GPOINTER_TO_UINT (g_hash_table_lookup (n_on_line, line)) + 1));
  }

  for (Method *at = first, *next; at < end; at = next) {
    guint shown = is_overloaded ? HW_METHOD_SHOW_PARAMETERS : 0;

    next = skip_alike (at, end, KEY_LAMBDA);
    if (has_lambdas && at->line == 0)
      shown |= HW_METHOD_SHOW_NUMBER;
    else if (has_lambdas &&
             GPOINTER_TO_UINT (g_hash_table_lookup (n_on_line, GUINT_TO_POINTER (at->line))) > 1)
      shown |= HW_METHOD_SHOW_NUMBER | HW_METHOD_SHOW_LINE;
    else if (has_lambdas)
      shown = HW_METHOD_SHOW_LINE;
    if (at->keys[KEY_INSTANCE] != next[-1].keys[KEY_INSTANCE])
      shown |= HW_METHOD_SHOW_INSTANCE;

    for (Method *same = at; same < next; same++) {
      same->shown = shown;
      same->line = at->line;
    }
  }
}

void
hw_method_names_qualify (HwBuilder *builder)
{
  g_autoptr (GArray) list = list_methods (builder);
  Method *all = (Method *) list->data;
  gsize total_length = 0;

  if (list->len == 0)
    return;
  for (Method *first = all, *end; first < all + list->len; first = end) {
    end = skip_alike (first, all + list->len, KEY_IS_LAMBDA);
    tell_apart (first, end);
  }

  for (guint i = 0; i < list->len && total_length < MAX_TOTAL_LENGTH; i++) {
    HwFunction row =
        *(const HwFunction *) hw_builder_get (builder, HW_TABLE_FUNCTIONS, all[i].function);
    HwString name;

    row.line = all[i].line;
    name = hw_method_names_intern (builder, &row, all[i].shown);
    total_length += strlen (hw_builder_get_string (builder, name));
    if (name != row.name)
      ((HwFunction *) hw_builder_edit (builder, HW_TABLE_FUNCTIONS, all[i].function))->name = name;
  }
}
