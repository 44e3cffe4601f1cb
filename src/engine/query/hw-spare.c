#include "engine/query/hw-spare.h"

/* Returns the place of the transform, or HW_NONE if there is none that may be changed. */
static guint
find_simplify (const HwQuery *query)
{
  for (guint i = query->transforms->len; i-- > 0;) {
    const HwTransform *transform = query->transforms->pdata[i];

    if (transform->kind == HW_TRANSFORM_FOCUS_SUBTREE)
      break;
    if (transform->kind == HW_TRANSFORM_SIMPLIFY)
      return i;
  }
  return HW_NONE;
}

/* Transforms are shared, so @query gets a new one, which also has what the old one spared. */
static void
spare (HwQuery *query, const HwKey *function, HwSearch *search, gboolean totals)
{
  guint place = find_simplify (query);
  g_autoptr (HwTransform) old = place != HW_NONE ? query->transforms->pdata[place] : NULL;
  HwTransform *transform;

  if (old == NULL)
    return;
  function = function != NULL ? function : old->key;
  search = search != NULL ? search : old->search;
  transform = query->transforms->pdata[place] = hw_transform_new (HW_TRANSFORM_SIMPLIFY, NULL);
  transform->key = function != NULL ? hw_key_copy (function) : NULL;
  transform->search = search != NULL ? hw_search_ref (search) : NULL;
  transform->keeps_totals = totals || old->keeps_totals;
}

void
hw_query_spare_function (HwQuery *query, const HwKey *function)
{
  spare (query, function, NULL, FALSE);
}

void
hw_query_spare_matches (HwQuery *query, HwSearch *search)
{
  spare (query, NULL, search, FALSE);
}

void
hw_query_spare_totals (HwQuery *query)
{
  spare (query, NULL, NULL, TRUE);
}

void
hw_query_spare_all (HwQuery *query)
{
  for (guint place; (place = find_simplify (query)) != HW_NONE;)
    g_ptr_array_remove_index (query->transforms, place);
}
