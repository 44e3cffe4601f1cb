#include "engine/formats/html/hw-html-data.h"

#include "engine/base/hw-compare.h"
#include "engine/query/hw-colour.h"
#include "engine/query/hw-exact.h"

#include <math.h>
#include <yajl/yajl_gen.h>

#define MAX_TEXTS 50
#define CHART_HEIGHT 99

typedef struct {
  yajl_gen json;
  const HwExport *job;
  const HwHtmlExtract *extract;
  const HwHtmlSource *source;
  const HwProfile *profile;
  gboolean has_cut_text;
} Writer;

static void
put_text (Writer *self, const char *text)
{
  gboolean is_long = strnlen (text, HW_HTML_MAX_TEXT + 1) > HW_HTML_MAX_TEXT;
  const char *end = is_long ? g_utf8_find_prev_char (text, text + HW_HTML_MAX_TEXT + 1) : NULL;
  g_autofree char *cut = is_long ? g_strdup_printf ("%.*s…", (int) (end - text), text) : NULL;
  g_autofree char *printable = hw_text_printable (is_long ? cut : text);

  self->has_cut_text |= is_long;
  yajl_gen_string (self->json, (const guchar *) printable, strlen (printable));
}

static void
put_text_member (Writer *self, const char *key, const char *text)
{
  put_text (self, key);
  put_text (self, text != NULL ? text : "");
}

static void
put_integer_member (Writer *self, const char *key, gint64 value)
{
  put_text (self, key);
  yajl_gen_integer (self->json, value);
}

static void
open_list (Writer *self, const char *key)
{
  put_text (self, key);
  yajl_gen_array_open (self->json);
}

/* Takes @value. */
static void
put_fact (Writer *self, const char *title, char *value)
{
  yajl_gen_array_open (self->json);
  put_text (self, title);
  put_text (self, value);
  yajl_gen_array_close (self->json);
  g_free (value);
}

static void
put_facts (Writer *self, const HwSummary *summary)
{
  const HwInfo *info = &summary->profile->info;
  g_autoptr (GDateTime) start = g_date_time_new_from_unix_utc (info->started_at / G_USEC_PER_SEC);

  open_list (self, "facts");
  if (info->origin != NULL)
    put_fact (self, "Imported from", g_strdup (info->origin));
  if (info->started_at != 0 && start != NULL)
    put_fact (self, "Started", g_date_time_format (start, "%F %T UTC"));
  if (!info->untimed)
    put_fact (self, "Duration", hw_text_duration (info->duration, HW_TEXT_PLAIN));
  if (info->origin == NULL)
    put_fact (self, "Ending", g_strdup (summary->ending));
  if (!info->complete)
    put_fact (self, "Complete", g_strdup ("No: the recording was cut short"));
  if (info->mode != NULL)
    put_fact (self, "Mode", g_strdup (info->mode));
  if (summary->exact) {
    put_fact (self, "Counted", hw_summary_dup_counts (summary, HW_TEXT_PLAIN));
  } else if (info->origin == NULL) {
    put_fact (self, "Samples", hw_text_count (summary->n_samples, HW_TEXT_PLAIN));
    put_fact (self, "Lost samples", hw_text_count (summary->lost_samples, HW_TEXT_PLAIN));
    put_fact (self, "Complete stacks", hw_text_percent (summary->whole_share, HW_TEXT_PLAIN));
  }
  if (summary->unsampled > 0)
    put_fact (self, "Unsampled",
              hw_text_weight (&summary->metric, summary->unsampled, HW_TEXT_PLAIN));
  if (summary->rate > 0 && summary->asked_rate > 0)
    put_fact (
        self, "Rate",
        g_strdup_printf ("%.0f Hz, of %.0f Hz asked for", summary->rate, summary->asked_rate));
  yajl_gen_array_close (self->json);
}

static void
put_texts (Writer *self, const char *key, char *const *texts)
{
  guint n_texts = g_strv_length ((char **) texts);
  g_autofree char *more = g_strdup_printf ("And %u more.", n_texts - MAX_TEXTS);

  open_list (self, key);
  for (guint i = 0; i < MIN (n_texts, MAX_TEXTS + 1); i++)
    put_text (self, i < MAX_TEXTS ? texts[i] : more);
  yajl_gen_array_close (self->json);
}

