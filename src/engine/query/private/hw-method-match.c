#include "engine/query/private/hw-method-match.h"

#include "engine/model/hw-method-names.h"

#include <string.h>

/* The methods and lambdas of one plain name. */
typedef struct {
  const char *plain_name;
  HwString parameters[2]; /* of one of them, in each profile */
  gboolean is_overloaded; /* until it is, a method whose parameters change stays the same */
  gboolean is_lumped;     /* one profile does not tell them apart, so neither can a comparison */
} Family;

struct _HwMethodMatch {
  GHashTable *families; /* by plain name */
  GHashTable *names;    /* a method's identity, which the table owns → its name in both */
  GStringChunk *text;
};

static Family *
find_family (HwMethodMatch *self, const HwProfile *profile, const HwFunction *function)
{
  const char *name = profile->strings[function->name];
  g_autofree char *plain = NULL;
  const char *mark;

  if (function->plain_name != 0)
    return g_hash_table_lookup (self->families, profile->strings[function->plain_name]);

  /* Other formats keep only the name. */
  if ((mark = strstr (name, HW_LAMBDA_MARK)) != NULL)
    name = plain = g_strndup (name, mark - name);
  return g_hash_table_lookup (self->families, name);
}

static void
add_families (HwMethodMatch *self, const HwProfile *profile, guint side)
{
  for (guint32 i = 0; i < profile->n_functions; i++) {
    const HwFunction *method = &profile->functions[i];
    Family *family;

    if (method->plain_name == 0)
      continue;
    if ((family = find_family (self, profile, method)) == NULL) {
      family = g_new0 (Family, 1);
      family->plain_name = profile->strings[method->plain_name];
      g_hash_table_insert (self->families, (gpointer) family->plain_name, family);
    }
    family->is_overloaded |=
        family->parameters[side] != 0 && family->parameters[side] != method->parameters;
    family->parameters[side] = method->parameters;
  }
}

static char *
identify (const Family *family, const HwProfile *profile, const HwFunction *method)
{
  return g_strjoin ("\n", family->plain_name,
                    family->is_overloaded ? profile->strings[method->parameters] : "",
                    profile->strings[method->lambda], profile->strings[method->instance], NULL);
}

/* How many qualifiers a name has, roughly; the digits of a line make no difference. */
static guint
count_qualifiers (const char *name)
{
  guint count = 0;

  for (; *name != '\0'; name++)
    count += *name == ' ' || *name == '(';
  return count;
}

/* The name that says more is used, or else the later profile's. */
static void
add_names (HwMethodMatch *self, const HwProfile *profile, guint side)
{
  for (guint32 i = 0; i < profile->n_functions; i++) {
    const HwFunction *method = &profile->functions[i];
    Family *family = find_family (self, profile, method);
    const char *name = profile->strings[method->name], *known;
    g_autofree char *identity = NULL;

    if (family == NULL)
      continue;
    if (method->plain_name == 0) {
      family->is_lumped |= family->parameters[side] == 0;
      continue;
    }
    identity = identify (family, profile, method);
    known = g_hash_table_lookup (self->names, identity);
    if (known == NULL || count_qualifiers (name) >= count_qualifiers (known))
      g_hash_table_insert (self->names, g_steal_pointer (&identity), (gpointer) name);
  }
}

/* A lambda that only @first has may be on a line to which another has since moved. */
static void
rename_displaced (HwMethodMatch *self, const HwProfile *first, const HwProfile *second)
{
  g_autoptr (GHashTable) owners = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);

  for (guint32 i = 0; i < second->n_functions; i++) {
    const HwFunction *method = &second->functions[i];

    if (method->plain_name != 0 && method->lambda != 0)
      g_hash_table_insert (owners, (gpointer) hw_method_match_get_name (self, second, i),
                           identify (find_family (self, second, method), second, method));
  }
  for (guint32 i = 0; i < first->n_functions; i++) {
    const HwFunction *method = &first->functions[i];
    g_autofree char *identity = NULL;
    g_autofree char *renamed = NULL;
    const char *name, *owner;

    if (method->plain_name == 0 || method->lambda == 0)
      continue;
    identity = identify (find_family (self, first, method), first, method);
    name = g_hash_table_lookup (self->names, identity);
    if ((owner = g_hash_table_lookup (owners, name)) == NULL || g_str_equal (owner, identity))
      continue;
    renamed = g_strconcat (name, " [before]", NULL);
    g_hash_table_insert (self->names, g_steal_pointer (&identity),
                         g_string_chunk_insert (self->text, renamed));
  }
}

HwMethodMatch *
hw_method_match_new (const HwProfile *first, const HwProfile *second)
{
  HwMethodMatch *self = g_new (HwMethodMatch, 1);

  self->families = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  self->names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->text = g_string_chunk_new (256);
  add_families (self, first, 0);
  add_families (self, second, 1);
  if (g_hash_table_size (self->families) > 0) {
    add_names (self, first, 0);
    add_names (self, second, 1);
    rename_displaced (self, first, second);
  }
  return self;
}

void
hw_method_match_free (HwMethodMatch *self)
{
  g_hash_table_unref (self->families);
  g_hash_table_unref (self->names);
  g_string_chunk_free (self->text);
  g_free (self);
}

const char *
hw_method_match_get_name (HwMethodMatch *self, const HwProfile *profile, guint32 function)
{
  const HwFunction *method = &profile->functions[function];
  g_autofree char *identity = NULL;
  const Family *family;

  if (g_hash_table_size (self->families) == 0 ||
      (family = find_family (self, profile, method)) == NULL)
    return NULL;
  if (family->is_lumped)
    return family->plain_name;
  if (method->plain_name == 0)
    return NULL;

  identity = identify (family, profile, method);
  return g_hash_table_lookup (self->names, identity);
}
