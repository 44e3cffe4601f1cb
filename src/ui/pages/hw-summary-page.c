#include "config.h"

#include "ui/pages/hw-summary-page.h"

#include "engine/formats/hw-formats.h"
#include "engine/query/hw-heap-text.h"
#include "engine/query/hw-summary.h"
#include "engine/query/hw-text.h"
#include "ui/analysis/hw-analysis-watch.h"
#include "ui/pages/hw-plain-text.h"
#include "ui/state/hw-user-path.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/hw-analysis-view.h"

#include <glib/gi18n.h>

#define MAX_ROWS 30
#define MAX_LINES 8
#define MAX_NAME_CHARS 120

/* Its rows are reused, so that a live update takes neither the focus nor a click from the user. */
typedef struct {
  AdwPreferencesGroup *group;
  AdwActionRow *rows[MAX_ROWS];
  guint n_used;
} Section;

enum {
  FINDINGS,
  WARNINGS,
  COUNTS,
  HOTTEST,
  RUN,
  QUALITY,
  UNNAMED,
  N_SECTIONS
};

struct _HwSummaryPage {
  AdwBin parent_instance;
  HwAnalysis *analysis; /* belongs to the view that holds the page */
  gboolean recording;
  Section sections[N_SECTIONS];
  GtkWidget *async_offer;
  AdwActionRow *async_row;
};

G_DEFINE_FINAL_TYPE (HwSummaryPage, hw_summary_page, ADW_TYPE_BIN)

static void
show_function (HwSummaryPage *self, GtkListBoxRow *row)
{
  GtkWidget *view = gtk_widget_get_ancestor (GTK_WIDGET (self), HW_TYPE_ANALYSIS_VIEW);
  const HwSummary *summary = hw_analysis_get_summary (self->analysis);
  guint index = gtk_list_box_row_get_index (row);

  if (summary != NULL && index < summary->n_hottest)
    hw_analysis_view_show_function (HW_ANALYSIS_VIEW (view), summary->hottest[index].item.row);
}

static void
show_finding (HwSummaryPage *self, GtkListBoxRow *row)
{
  GtkWidget *view = gtk_widget_get_ancestor (GTK_WIDGET (self), HW_TYPE_ANALYSIS_VIEW);
  HwSummary *shown = hw_analysis_get_summary (self->analysis);
  g_autoptr (HwSummary) summary = shown != NULL ? hw_summary_ref (shown) : NULL;
  guint index = gtk_list_box_row_get_index (row);

  if (summary != NULL && index < summary->findings->len)
    hw_analysis_view_show_finding (HW_ANALYSIS_VIEW (view), summary->findings->pdata[index]);
}

static void
make_link (HwSummaryPage *self, AdwActionRow *row, GCallback follow)
{
  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (row), TRUE);
  adw_action_row_add_suffix (row, gtk_image_new_from_icon_name ("go-next-symbolic"));
  g_signal_connect_swapped (row, "activated", follow, self);
}

static AdwActionRow *
row_new (HwSummaryPage *self, guint section)
{
  AdwActionRow *row = hw_plain_row_new ("", NULL);
  GtkWidget *value = g_object_new (GTK_TYPE_LABEL, "xalign", 1.0, NULL);

  gtk_widget_add_css_class (value, "numeric");
  g_object_set_data (G_OBJECT (row), "value", value);
  adw_action_row_add_suffix (row, value);
  g_object_set (row, "title-lines", MAX_LINES, "subtitle-lines", MAX_LINES, NULL);

  if (section == WARNINGS) {
    GtkWidget *icon = gtk_image_new_from_icon_name ("dialog-warning-symbolic");

    gtk_widget_add_css_class (icon, "warning");
    adw_action_row_add_prefix (row, icon);
  } else if (section == HOTTEST) {
    g_object_set (row, "title-lines", 1, "subtitle-lines", 1, NULL);
    make_link (self, row, G_CALLBACK (show_function));
  } else if (section == FINDINGS) {
    make_link (self, row, G_CALLBACK (show_finding));
  }
  adw_preferences_group_add (self->sections[section].group, GTK_WIDGET (row));
  return row;
}