static char *
dup_title (Writer *self)
{
  const HwProfile *profile = self->job->profile;
  g_auto (GStrv) command = hw_export_dup_command (self->job);

  /* For "dotnet Shop.dll", an importer's name for the process says more than the program's. */
  if (profile->n_processes == 1 && profile->processes[0].name != 0 &&
      (command == NULL || profile->info.origin != NULL))
    return g_strdup (profile->strings[profile->processes[0].name]);
  return command != NULL ? g_path_get_basename (command[0]) : g_strdup ("Profile");
}

static void
put_summary (Writer *self, const HwSummary *summary)
{
  g_autofree char *command = hw_export_join_command (self->job);
  g_autofree char *title = dup_title (self);
  g_autofree char **advice = g_new0 (char *, summary->n_unnamed + 1);

  for (guint32 i = 0; i < summary->n_unnamed; i++)
    advice[i] = summary->unnamed[i].advice;
  put_text_member (self, "command", command);
  put_text_member (self, "title", title);
  put_integer_member (self, "hasArguments", self->job->include_arguments);
  put_facts (self, summary);
  put_texts (self, "warnings", summary->warnings);
  put_texts (self, "advice", advice);
  put_texts (self, "notes", summary->notes);
}

static void
put_query (Writer *self)
{
  const HwQuery *query = self->job->query;
  g_autoptr (GPtrArray) labels = g_ptr_array_new_with_free_func (g_free);

  if (self->profile->n_threads < self->job->profile->n_threads)
    g_ptr_array_add (labels, g_strdup_printf ("%u of %u threads", self->profile->n_threads,
                                              self->job->profile->n_threads));
  for (guint i = 0; i < query->transforms->len; i++)
    g_ptr_array_add (labels, hw_transform_dup_label (query->transforms->pdata[i]));
  g_ptr_array_add (labels, NULL);

  put_texts (self, "filters", (char **) labels->pdata);
  put_integer_member (self, "hasRange", hw_query_has_range (query));
  put_integer_member (self, "inverted", query->invert);
  put_integer_member (self, "grouped", hw_query_get_group_kind (query) != HW_ITEM_ROOT);
}

static void
put_lanes (Writer *self)
{
  const HwHtmlSource *source = self->source;

  put_integer_member (self, "start", source->start);
  put_integer_member (self, "end", source->end);
  put_integer_member (self, "origin", self->extract->origin);
  put_integer_member (self, "step", self->extract->step);
  put_integer_member (self, "steps", self->extract->n_steps);
  put_integer_member (self, "isSplit", self->extract->is_split);
  put_integer_member (self, "threadsInLastLane", source->n_in_last_lane);
  open_list (self, "lanes");
  for (guint32 i = 0; i < source->n_lanes; i++) {
    g_autofree char *label =
        i + 1 == source->n_lanes && source->n_in_last_lane > 1
            ? g_strdup_printf ("%u other threads", source->n_in_last_lane)
            : hw_item_dup_label (self->profile,
                                 (HwItem){ HW_ITEM_THREAD, source->lane_threads[i] });

    put_text (self, label);
  }
  yajl_gen_array_close (self->json);
}

static void
put_colours (Writer *self, HwColour light, HwColour dark)
{
  yajl_gen_integer (self->json, hw_colour_to_rgb (light));
  yajl_gen_integer (self->json, hw_colour_to_rgb (dark));
}

static void
put_legend (Writer *self)
{
  open_list (self, "kinds");
  for (HwCodeKind kind = 0; kind < HW_N_CODE_KINDS; kind++) {
    yajl_gen_array_open (self->json);
    put_text (self, hw_code_kind_get_title (kind));
    put_colours (self, hw_colour_for_kind (kind, FALSE), hw_colour_for_kind (kind, TRUE));
    yajl_gen_array_close (self->json);
  }
  yajl_gen_array_close (self->json);
  put_integer_member (self, "markerKind", HW_CODE_MARKER);
  open_list (self, "matchColours");
  put_colours (self, hw_colour_for_match (FALSE), hw_colour_for_match (TRUE));
  yajl_gen_array_close (self->json);
}

