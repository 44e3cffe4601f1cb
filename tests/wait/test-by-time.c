/* A flame chart has a gap where a thread slept, and none where it only lacked a processor. */

#include "engine/query/hw-flame-chart.h"
#include "record/hw-test-record.h"

static guint32
count_bars (HwProfile *profile, const char *metric, const char *function, gint64 *longest)
{
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwFlameChart) chart = NULL;
  guint32 count = 0;

  hw_query_set_metric (query, metric);
  chart = hw_flame_chart_new (profile, query, 0, NULL, NULL);
  *longest = 0;
  for (guint32 level = 0; level < chart->n_levels; level++) {
    guint32 n_bars;
    const HwBar *bars = hw_flame_chart_get_bars (chart, level, 0, G_MAXINT64, &n_bars);

    for (guint32 i = 0; i < n_bars; i++) {
      if (g_str_equal (hw_item_get_name (profile, bars[i].item), function)) {
        *longest = MAX (*longest, bars[i].end - bars[i].start);
        count++;
      }
    }
  }
  g_test_message ("%s in %s: %u bars, of up to %.0f ms", metric, function, count, *longest / 1e6);
  return count;
}

static void
check_mode (gconstpointer setting, const char *metric)
{
  g_autofree char *mode = g_strconcat ("--mode=", metric, NULL);
  g_autoptr (HwTestRecording) recording =
      hw_test_record (GPOINTER_TO_INT (setting), mode, "--", HW_TEST_PROGRAM ("shared-core"));
  gint64 longest;

  hw_test_assert_recorded (recording, 0);
  count_bars (recording->profile, metric, "long_call", &longest);
  g_assert_cmpint (longest, >, 700000000);
  g_assert_cmpuint (count_bars (recording->profile, metric, "short_call", &longest), >=, 4);
}

static void
test_by_time (gconstpointer setting)
{
  check_mode (setting, "wall");
  check_mode (setting, "cpu");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_add_for_each_clock ("/by-time", test_by_time);
  return g_test_run ();
}
