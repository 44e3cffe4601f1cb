/* hotwick-cli info: what ran, how it was measured, and how far to trust it. */
#include "config.h"

#include "cli/hw-command.h"
#include "cli/hw-suppression-options.h"
#include "cli/hw-text-table.h"
#include "engine/formats/hw-formats.h"
#include "engine/query/hw-heap-text.h"
#include "engine/query/hw-process-names.h"
#include "engine/query/hw-summary.h"
#include "engine/query/hw-text.h"

#include <glib/gi18n.h>

/* Returns new links: for each process its first thread, and after those, for each thread the next
 * one of its process. */
static guint32 *
link_threads (const HwProfile *profile)
{
  gsize length = (gsize) profile->n_processes + profile->n_threads + 1;
  guint32 *links = memset (g_new (guint32, length), 0xff, length * sizeof (guint32));

  for (guint32 i = profile->n_threads; i-- > 0;) {
    links[profile->n_processes + i] = links[profile->threads[i].process];
    links[profile->threads[i].process] = i;
  }
  return links;
}

static void
print_json_processes (HwPrinter *printer, const HwProfile *profile)
{
  g_autofree guint32 *links = link_threads (profile);

  hw_printer_begin_array (printer, "processes");
  for (guint32 i = 0; i < profile->n_processes; i++) {
    hw_printer_begin_object (printer, NULL);
    hw_printer_int (printer, "pid", profile->processes[i].pid);
    hw_printer_string (printer, "name", profile->strings[profile->processes[i].name]);
    hw_printer_begin_array (printer, "threads");
    for (guint32 t = links[i]; t != HW_NONE; t = links[profile->n_processes + t]) {
      hw_printer_begin_object (printer, NULL);
      hw_printer_int (printer, "tid", profile->threads[t].tid);
      hw_printer_string (printer, "name", profile->strings[profile->threads[t].name]);
      hw_printer_end (printer);
    }
    hw_printer_end (printer);
    hw_printer_end (printer);
  }
  hw_printer_end (printer);
}

static void
print_json_if (HwPrinter *printer, const char *key, gboolean is_known, gint64 value)
{
  if (is_known)
    hw_printer_int (printer, key, value);
  else
    hw_printer_string (printer, key, NULL);
}

static void
print_json_finding (HwPrinter *printer, const HwProfile *profile, const HwFinding *finding)
{
  gboolean has_thread = finding->thread != HW_NONE;

  hw_printer_begin_object (printer, NULL);
  hw_printer_string (printer, "kind", finding->kind);
  hw_printer_string (printer, "text", finding->text);
  hw_printer_string (printer, "page", finding->page);
  hw_printer_string (printer, "function",
                     finding->function != HW_NONE
                         ? hw_profile_get_function_name (profile, finding->function)
                         : NULL);
  hw_printer_string (printer, "metric", finding->metric);
  print_json_if (printer, "tid", has_thread,
                 has_thread ? profile->threads[finding->thread].tid : 0);
  print_json_if (printer, "from_ns", finding->from != HW_TIME_MIN, finding->from);
  print_json_if (printer, "to_ns", finding->to != HW_TIME_MAX, finding->to);
  hw_printer_end (printer);
}

static void
print_json_lists (HwPrinter *printer, const HwSummary *summary)
{
  const HwProfile *profile = summary->profile;

  hw_printer_begin_array (printer, "metrics");
  for (guint32 i = 0; i < profile->n_metrics; i++)
    hw_printer_string (printer, NULL, profile->strings[profile->metrics[i].name]);
  hw_printer_end (printer);

  hw_printer_begin_object (printer, "totals");
  for (guint32 i = 0; i < profile->n_metrics; i++)
    print_json_if (printer, profile->strings[profile->metrics[i].name],
                   summary->measured[i].extent != HW_MEASURED_NOT, summary->totals[i]);
  hw_printer_end (printer);

  hw_printer_begin_array (printer, "hottest");
  for (guint32 i = 0; i < summary->n_hottest; i++) {
    hw_printer_begin_object (printer, NULL);
    hw_printer_item (printer, profile, summary->hottest[i].item);
    hw_printer_int (printer, "self", summary->hottest[i].self);
    hw_printer_end (printer);
  }
  hw_printer_end (printer);

  hw_printer_begin_array (printer, "modules_without_symbols");
  for (guint32 i = 0; i < summary->n_unnamed; i++)
    hw_printer_string (printer, NULL,
                       profile->strings[profile->modules[summary->unnamed[i].module].name]);
  hw_printer_end (printer);

  hw_printer_begin_array (printer, "findings");
  for (guint i = 0; i < summary->findings->len; i++)
    print_json_finding (printer, profile, summary->findings->pdata[i]);
  hw_printer_end (printer);

  hw_printer_strings (printer, "warnings", summary->warnings);
  hw_printer_strings (printer, "notes", summary->notes);
  print_json_processes (printer, profile);
  if (hw_profile_is_heap (profile))
    hw_printer_snapshots (printer, profile);
}

