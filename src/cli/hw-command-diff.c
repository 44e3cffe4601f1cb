/* hotwick-cli diff: what changed between two profiles, and a gate for builds. */
#include "config.h"

#include "cli/hw-command.h"
#include "cli/hw-query-options.h"
#include "cli/hw-text-table.h"
#include "engine/base/hw-error.h"
#include "engine/formats/hw-comparison.h"
#include "engine/query/hw-diff.h"
#include "engine/query/hw-heap-stacks.h"
#include "engine/query/hw-text.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct {
  const char *output;
  gboolean json;
  gboolean normalise;
  guint32 limit;
  double threshold; /* per cent; INFINITY for none */
} Settings;

static gboolean
is_over (const HwDiff *diff, double threshold)
{
  return hw_is_over_threshold (diff->before_total, diff->after_total, threshold);
}

static char *
describe_growth (const HwDiff *diff)
{
  double growth = hw_diff_get_growth (diff);

  return isfinite (growth) ? hw_text_percent (growth, HW_TEXT_SIGNED)
                           : g_strdup (_ ("from nothing"));
}

static gint64
subtract (gint64 after, gint64 before)
{
  return (gint64) ((guint64) after - (guint64) before);
}

static void
add_change (HwTextTable *table, const HwMetric *metric, gint64 before, gint64 after,
            gboolean is_noise)
{
  g_autofree char *change = hw_text_weight (metric, subtract (after, before), HW_TEXT_SIGNED);

  hw_text_table_take (table, g_strconcat (is_noise ? "~" : "", change, NULL));
}

static void
print_head (HwPrinter *printer, const HwDiff *diff)
{
  const HwMetric *metric = &diff->tree->metric;
  g_autofree char *before = hw_text_weight (metric, diff->before_total, HW_TEXT_PLAIN);
  g_autofree char *after = hw_text_weight (metric, diff->after_total, HW_TEXT_PLAIN);
  g_autofree char *growth = describe_growth (diff);

  hw_printer_line (printer,
                   diff->total_is_noise ? _ ("%s: %s before, %s after (%s, within sampling noise)")
                                        : _ ("%s: %s before, %s after (%s)"),
                   hw_text_metric_title (diff->tree->profile->strings[metric->name]), before, after,
                   growth);
  if (diff->normalised)
    hw_printer_line (printer, "%s", _ ("Below, the earlier profile is scaled to the same total."));
  if (diff->knows_noise)
    hw_printer_line (printer, "%s", _ ("A change marked ~ is within sampling noise."));
}

static void
print_text (HwPrinter *printer, const HwDiff *diff, const Settings *settings)
{
  g_autoptr (HwTextTable) table = hw_text_table_new ();
  const HwMetric *metric = &diff->tree->metric;

  if (hw_doubts_is_unmeasured (diff->doubts)) {
    hw_printer_line (printer, "%s: %s",
                     hw_text_metric_title (diff->tree->profile->strings[metric->name]),
                     _ ("Not measured"));
    return;
  }
  print_head (printer, diff);
  hw_printer_blank (printer);
  if (diff->n_changes == 0) {
    hw_printer_line (printer, "%s", _ ("No samples match in either profile."));
    return;
  }

  hw_text_table_add_number_column (table, _ ("Self change"));
  hw_text_table_add_number_column (table, _ ("Before"));
  hw_text_table_add_number_column (table, _ ("After"));
  hw_text_table_add_number_column (table, _ ("Total change"));
  hw_text_table_add_text_column (
      table, diff->changes[0].item.kind == HW_ITEM_MODULE ? _ ("Module") : _ ("Function"));
  for (guint32 i = 0; i < MIN (diff->n_changes, settings->limit); i++) {
    const HwChange *change = &diff->changes[i];

    add_change (table, metric, change->before.self, change->after.self, change->self_is_noise);
    hw_text_table_take (table, hw_text_weight (metric, change->before.self, HW_TEXT_PLAIN));
    hw_text_table_take (table, hw_text_weight (metric, change->after.self, HW_TEXT_PLAIN));
    add_change (table, metric, change->before.total, change->after.total, change->total_is_noise);
    hw_text_table_add_item (table, "", diff->tree->profile, change->item);
  }
  hw_text_table_print (table, printer);
}

static void
print_change (HwPrinter *printer, const char *key, gint64 before, gint64 after, gboolean is_noise)
{
  hw_printer_begin_object (printer, key);
  hw_printer_int (printer, "before", before);
  hw_printer_int (printer, "after", after);
  hw_printer_int (printer, "change", subtract (after, before));
  hw_printer_boolean (printer, "noise", is_noise);
  hw_printer_end (printer);
}

static void
print_unmeasured_total (HwPrinter *printer)
{
  hw_printer_begin_object (printer, "total");
  hw_printer_string (printer, "before", NULL);
  hw_printer_string (printer, "after", NULL);
  hw_printer_string (printer, "change", NULL);
  hw_printer_boolean (printer, "noise", FALSE);
  hw_printer_end (printer);
}

