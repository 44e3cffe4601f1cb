#include "config.h"

#include "ui/views/source/hw-source-page.h"

#include "engine/query/hw-exact.h"
#include "engine/query/hw-text.h"
#include "ui/analysis/hw-analysis-watch.h"
#include "ui/compat/hw-banner.h"
#include "ui/compat/hw-file-dialog.h"
#include "ui/views/common/hw-placeholder.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/source/hw-code-view.h"
#include "ui/views/source/hw-source-pane.h"
#include "ui/views/source/hw-text-views.h"

#include <glib/gi18n.h>

struct _HwSourcePage {
  GtkBox parent_instance;

  HwAnalysis *analysis;
  GtkWidget *header;
  GtkLabel *path;
  GtkLabel *stall;
  GtkWidget *code_button;
  GtkWidget *hot_button;
  HwBanner *banner;
  HwPlaceholder *placeholder;
  HwSourcePane *source;
  HwCodeView *code;

  gboolean has_source;    /* it is shown */
  gboolean wants_hottest; /* the page was opened with no function selected */
  gboolean is_following;  /* one cursor is being moved to the other */
  HwKey *source_scrolled_to;
  HwKey *code_scrolled_to;
};

G_DEFINE_FINAL_TYPE (HwSourcePage, hw_source_page, GTK_TYPE_BOX)

static gboolean
shows_code (HwSourcePage *self)
{
  return gtk_widget_get_visible (GTK_WIDGET (self->code));
}

static const char *
get_recorded_path (HwSourcePage *self)
{
  const HwLineCosts *costs = hw_analysis_get_lines (self->analysis);

  return costs != NULL && costs->file != HW_NONE
             ? costs->profile->strings[costs->profile->files[costs->file].path]
             : NULL;
}

static void
follow_source (HwSourcePage *self)
{
  if (self->is_following || !shows_code (self))
    return;
  self->is_following = TRUE;
  hw_code_view_go_to_line (self->code, get_recorded_path (self),
                           hw_text_view_get_line (hw_source_pane_get_text_view (self->source)));
  self->is_following = FALSE;
}

static void
follow_code (HwSourcePage *self)
{
  const HwInstructionCost *row = hw_code_view_get_row (self->code);

  if (self->is_following || !self->has_source || row == NULL || row->line == 0 ||
      g_strcmp0 (row->file, get_recorded_path (self)) != 0)
    return;
  self->is_following = TRUE;
  hw_text_view_go_to_line (hw_source_pane_get_text_view (self->source), row->line);
  self->is_following = FALSE;
}

static void
go_to_hot_line (GtkWidget *widget, const char *action, GVariant *parameter)
{
  HwSourcePage *self = HW_SOURCE_PAGE (widget);
  const HwLineCosts *costs = hw_analysis_get_lines (self->analysis);
  guint32 line = costs ? costs->hot_line : 0;

  if (costs != NULL && costs->first_line > 0 &&
      (line == 0 || hw_profile_has_coverage (costs->profile)))
    line = costs->first_line;
  hw_text_view_go_to_line (hw_source_pane_get_text_view (self->source), line);
  if (shows_code (self)) {
    hw_code_view_go_to_hot_row (self->code);
    follow_code (self);
  }
}

static void
folder_chosen (gpointer widget, const char *folder)
{
  HwSourcePage *self = widget;

  if (folder == NULL || get_recorded_path (self) == NULL)
    return;
  g_clear_pointer (&self->source_scrolled_to, hw_key_free);
  hw_source_pane_open (self->source, hw_analysis_get_lines (self->analysis), folder);
}

static void
use_folder (GtkWidget *widget, const char *action, GVariant *parameter)
{
  folder_chosen (widget, g_variant_get_bytestring (parameter));
}

static void
choose_folder (GtkWidget *widget, const char *action, GVariant *parameter)
{
  hw_file_dialog_present (&(HwFileDialog){ HW_FILE_FOLDER, _ ("Choose the Source Folder") }, widget,
                          folder_chosen);
}

static void
banner_clicked (GtkWidget *self)
{
  choose_folder (self, NULL, NULL);
}

static gboolean
is_function (const HwKey *key)
{
  return key != NULL && key->kind == HW_ITEM_FUNCTION;
}

/* With a search, it is the hottest that matches. Returns whether there is one. */
static gboolean
select_hottest (HwSourcePage *self)
{
  const HwFunctionList *list = hw_analysis_get_functions (self->analysis);
  const HwSearch *search = hw_analysis_get_search (self->analysis);

  for (guint32 i = 0; list != NULL && i < list->n_rows; i++) {
    HwItem item = list->rows[i].item;

    if (item.kind == HW_ITEM_FUNCTION &&
        hw_item_get_code_kind (list->profile, item) != HW_CODE_MARKER &&
        (search == NULL || hw_search_matches (search, hw_item_get_name (list->profile, item)))) {
      self->wants_hottest = FALSE;
      hw_analysis_select_item (self->analysis, list->profile, item);
      return TRUE;
    }
  }
  return FALSE;
}

