#include "engine/query/private/hw-namesakes.h"

#include "engine/model/hw-function-names.h"
#include "engine/query/private/hw-lambda-match.h"
#include "engine/query/private/hw-method-match.h"

/* The functions of one plain name, some of which have qualifiers. */
typedef struct {
  char *plain_name;
  gboolean is_qualified[2]; /* in each profile */
  guint32 files[2];
  gboolean is_lumped; /* one profile does not tell them apart, so neither can a comparison */
} Family;

struct _HwNamesakes {
  GHashTable *families;        /* by plain name, which the table owns */
  GHashTable *qualified_names; /* without their lines, which may have moved */
  HwMethodMatch *methods;
  GHashTable *lambdas;
};

static void
add_qualified (HwNamesakes *self, const HwProfile *profile, guint side)
{
  for (guint32 i = 0; i < profile->n_functions; i++) {
    g_autofree char *plain = NULL;
    Family *family;

    if (!hw_function_is_qualified (profile, i))
      continue;
    plain = hw_function_dup_plain_name (profile, i);
    if ((family = g_hash_table_lookup (self->families, plain)) == NULL) {
      family = g_new (Family, 1);
      *family = (Family){ g_steal_pointer (&plain), .files = { HW_NONE, HW_NONE } };
      g_hash_table_insert (self->families, family->plain_name, family);
    }
    family->is_qualified[side] = TRUE;
    g_hash_table_add (self->qualified_names, hw_function_dup_name_without_line (profile, i));
  }
}

static void
find_lumped (HwNamesakes *self, const HwProfile *profile, guint side)
{
  for (guint32 i = 0; i < profile->n_functions; i++) {
    Family *family =
        g_hash_table_lookup (self->families, hw_profile_get_function_name (profile, i));
    guint32 file = profile->functions[i].file;

    if (family == NULL || family->is_qualified[side])
      continue;
    family->is_lumped |=
        file == HW_NONE || (family->files[side] != HW_NONE && family->files[side] != file);
    family->files[side] = file;
  }
}

HwNamesakes *
hw_namesakes_new (const HwProfile *first, const HwProfile *second)
{
  HwNamesakes *self = g_new (HwNamesakes, 1);

  self->families = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->qualified_names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->methods = hw_method_match_new (first, second);
  self->lambdas = hw_lambda_match (first, second);
  add_qualified (self, first, 0);
  add_qualified (self, second, 1);
  if (g_hash_table_size (self->families) > 0) {
    find_lumped (self, first, 0);
    find_lumped (self, second, 1);
  }
  return self;
}

void
hw_namesakes_free (HwNamesakes *self)
{
  g_hash_table_unref (self->families);
  g_hash_table_unref (self->qualified_names);
  hw_method_match_free (self->methods);
  g_hash_table_unref (self->lambdas);
  g_free (self);
}

const char *
hw_namesakes_get_name (HwNamesakes *self, const HwProfile *profile, guint32 function)
{
  g_autofree char *plain = hw_function_dup_plain_name (profile, function);
  const Family *family = g_hash_table_lookup (self->families, plain);
  gboolean has_file = profile->functions[function].file != HW_NONE;
  const char *method_name = hw_method_match_get_name (self->methods, profile, function);
  const char *lambda_name = g_hash_table_lookup (self->lambdas, &profile->functions[function]);

  if (method_name != NULL || lambda_name != NULL)
    return method_name != NULL ? method_name : lambda_name;
  if (family != NULL && family->is_lumped)
    return family->plain_name;

  for (guint n_parts = HW_MAX_QUALIFIER_PARTS; family != NULL && has_file && n_parts > 0;
       n_parts--) {
    g_autofree char *name = hw_function_dup_qualified_name (profile, function, n_parts);
    const char *known = g_hash_table_lookup (self->qualified_names, name);

    if (known != NULL)
      return known;
  }
  return hw_profile_get_function_name (profile, function);
}
