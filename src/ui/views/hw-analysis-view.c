#include "config.h"

#include "ui/views/hw-analysis-view.h"

#include "engine/query/hw-exact.h"
#include "engine/query/hw-text.h"
#include "ui/analysis/hw-analysis-watch.h"
#include "ui/views/bars/hw-filter-bar.h"
#include "ui/views/bars/hw-search-bar.h"
#include "ui/views/bars/hw-status-bar.h"
#include "ui/views/bars/hw-wait-bar.h"
#include "ui/views/common/hw-menu.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/events/hw-events-page.h"
#include "ui/views/flame/hw-flame-page.h"
#include "ui/views/frames/hw-frames-page.h"
#include "ui/views/heap/hw-heap-page.h"
#include "ui/views/hw-details.h"
#include "ui/views/memory/hw-memory-page.h"
#include "ui/views/source/hw-source-page.h"
#include "ui/views/table/hw-changes-page.h"
#include "ui/views/table/hw-coverage-page.h"
#include "ui/views/table/hw-functions-page.h"
#include "ui/views/table/hw-locks-page.h"
#include "ui/views/table/hw-processes-page.h"
#include "ui/views/table/hw-tree-page.h"
#include "ui/views/table/hw-types-page.h"
#include "ui/views/timeline/hw-timeline-view.h"

#include <glib/gi18n.h>

#define TIMELINE_SHARE 0.3 /* of the height, at most, until the user moves the divider */
#define LOW 520            /* a view of less height gives it the next share */
#define LOW_TIMELINE_SHARE 0.22
#define NARROW 780    /* a view of less width folds its details away */
#define TAB_MARGIN 32 /* keeps the current tab clear of the fade at an edge */

struct _HwAnalysisView {
  AdwBin parent_instance;

  HwAnalysis *analysis;
  GtkPaned *paned;
  GtkPaned *sides;
  GtkBox *bars;
  GtkStack *stack;
  AdwBin *status;
  GtkScrolledWindow *tabs;
  GtkMenuButton *pages_button;
  GtkMenuButton *metric_button;
  GtkMenuButton *view_button;
  GtkWidget *details_button;

  GtkWidget *timeline; /* these two are NULL in a comparison */
  GtkWidget *details;
  int fitted_position; /* where the divider was last put by fit_timeline(), or -1 */
  gboolean narrow;
  gboolean folded; /* the details were on show until it became narrow */
  guint fit_idle;
  guint tabs_idle;
};

G_DEFINE_FINAL_TYPE (HwAnalysisView, hw_analysis_view, ADW_TYPE_BIN)

typedef enum {
  DETAILS_SHARED,
  DETAILS_OWN, /* the page has a pane of its own, which the same button shows */
  DETAILS_NONE,
} Details;

/* To add a view, add a row. */
static const struct {
  const char *name;
  const char *title;
  GtkWidget *(*create) (HwAnalysis *analysis);
  gboolean for_profile;
  gboolean for_comparison;
  gboolean (*applies) (const HwProfile *profile); /* NULL if it is always offered */
  Details details;
} pages[] = {
  { "coverage", N_ ("Coverage"), hw_coverage_page_new, TRUE, FALSE, hw_profile_has_coverage,
    DETAILS_NONE },
  { "heap", N_ ("Heap"), hw_heap_page_new, TRUE, FALSE, hw_profile_is_heap, DETAILS_OWN },
  { "flame", N_ ("Flame Graph"), hw_flame_page_new, TRUE, TRUE },
  { "tree", N_ ("Call Tree"), hw_tree_page_new, TRUE, FALSE },
  { "functions", N_ ("Functions"), hw_functions_page_new, TRUE, FALSE },
  { "types", N_ ("Types"), hw_types_page_new, TRUE, FALSE, hw_profile_has_types },
  { "processes", N_ ("Processes"), hw_processes_page_new, TRUE, FALSE,
    hw_profile_has_several_processes, DETAILS_NONE },
  { "locks", N_ ("Locks"), hw_locks_page_new, TRUE, FALSE, hw_profile_has_locks },
  { "memory", N_ ("Memory"), hw_memory_page_new, TRUE, FALSE, hw_profile_has_memory_use },
  { "source", N_ ("Source"), hw_source_page_new, TRUE, FALSE },
  { "frames", N_ ("Frames"), hw_frames_page_new, TRUE, FALSE, hw_profile_has_frames, DETAILS_NONE },
  { "events", N_ ("Events"), hw_events_page_new, TRUE, FALSE, hw_events_page_applies, DETAILS_OWN },
  { "changes", N_ ("Changes"), hw_changes_page_new, FALSE, TRUE },
};

