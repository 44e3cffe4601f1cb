#include "ui/views/hw-test-views.h"

static guint32
intern_frame (HwBuilder *builder, const char *text)
{
  g_auto (GStrv) parts = g_strsplit (text, "@", 2);
  const char *name = parts[1] ? parts[1] : "server";
  HwModule module = { .name = hw_builder_intern_string (builder, name, -1), .kind = HW_CODE_OWN };

  if (g_str_has_prefix (name, "lib"))
    module.kind = HW_CODE_LIBRARY;
  else if (g_str_has_suffix (name, ".dll"))
    module.kind = g_str_has_prefix (name, "System") ? HW_CODE_MANAGED_LIBRARY : HW_CODE_MANAGED;
  return hw_builder_intern_named_frame (builder, parts[0], -1,
                                        hw_builder_intern_module (builder, &module), module.kind);
}

void
hw_test_server_add (HwBuilder *builder, guint32 thread, int from, int to, const char *path)
{
  g_auto (GStrv) names = g_strsplit (path, ";", -1);
  HwInfo *info = hw_builder_get_info (builder);
  guint32 stack = HW_NONE;

  for (guint i = 0; names[i] != NULL; i++)
    stack = hw_builder_intern_stack (builder, stack, intern_frame (builder, names[i]));
  for (gint64 ms = from; ms < to; ms++)
    hw_builder_add_sample (builder, (ms + 1) * HW_MS - 1, thread, stack, 0, (gint64[]){ HW_MS, 1 });
  info->duration = MAX (info->duration, to * HW_MS);
}

static void
add_thread (HwBuilder *builder, guint32 process, guint32 tid, const char *name, int start)
{
  hw_builder_add (
      builder, HW_TABLE_THREADS,
      &(HwThread){ start * HW_MS, -1, process, tid, hw_builder_intern_string (builder, name, -1) });
}

static void
add_readings (HwBuilder *builder)
{
  for (gint64 ms = 50; ms <= 1000; ms += 50) {
    gint64 cpu = ms <= 500 || ms > 700 ? 2000 : 1000;
    gint64 values[] = { cpu, cpu + 300 + ms % 200, (20 + ms / 50) << 20 };

    for (guint32 counter = 0; counter < G_N_ELEMENTS (values); counter++)
      hw_builder_add (builder, HW_TABLE_READINGS,
                      &(HwReading){ ms * HW_MS, values[counter], counter });
  }
}

HwBuilder *
hw_test_server_new (void)
{
  HwBuilder *builder = hw_builder_new ();

  hw_builder_get_info (builder)->complete = TRUE;
  hw_builder_intern_metric (builder, "cpu", HW_UNIT_NANOSECONDS);
  hw_builder_intern_metric (builder, "samples", HW_UNIT_COUNT);
  hw_builder_add (builder, HW_TABLE_PROCESSES,
                  &(HwProcessInfo){ 100, hw_builder_intern_string (builder, "server", -1) });
  hw_builder_add (builder, HW_TABLE_PROCESSES,
                  &(HwProcessInfo){ 200, hw_builder_intern_string (builder, "helper", -1) });
  add_thread (builder, 0, 100, "server", 0);
  add_thread (builder, 0, 101, "worker", 0);
  add_thread (builder, 0, 102, "idle", 100);
  add_thread (builder, 1, 200, "helper", 650);
  add_readings (builder);

  hw_test_server_add (builder, 0, 0, 300, "main;serve;parse;lex");
  hw_test_server_add (builder, 0, 300, 400, "main;serve;parse;lex;memchr@libc.so.6");
  hw_test_server_add (builder, 0, 400, 600, "main;serve;parse");
  hw_test_server_add (builder, 0, 600, 800, "main;serve;render;walk;walk;walk;draw");
  hw_test_server_add (builder, 0, 800, 900,
                      "main;serve;render;std::vector<int, std::allocator<int> >::push_back(int&&)");
  hw_test_server_add (builder, 0, 900, 1000,
                      "main;serve;<b>a&b</b>;malloc@libc.so.6;"
                      "_int_malloc@libc.so.6");
  hw_test_server_add (builder, 1, 0, 400,
                      "start_thread@libc.so.6;work;deflate@libz.so.1;longest_match@libz.so.1");
  hw_test_server_add (builder, 1, 400, 500, "start_thread@libc.so.6;work;parse");
  hw_test_server_add (builder, 3, 700, 1000,
                      "Program.Main@Helper.dll;System.String.Concat@System.Runtime.dll");
  return builder;
}

