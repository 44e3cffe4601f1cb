#include "engine/model/hw-profile.h"

G_DEFINE_BOXED_TYPE (HwProfile, hw_profile, hw_profile_ref, hw_profile_unref)

static void
clear (gpointer data)
{
  HwProfile *self = data;

  hw_info_clear (&self->info);
  g_ptr_array_unref (self->blocks);
  g_clear_pointer (&self->original, hw_profile_unref);
}

HwProfile *
hw_profile_ref (HwProfile *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
hw_profile_unref (HwProfile *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

HwProfile *
hw_profile_new_corrected (HwProfile *original, HwModule *modules, HwFunction *functions)
{
  HwProfile *self = g_atomic_rc_box_dup (sizeof *original, original);

  hw_info_copy (&original->info, &self->info);
  self->original = hw_profile_ref (original);
  self->modules = modules;
  self->functions = functions;
  self->blocks = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (self->blocks, modules);
  g_ptr_array_add (self->blocks, functions);
  return self;
}

/* Returns @block, which @self now owns. */
static gpointer
adopt (HwProfile *self, gpointer block, GDestroyNotify free_block)
{
  g_ptr_array_add (self->blocks, g_bytes_new_with_free_func (block, 0, free_block, block));
  return block;
}

static gpointer
dup_with_room (HwProfile *self, gconstpointer rows, gsize n_rows, gsize row_size)
{
  return adopt (self, memcpy (g_malloc_n (n_rows + 1, row_size), rows, n_rows * row_size), g_free);
}

HwProfile *
hw_profile_new_split (HwProfile *base, guint32 metric, gint64 *kept, const char *name,
                      gint64 *moved)
{
  HwProfile *self = g_atomic_rc_box_dup (sizeof *base, base);
  guint32 other = hw_profile_find_metric (base, name);

  hw_info_copy (&base->info, &self->info);
  self->original = hw_profile_ref (hw_profile_get_original (base));
  self->blocks = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  adopt (self, hw_profile_ref (base), (GDestroyNotify) hw_profile_unref);

  if (other == HW_NONE) {
    const char **strings = dup_with_room (self, base->strings, base->n_strings, sizeof *strings);
    HwMetric *metrics = dup_with_room (self, base->metrics, base->n_metrics, sizeof *metrics);

    other = self->n_metrics++;
    metrics[other] = metrics[metric];
    metrics[other].name = self->n_strings;
    strings[self->n_strings++] = name;
    self->strings = strings;
    self->metrics = metrics;
  }
  self->samples.weights[metric] = adopt (self, kept, g_free);
  self->samples.weights[other] = adopt (self, moved, g_free);
  return self;
}

HwProfile *
hw_profile_get_original (HwProfile *self)
{
  return self->original != NULL ? self->original : self;
}

guint32
hw_profile_find_metric (const HwProfile *self, const char *name)
{
  for (guint32 i = 0; i < self->n_metrics; i++) {
    if (g_str_equal (self->strings[self->metrics[i].name], name))
      return i;
  }
  return HW_NONE;
}

guint8 *
hw_profile_dup_used_functions (const HwProfile *self)
{
  g_autofree guint8 *locations = g_malloc0 ((gsize) self->n_locations + 1);
  guint8 *functions = g_malloc0 ((gsize) self->n_functions + 1);

  for (guint32 i = 0; i < self->n_frames; i++)
    locations[self->frames[i].location] = TRUE;
  for (guint32 i = self->n_locations; i-- > 0;) {
    functions[self->locations[i].function] |= locations[i];
    if (self->locations[i].caller != HW_NONE)
      locations[self->locations[i].caller] |= locations[i];
  }
  return functions;
}

gconstpointer
hw_profile_get_table (const HwProfile *self, HwTable table, guint32 *n_rows)
{
  switch (table) {
#define GET_TABLE(id, member, Row)                                                                 \
  case HW_TABLE_##id:                                                                              \
    *n_rows = self->n_##member;                                                                    \
    return self->member;
    HW_TABLES (GET_TABLE)
  case HW_N_TABLES:
  default:
    g_assert_not_reached ();
  }
}

gsize
hw_table_get_row_size (HwTable table)
{
#define ROW_SIZE(id, member, Row) sizeof (Row),
  static const gsize sizes[] = { HW_TABLES (ROW_SIZE) };

  return sizes[table];
}