static void
put_short_names (Writer *self, const char *name)
{
  g_autofree char *last = g_strdup (name);

  for (HwNameForm form = HW_NAME_NO_NAMESPACES; form <= HW_NAME_BARE; form++) {
    char *shorter = hw_text_shorten (name, form);

    if (!g_str_equal (shorter, last))
      put_text (self, shorter);
    g_free (last);
    last = shorter;
  }
}

static void
put_functions (Writer *self)
{
  const HwPairs *functions = &self->extract->functions;

  open_list (self, "functions");
  for (guint32 i = HW_HTML_FIRST_FUNCTION; i < functions->length; i++) {
    HwItem item = { HW_ITEM_FUNCTION, functions->pairs[i].first };
    const char *name = hw_item_get_name (self->profile, item);

    yajl_gen_array_open (self->json);
    yajl_gen_integer (self->json, hw_item_get_code_kind (self->profile, item));
    put_colours (self, hw_colour_for_item (self->profile, item, HW_COLOUR_BY_KIND, FALSE),
                 hw_colour_for_item (self->profile, item, HW_COLOUR_BY_KIND, TRUE));
    put_text (self, hw_item_get_module (self->profile, item));
    put_text (self, name);
    if (strnlen (name, HW_HTML_MAX_TEXT) < HW_HTML_MAX_TEXT)
      put_short_names (self, name);
    yajl_gen_array_close (self->json);
  }
  yajl_gen_array_close (self->json);

  open_list (self, "inlined");
  for (guint32 i = HW_HTML_FIRST_FUNCTION; i < functions->length; i++) {
    if (self->source->inlined[functions->pairs[i].first])
      yajl_gen_integer (self->json, i);
  }
  yajl_gen_array_close (self->json);
}

static void
put_tree (Writer *self, const guint32 *order)
{
  const HwPairs *nodes = &self->extract->nodes, *cells = &self->extract->cells;

  open_list (self, "parents");
  for (guint32 i = 0; i < nodes->length; i++)
    yajl_gen_integer (self->json, i > 0 ? i - nodes->pairs[i].first : 0);
  yajl_gen_array_close (self->json);
  open_list (self, "nodeFunctions");
  for (guint32 i = 0; i < nodes->length; i++)
    yajl_gen_integer (self->json, nodes->pairs[i].second);
  yajl_gen_array_close (self->json);

  open_list (self, "cells");
  for (gint64 i = 0, last = 0; i < cells->length; i++) {
    HwPair cell = cells->pairs[order[i]];
    gint64 place =
        (gint64) cell.first * (self->source->n_lanes + 1) * self->extract->n_steps + cell.second;

    yajl_gen_integer (self->json, place - last);
    last = place;
  }
  yajl_gen_array_close (self->json);
}

/* All of a metric's lanes have one scale. A thread that is always busy fills its lane. */
static void
put_chart (Writer *self, gsize metric)
{
  gsize n_points = (gsize) self->source->n_lanes * HW_HTML_CHART_WIDTH;
  const double *points = self->source->charts + metric * n_points;
  const HwMetric *kind = &self->profile->metrics[metric];
  double peak = G_MINDOUBLE;

  for (gsize i = 0; i < n_points; i++)
    peak = MAX (peak, points[i]);
  if (kind->unit == HW_UNIT_NANOSECONDS && kind->decimals == 0)
    peak = MIN (peak, (double) (self->source->end - self->source->start) / HW_HTML_CHART_WIDTH);
  open_list (self, "chart");
  for (gsize i = 0; i < n_points; i++)
    yajl_gen_integer (self->json, (gint64) ceil (CLAMP (points[i], 0, peak) / peak * CHART_HEIGHT));
  yajl_gen_array_close (self->json);
}

static void
put_costs (Writer *self, const HwFunctionList *list)
{
  const HwPairs *functions = &self->extract->functions;
  g_autofree HwCost *costs = g_new0 (HwCost, functions->length);

  for (guint32 i = 0; i < list->n_rows; i++) {
    const HwFunctionRow *row = &list->rows[i];
    guint32 function = hw_pairs_find (functions, row->item.row, 0);

    if (function != HW_NONE)
      costs[function] = (HwCost){ row->self, row->total };
  }
  open_list (self, "costs");
  for (guint32 i = 0; i < functions->length; i++) {
    yajl_gen_integer (self->json, costs[i].self);
    yajl_gen_integer (self->json, costs[i].total);
  }
  yajl_gen_array_close (self->json);
}