void
hw_test_views_init (int *argc, char ***argv)
{
  hw_ui_test_init (argc, argv);
  g_setenv ("GTK_A11Y", "test", TRUE);
}

HwTestView
hw_test_view_open (HwBuilder *builder)
{
  g_autoptr (HwBuilder) server = builder ? NULL : hw_test_server_new ();
  HwTestView self = { hw_analysis_new () };

  self.view = HW_ANALYSIS_VIEW (hw_analysis_view_new (self.analysis));
  self.window = hw_ui_show (self.view, 1000, 640);
  hw_test_view_update (&self, builder ? builder : server);
  return self;
}

void
hw_test_view_update (HwTestView *self, HwBuilder *builder)
{
  g_autoptr (HwProfile) profile = hw_builder_snapshot (builder);

  hw_analysis_set_profile (self->analysis, profile);
  hw_test_view_wait (self);
}

void
hw_test_view_close (HwTestView *self)
{
  g_object_add_weak_pointer (G_OBJECT (self->analysis), (gpointer *) &self->analysis);
  gtk_window_destroy (self->window);
  g_object_unref (self->analysis);
  hw_ui_wait_until (self->analysis == NULL);
}

void
hw_test_view_wait (HwTestView *self)
{
  do {
    hw_ui_wait_until (!hw_analysis_get_busy (self->analysis));
    hw_ui_settle (self->view);
  } while (hw_analysis_get_busy (self->analysis));
}

void
hw_test_view_act (HwTestView *self, const char *action)
{
  g_autofree char *name = NULL;
  g_autoptr (GVariant) target = NULL;

  g_assert_true (g_action_parse_detailed_name (action, &name, &target, NULL));
  g_assert_true (gtk_widget_activate_action_variant (GTK_WIDGET (self->view), name, target));
  hw_test_view_wait (self);
}

void
hw_test_view_key (HwTestView *self, const char *keys)
{
  hw_ui_key (self->view, keys);
  hw_test_view_wait (self);
}

const char *
hw_test_view_selected (HwTestView *self)
{
  const HwKey *key = hw_analysis_get_selection (self->analysis);

  return key ? key->name : "";
}

gint64
hw_test_view_total (HwTestView *self)
{
  return hw_call_tree_get (hw_analysis_get_tree (self->analysis), 0).total / HW_MS;
}

HwFlameGraph *
hw_test_view_graph (HwTestView *self)
{
  return hw_ui_find_type (self->view, HW_TYPE_FLAME_GRAPH);
}

graphene_rect_t
hw_test_view_frame (HwTestView *self, const char *name)
{
  graphene_rect_t area = { 0 };

  hw_flame_graph_locate (hw_test_view_graph (self), name, &area);
  return area;
}

void
hw_test_view_click_frame (HwTestView *self, const char *name, int button, int count)
{
  graphene_rect_t area = hw_test_view_frame (self, name);

  g_assert_cmpfloat (area.size.width, >, 0);
  hw_ui_click_at (hw_test_view_graph (self), area.origin.x + area.size.width / 2,
                  area.origin.y + area.size.height / 2, button, count);
  hw_test_view_wait (self);
}

static void
clipboard_read (GObject *clipboard, GAsyncResult *result, gpointer text)
{
  *(char **) text = gdk_clipboard_read_text_finish (GDK_CLIPBOARD (clipboard), result, NULL);
  g_assert_nonnull (*(char **) text);
}

char *
hw_test_dup_clipboard (void)
{
  char *text = NULL;

  gdk_clipboard_read_text_async (gdk_display_get_clipboard (gdk_display_get_default ()), NULL,
                                 clipboard_read, &text);
  hw_ui_wait_until (text != NULL);
  return text;
}