static void
print_json (HwPrinter *printer, const HwSummary *summary)
{
  const HwInfo *info = &summary->profile->info;

  hw_printer_begin_object (printer, NULL);
  hw_printer_int (printer, "format_version", info->format_version);
  hw_printer_string (printer, "imported_from", info->origin);
  hw_printer_strings (printer, "command", info->command);
  print_json_if (printer, "exit_status", info->exit_status >= 0, info->exit_status);
  hw_printer_boolean (printer, "complete", info->complete);
  hw_printer_string (printer, "mode", info->mode);
  hw_printer_string (printer, "sampler", info->sampler);
  hw_printer_int (printer, "duration_ns", info->duration);
  hw_printer_int (printer, "interval_ns", info->interval);
  hw_printer_int (printer, "samples", summary->n_samples);
  hw_printer_int (printer, "lost_samples", summary->lost_samples);
  hw_printer_int (printer, "truncated_samples", summary->truncated_samples);
  hw_printer_double (printer, "complete_percent", summary->complete_share * 100);
  hw_printer_double (printer, "complete_stacks_percent", summary->whole_share * 100);
  hw_printer_int (printer, "unsampled", summary->unsampled);
  hw_printer_int (printer, "kernel_not_sampled", summary->kernel_not_sampled);
  hw_printer_int (printer, "unrecorded_processes", info->n_unrecorded);
  hw_printer_int (printer, "unrecorded_cpu_ns", info->unrecorded_cpu);
  hw_printer_int (printer, "in_step_cpu_ns", info->in_step_cpu);
  hw_printer_double (printer, "rate_hz", summary->rate);
  hw_printer_metric (printer, summary->profile, &summary->metric);
  print_json_if (printer, "total", summary->measured[0].extent != HW_MEASURED_NOT, summary->total);
  hw_printer_boolean (printer, "estimated", info->is_estimate);
  print_json_lists (printer, summary);
  hw_printer_end (printer);
}

/* Takes @value. */
static void
add_fact (HwTextTable *table, const char *title, char *value)
{
  hw_text_table_add (table, title);
  hw_text_table_take (table, value);
}

static void
add_run_facts (HwTextTable *table, const HwSummary *summary)
{
  const HwInfo *info = &summary->profile->info;
  g_autoptr (GDateTime) start = g_date_time_new_from_unix_local (info->started_at / G_USEC_PER_SEC);

  if (info->command != NULL)
    add_fact (table, _ ("Command"), hw_command_join (info->command));
  if (info->origin != NULL)
    add_fact (table, _ ("Imported from"), g_strdup (info->origin));
  if (info->started_at != 0 && start != NULL)
    add_fact (table, _ ("Started"), g_date_time_format (start, "%F %T %z"));
  if (!info->untimed)
    add_fact (table, _ ("Duration"), hw_text_duration (info->duration, HW_TEXT_PLAIN));
  if (info->origin == NULL)
    add_fact (table, _ ("Ending"), g_strdup (summary->ending));
  if (!info->complete)
    add_fact (table, _ ("Complete"), g_strdup (_ ("No: the recording was cut short")));
}

static void
add_exact_facts (HwTextTable *table, const HwSummary *summary)
{
  const HwProfile *profile = summary->profile;

  for (guint32 i = 1; i < profile->n_metrics; i++) {
    char *total = hw_summary_dup_total (summary, i, HW_TEXT_PLAIN);

    if (total != NULL)
      add_fact (table, hw_text_metric_title (profile->strings[profile->metrics[i].name]), total);
  }
  if (summary->functions.found > 0)
    add_fact (table, _ ("Functions run"), hw_hits_dup_text (summary->functions, HW_TEXT_PLAIN));
  if (summary->lines.found > 0)
    add_fact (table, _ ("Lines run"), hw_hits_dup_text (summary->lines, HW_TEXT_PLAIN));
  add_fact (table, _ ("Mode"), g_strdup (profile->info.mode));
  for (guint32 i = 0; i < profile->n_heap_snapshots; i++) {
    hw_text_table_take (table, hw_heap_dup_title (profile, i, HW_TEXT_PLAIN));
    hw_text_table_take (table, hw_heap_dup_amounts (hw_heap_count (profile, i), HW_TEXT_PLAIN));
  }
}

