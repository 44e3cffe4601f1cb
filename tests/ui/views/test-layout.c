/* The arithmetic behind the views, and the running of queries, without a display. */
#include "support/hw-test-profile.h"
#include "ui/analysis/hw-job.h"
#include "ui/views/common/hw-ruler.h"
#include "ui/views/flame/hw-flame-layout.h"
#include "ui/views/table/hw-tree-rows.h"

#include <math.h>

#define assert_viewport(viewport, from, to)                                                        \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_assert_cmpfloat_with_epsilon ((viewport).start, from, 1e-9);                                 \
    g_assert_cmpfloat_with_epsilon ((viewport).end, to, 1e-9);                                     \
  }                                                                                                \
  G_STMT_END

static void
test_viewport (void)
{
  HwViewport all = { 0, 100 };
  HwViewport part = { 40, 60 };

  assert_viewport (hw_viewport_zoom (all, all, 0.25, 2, 1), 12.5, 62.5);
  assert_viewport (hw_viewport_zoom (part, all, 0.5, 1000, 2), 49, 51);
  assert_viewport (hw_viewport_zoom (part, all, 0, 0.25, 1), 20, 100);
  assert_viewport (hw_viewport_zoom (part, all, 0.5, 0.01, 1), 0, 100);
  assert_viewport (hw_viewport_pan (part, all, -5), 0, 20);
  assert_viewport (hw_viewport_clamp ((HwViewport){ NAN, 3 }, all), 0, 100);
  assert_viewport (hw_viewport_reveal (part, (HwViewport){ 70, 75 }), 55, 75);
  assert_viewport (hw_viewport_reveal (part, (HwViewport){ 10, 90 }), 40, 60);
  assert_viewport (hw_viewport_interpolate (all, (HwViewport){ 0, 1 }, 0.5), 0, 10);
  assert_viewport (hw_viewport_interpolate (part, (HwViewport){ 60, 80 }, 0.5), 50, 70);
}

static void
test_ruler (void)
{
  static const struct {
    double shortest;
    gint64 step;
    const char *third_mark;
  } cases[] = {
    { 1.1e6, 2000000, "0.006 s" },   { 1e8, 100000000, "0.3 s" },
    { 7e8, 1000000000, "3 s" },      { 11e9, 15000000000, "45 s" },
    { 61e9, 120000000000, "6 min" }, { 4e12, 7200000000000, "360 min" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *label = hw_ruler_dup_label (3 * cases[i].step, cases[i].step);

    g_assert_cmpint (hw_ruler_choose_step (cases[i].shortest), ==, cases[i].step);
    g_assert_cmpstr (label, ==, cases[i].third_mark);
  }
}

static HwCallTree *
make_tree (const char *lines)
{
  g_autoptr (HwProfile) profile = hw_test_profile_new (lines);
  g_autoptr (HwQuery) query = hw_query_new ();

  query->order = HW_ORDER_NAME;
  return hw_call_tree_new (profile, query, NULL, NULL);
}

static guint32
find (const HwCallTree *tree, const char *name)
{
  g_autoptr (HwKey) key = hw_key_new_function (name, NULL);

  return hw_call_tree_find_key (tree, key);
}

/* The names under the middle of each pixel of @row: "." for narrow frames, and " " for none. */
static void
assert_row (const HwCallTree *tree, HwViewport viewport, guint32 row, const char *expected)
{
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (HwFlameBox));
  g_autoptr (GString) drawn = g_string_new (NULL);

  hw_flame_layout_tree (tree, &(HwFlameWindow){ viewport, (double) strlen (expected), row, row },
                        boxes);
  for (guint x = 0; expected[x] != '\0'; x++) {
    const HwFlameBox *box = hw_flame_layout_find (boxes, x + 0.5, row);

    if (box == NULL || box->node == HW_NONE)
      g_string_append_c (drawn, box ? '.' : ' ');
    else
      g_string_append_c (drawn, *hw_call_tree_get_name (tree, box->node));
  }
  g_assert_cmpstr (drawn->str, ==, expected);
}

static void
test_flame (void)
{
  g_autoptr (HwCallTree) tree = make_tree ("m;a;x 20\nm;a 10\nm;b 5\nm;c 5\nm;d 5\nm;e 5\n"
                                           "m;f;y 30\nm 20\n");
  g_autoptr (HwCallTree) freed = make_tree ("m;a 80\nm;b -30\nm;c 10\nn 40\n");
  HwViewport all = { 0, 1 };

  assert_row (tree, all, 2, "aaa..fff  ");
  assert_row (tree, all, 3, "xx   yyy  ");
  assert_row (tree, (HwViewport){ 0.2, 0.45 }, 2, "aaaabbccdd");
  assert_viewport (hw_flame_layout_get_extent (tree, find (tree, "y")), 0.5, 0.8);
  g_assert_cmpuint (hw_flame_layout_tree (tree, &(HwFlameWindow){ all, 2, 0, HW_NONE }, NULL), ==,
                    2);

  g_assert_cmpuint (hw_flame_layout_step (tree, 0, find (tree, "x"), HW_FLAME_STEP_RIGHT, 0), ==,
                    find (tree, "y"));
  g_assert_cmpuint (hw_flame_layout_step (tree, 0, find (tree, "f"), HW_FLAME_STEP_LEFT, 10), ==,
                    find (tree, "a"));
  g_assert_cmpuint (
      hw_flame_layout_step (tree, find (tree, "a"), find (tree, "x"), HW_FLAME_STEP_RIGHT, 0), ==,
      find (tree, "x"));

  /* Children that outweigh their parent stay within it. */
  assert_row (freed, all, 2, "aaaaaa    ");
  assert_viewport (hw_flame_layout_get_extent (freed, find (freed, "a")), 0, 0.6);
}