/* Says why there is no source: in the banner if there are instructions to show in its place. */
static void
explain_no_source (HwSourcePage *self, const HwKey *key, const HwSourceState *state)
{
  g_autofree char *fitted = hw_text_fit (key->name, 60);
  g_autofree char *name = hw_text_printable (fitted);
  g_autofree char *message = NULL;

  if (shows_code (self)) {
    hw_label_take_text (self->path, g_steal_pointer (&name));
    hw_banner_set_title (self->banner, state != NULL
                                           ? _ ("The source file cannot be opened")
                                           : _ ("This code has no lines. Build it with -g, or "
                                                "install its debug symbols"));
    hw_banner_set_button_label (self->banner, state != NULL ? _ ("Choose Folder…") : NULL);
  } else if (state != NULL) {
    message = hw_text_printable (state->error->message);
    hw_placeholder_show (self->placeholder, "folder-open-symbolic", _ ("Cannot Open Source File"),
                         message, _ ("Choose Folder…"), "source.choose-folder");
  } else {
    message = g_strdup_printf (_ ("The profile has no lines for “%s”. Build it with -g, or install "
                                  "its debug symbols, and record again."),
                               name);
    hw_placeholder_show (self->placeholder, "text-x-generic-symbolic", _ ("No Line Information"),
                         message, NULL, NULL);
  }
}

/* Returns new text if most of the hottest line's cost belongs to another line, or else NULL. */
static char *
dup_stall (HwSourcePage *self, const HwDisassembly *code, const HwLineCosts *costs)
{
  const HwInstructionCost *slow = &code->rows[code->hot_row], *next = slow + 1;
  gint64 line_total = 0;

  if (!slow->stalls || slow->line == 0 || slow->line == next->line ||
      next->line != costs->hot_line || g_strcmp0 (slow->file, get_recorded_path (self)) != 0 ||
      g_strcmp0 (slow->file, next->file) != 0)
    return NULL;
  for (guint32 i = 0; i < code->n_rows; i++)
    line_total += code->rows[i].line == next->line ? code->rows[i].total : 0;
  if (next->self <= line_total / 2)
    return NULL;
  return g_strdup_printf (_ ("Line %u likely waits for line %u"), next->line, slow->line);
}

/* Shows the source, the instructions, both or neither. */
static void
arrange (HwSourcePage *self, const HwKey *key, HwLineCosts *costs)
{
  HwDisassembly *code = costs != NULL ? hw_analysis_get_disassembly (self->analysis) : NULL;
  HwCoverage *coverage = hw_analysis_get_coverage (self->analysis);
  const HwSourceState *state = costs != NULL && costs->file != HW_NONE
                                   ? hw_source_pane_open (self->source, costs, NULL)
                                   : NULL;
  gboolean lacks_source = costs != NULL && (state == NULL || state->error != NULL);
  gboolean has_rows = code != NULL && code->n_rows > 0;
  gboolean offers_code = code != NULL && code->is_native && coverage == NULL;
  gboolean wants_code = hw_analysis_get_flag (self->analysis, "disassembly");

  self->has_source = state != NULL && state->path != NULL;
  hw_source_pane_set_costs (self->source, self->has_source ? costs : NULL, coverage);
  gtk_widget_set_visible (GTK_WIDGET (self->code),
                          offers_code && (lacks_source ? has_rows : wants_code));
  /* The header needs the instructions even when they are hidden, but not their text. */
  hw_code_view_set_code (self->code, shows_code (self) ? code : NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->source), !lacks_source || !shows_code (self));
  gtk_widget_set_opacity (GTK_WIDGET (self->source), self->has_source);
  gtk_widget_set_visible (self->code_button, wants_code || (offers_code && self->has_source));
  hw_label_take_text (self->stall, self->has_source && has_rows && offers_code
                                       ? dup_stall (self, code, costs)
                                       : NULL);
  gtk_widget_set_visible (self->hot_button, coverage == NULL);
  gtk_widget_set_visible (self->header, self->has_source || shows_code (self));

  if (lacks_source) {
    explain_no_source (self, key, state);
  } else if (self->has_source) {
    hw_label_take_text (self->path, g_strdup (state->path));
    hw_banner_set_title (self->banner,
                         _ ("This file has changed since the recording, so lines may not match"));
    hw_banner_set_button_label (self->banner, _ ("Choose Folder…"));
  }
  hw_banner_set_revealed (self->banner, self->has_source ? state->has_changed
                                                         : lacks_source && shows_code (self));
}

/* Returns whether @shown has only now become true of @key. */
static gboolean
arrives (HwKey **last, const HwKey *key, gboolean shown)
{
  if (!shown || hw_key_equal (key, *last))
    return FALSE;
  g_clear_pointer (last, hw_key_free);
  *last = hw_key_copy (key);
  return TRUE;
}