static void
add_missing_facts (HwTextTable *table, const HwSummary *summary)
{
  const HwInfo *info = &summary->profile->info;
  g_autofree char *cpu = hw_text_duration (info->unrecorded_cpu, HW_TEXT_PLAIN);

  if (summary->unsampled > 0)
    add_fact (table, _ ("Unsampled"),
              hw_text_weight (&summary->metric, summary->unsampled, HW_TEXT_PLAIN));
  if (summary->kernel_not_sampled > 0)
    add_fact (table, _ ("Kernel, not sampled"),
              hw_text_weight (&summary->metric, summary->kernel_not_sampled, HW_TEXT_PLAIN));
  if (info->n_unrecorded > 0)
    add_fact (table, _ ("Not recorded"),
              g_strdup_printf (ngettext ("%u process, with %s of CPU time",
                                         "%u processes, with %s of CPU time", info->n_unrecorded),
                               info->n_unrecorded, cpu));
}

static void
add_sample_facts (HwTextTable *table, const HwSummary *summary)
{
  const HwProfile *profile = summary->profile;
  g_autofree char *complete = hw_text_percent (summary->whole_share, HW_TEXT_PLAIN);
  g_autoptr (GString) metrics = g_string_new (NULL);

  if (profile->n_metrics > 0)
    add_fact (table, hw_text_metric_title (profile->strings[summary->metric.name]),
              hw_measured_dup_total (profile, &summary->metric, summary->measured[0].extent,
                                     summary->total, HW_TEXT_PLAIN));
  if (summary->exact) {
    add_exact_facts (table, summary);
  } else if (profile->info.origin == NULL) {
    add_fact (table, _ ("Samples"), hw_text_count (summary->n_samples, HW_TEXT_PLAIN));
    add_fact (table, _ ("Lost samples"), hw_text_count (summary->lost_samples, HW_TEXT_PLAIN));
    add_fact (table, _ ("Complete stacks"), g_steal_pointer (&complete));
  }
  add_missing_facts (table, summary);
  if (summary->rate > 0 && summary->asked_rate > 0)
    add_fact (
        table, _ ("Rate"),
        g_strdup_printf (_ ("%.0f Hz, of %.0f Hz asked for"), summary->rate, summary->asked_rate));
  if (profile->n_processes > 1)
    add_fact (table, _ ("Processes"), hw_text_count (profile->n_processes, HW_TEXT_PLAIN));
  if (profile->info.sampler != NULL && !summary->exact)
    add_fact (table, _ ("Sampler"), g_strdup (profile->info.sampler));

  for (guint32 i = 0; i < profile->n_metrics; i++)
    g_string_append_printf (metrics, "%s%s", i > 0 ? ", " : "",
                            profile->strings[profile->metrics[i].name]);
  if (profile->n_metrics > 0)
    add_fact (table, _ ("Metrics"), g_strdup (metrics->str));
}

static void
print_hottest (HwPrinter *printer, const HwSummary *summary)
{
  g_autoptr (HwTextTable) table = hw_text_table_new ();

  hw_text_table_add_share_columns (table, _ ("Self"));
  hw_text_table_add_text_column (table, _ ("Hottest functions"));
  for (guint32 i = 0; i < summary->n_hottest; i++) {
    hw_text_table_add_share (table, &summary->metric, summary->hottest[i].self, summary->total);
    hw_text_table_add_item (table, "", summary->profile, summary->hottest[i].item);
  }
  hw_printer_blank (printer);
  hw_text_table_print (table, printer);
}

static void
print_more (HwPrinter *printer, guint32 n_shown, const HwProfile *profile)
{
  if (n_shown < profile->n_threads)
    hw_printer_line (printer,
                     ngettext ("And %u more thread; --json lists them all.",
                               "And %u more threads; --json lists them all.",
                               profile->n_threads - n_shown),
                     profile->n_threads - n_shown);
}