static const struct {
  const char *keys;
  const char *action;
} shortcuts[] = {
  { "<Control>f", "view.search" },
  { "<Control>g", "view.next-match" },
  { "<Control><Shift>g", "view.previous-match" },
  { "<Control>z", "view.undo" },
  { "<Control><Shift>z", "view.redo" },
  { "<Control>u", "view.show-source" },
  { "<Control>i", "view.invert" },
  { "F9", "view.show-details" },
  { "<Control>F9", "view.show-timeline" },
};

static Details
get_details (const char *page)
{
  for (guint i = 0; i < G_N_ELEMENTS (pages); i++) {
    if (g_strcmp0 (pages[i].name, page) == 0)
      return pages[i].details;
  }
  return DETAILS_NONE;
}

static void
fit_timeline (gpointer data)
{
  HwAnalysisView *self = data;
  int height = gtk_widget_get_height (GTK_WIDGET (self));
  int room = (int) (height * (height < LOW ? LOW_TIMELINE_SHARE : TIMELINE_SHARE));
  int wanted = hw_timeline_view_get_wanted_height (HW_TIMELINE_VIEW (self->timeline), room);

  self->fit_idle = 0;
  if (room > 0 && (self->fitted_position < 0 ||
                   self->fitted_position == gtk_paned_get_position (self->paned))) {
    self->fitted_position = wanted;
    /* What lies over the pages is placed by the window. */
    if (wanted != gtk_paned_get_position (self->paned))
      gtk_widget_queue_resize (GTK_WIDGET (self));
    gtk_paned_set_position (self->paned, wanted);
  }
}

static void
queue_fit (HwAnalysisView *self)
{
  if (self->timeline != NULL && self->fit_idle == 0)
    self->fit_idle = g_idle_add_once (fit_timeline, self);
}

static void
update_metrics (HwAnalysisView *self)
{
  const HwProfile *profile = hw_analysis_get_profile (self->analysis);
  const char *current = hw_analysis_get_choice (self->analysis, "metric");
  guint32 n_metrics = profile ? profile->n_metrics : 0;
  GMenuModel *old = gtk_menu_button_get_menu_model (self->metric_button);
  g_autofree char *label = hw_text_fit (hw_text_metric_title (current), 20);
  g_autoptr (GMenu) menu = NULL;

  gtk_widget_set_visible (GTK_WIDGET (self->metric_button), n_metrics > 0);
  if (hw_widget_content_changed (self->metric_button, label))
    gtk_menu_button_set_label (self->metric_button, label);
  if (old != NULL && (guint32) g_menu_model_get_n_items (old) == n_metrics)
    return;

  menu = g_menu_new ();
  for (guint32 i = 0; i < n_metrics; i++) {
    const char *name = profile->strings[profile->metrics[i].name];
    g_autofree char *printable = hw_text_printable (hw_text_metric_title (name));
    g_autoptr (GString) title = g_string_new (printable);
    g_autoptr (GMenuItem) item = NULL;

    g_string_replace (title, "_", "__", 0);
    item = g_menu_item_new (title->str, NULL);
    g_menu_item_set_action_and_target (item, "view.metric", "s", name);
    g_menu_append_item (menu, item);
  }
  gtk_menu_button_set_menu_model (self->metric_button, G_MENU_MODEL (menu));
}

static GtkStackPage *
find_page (HwAnalysisView *self, const char *name)
{
  GtkWidget *child = gtk_stack_get_child_by_name (self->stack, name);

  return child != NULL ? gtk_stack_get_page (self->stack, child) : NULL;
}

static GtkWidget *
get_switcher (HwAnalysisView *self)
{
  return gtk_viewport_get_child (GTK_VIEWPORT (gtk_scrolled_window_get_child (self->tabs)));
}