/* Takes @value. It and @subtitle may be NULL. */
static void
put (HwSummaryPage *self, guint index, const char *title, const char *subtitle, char *value)
{
  Section *section = &self->sections[index];
  g_autofree char *shown_title = hw_text_printable (title);
  g_autofree char *shown_subtitle = hw_text_printable (subtitle != NULL ? subtitle : "");
  g_autofree char *shown_value = value;
  AdwActionRow *row;

  if (section->n_used == MAX_ROWS)
    return;
  if (section->rows[section->n_used] == NULL)
    section->rows[section->n_used] = row_new (self, index);
  row = section->rows[section->n_used++];
  g_object_set (row, "title", shown_title, "subtitle", shown_subtitle, NULL);
  /* In a row with no number, the subtitle is the value. */
  hw_widget_set_class (row, "property", index == RUN && shown_value == NULL);
  gtk_label_set_text (g_object_get_data (G_OBJECT (row), "value"),
                      shown_value != NULL ? shown_value : "");
}

static void
put_warnings (HwSummaryPage *self, const HwSummary *summary)
{
  for (guint i = 0; summary->warnings[i] != NULL; i++) {
    put (self, WARNINGS,
         i == MAX_ROWS - 1 ? _ ("More warnings are on the Output page") : summary->warnings[i],
         NULL, NULL);
  }
}

static void
put_hottest (HwSummaryPage *self, const HwSummary *summary)
{
  for (guint i = 0; i < summary->n_hottest; i++) {
    const HwFunctionRow *row = &summary->hottest[i];
    g_autofree char *name =
        hw_text_fit (hw_item_get_name (summary->profile, row->item), MAX_NAME_CHARS);
    g_autofree char *weight = hw_text_weight (&summary->metric, row->self, HW_TEXT_LOCAL);
    g_autofree char *share = hw_text_percent (hw_share (row->self, summary->total), HW_TEXT_LOCAL);

    put (self, HOTTEST, name, hw_item_get_module (summary->profile, row->item),
         g_strjoin (" · ", weight, share, NULL));
  }
}

static const char *
get_format_title (const char *name)
{
  gsize n_formats;
  const HwFormat *formats = hw_formats_list (&n_formats);

  for (gsize i = 0; i < n_formats; i++) {
    if (g_str_equal (formats[i].name, name))
      return _ (formats[i].title);
  }
  return _ ("Another tool");
}

static void
put_run (HwSummaryPage *self, const HwSummary *summary)
{
  const HwProfile *profile = summary->profile;
  const HwInfo *info = &profile->info;
  g_autoptr (GDateTime) start = g_date_time_new_from_unix_local (info->started_at / G_USEC_PER_SEC);

  if (info->command != NULL && info->command[0] != NULL) {
    g_autofree char *command = hw_user_path_join_words ((const char *const *) info->command);

    put (self, RUN, _ ("Command"), command, NULL);
  }
  if (info->folder != NULL) {
    g_autofree char *folder = hw_user_path_shorten (info->folder);

    put (self, RUN, _ ("Working Folder"), folder, NULL);
  }
  if (info->origin != NULL)
    put (self, RUN, _ ("Imported From"), NULL, g_strdup (get_format_title (info->origin)));
  else if (self->recording || (info->command != NULL && info->command[0] != NULL))
    put (self, RUN, _ ("Outcome"), self->recording ? _ ("Still recording") : summary->ending, NULL);
  if (info->started_at > 0 && start != NULL)
    put (self, RUN, _ ("Started"), NULL, g_date_time_format (start, "%x %X"));
  if (!info->untimed)
    put (self, RUN, _ ("Duration"), NULL, hw_text_duration (info->duration, HW_TEXT_LOCAL));
  if (profile->n_metrics > 0 && !summary->exact &&
      hw_metric_get_role (profile, &summary->metric) != HW_ROLE_SAMPLES) {
    put (self, RUN, hw_text_metric_title (profile->strings[summary->metric.name]), NULL,
         hw_text_weight (&summary->metric, summary->total, HW_TEXT_LOCAL));
  }
  put (self, RUN, _ ("Processes"), NULL, hw_text_count (profile->n_processes, HW_TEXT_LOCAL));
  if (hw_profile_has_several_processes (profile))
    put (self, RUN, _ ("Processes"), NULL, hw_dup_thread_count (profile, NULL));
  else
    put (self, RUN, _ ("Threads"), NULL, hw_text_count (profile->n_threads, HW_TEXT_LOCAL));
}

