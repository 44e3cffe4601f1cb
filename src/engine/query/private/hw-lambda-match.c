#include "engine/query/private/hw-lambda-match.h"

#include "engine/base/hw-compare.h"
#include "engine/model/hw-function-names.h"

#include <string.h>

/* Ours is followed by "line 12}", and Clang's by "app.cc:12:5)". */
#define MARK "lambda at "
#define MAX_NAME_LENGTH 4096
#define MAX_TOTAL_LENGTH (64U << 20)

typedef struct {
  const HwFunction *row;
  const char *name;
  guint64 line; /* the first that its name gives */
} Lambda;

/* The functions whose names differ only in those places, in each profile. */
typedef struct {
  GArray *sides[2];
} Family;

static void
free_family (gpointer data)
{
  Family *family = data;

  g_array_unref (family->sides[0]);
  g_array_unref (family->sides[1]);
  g_free (family);
}

static char *
remove_places (const char *name, guint64 *line)
{
  GString *text = g_string_new (NULL);

  *line = 0;
  for (const char *mark; (mark = strstr (name, MARK)) != NULL;) {
    const char *place = mark + strlen (MARK);

    g_string_append_len (text, name, place - name - (gssize) strlen (" at "));
    name = place + strcspn (place, ")}");
    place += strcspn (place, " :)}");
    if (*line == 0 && place < name)
      *line = g_ascii_strtoull (place + 1, NULL, 10);
  }
  return g_string_free (g_string_append (text, name), FALSE);
}

static void
add_side (GHashTable *families, const HwProfile *profile, guint side)
{
  gsize total_length = 0;

  for (guint32 i = 0; i < profile->n_functions && total_length < MAX_TOTAL_LENGTH; i++) {
    Lambda lambda = { &profile->functions[i], hw_profile_get_function_name (profile, i) };
    g_autofree char *plain = NULL;
    Family *family;

    if (g_strstr_len (lambda.name, MAX_NAME_LENGTH, MARK) == NULL)
      continue;
    total_length += strlen (lambda.name);
    plain = remove_places (lambda.name, &lambda.line);
    if ((family = g_hash_table_lookup (families, plain)) == NULL) {
      family = g_new (Family, 1);
      for (guint s = 0; s < 2; s++)
        family->sides[s] = g_array_new (FALSE, FALSE, sizeof (Lambda));
      g_hash_table_insert (families, g_steal_pointer (&plain), family);
    }
    g_array_append_val (family->sides[side], lambda);
  }
}

static int
compare_lambdas (gconstpointer first, gconstpointer second)
{
  const Lambda *a = first, *b = second;

  return a->line != b->line ? HW_COMPARE (a->line, b->line) : strcmp (a->name, b->name);
}

static gboolean
is_within (const GArray *some, const GArray *all)
{
  for (guint i = 0; i < some->len; i++) {
    if (!g_array_binary_search ((GArray *) all, &g_array_index (some, Lambda, i), compare_lambdas,
                                NULL))
      return FALSE;
  }
  return TRUE;
}

/* As many on each side are paired in order. Otherwise, if they have moved, nothing says which is
 * which, and they are compared together. */
static void
match_family (GHashTable *names, const char *plain, const Family *family)
{
  GArray *before = family->sides[0], *after = family->sides[1];

  g_array_sort (before, compare_lambdas);
  g_array_sort (after, compare_lambdas);
  if (is_within (before, after) || is_within (after, before))
    return;

  for (guint side = 0; side < 2; side++) {
    for (guint i = 0; i < family->sides[side]->len; i++)
      g_hash_table_insert (
          names, (gpointer) g_array_index (family->sides[side], Lambda, i).row,
          g_strdup (before->len == after->len ? g_array_index (after, Lambda, i).name : plain));
  }
}

/* The closures of @numbered are compared together wherever @other does not tell them apart. */
static void
lump_closures (GHashTable *names, const HwProfile *numbered, const HwProfile *other)
{
  g_autoptr (GRegex) number = g_regex_new ("\\{(closure|async_\\w+)#\\d+}", 0, 0, NULL);
  g_autoptr (GHashTable) lumps = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree guint8 *is_used = hw_profile_dup_used_functions (other);

  for (guint32 i = 0; i < other->n_functions; i++) {
    const char *name = hw_profile_get_function_name (other, i);

    if (is_used[i] && g_strstr_len (name, MAX_NAME_LENGTH, HW_RUST_CLOSURE) != NULL)
      g_hash_table_add (lumps, (char *) name);
  }
  for (guint32 i = 0; g_hash_table_size (lumps) > 0 && i < numbered->n_functions; i++) {
    const char *name = hw_profile_get_function_name (numbered, i);
    g_autofree char *plain = NULL;

    if (strnlen (name, MAX_NAME_LENGTH) == MAX_NAME_LENGTH || strchr (name, '#') == NULL)
      continue;
    plain = g_regex_replace_literal (number, name, -1, 0, HW_RUST_CLOSURE, 0, NULL);
    if (plain != NULL && g_hash_table_contains (lumps, plain))
      g_hash_table_insert (names, (gpointer) &numbered->functions[i], g_steal_pointer (&plain));
  }
}

GHashTable *
hw_lambda_match (const HwProfile *before, const HwProfile *after)
{
  g_autoptr (GHashTable) families =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_family);
  GHashTable *names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  gpointer plain, family;
  GHashTableIter iter;

  add_side (families, before, 0);
  add_side (families, after, 1);
  g_hash_table_iter_init (&iter, families);
  while (g_hash_table_iter_next (&iter, &plain, &family))
    match_family (names, plain, family);
  lump_closures (names, before, after);
  lump_closures (names, after, before);
  return names;
}
