#include "engine/query/hw-stack-sums.h"

#include "engine/query/private/hw-result.h"

struct _HwStackSums {
  HwProfile *profile;
  HwQuery *choice;
  gint64 *weights;
};

static void
clear (gpointer data)
{
  HwStackSums *self = data;

  hw_profile_unref (self->profile);
  hw_query_free (self->choice);
  g_free (self->weights);
}

HW_DEFINE_RESULT (HwStackSums, hw_stack_sums, clear)

/* Returns a copy of @query without what only shapes the stacks. */
static HwQuery *
dup_choice (const HwQuery *query)
{
  HwQuery *choice = hw_query_copy (query);

  for (guint i = choice->transforms->len; i-- > 0;) {
    if (hw_transform_get_group (choice->transforms->pdata[i]) == NULL)
      g_ptr_array_remove_index (choice->transforms, i);
  }
  choice->invert = FALSE;
  choice->order = HW_ORDER_NAME;
  return choice;
}

HwStackSums *
hw_stack_sums_new (HwProfile *profile, const HwQuery *query, const gint64 *weights, gsize size)
{
  HwStackSums *self = g_atomic_rc_box_new (HwStackSums);

  *self = (HwStackSums){ hw_profile_ref (profile), dup_choice (query), g_memdup2 (weights, size) };
  return self;
}

const gint64 *
hw_stack_sums_find (const HwStackSums *self, const HwProfile *profile, const HwQuery *query)
{
  g_autoptr (HwQuery) choice = dup_choice (query);

  return self != NULL && self->profile == profile && hw_query_equal (self->choice, choice)
             ? self->weights
             : NULL;
}
