/* What the builder stores once, and what its snapshots keep. */

#include "engine/model/hw-metrics.h"
#include "support/hw-test-profile.h"

static void
test_snapshots_do_not_change (void)
{
  g_autoptr (HwProfile) early = NULL;
  g_autoptr (HwProfile) late = NULL;
  HwBuilder *builder = hw_builder_new ();
  guint32 stack = hw_test_intern_path (builder, "main;old");
  guint32 renamed = hw_builder_intern_named_frame (builder, "new", -1, HW_NONE, HW_CODE_OWN);
  HwFrame frame = *(const HwFrame *) hw_builder_get (builder, HW_TABLE_FRAMES, renamed);

  hw_builder_intern_metric (builder, "cpu", HW_UNIT_NANOSECONDS);
  hw_builder_add_sample (builder, 0, 0, stack, 0, (gint64[]){ 7 });
  early = hw_builder_snapshot (builder);

  *(HwFrame *) hw_builder_edit (builder, HW_TABLE_FRAMES, early->stacks[stack].frame) = frame;
  hw_builder_intern_metric (builder, "bytes", HW_UNIT_BYTES);
  for (int i = 0; i < 10000; i++)
    hw_builder_add_sample (builder, i, 0, stack, 0, (gint64[]){ 1, 2 });
  late = hw_builder_snapshot (builder);
  hw_builder_free (builder);

  g_assert_cmpint (hw_test_sum (early, "cpu", "^main;old$"), ==, 7);
  g_assert_cmpint (hw_test_sum (late, "cpu", "^main;new$"), ==, 10007);
  g_assert_cmpint (hw_test_sum (late, "bytes", ""), ==, 20000);
}

static void
test_rows_are_stored_once (void)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();

  for (int round = 0; round < 2; round++) {
    for (guint32 i = 0; i < 5000; i++) {
      g_autofree char *path = g_strdup_printf ("main;f%u", i);

      g_assert_cmpuint (hw_test_intern_path (builder, path), ==, i + 1);
    }
    hw_builder_add_message (builder, HW_MESSAGE_WARNING, round, "the same text");
  }
  g_assert_cmpuint (hw_builder_count (builder, HW_TABLE_FUNCTIONS), ==, 5001);
  g_assert_cmpuint (hw_builder_count (builder, HW_TABLE_MESSAGES), ==, 1);
}

static void
test_strings_are_valid_text (void)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  HwString repaired = hw_builder_intern_string (builder, "a\xff\0z", 4);

  g_assert_cmpstr (hw_builder_get_string (builder, repaired), ==, "a\uFFFD\uFFFDz");
  g_assert_cmpuint (hw_builder_intern_string (builder, "a\xfe\xfez", -1), ==, repaired);
  g_assert_cmpuint (hw_builder_intern_string (builder, "", -1), ==, 0);
  g_assert_cmpuint (hw_builder_intern_string (builder, NULL, -1), ==, 0);
}

static void
test_metrics_have_roles (void)
{
  static const struct {
    const char *name;
    HwUnit unit;
    HwMetricRole role;
    guint32 count;
  } cases[] = {
    { "wall", HW_UNIT_NANOSECONDS, HW_ROLE_WALL_TIME, 1 },
    { "calls", HW_UNIT_COUNT, HW_ROLE_CALLS, HW_NONE },
    { "bytes", HW_UNIT_BYTES, HW_ROLE_ALLOCATED_BYTES, 3 },
    { "allocations", HW_UNIT_COUNT, HW_ROLE_ALLOCATIONS, HW_NONE },
    { "leaked", HW_UNIT_BYTES, HW_ROLE_LEAKED_BYTES, HW_NONE },
    { "delay", HW_UNIT_NANOSECONDS, HW_ROLE_COST, 1 },
    { "alloc_space", HW_UNIT_BYTES, HW_ROLE_ALLOCATED_BYTES, HW_NONE },
  };
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (HwProfile) profile = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    hw_builder_intern_metric (builder, cases[i].name, cases[i].unit);
  profile = hw_builder_snapshot (builder);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_assert_cmpint (hw_metric_get_role (profile, &profile->metrics[i]), ==, cases[i].role);
    g_assert_cmpuint (hw_metric_find_count (profile, &profile->metrics[i]), ==, cases[i].count);
  }
  g_assert_cmpuint (hw_profile_find_role (profile, HW_ROLE_ALLOCATED_BYTES), ==, 2);
  g_assert_cmpuint (hw_profile_find_role (profile, HW_ROLE_SAMPLES), ==, HW_NONE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/builder/snapshots-do-not-change", test_snapshots_do_not_change);
  g_test_add_func ("/builder/rows-are-stored-once", test_rows_are_stored_once);
  g_test_add_func ("/builder/strings-are-valid-text", test_strings_are_valid_text);
  g_test_add_func ("/builder/metrics-have-roles", test_metrics_have_roles);
  return g_test_run ();
}