/* A search looks in what is shown, and then for another function. */
static void
go_to_match (HwSourcePage *self)
{
  if (self->has_source && hw_text_view_go_to_match (hw_source_pane_get_text_view (self->source)))
    return;
  if (!shows_code (self) || !hw_text_view_go_to_match (hw_code_view_get_text_view (self->code)))
    select_hottest (self);
}

static void
update (GtkWidget *widget, HwParts changed)
{
  HwSourcePage *self = HW_SOURCE_PAGE (widget);
  GtkTextView *views[] = { hw_source_pane_get_text_view (self->source),
                           hw_code_view_get_text_view (self->code) };
  const HwKey *key = hw_analysis_get_selection (self->analysis);
  gboolean has_samples, is_new;

  self->wants_hottest &= !is_function (key);
  if (self->wants_hottest && select_hottest (self))
    key = hw_analysis_get_selection (self->analysis);

  has_samples = hw_placeholder_check (self->placeholder, self->analysis);
  if (has_samples && !is_function (key))
    hw_placeholder_show (self->placeholder, "text-x-generic-symbolic", _ ("No Function Selected"),
                         _ ("Double-click a function to see what each of its lines cost."), NULL,
                         NULL);
  arrange (self, key,
           has_samples && is_function (key) ? hw_analysis_get_lines (self->analysis) : NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (views); i++) {
    hw_text_view_follow_style (views[i]);
    hw_text_view_follow_search (views[i], self->analysis);
  }

  if (!shows_code (self))
    g_clear_pointer (&self->code_scrolled_to, hw_key_free);
  is_new = arrives (&self->source_scrolled_to, key, self->has_source);
  if (arrives (&self->code_scrolled_to, key, shows_code (self)) || is_new)
    go_to_hot_line (widget, NULL, NULL);
  else if ((changed & HW_PART_SEARCH) && hw_analysis_get_search (self->analysis) != NULL)
    go_to_match (self);
}

static void
refresh (GtkWidget *widget)
{
  update (widget, 0);
}

static void
hw_source_page_map (GtkWidget *widget)
{
  HW_SOURCE_PAGE (widget)->wants_hottest = TRUE;
  GTK_WIDGET_CLASS (hw_source_page_parent_class)->map (widget);
}

static void
hw_source_page_finalize (GObject *object)
{
  g_clear_pointer (&HW_SOURCE_PAGE (object)->source_scrolled_to, hw_key_free);
  g_clear_pointer (&HW_SOURCE_PAGE (object)->code_scrolled_to, hw_key_free);
  G_OBJECT_CLASS (hw_source_page_parent_class)->finalize (object);
}

static void
hw_source_page_class_init (HwSourcePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_source_init ();
  g_type_ensure (HW_TYPE_BANNER);
  G_OBJECT_CLASS (klass)->finalize = hw_source_page_finalize;
  widget_class->map = hw_source_page_map;
  gtk_widget_class_install_action (widget_class, "source.go-to-hot-line", NULL, go_to_hot_line);
  gtk_widget_class_install_action (widget_class, "source.choose-folder", NULL, choose_folder);
  gtk_widget_class_install_action (widget_class, "source.use-folder", "ay", use_folder);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HW_VIEWS_RESOURCE ("source/hw-source-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, HwSourcePage, header);
  gtk_widget_class_bind_template_child (widget_class, HwSourcePage, path);
  gtk_widget_class_bind_template_child (widget_class, HwSourcePage, stall);
  gtk_widget_class_bind_template_child (widget_class, HwSourcePage, code_button);
  gtk_widget_class_bind_template_child (widget_class, HwSourcePage, hot_button);
  gtk_widget_class_bind_template_child (widget_class, HwSourcePage, banner);
}

static void
hw_source_page_init (HwSourcePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_swapped (self->banner, "button-clicked", G_CALLBACK (banner_clicked), self);

  self->source = hw_source_pane_new ();
  self->code = hw_code_view_new ();
  gtk_widget_set_visible (GTK_WIDGET (self->code), FALSE);
  g_signal_connect_swapped (self->source, "loaded", G_CALLBACK (refresh), self);
  g_signal_connect_swapped (self->source, "moved", G_CALLBACK (follow_source), self);
  g_signal_connect_swapped (self->code, "moved", G_CALLBACK (follow_code), self);

  self->placeholder = hw_placeholder_new (
      g_object_new (GTK_TYPE_PANED, "start-child", self->source, "end-child", self->code,
                    "shrink-start-child", FALSE, "shrink-end-child", FALSE, NULL));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->placeholder));
}

GtkWidget *
hw_source_page_new (HwAnalysis *analysis)
{
  HwSourcePage *self = g_object_new (HW_TYPE_SOURCE_PAGE, NULL);

  self->analysis = analysis;
  hw_analysis_watch (analysis, GTK_WIDGET (self),
                     HW_PART_LINES | HW_PART_DISASSEMBLY | HW_PART_FUNCTIONS | HW_PART_COVERAGE |
                         HW_PART_TREE | HW_PART_SELECTION | HW_PART_SEARCH | HW_PART_OPTIONS |
                         HW_PART_STYLE,
                     update);
  return GTK_WIDGET (self);
}