static char *
dup_rate (const char *format, double rate)
{
  g_autofree char *number = hw_text_count ((gint64) (rate + 0.5), HW_TEXT_LOCAL);

  return g_strdup_printf (format, number);
}

static void
put_counts (HwSummaryPage *self, const HwSummary *summary)
{
  const HwProfile *profile = summary->profile;

  if (summary->functions.found > 0)
    put (self, COUNTS, _ ("Functions Run"), NULL,
         hw_hits_dup_text (summary->functions, HW_TEXT_LOCAL));
  if (summary->lines.found > 0)
    put (self, COUNTS, _ ("Lines Run"), NULL, hw_hits_dup_text (summary->lines, HW_TEXT_LOCAL));
  for (guint32 i = 0; i < profile->n_metrics; i++) {
    const char *title = hw_text_metric_title (profile->strings[profile->metrics[i].name]);
    g_autofree char *total = hw_summary_dup_total (summary, i, HW_TEXT_LOCAL);

    if (total != NULL && summary->measured[i].extent == HW_MEASURED_PARTLY)
      put (self, COUNTS, title, total, NULL);
    else if (total != NULL)
      put (self, COUNTS, title, NULL, g_steal_pointer (&total));
  }
  for (guint32 i = profile->n_heap_snapshots;
       i-- > 0 && self->sections[COUNTS].n_used < MAX_ROWS;) {
    g_autofree char *title = hw_heap_dup_title (profile, i, HW_TEXT_LOCAL);
    guint32 n_objects = profile->heap_snapshots[i].n_objects;
    g_autofree char *count = hw_text_count (n_objects, HW_TEXT_LOCAL);

    put (self, COUNTS, title, NULL,
         g_strdup_printf (ngettext ("%s object", "%s objects", n_objects), count));
  }
  for (guint i = 0; summary->notes[i] != NULL; i++)
    put (self, QUALITY, summary->notes[i], NULL, NULL);
}

static void
put_quality (HwSummaryPage *self, const HwSummary *summary)
{
  put (self, QUALITY, _ ("Samples"), NULL, hw_text_count (summary->n_samples, HW_TEXT_LOCAL));
  if (summary->rate > 0) {
    g_autofree char *asked = dup_rate (_ ("%s Hz was asked for"), summary->asked_rate);

    put (self, QUALITY, _ ("Rate Achieved"), summary->asked_rate > 0 ? asked : NULL,
         dup_rate (_ ("%s Hz"), summary->rate));
  }
  put (self, QUALITY, _ ("Lost Samples"), NULL,
       hw_text_count (summary->lost_samples, HW_TEXT_LOCAL));
  put (self, QUALITY, _ ("Cut-Off Stacks"), NULL,
       hw_text_count (summary->truncated_samples, HW_TEXT_LOCAL));
  if (summary->n_samples > 0 && summary->profile->info.origin == NULL)
    put (self, QUALITY, _ ("Complete Stacks"), NULL,
         hw_text_percent (summary->whole_share, HW_TEXT_LOCAL));
}

static void
put_missing (HwSummaryPage *self, const HwSummary *summary)
{
  const HwInfo *info = &summary->profile->info;
  g_autofree char *cpu = hw_text_duration (info->unrecorded_cpu, HW_TEXT_LOCAL);
  g_autofree char *used = g_strdup_printf (_ ("%s of CPU time"), cpu);

  if (summary->unsampled > 0)
    put (self, QUALITY, _ ("Unsampled"), NULL,
         hw_text_weight (&summary->metric, summary->unsampled, HW_TEXT_LOCAL));
  if (summary->kernel_not_sampled > 0)
    put (self, QUALITY, _ ("Kernel, Not Sampled"), NULL,
         hw_text_weight (&summary->metric, summary->kernel_not_sampled, HW_TEXT_LOCAL));
  if (info->n_unrecorded > 0)
    put (self, QUALITY, _ ("Processes Not Recorded"), used,
         hw_text_count (info->n_unrecorded, HW_TEXT_LOCAL));
}

