/* Chooses the function for the views that are about one. */
#include "config.h"

#include "cli/hw-query-options.h"
#include "cli/views/hw-report.h"
#include "engine/base/hw-error.h"
#include "engine/query/hw-function-list.h"

#include <glib/gi18n.h>

/* The view has one heading, so "run" cannot stand for both "run (db.c)" and "run (net.c)". */
static HwKey *
find_one_function (const HwProfile *profile, const char *text, GError **error)
{
  g_autoptr (HwKey) key = hw_query_options_find_function (profile, text, error);
  const char *found = NULL;

  /* A method's whole name is also the plain name of its lambdas. */
  for (HwItem item = { HW_ITEM_FUNCTION }; key != NULL && item.row < profile->n_functions;
       item.row++) {
    if (profile->functions[item.row].plain_name != 0 &&
        g_str_equal (key->name, hw_item_get_name (profile, item)))
      return hw_key_new (profile, item);
  }
  for (HwItem item = { HW_ITEM_FUNCTION }; key != NULL && item.row < profile->n_functions;
       item.row++) {
    const char *name = hw_item_get_name (profile, item);

    if (!hw_key_matches (key, profile, item))
      continue;
    if (found != NULL && !g_str_equal (found, name)) {
      g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                   _ ("“%s” could be “%s” or “%s”. Give the whole name."), text, found, name);
      return NULL;
    }
    found = name;
  }
  return g_steal_pointer (&key);
}

HwKey *
hw_report_choose_function (const HwReport *self, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_copy (self->query);
  g_autoptr (HwFunctionList) list = NULL;

  if (self->function != NULL)
    return find_one_function (self->profile, self->function, error);

  query->group = HW_GROUP_NONE;
  list = hw_function_list_new (self->profile, query, NULL, error);
  if (list == NULL)
    return NULL;

  for (guint32 i = 0; i < list->n_rows; i++) {
    HwItem item = list->rows[i].item;

    if (self->search == NULL ||
        hw_search_matches (self->search, hw_item_get_name (self->profile, item)))
      return hw_key_new (self->profile, item);
  }
  return hw_key_new (self->profile, (HwItem){ HW_ITEM_ROOT, 0 });
}