static void
put_count (Writer *self, const char *name)
{
  g_autoptr (HwQuery) query = hw_query_new ();
  guint32 row;

  hw_query_set_metric (query, name);
  hw_query_add_count (query, self->profile);
  row = query->second_metric != NULL ? hw_profile_find_metric (self->profile, query->second_metric)
                                     : HW_NONE;
  if (row >= self->source->n_metrics)
    return;
  put_integer_member (self, "count", row);
  put_integer_member (self, "countsCalls",
                      hw_metric_is_calls (self->profile, &self->profile->metrics[row]));
  put_text_member (self, "meanTitle",
                   hw_count_get_mean_title (self->profile, &self->profile->metrics[row]));
}

static void
put_metric (Writer *self, guint32 row, const guint32 *order)
{
  static const char *const units[HW_N_UNITS] = {
    [HW_UNIT_COUNT] = "count", [HW_UNIT_NANOSECONDS] = "nanoseconds", [HW_UNIT_BYTES] = "bytes"
  };
  const HwHtmlExtract *extract = self->extract;
  const HwMetric *metric = &self->profile->metrics[row];
  const char *name = self->profile->strings[metric->name];

  yajl_gen_map_open (self->json);
  put_text_member (self, "title", hw_text_metric_title (name));
  put_text_member (self, "unit", units[metric->unit]);
  put_integer_member (self, "decimals", metric->decimals);
  put_count (self, name);
  open_list (self, "weights");
  for (guint32 i = 0; i < extract->cells.length; i++)
    yajl_gen_integer (self->json, g_array_index (extract->weights, gint64,
                                                 (gsize) order[i] * self->source->n_metrics + row));
  yajl_gen_array_close (self->json);
  if (self->source->charts != NULL)
    put_chart (self, row);
  if (extract->min_share > 0 || extract->is_too_deep)
    put_costs (self, self->source->lists[row]);
  yajl_gen_map_close (self->json);
}

/* Write it last, when it is known whether a text was cut. */
static void
put_omissions (Writer *self)
{
  put_integer_member (self, "minPartsPerMillion", llround (self->extract->min_share * 1e6));
  put_integer_member (self, "cutDepth", self->extract->is_too_deep ? HW_HTML_MAX_DEPTH : 0);
  put_integer_member (self, "cutLength", self->has_cut_text ? HW_HTML_MAX_TEXT : 0);
  put_integer_member (self, "unlistedFunctions", self->extract->n_unlisted);
  put_integer_member (self, "unlistedMetrics", self->profile->n_metrics - self->source->n_metrics);
}

static int
compare_cells (gconstpointer first, gconstpointer second, gpointer cells)
{
  HwPair a = ((HwPair *) cells)[*(const guint32 *) first];
  HwPair b = ((HwPair *) cells)[*(const guint32 *) second];

  return a.first != b.first ? HW_COMPARE (a.first, b.first) : HW_COMPARE (a.second, b.second);
}

static void
append_json (void *text, const char *part, size_t length)
{
  g_string_append_len (text, part, (gssize) length);
}

GBytes *
hw_html_data_write (const HwExport *job, const HwSummary *summary, const HwHtmlExtract *extract)
{
  Writer self = { yajl_gen_alloc (NULL), job, extract, extract->source, extract->source->profile };
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (guint32));
  GString *text = g_string_new (NULL);

  for (guint32 i = 0; i < extract->cells.length; i++)
    g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_cells, extract->cells.pairs);

  yajl_gen_config (self.json, yajl_gen_print_callback, append_json, text);
  yajl_gen_map_open (self.json);
  put_summary (&self, summary);
  put_query (&self);
  put_lanes (&self);
  put_legend (&self);
  put_functions (&self);
  put_tree (&self, (guint32 *) (gpointer) order->data);
  open_list (&self, "metrics");
  for (guint32 i = 0; i < extract->source->n_metrics; i++)
    put_metric (&self, i, (guint32 *) (gpointer) order->data);
  yajl_gen_array_close (self.json);
  put_omissions (&self);
  yajl_gen_map_close (self.json);
  yajl_gen_free (self.json);
  return g_string_free_to_bytes (text);
}