/* A tab that came in among the others would push them from under the pointer. */
static void
move_tab_to_end (HwAnalysisView *self, const char *title)
{
  GtkWidget *switcher = get_switcher (self);

  for (GtkWidget *tab = gtk_widget_get_first_child (switcher); tab != NULL;
       tab = gtk_widget_get_next_sibling (tab)) {
    if (g_str_equal (gtk_label_get_text (GTK_LABEL (gtk_button_get_child (GTK_BUTTON (tab)))),
                     title)) {
      gtk_widget_insert_before (tab, switcher, NULL);
      return;
    }
  }
}

/* A page appears with its data. Coverage or a heap is then shown, unless another page was asked
 * for. */
static void
offer_pages (HwAnalysisView *self)
{
  const HwProfile *profile = hw_analysis_get_profile (self->analysis);

  for (guint i = 0; profile != NULL && i < G_N_ELEMENTS (pages); i++) {
    GtkStackPage *page = find_page (self, pages[i].name);

    if (page == NULL || pages[i].applies == NULL || gtk_stack_page_get_visible (page) ||
        !pages[i].applies (profile))
      continue;
    if (hw_analysis_is_live (self->analysis) && gtk_widget_get_mapped (GTK_WIDGET (self)))
      move_tab_to_end (self, _ (pages[i].title));
    gtk_stack_page_set_visible (page, TRUE);
    if ((pages[i].applies == hw_profile_has_coverage || pages[i].applies == hw_profile_is_heap) &&
        g_str_equal (hw_analysis_get_choice (self->analysis, "page"), "flame"))
      hw_analysis_set_option (self->analysis, "page", g_variant_new_string (pages[i].name));
  }
}

static gboolean
has_only_heaps (HwAnalysisView *self)
{
  const HwProfile *profile = hw_analysis_get_profile (self->analysis);

  return profile != NULL && hw_profile_has_only_heaps (profile) && find_page (self, "heap") != NULL;
}

/* The pages that every other profile has all show stacks. */
static void
offer_stack_pages (HwAnalysisView *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (pages); i++) {
    if (pages[i].applies == NULL && find_page (self, pages[i].name) != NULL)
      gtk_stack_page_set_visible (find_page (self, pages[i].name), !has_only_heaps (self));
  }
}

static void
update_panes (HwAnalysisView *self)
{
  const HwProfile *profile = hw_analysis_get_profile (self->analysis);
  const char *page = hw_analysis_get_choice (self->analysis, "page");
  Details details;

  if (find_page (self, page) != NULL && gtk_stack_page_get_visible (find_page (self, page)))
    gtk_stack_set_visible_child_name (self->stack, page);
  if (self->timeline == NULL)
    return;

  details = get_details (gtk_stack_get_visible_child_name (self->stack));
  /* Source and disassembly side by side need the whole width. */
  if (g_str_equal (page, "source") && hw_analysis_get_flag (self->analysis, "disassembly"))
    details = DETAILS_NONE;
  gtk_widget_set_sensitive (self->details_button, details != DETAILS_NONE);
  gtk_widget_set_visible (self->details, details == DETAILS_SHARED &&
                                             hw_analysis_get_flag (self->analysis, "show-details"));
  gtk_widget_set_visible (self->timeline, hw_analysis_get_flag (self->analysis, "show-timeline") &&
                                              (profile == NULL || !profile->info.untimed));
}

static void
analysis_changed (GtkWidget *widget, HwParts changed)
{
  /* GTK 4.8 has no media queries. */
  hw_widget_set_class (widget, "high-contrast",
                       adw_style_manager_get_high_contrast (adw_style_manager_get_default ()));
  update_metrics (HW_ANALYSIS_VIEW (widget));
  if (changed & HW_PART_PROFILE)
    offer_pages (HW_ANALYSIS_VIEW (widget));
  update_panes (HW_ANALYSIS_VIEW (widget));
  offer_stack_pages (HW_ANALYSIS_VIEW (widget));
}