static void
put_unnamed (HwSummaryPage *self, const HwSummary *summary)
{
  for (guint i = 0; i < summary->n_unnamed; i++) {
    const HwUnnamedModule *unnamed = &summary->unnamed[i];
    HwItem module = { HW_ITEM_MODULE, unnamed->module };

    put (self, UNNAMED, hw_item_get_name (summary->profile, module), unnamed->advice,
         hw_text_percent (hw_share (unnamed->weight, summary->total), HW_TEXT_LOCAL));
  }
}

static void
offer_async (HwSummaryPage *self, const HwSummary *summary)
{
  g_autofree char *percent = hw_text_percent (summary->continuations.share, HW_TEXT_LOCAL);
  g_autofree char *text = g_strdup_printf (
      _ ("%s of the CPU time came after an await, and is not under the methods that led to it"),
      percent);
  g_autofree char *markup = g_markup_escape_text (text, -1);

  adw_action_row_set_subtitle (self->async_row, markup);
  gtk_widget_set_visible (self->async_offer, summary->continuations.share > 0 && !self->recording);
}

static void
fill (GtkWidget *widget, HwParts changed)
{
  HwSummaryPage *self = HW_SUMMARY_PAGE (widget);
  const HwSummary *summary = hw_analysis_get_summary (self->analysis);

  if (summary == NULL)
    return;

  put_warnings (self, summary);
  for (guint i = 0; i < summary->findings->len; i++)
    put (self, FINDINGS, ((HwFinding *) summary->findings->pdata[i])->text, NULL, NULL);
  offer_async (self, summary);
  put_hottest (self, summary);
  put_run (self, summary);
  (summary->exact ? put_counts : put_quality) (self, summary);
  put_missing (self, summary);
  put_unnamed (self, summary);

  for (Section *section = self->sections; section < self->sections + N_SECTIONS; section++) {
    gtk_widget_set_visible (GTK_WIDGET (section->group), section->n_used > 0);
    for (guint i = section->n_used; i < MAX_ROWS && section->rows[i] != NULL; i++)
      adw_preferences_group_remove (section->group,
                                    GTK_WIDGET (g_steal_pointer (&section->rows[i])));
    section->n_used = 0;
  }
}

static void
hw_summary_page_class_init (HwSummaryPageClass *klass)
{
  static const char *const ids[N_SECTIONS] = { "findings", "warnings", "counts", "hottest",
                                               "run",      "quality",  "unnamed" };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotwick/Hotwick/pages/hw-summary-page.ui");
  gtk_widget_class_bind_template_child (widget_class, HwSummaryPage, async_offer);
  gtk_widget_class_bind_template_child (widget_class, HwSummaryPage, async_row);
  for (gsize i = 0; i < N_SECTIONS; i++) {
    gsize offset = offsetof (HwSummaryPage, sections[0].group) + i * sizeof (Section);

    gtk_widget_class_bind_template_child_full (widget_class, ids[i], FALSE, (gssize) offset);
  }
}

static void
hw_summary_page_init (HwSummaryPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
hw_summary_page_new (HwAnalysis *analysis)
{
  HwSummaryPage *self = g_object_new (HW_TYPE_SUMMARY_PAGE, NULL);

  self->analysis = analysis;
  hw_analysis_watch (analysis, GTK_WIDGET (self), HW_PART_SUMMARY, fill);
  return GTK_WIDGET (self);
}

void
hw_summary_page_set_recording (HwSummaryPage *self, gboolean recording)
{
  if (self->recording != recording) {
    self->recording = recording;
    fill (GTK_WIDGET (self), HW_PART_SUMMARY);
  }
}