/* A shell script may run thousands of processes. */
static void
print_threads (HwPrinter *printer, const HwSummary *summary)
{
  const HwProfile *profile = summary->profile;
  g_autoptr (HwTextTable) table = hw_text_table_new ();

  hw_text_table_add_share_columns (table,
                                   hw_text_metric_title (profile->strings[summary->metric.name]));
  hw_text_table_add_text_column (table, _ ("Busiest threads"));
  hw_text_table_add_text_column (table, _ ("Process"));
  for (guint32 i = 0; i < summary->n_busiest; i++) {
    guint32 thread = summary->busiest[i].thread;

    hw_text_table_add_share (table, &summary->metric, summary->busiest[i].weight, summary->total);
    hw_text_table_take (table, hw_item_dup_label (profile, (HwItem){ HW_ITEM_THREAD, thread }));
    hw_text_table_take (
        table,
        hw_item_dup_label (profile, (HwItem){ HW_ITEM_PROCESS, profile->threads[thread].process }));
  }
  hw_printer_blank (printer);
  hw_text_table_print (table, printer);
  print_more (printer, summary->n_busiest, profile);
}

static void
print_text (HwPrinter *printer, const HwSummary *summary)
{
  g_autoptr (HwTextTable) table = hw_text_table_new ();

  for (guint i = 0; i < summary->findings->len; i++)
    hw_printer_line (printer, _ ("Finding: %s"), ((HwFinding *) summary->findings->pdata[i])->text);
  if (summary->findings->len > 0)
    hw_printer_blank (printer);

  hw_text_table_add_text_column (table, "");
  hw_text_table_add_text_column (table, "");
  add_run_facts (table, summary);
  add_sample_facts (table, summary);
  hw_text_table_print (table, printer);

  if (summary->n_hottest > 0)
    print_hottest (printer, summary);
  /* Folded stacks and their like have one thread, of which nothing is known. */
  if (!hw_profile_is_heap (summary->profile) && summary->measured[0].extent != HW_MEASURED_NOT &&
      (summary->n_busiest > 1 ||
       (summary->n_busiest == 1 && summary->profile->threads[0].tid != 0)))
    print_threads (printer, summary);

  if (summary->warnings[0] != NULL || summary->notes[0] != NULL || summary->n_unnamed > 0)
    hw_printer_blank (printer);
  for (gsize i = 0; summary->notes[i] != NULL; i++)
    hw_printer_line (printer, _ ("Note: %s"), summary->notes[i]);
  for (gsize i = 0; summary->warnings[i] != NULL; i++)
    hw_printer_line (printer, _ ("Warning: %s"), summary->warnings[i]);
  for (guint32 i = 0; i < summary->n_unnamed; i++)
    hw_printer_line (printer, _ ("Missing names: %s"), summary->unnamed[i].advice);
}

static gboolean
print (const char *path, const HwSuppressionOptions *suppressions, const char *output,
       gboolean json, GError **error)
{
  g_autoptr (HwProfile) loaded = hw_formats_load (path, NULL, NULL, NULL, error);
  g_autoptr (HwProfile) profile =
      loaded != NULL ? hw_suppression_options_apply (suppressions, loaded, error) : NULL;
  g_autoptr (HwSummary) summary = profile != NULL ? hw_summary_new (profile, NULL, error) : NULL;
  g_autoptr (HwPrinter) printer = summary != NULL ? hw_printer_new (output, error) : NULL;

  if (printer == NULL)
    return FALSE;

  (json ? print_json : print_text) (printer, summary);
  return hw_printer_finish (printer, error);
}

int
hw_command_info (int argc, char **argv)
{
  g_autofree char *output = NULL;
  gboolean json = FALSE;
  const GOptionEntry entries[] = { HW_OPTION_JSON (&json), HW_OPTION_OUTPUT (&output),
                                   G_OPTION_ENTRY_NULL };
  g_autoptr (GOptionContext) context = hw_command_new_context (
      _ ("FILE"), _ ("Says what ran, how it ended, how well it was sampled, and what was hottest."),
      "  hotwick-cli info run.hotwick\n", entries);
  HwSuppressionOptions *suppressions = hw_suppression_options_add (context);
  g_autoptr (GError) error = NULL;

  if (!hw_command_parse (context, argc, argv, 1, &error) ||
      !hw_command_spare_input (argv[1], output, &error) ||
      !print (argv[1], suppressions, output, json, &error))
    return hw_command_fail (error);
  return HW_EXIT_OK;
}
