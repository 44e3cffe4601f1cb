/* A search brings its match into view, on each page. */
#include "ui/views/hw-test-views.h"

#define N_OTHERS 300
#define DEPTH 100

/* "needle" is light and deep, and has the last row of each table. */
static HwBuilder *
make_haystack (void)
{
  HwBuilder *builder = hw_test_server_new ();
  g_autoptr (GString) deep = g_string_new ("main;serve");

  for (int i = 0; i < N_OTHERS; i++) {
    g_autofree char *path = g_strdup_printf ("main;serve;hay%d", i);

    hw_test_server_add (builder, 0, 1000 + i * 8, 1008 + i * 8, path);
  }
  for (int i = 0; i < DEPTH; i++)
    g_string_append_printf (deep, ";way%d", i);
  hw_test_server_add (builder, 0, 4000, 4007, g_string_append (deep, ";needle")->str);
  return builder;
}

/* A list also has widgets for rows that are out of view. */
static gboolean
is_in_view (HwTestView *view, const char *name)
{
  GtkWidget *table = hw_ui_find_type (view->view, GTK_TYPE_COLUMN_VIEW);
  GtkWidget *label = table != NULL ? hw_ui_find_label (table, name) : NULL;
  graphene_rect_t area;

  if (table == NULL)
    return hw_test_view_frame (view, name).size.width > 0;
  return label != NULL && gtk_widget_compute_bounds (label, table, &area) && area.origin.y >= 0 &&
         area.origin.y + area.size.height <= (float) gtk_widget_get_height (table);
}

static void
seek (HwTestView *view, const char *action, const char *name)
{
  hw_test_view_act (view, action);
  g_assert_false (is_in_view (view, name));
  hw_test_view_key (view, "ctrl+f");
  hw_ui_type (view->window, name);
  hw_ui_wait_until (g_str_equal (hw_analysis_get_choice (view->analysis, "search-text"), name));
  hw_ui_wait_until (is_in_view (view, name));
  g_assert_cmpstr (hw_test_view_selected (view), ==, "");
}

static void
test_page (gconstpointer action)
{
  g_autoptr (HwBuilder) builder = make_haystack ();
  g_auto (HwTestView) view = hw_test_view_open (builder);

  seek (&view, action, "needle");
}

static void
test_outline (void)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_auto (HwTestView) view = { 0 };

  hw_builder_intern_metric (builder, "bytes", HW_UNIT_BYTES);
  hw_builder_intern_metric (builder, "allocations", HW_UNIT_COUNT);
  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 1 });
  hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ .end = -1 });
  for (gint64 i = 0; i <= N_OTHERS; i++) {
    g_autofree char *type = g_strdup_printf ("Type%d", (int) i);

    hw_builder_add_sample (builder, i, 0, hw_test_intern_path (builder, i > 0 ? "hay" : "needle"),
                           hw_builder_intern_string (builder, type, -1), (gint64[]){ 8 + i, 1 });
  }
  view = hw_test_view_open (builder);
  seek (&view, "view.page::types", "needle");
}

int
main (int argc, char **argv)
{
  hw_test_views_init (&argc, &argv);
  g_test_add_data_func ("/seek/flame", "view.page::flame", test_page);
  g_test_add_data_func ("/seek/by-time", "view.by-time", test_page);
  g_test_add_data_func ("/seek/tree", "view.page::tree", test_page);
  g_test_add_data_func ("/seek/functions", "view.page::functions", test_page);
  g_test_add_func ("/seek/outline", test_outline);
  return g_test_run ();
}