static void
list_pages (GtkMenuButton *button, gpointer data)
{
  g_autoptr (GtkSelectionModel) model = gtk_stack_get_pages (HW_ANALYSIS_VIEW (data)->stack);
  g_autoptr (GMenu) menu = g_menu_new ();

  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (model)); i++) {
    g_autoptr (GObject) item = g_list_model_get_item (G_LIST_MODEL (model), i);
    GtkStackPage *page = GTK_STACK_PAGE (item);
    g_autofree char *action = g_strconcat ("view.page::", gtk_stack_page_get_name (page), NULL);

    if (gtk_stack_page_get_visible (page))
      g_menu_append (menu, gtk_stack_page_get_title (page), action);
  }
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

/* Only as the width crosses the limit, so that the user can still open them. */
static void
fold_details (HwAnalysisView *self)
{
  gboolean narrow = gtk_widget_get_width (GTK_WIDGET (self)) < NARROW;

  if (narrow == self->narrow || gtk_widget_get_width (GTK_WIDGET (self)) == 0)
    return;
  self->narrow = narrow;
  if (narrow)
    self->folded = hw_analysis_get_flag (self->analysis, "show-details");
  if (self->folded)
    hw_analysis_set_option (self->analysis, "show-details", g_variant_new_boolean (!narrow));
}

/* If the tabs do not all fit, a menu lists them, and the current one is scrolled into view. */
static void
fit_tabs (gpointer data)
{
  HwAnalysisView *self = data;
  GtkAdjustment *scroll = gtk_scrolled_window_get_hadjustment (self->tabs);
  GtkWidget *switcher = get_switcher (self);
  GtkWidget *button = GTK_WIDGET (self->pages_button);
  double room = gtk_adjustment_get_page_size (scroll);
  graphene_rect_t area;

  self->tabs_idle = 0;
  fold_details (self);
  if (gtk_widget_get_visible (button))
    room += gtk_widget_get_width (button);
  gtk_widget_set_visible (button, gtk_widget_get_width (switcher) > room);

  for (GtkWidget *tab = gtk_widget_get_first_child (switcher); tab != NULL;
       tab = gtk_widget_get_next_sibling (tab)) {
    if (gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (tab)) &&
        gtk_widget_compute_bounds (tab, switcher, &area))
      gtk_adjustment_clamp_page (scroll, area.origin.x - TAB_MARGIN,
                                 area.origin.x + area.size.width + TAB_MARGIN);
  }
}

static void
queue_fit_tabs (HwAnalysisView *self)
{
  if (self->tabs_idle == 0 && gtk_widget_get_mapped (GTK_WIDGET (self)))
    self->tabs_idle = g_idle_add_once (fit_tabs, self);
}

static void
page_changed (HwAnalysisView *self)
{
  const char *name = gtk_stack_get_visible_child_name (self->stack);

  queue_fit_tabs (self);
  if (name != NULL && gtk_widget_get_mapped (GTK_WIDGET (self)))
    hw_analysis_view_show_page (self, name);
}

static gboolean
show_nth_page (GtkWidget *widget, GVariant *position, gpointer data)
{
  guint wanted = GPOINTER_TO_UINT (data);

  for (GtkWidget *tab = gtk_widget_get_first_child (get_switcher (HW_ANALYSIS_VIEW (widget)));
       tab != NULL; tab = gtk_widget_get_next_sibling (tab)) {
    if (gtk_widget_get_visible (tab) && wanted-- == 0) {
      gtk_toggle_button_set_active (GTK_TOGGLE_BUTTON (tab), TRUE);
      return TRUE;
    }
  }
  return FALSE;
}

static void
add_shortcuts (HwAnalysisView *self)
{
  GtkShortcutController *controller = GTK_SHORTCUT_CONTROLLER (gtk_shortcut_controller_new ());
  GtkShortcutController *first = GTK_SHORTCUT_CONTROLLER (gtk_shortcut_controller_new ());

  gtk_shortcut_controller_set_scope (controller, GTK_SHORTCUT_SCOPE_GLOBAL);
  for (guint i = 0; i < G_N_ELEMENTS (shortcuts); i++)
    gtk_shortcut_controller_add_shortcut (
        controller, gtk_shortcut_new (gtk_shortcut_trigger_parse_string (shortcuts[i].keys),
                                      gtk_named_action_new (shortcuts[i].action)));
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (controller));

  /* These go before the focus, since a terminal would take them. */
  gtk_shortcut_controller_set_scope (first, GTK_SHORTCUT_SCOPE_GLOBAL);
  gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (first), GTK_PHASE_CAPTURE);
  for (guint i = 0; i < 9; i++)
    gtk_shortcut_controller_add_shortcut (
        first,
        gtk_shortcut_new (gtk_keyval_trigger_new (GDK_KEY_1 + i, GDK_ALT_MASK),
                          gtk_callback_action_new (show_nth_page, GUINT_TO_POINTER (i), NULL)));
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (first));
}

