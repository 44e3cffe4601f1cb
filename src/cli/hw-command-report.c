/* hotwick-cli report: prints one view of a profile. */
#include "config.h"

#include "cli/hw-command.h"
#include "cli/hw-query-options.h"
#include "cli/views/hw-report.h"
#include "engine/base/hw-error.h"
#include "engine/formats/hw-comparison.h"
#include "engine/query/hw-heap.h"
#include "engine/query/hw-spare.h"

#include <glib/gi18n.h>

typedef struct {
  const char *name;
  gboolean (*print) (const HwReport *report, GError **error);
} View;

static const View views[] = {
  { "flat", hw_report_flat },
  { "tree", hw_report_tree },
  { "callers", hw_report_callers },
  { "types", hw_report_types },
  { "events", hw_report_events },
  { "coverage", hw_report_coverage },
  { "lines", hw_report_lines },
  { "processes", hw_report_processes },
  { "disassembly", hw_report_disassembly },
  { "heap", hw_report_heap },
  { "dominators", hw_report_dominators },
  { "frames", hw_report_frames },
  { "marks", hw_report_marks },
  { "waits", hw_report_waits },
  { "locks", hw_report_locks },
  { "memory", hw_report_memory },
};

static const View *
find_view (const char *name, gboolean has_function, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);

  if (name == NULL)
    name = has_function ? "callers" : "flat";
  if (has_function &&
      !g_strv_contains ((const char *const[]){ "callers", "lines", "disassembly", NULL }, name)) {
    g_set_error_literal (
        error, HW_ERROR, HW_ERROR_USAGE,
        _ ("--function is for --view=callers, lines and disassembly. Other views take --focus."));
    return NULL;
  }

  for (gsize i = 0; i < G_N_ELEMENTS (views); i++) {
    if (g_str_equal (name, views[i].name))
      return &views[i];
    g_string_append_printf (list, "%s%s", i > 0 ? ", " : "", views[i].name);
  }
  g_set_error (error, HW_ERROR, HW_ERROR_USAGE, _ ("There is no view “%s”. The views are: %s."),
               name, list->str);
  return NULL;
}

static gboolean
check_heap_options (const HwReport *report, const View *view, GError **error)
{
  if ((report->snapshot == 0 && report->since == 0) || view->print == hw_report_heap ||
      view->print == hw_report_dominators)
    return TRUE;
  g_set_error_literal (error, HW_ERROR, HW_ERROR_USAGE,
                       _ ("--snapshot and --since are for --view=heap and --view=dominators."));
  return FALSE;
}

/* @view is NULL for the profile's usual one. */
static gboolean
print (HwReport report, const View *view, const HwQueryOptions *options, const char *path,
       const char *output, GError **error)
{
  g_autoptr (HwProfile) profile = hw_query_options_load (options, path, error);
  g_autoptr (HwQuery) query =
      profile != NULL ? hw_query_options_resolve (options, profile, NULL, error) : NULL;
  g_autoptr (HwPrinter) printer = query != NULL ? hw_printer_new (output, error) : NULL;

  if (printer == NULL)
    return FALSE;
  if (view == NULL)
    view = find_view (hw_profile_is_heap (profile) ? "heap" : "flat", FALSE, NULL);
  if (!check_heap_options (&report, view, error))
    return FALSE;

  if (hw_profile_is_comparison (profile))
    hw_command_say (
        _ ("%s holds two profiles, as the metrics “before” and “after”. “hotwick-cli diff” compares them."),
        path);
  hw_query_add_count (query, profile);
  hw_query_spare_matches (query, report.search);
  report.profile = profile;
  report.query = query;
  report.printer = printer;
  if (report.json) {
    hw_printer_begin_object (printer, NULL);
    hw_printer_string (printer, "view", view->name);
  }
  if (!view->print (&report, error))
    return FALSE;
  if (report.json)
    hw_printer_end (printer);
  return hw_printer_finish (printer, error);
}

int
hw_command_report (int argc, char **argv)
{
  g_autofree char *view_name = NULL;
  g_autofree char *function = NULL;
  g_autofree char *text = NULL;
  g_autofree char *min_percent = NULL;
  g_autofree char *output = NULL;
  HwReport report = { 0 };
  gboolean is_regex = FALSE;
  int limit = 0;
  /* clang-format off */
  const GOptionEntry entries[] = {
    { "view", 0, 0, G_OPTION_ARG_FILENAME, &view_name,
      N_("flat, tree, callers, lines, disassembly, types, memory, heap, dominators, waits, locks, events, frames, marks, processes or coverage (flat)"), N_("VIEW") },
    { "function", 0, 0, G_OPTION_ARG_FILENAME, &function,
      N_("Whose callers and callees, lines or instructions to show (the hottest)"), N_("FUNCTION") },
    { "snapshot", 0, 0, G_OPTION_ARG_INT, &report.snapshot,
      N_("Which heap snapshot to show, from 1 (the last)"), N_("N") },
    { "since", 0, 0, G_OPTION_ARG_INT, &report.since,
      N_("Show what grew since this heap snapshot"), N_("N") },
    { "search", 0, 0, G_OPTION_ARG_FILENAME, &text,
      N_("Show the names that contain this, and their share"), N_("TEXT") },
    { "regex", 0, 0, G_OPTION_ARG_NONE, &is_regex, N_("The search is a regular expression") },
    { "min-percent", 0, 0, G_OPTION_ARG_FILENAME, &min_percent,
      N_("Leave out rows with a smaller total"), N_("PERCENT") },
    HW_OPTION_LIMIT (&limit),
    HW_OPTION_JSON (&report.json),
    HW_OPTION_OUTPUT (&output),
    G_OPTION_ENTRY_NULL,
  };
  /* clang-format on */
  g_autoptr (GOptionContext) context = hw_command_new_context (
      _ ("FILE"),
      _ ("Prints where the time went. Self is a function’s own cost, and Total includes what it\ncalls. Options that change stacks apply in the order given."),
      "  hotwick-cli report run.hotwick --limit=20\n"
      "  hotwick-cli report run.hotwick --view=tree --own-code --min-percent=1\n"
      "  hotwick-cli report run.hotwick --view=callers --function=malloc\n",
      entries);
  HwQueryOptions *options = hw_query_options_add (context);
  g_autoptr (HwSearch) search = NULL;
  g_autoptr (GError) error = NULL;
  const View *view;

  if (!hw_command_parse (context, argc, argv, 1, &error) ||
      !hw_command_spare_input (argv[1], output, &error) ||
      !hw_command_parse_limit (limit, &report.limit, &error) ||
      (min_percent != NULL &&
       !hw_command_parse_number ("--min-percent", min_percent, &report.min_share, &error)))
    return hw_command_fail (error);

  view = find_view (view_name, function != NULL, &error);
  if (view != NULL && view->print != hw_report_flat &&
      !hw_query_options_refuse_modules (options, &error))
    return hw_command_fail (error);
  if (view != NULL && text != NULL)
    search = hw_search_new (text, is_regex, &error);

  report.search = search;
  report.function = function;
  report.min_share /= 100;
  if (view == NULL || error != NULL ||
      !print (report, view_name != NULL || function != NULL ? view : NULL, options, argv[1], output,
              &error))
    return hw_command_fail (error);
  return HW_EXIT_OK;
}