static void
test_chart (void)
{
  g_autoptr (GString) lines = g_string_new (NULL);
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (HwFlameBox));
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwFlameChart) chart = NULL;

  for (guint i = 0; i < 10000; i++)
    g_string_append_printf (lines, "m;%s 1000000\n", i >= 5000 ? "long" : i % 2 ? "a" : "b");
  profile = hw_test_profile_new (lines->str);
  chart = hw_flame_chart_new (profile, query, 0, NULL, NULL);

  hw_flame_layout_chart (
      chart, &(HwFlameWindow){ { (double) chart->start, (double) chart->end }, 100, 1, 9 }, boxes);
  g_assert_cmpuint (boxes->len, ==, 2);
  g_assert_false (hw_flame_box_is_frame (hw_flame_layout_find (boxes, 49.5, 1)));
  g_assert_cmpstr (hw_item_get_name (profile, hw_flame_layout_find (boxes, 50.5, 1)->item), ==,
                   "long");
}

static void
keep_order (guint32 *nodes, guint n_nodes, gpointer data)
{
}

static void
assert_rows (HwTreeRows *rows, const char *expected)
{
  g_autoptr (GString) listed = g_string_new (NULL);

  for (guint i = 0, n = hw_tree_rows_list (rows); i < n; i++)
    g_string_append (listed, hw_call_tree_get_name (hw_tree_rows_get_tree (rows),
                                                    hw_tree_rows_get_node (rows, i)));
  g_assert_cmpstr (listed->str, ==, expected);
}

static void
test_tree_rows (void)
{
  g_autoptr (HwCallTree) tree = make_tree ("m;b;x;y 1\nm;c;z 1\n");
  g_autoptr (HwCallTree) later = make_tree ("m;a;b;w 1\nm;b;x;y 1\nm;c;z 1\n");
  g_autoptr (HwTreeRows) rows = hw_tree_rows_new (keep_order, NULL);

  hw_tree_rows_set_tree (rows, tree);
  assert_rows (rows, "m");
  hw_tree_rows_reveal (rows, find (tree, "x"));
  assert_rows (rows, "mbxc");
  hw_tree_rows_set_tree (rows, later);
  assert_rows (rows, "mabxc");
  hw_tree_rows_set_open (rows, find (later, "a"), TRUE, TRUE);
  assert_rows (rows, "mabwbxc");
  hw_tree_rows_set_open (rows, find (later, "m"), FALSE, FALSE);
  assert_rows (rows, "m");
}

static GThread *main_thread;
static GAsyncQueue *gate;

static gpointer
answer_when_let (const HwJobRequest *request, GCancellable *cancellable, GError **error)
{
  g_assert_true (g_thread_self () != main_thread);
  g_async_queue_pop (gate);
  return g_strdup_printf ("%u of %u", request->thread, request->profile->n_samples);
}

static void
log_answer (HwJob *job, gboolean has_result, gpointer log)
{
  g_string_append_printf (log, "%s; ", has_result ? (char *) hw_job_get_result (job) : "cancelled");
}

static void
finish (HwJob *job)
{
  while (hw_job_is_busy (job)) {
    g_async_queue_push (gate, job);
    g_main_context_iteration (NULL, TRUE);
  }
}

static void
test_job (void)
{
  g_autoptr (HwProfile) one = hw_test_profile_new ("a 1\n");
  g_autoptr (HwProfile) two = hw_test_profile_new ("a 1\na 1\n");
  g_autoptr (HwProfile) three = hw_test_profile_new ("a 1\na 1\na 1\n");
  g_autoptr (GString) log = g_string_new (NULL);
  HwJob *job = hw_job_new (answer_when_let, g_free, log_answer, log);

  main_thread = g_thread_self ();
  gate = g_async_queue_new ();

  /* Later snapshots neither cancel a run nor pile up behind it. */
  hw_job_submit (job, &(HwJobRequest){ .profile = one }, TRUE);
  hw_job_submit (job, &(HwJobRequest){ .profile = two }, TRUE);
  hw_job_submit (job, &(HwJobRequest){ .profile = three }, TRUE);
  finish (job);
  g_assert_cmpstr (log->str, ==, "0 of 1; 0 of 3; ");

  hw_job_submit (job, &(HwJobRequest){ .profile = three }, TRUE);
  g_assert_false (hw_job_is_busy (job));

  g_string_truncate (log, 0);
  hw_job_submit (job, &(HwJobRequest){ .profile = three, .thread = 1 }, TRUE);
  hw_job_submit (job, &(HwJobRequest){ .profile = three, .thread = 2 }, TRUE);
  finish (job);
  g_assert_cmpstr (log->str, ==, "cancelled; 2 of 3; ");
  hw_job_free (job);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/layout/viewport", test_viewport);
  g_test_add_func ("/layout/ruler", test_ruler);
  g_test_add_func ("/layout/flame", test_flame);
  g_test_add_func ("/layout/chart", test_chart);
  g_test_add_func ("/layout/tree-rows", test_tree_rows);
  g_test_add_func ("/layout/job", test_job);
  return g_test_run ();
}