static void
hw_analysis_view_dispose (GObject *object)
{
  HwAnalysisView *self = HW_ANALYSIS_VIEW (object);

  self->timeline = NULL;
  g_clear_handle_id (&self->fit_idle, g_source_remove);
  g_clear_handle_id (&self->tabs_idle, g_source_remove);
  G_OBJECT_CLASS (hw_analysis_view_parent_class)->dispose (object);
}

static void
hw_analysis_view_finalize (GObject *object)
{
  g_clear_object (&HW_ANALYSIS_VIEW (object)->analysis);
  G_OBJECT_CLASS (hw_analysis_view_parent_class)->finalize (object);
}

static void
hw_analysis_view_class_init (HwAnalysisViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hw_analysis_view_dispose;
  G_OBJECT_CLASS (klass)->finalize = hw_analysis_view_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HW_VIEWS_RESOURCE ("hw-analysis-view.ui"));
  gtk_widget_class_bind_template_child (widget_class, HwAnalysisView, paned);
  gtk_widget_class_bind_template_child (widget_class, HwAnalysisView, sides);
  gtk_widget_class_bind_template_child (widget_class, HwAnalysisView, bars);
  gtk_widget_class_bind_template_child (widget_class, HwAnalysisView, stack);
  gtk_widget_class_bind_template_child (widget_class, HwAnalysisView, status);
  gtk_widget_class_bind_template_child (widget_class, HwAnalysisView, tabs);
  gtk_widget_class_bind_template_child (widget_class, HwAnalysisView, pages_button);
  gtk_widget_class_bind_template_child (widget_class, HwAnalysisView, metric_button);
  gtk_widget_class_bind_template_child (widget_class, HwAnalysisView, view_button);
  gtk_widget_class_bind_template_child (widget_class, HwAnalysisView, details_button);
}

static void
hw_analysis_view_init (HwAnalysisView *self)
{
  g_autoptr (GMenuModel) menu = hw_menu_load ("view_menu");

  hw_style_install ();
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_menu_button_set_menu_model (self->view_button, menu);
  gtk_menu_button_set_create_popup_func (self->pages_button, list_pages, self, NULL);
  g_signal_connect_object (gtk_scrolled_window_get_hadjustment (self->tabs), "changed",
                           G_CALLBACK (queue_fit_tabs), self, G_CONNECT_SWAPPED);
  self->fitted_position = -1;
  add_shortcuts (self);
}

static void
add_panes (HwAnalysisView *self)
{
  self->details = hw_details_new (self->analysis);
  gtk_paned_set_end_child (self->sides, self->details);
  self->timeline = hw_timeline_view_new (self->analysis);
  gtk_paned_set_start_child (self->paned, self->timeline);
  g_signal_connect_swapped (self->timeline, "lanes-changed", G_CALLBACK (queue_fit), self);
  g_signal_connect_swapped (self->paned, "notify::max-position", G_CALLBACK (queue_fit), self);
}

