#include "config.h"

#include "engine/formats/hw-formats.h"

#include "engine/base/hw-error.h"
#include "engine/formats/callgrind/hw-callgrind.h"
#include "engine/formats/folded/hw-folded.h"
#include "engine/formats/heaptrack/hw-heaptrack.h"
#include "engine/formats/html/hw-html.h"
#include "engine/formats/hw-comparison.h"
#include "engine/formats/hw-lcov.h"
#include "engine/formats/hw-svg.h"
#include "engine/formats/json/hw-cpuprofile.h"
#include "engine/formats/json/hw-speedscope.h"
#include "engine/formats/json/hw-trace-events.h"
#include "engine/formats/nettrace/hw-nettrace.h"
#include "engine/formats/perf/hw-perf.h"
#include "engine/formats/pprof/hw-pprof.h"
#include "engine/model/hw-function-names.h"
#include "engine/query/hw-apply.h"
#include "engine/query/hw-exact.h"
#include "engine/store/hw-store.h"

#include <glib/gi18n.h>

static gboolean
sniff_session (const char *head, gsize length)
{
  return hw_store_sniff ((const guint8 *) head, length);
}

/* The input reports the progress. */
static HwProfile *
import_session (HwInput *input, GError **error)
{
  g_autoptr (HwBuilder) builder = hw_store_read (G_INPUT_STREAM (input), 0, NULL, NULL,
                                                 hw_input_get_cancellable (input), error);

  if (builder == NULL)
    return NULL;
  /* A recording does this last, so one that was cut short lacks it, as does an older one. */
  hw_function_names_qualify (builder);
  return hw_builder_snapshot (builder);
}

static const char **
dup_strings_without_commands (const HwProfile *profile)
{
  const char **strings = g_new (const char *, profile->n_strings);

  for (guint32 i = 0; i < profile->n_strings; i++)
    strings[i] = profile->strings[i][0] != HW_WORD_MARK ? profile->strings[i] : "";
  return strings;
}

static gboolean
export_session (const HwExport *job, GOutputStream *stream, GError **error)
{
  g_autoptr (HwProfile) part = hw_query_apply (job->query, job->profile, job->cancellable, error);
  g_auto (GStrv) command = hw_export_dup_command (job);
  g_autofree const char **strings = NULL;
  HwProfile borrowed;

  if (part == NULL)
    return FALSE;
  borrowed = *part;
  borrowed.info.command = command;
  if (!job->include_arguments)
    borrowed.strings = strings = dup_strings_without_commands (part);
  return hw_store_write (&borrowed, stream, NULL, job->progress, job->progress_data,
                         job->cancellable, error);
}

/* Files are sniffed in this order, so the loosest syntax comes last. */
// clang-format off
static const HwFormat formats[] = {
  { "hotwick", N_("Hotwick session"), ".hotwick",
    sniff_session, import_session, export_session },
  { "perf-data", N_("perf.data"), ".data",
    hw_perf_data_sniff, hw_perf_data_import, NULL },
  { "nettrace", N_(".NET trace"), ".nettrace",
    hw_nettrace_sniff, hw_nettrace_import, NULL },
  { "heaptrack", N_("heaptrack"), ".zst",
    hw_heaptrack_sniff, hw_heaptrack_import, NULL },
  { "pprof", N_("pprof"), ".pb.gz",
    hw_pprof_sniff, hw_pprof_import, hw_pprof_export },
  { "speedscope", N_("speedscope"), ".speedscope.json",
    hw_speedscope_sniff, hw_speedscope_import, hw_speedscope_export },
  { "trace-events", N_("Chrome trace events"), ".json",
    hw_trace_events_sniff, hw_trace_events_import, NULL },
  { "cpuprofile", N_("V8 cpuprofile"), ".cpuprofile",
    hw_cpuprofile_sniff, hw_cpuprofile_import, NULL },
  { "callgrind", N_("callgrind"), ".callgrind",
    hw_callgrind_sniff, hw_callgrind_import, hw_callgrind_export },
  { "perf-script", N_("perf script output"), ".perf",
    hw_perf_script_sniff, hw_perf_script_import, NULL },
  { "html", N_("Web page (HTML)"), ".html",
    NULL, NULL, hw_html_export },
  { "svg", N_("Flame graph (SVG)"), ".svg",
    NULL, NULL, hw_svg_export },
  { "lcov", N_("Coverage (lcov)"), ".info",
    NULL, NULL, hw_lcov_export, hw_profile_has_coverage },
  { HW_COMPARISON_ORIGIN, N_("difffolded output"), ".folded",
    hw_difffolded_sniff, hw_difffolded_import, NULL },
  { "folded", N_("Folded stacks"), ".folded",
    hw_folded_sniff, hw_folded_import, hw_folded_export },
};
// clang-format on

const HwFormat *
hw_formats_list (gsize *n_formats)
{
  *n_formats = G_N_ELEMENTS (formats);
  return formats;
}

char *
hw_formats_join (gboolean readable)
{
  GString *list = g_string_new (NULL);

  for (const HwFormat *format = formats; format < formats + G_N_ELEMENTS (formats); format++) {
    if (readable ? format->import != NULL : format->export != NULL)
      g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "",
                              readable ? _ (format->title) : format->name);
  }
  return g_string_free (list, FALSE);
}

const HwFormat *
hw_formats_find_exporter (const char *name, GError **error)
{
  g_autofree char *list = NULL;

  for (const HwFormat *format = formats; format < formats + G_N_ELEMENTS (formats); format++) {
    if (format->export != NULL && g_ascii_strcasecmp (format->name, name) == 0)
      return format;
  }
  list = hw_formats_join (FALSE);
  g_set_error (error, HW_ERROR, HW_ERROR_USAGE, _ ("Cannot export as “%s”. The formats are: %s."),
               name, list);
  return NULL;
}