static void
print_json (HwPrinter *printer, const HwDiff *diff, const Settings *settings)
{
  g_auto (GStrv) doubts = hw_doubts_list (diff->doubts, settings->threshold);
  gboolean is_measured = !hw_doubts_is_unmeasured (diff->doubts);
  guint32 n_shown = is_measured ? MIN (diff->n_changes, settings->limit) : 0;

  hw_printer_begin_object (printer, NULL);
  hw_printer_metric (printer, diff->tree->profile, &diff->tree->metric);
  if (is_measured)
    print_change (printer, "total", diff->before_total, diff->after_total, diff->total_is_noise);
  else
    print_unmeasured_total (printer);
  hw_printer_double (printer, "growth_percent",
                     is_measured ? hw_diff_get_growth (diff) * 100 : NAN);
  hw_printer_boolean (printer, "over_threshold",
                      is_measured && is_over (diff, settings->threshold));
  hw_printer_boolean (printer, "normalised", diff->normalised);
  hw_printer_strings (printer, "doubts", doubts);

  hw_printer_begin_array (printer, "functions");
  for (guint32 i = 0; i < n_shown; i++) {
    const HwChange *change = &diff->changes[i];

    hw_printer_begin_object (printer, NULL);
    hw_printer_item (printer, diff->tree->profile, change->item);
    print_change (printer, "self", change->before.self, change->after.self, change->self_is_noise);
    print_change (printer, "total", change->before.total, change->after.total,
                  change->total_is_noise);
    hw_printer_end (printer);
  }
  hw_printer_end (printer);
  hw_printer_int (printer, "omitted", diff->n_changes - n_shown);
  hw_printer_end (printer);
}

static HwProfile *
load (const HwQueryOptions *options, const char *path, GError **error)
{
  g_autoptr (HwProfile) profile = hw_query_options_load (options, path, error);

  return profile != NULL ? hw_profile_dup_stacks (profile, NULL, error) : NULL;
}

/* Without a @path, the first file must hold both sides, and @first becomes the earlier. */
static HwProfile *
load_later (const HwQueryOptions *options, const char *path, HwProfile **first, GError **error)
{
  g_autoptr (HwProfile) both = NULL;

  if (path != NULL)
    return load (options, path, error);
  if (!hw_profile_is_comparison (*first)) {
    g_set_error_literal (error, HW_ERROR, HW_ERROR_USAGE,
                         _ ("Name two profiles: the earlier, then the later."));
    return NULL;
  }
  both = *first;
  *first = hw_comparison_dup_side (both, HW_METRIC_BEFORE);
  return hw_comparison_dup_side (both, HW_METRIC_AFTER);
}

static HwDiff *
compare (char **paths, const HwQueryOptions *options, gboolean normalise, GError **error)
{
  g_autoptr (HwProfile) before = load (options, paths[0], error);
  g_autoptr (HwProfile) after =
      before != NULL ? load_later (options, paths[1], &before, error) : NULL;
  g_autoptr (HwQuery) query =
      after != NULL ? hw_query_options_resolve (options, after, before, error) : NULL;

  return query != NULL ? hw_diff_new (before, after, query, normalise, NULL, error) : NULL;
}

/* Returns the exit status. */
static int
judge (const HwDiff *diff, double threshold)
{
  g_auto (GStrv) doubts = hw_doubts_list (diff->doubts, threshold);
  g_autofree char *growth = describe_growth (diff);

  for (gsize i = 0; doubts[i] != NULL; i++)
    hw_command_say ("%s", doubts[i]);
  if (doubts[0] != NULL && isfinite (threshold)) {
    hw_command_say ("%s", _ ("So --fail-above cannot judge these runs."));
    return HW_EXIT_BAD_INPUT;
  }
  if (!is_over (diff, threshold))
    return HW_EXIT_OK;

  hw_command_say (_ ("The total grew by more than --fail-above allows (%s)."), growth);
  return HW_EXIT_OVER_THRESHOLD;
}

static int
run (char **paths, const HwQueryOptions *options, const Settings *settings)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HwDiff) diff = compare (paths, options, settings->normalise, &error);
  g_autoptr (HwPrinter) printer = diff != NULL ? hw_printer_new (settings->output, &error) : NULL;

  if (printer == NULL)
    return hw_command_fail (error);

  (settings->json ? print_json : print_text) (printer, diff, settings);
  return hw_printer_finish (printer, &error) ? judge (diff, settings->threshold)
                                             : hw_command_fail (error);
}

int
hw_command_diff (int argc, char **argv)
{
  Settings settings = { .threshold = INFINITY };
  g_autofree char *threshold = NULL;
  g_autofree char *output = NULL;
  int limit = 0;
  /* clang-format off */
  const GOptionEntry entries[] = {
    { "fail-above", 0, 0, G_OPTION_ARG_FILENAME, &threshold,
      N_("Exit with status 3 if the total grew by more"), N_("PERCENT") },
    { "normalise", 0, 0, G_OPTION_ARG_NONE, &settings.normalise,
      N_("Compare shares: scale both to the same total") },
    { "normalize", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &settings.normalise },
    HW_OPTION_LIMIT (&limit),
    HW_OPTION_JSON (&settings.json),
    HW_OPTION_OUTPUT (&output),
    G_OPTION_ENTRY_NULL,
  };
  /* clang-format on */
  g_autoptr (GOptionContext) context = hw_command_new_context (
      _ ("BEFORE AFTER"),
      _ ("Lists the functions whose cost changed, the largest change first. They are matched by\nname, so the program may have been rebuilt. The output of difffolded holds both sides,\nand is given alone."),
      "  hotwick-cli diff before.hotwick after.hotwick --limit=10\n"
      "  hotwick-cli diff before.hotwick after.hotwick --fail-above=5\n",
      entries);
  HwQueryOptions *options = hw_query_options_add (context);
  g_autoptr (GError) error = NULL;

  if (!hw_command_parse (context, argc, argv, 2, &error) ||
      !hw_command_spare_input (argv[1], output, &error) ||
      (argv[2] != NULL && !hw_command_spare_input (argv[2], output, &error)) ||
      !hw_command_parse_limit (limit, &settings.limit, &error) ||
      (threshold != NULL &&
       !hw_command_parse_number ("--fail-above", threshold, &settings.threshold, &error)))
    return hw_command_fail (error);

  settings.output = output;
  return run (argv + 1, options, &settings);
}