GtkWidget *
hw_analysis_view_new (HwAnalysis *analysis)
{
  HwAnalysisView *self = g_object_new (HW_TYPE_ANALYSIS_VIEW, NULL);
  gboolean comparing = hw_analysis_is_comparison (analysis);

  self->analysis = g_object_ref (analysis);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "view", hw_analysis_get_actions (analysis));
  for (guint i = 0; i < G_N_ELEMENTS (pages); i++) {
    if (comparing ? pages[i].for_comparison : pages[i].for_profile)
      gtk_stack_page_set_visible (gtk_stack_add_titled (self->stack, pages[i].create (analysis),
                                                        pages[i].name, _ (pages[i].title)),
                                  pages[i].applies == NULL);
  }
  gtk_box_append (self->bars, hw_search_bar_new (analysis));
  gtk_box_append (self->bars, hw_wait_bar_new (analysis));
  gtk_box_append (self->bars, hw_filter_bar_new (analysis));
  adw_bin_set_child (self->status, hw_status_bar_new (analysis));
  gtk_widget_set_visible (self->details_button, !comparing);
  if (!comparing)
    add_panes (self);

  offer_pages (self);
  g_signal_connect_swapped (self->stack, "notify::visible-child", G_CALLBACK (page_changed), self);
  hw_analysis_watch (analysis, GTK_WIDGET (self),
                     HW_PART_PROFILE | HW_PART_QUERY | HW_PART_OPTIONS | HW_PART_STYLE,
                     analysis_changed);
  return GTK_WIDGET (self);
}

void
hw_analysis_view_add_page (HwAnalysisView *self, GtkWidget *page, const char *name,
                           const char *title)
{
  gtk_stack_add_titled (self->stack, page, name, title);
  update_panes (self);
}

void
hw_analysis_view_show_page (HwAnalysisView *self, const char *name)
{
  hw_analysis_set_option (self->analysis, "page", g_variant_new_string (name));
  update_panes (self);
}

const char *
hw_analysis_view_get_page (HwAnalysisView *self)
{
  return gtk_stack_get_visible_child_name (self->stack);
}

GtkWidget *
hw_analysis_view_get_upright_graph (HwAnalysisView *self)
{
  GtkWidget *page = gtk_stack_get_visible_child (self->stack);

  return HW_IS_FLAME_PAGE (page) && !hw_analysis_get_flag (self->analysis, "icicle") ? page : NULL;
}

void
hw_analysis_view_show_function (HwAnalysisView *self, guint32 function)
{
  const HwProfile *profile = hw_analysis_get_profile (self->analysis);

  g_return_if_fail (profile != NULL && function < profile->n_functions);

  hw_analysis_select_item (self->analysis, profile, (HwItem){ HW_ITEM_FUNCTION, function });
  hw_analysis_set_option (self->analysis, "by-module", g_variant_new_boolean (FALSE));
  hw_analysis_view_show_page (self, "functions");
}

void
hw_analysis_view_show_finding (HwAnalysisView *self, const HwFinding *finding)
{
  const HwProfile *profile = hw_analysis_get_profile (self->analysis);
  HwQuery *query = hw_finding_dup_query (finding);

  query->hide_idle = hw_analysis_get_query (self->analysis)->hide_idle;
  if (hw_analysis_get_flag (self->analysis, "simplify"))
    hw_query_add_transform (query, hw_transform_new (HW_TRANSFORM_SIMPLIFY, NULL));
  hw_analysis_set_query (self->analysis, query);
  if (hw_analysis_get_tree (self->analysis) != NULL)
    hw_analysis_set_zoom (self->analysis, 0);
  if (finding->function != HW_NONE)
    hw_analysis_select_item (self->analysis, profile,
                             (HwItem){ HW_ITEM_FUNCTION, finding->function });
  hw_analysis_set_option (self->analysis, "by-module", g_variant_new_boolean (FALSE));
  hw_analysis_set_option (self->analysis, "by-time", g_variant_new_boolean (FALSE));
  if (finding->option != NULL)
    hw_analysis_set_option (self->analysis, finding->option, g_variant_new_boolean (TRUE));
  hw_analysis_view_show_page (self, finding->page);
}

HwFlameImage *
hw_analysis_view_capture_flame (HwAnalysisView *self, GError **error)
{
  GtkWidget *page = gtk_stack_get_child_by_name (self->stack, "flame");
  HwFlameGraph *graph = NULL;

  if (has_only_heaps (self))
    graph =
        hw_heap_page_get_graph (HW_HEAP_PAGE (gtk_stack_get_child_by_name (self->stack, "heap")));
  if (graph == NULL)
    graph = hw_flame_page_get_graph (HW_FLAME_PAGE (page));
  return hw_flame_graph_capture (graph, error);
}
