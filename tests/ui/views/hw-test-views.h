/* A profile whose answers are known, shown in a real analysis view. */
#pragma once

#include "support/hw-test-profile.h"
#include "ui/harness/hw-ui-test.h"
#include "ui/views/flame/hw-flame-graph.h"
#include "ui/views/hw-analysis-view.h"

#define HW_MS G_GINT64_CONSTANT (1000000)
#define HW_MARKUP_NAME "<b>a&b</b>"

/* Returns a new builder with one second of a server, a sample each millisecond:
 *
 *   server  0-600 ms  main;serve;parse;{lex 300, lex;memchr 100, 200 of its own}
 *           600-900   main;serve;render;{walk;walk;walk;draw 200, 100 in a C++ method}
 *           900-1000  main;serve;HW_MARKUP_NAME;malloc;_int_malloc
 *   worker  0-500     start_thread;work;{deflate;longest_match 400, parse 100}
 *   idle    no samples
 *   helper  700-1000  Program.Main;System.String.Concat, in a process of its own */
HwBuilder *hw_test_server_new (void);
/* Adds a sample for each millisecond from @from to @to. Names in @path may end in "@module". */
void hw_test_server_add (HwBuilder *builder, guint32 thread, int from, int to, const char *path);

/* As hw_ui_test_init(), and keeps what widgets tell assistive technology where a test can see it.
 */
void hw_test_views_init (int *argc, char ***argv);

typedef struct {
  HwAnalysis *analysis;
  HwAnalysisView *view;
  GtkWindow *window;
} HwTestView;

/* Shows a snapshot of @builder, or of the server if that is NULL, and waits for it. */
HwTestView hw_test_view_open (HwBuilder *builder);
void hw_test_view_update (HwTestView *self, HwBuilder *builder);
/* Also checks that nothing keeps the analysis alive. */
void hw_test_view_close (HwTestView *self);

/* Waits until every result has arrived and is drawn. */
void hw_test_view_wait (HwTestView *self);
/* Activates an action such as "view.page::tree", and waits. */
void hw_test_view_act (HwTestView *self, const char *action);
void hw_test_view_key (HwTestView *self, const char *keys);

/* The name of the selection, or "". */
const char *hw_test_view_selected (HwTestView *self);
/* The total of what the query selects, in milliseconds. */
gint64 hw_test_view_total (HwTestView *self);

HwFlameGraph *hw_test_view_graph (HwTestView *self);
/* Where the frame is drawn; all zero if it is not. */
graphene_rect_t hw_test_view_frame (HwTestView *self, const char *name);
void hw_test_view_click_frame (HwTestView *self, const char *name, int button, int count);

/* Returns the new text on the clipboard. */
char *hw_test_dup_clipboard (void);

#define hw_assert_shows(root, part)                                                                \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *shown = hw_ui_get_text (root);                                                \
    hw_assert_contains (shown, part);                                                              \
  }                                                                                                \
  G_STMT_END

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwTestView, hw_test_view_close)
