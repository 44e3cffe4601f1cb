#include "support/hw-test-exact.h"

#define MILLISECOND G_GINT64_CONSTANT (1000000)
#define SNAPSHOT (500 * MILLISECOND)

static HwBuilder *
begin (const char *mode)
{
  HwBuilder *builder = hw_builder_new ();
  HwInfo *info = hw_builder_get_info (builder);
  HwString name = hw_builder_intern_string (builder, "app", -1);

  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ .pid = 1, .name = name });
  hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ .end = -1, .tid = 1, .name = name });
  info->mode = g_strdup (mode);
  info->interval = SNAPSHOT;
  info->duration = 2 * SNAPSHOT;
  info->complete = TRUE;
  return builder;
}

static guint32
intern_call (HwBuilder *builder, guint32 parent, const char *name, guint32 file, guint32 first_line,
             guint32 line)
{
  HwCodeKind kind = g_str_equal (name, "Concat") ? HW_CODE_MANAGED_LIBRARY : HW_CODE_MANAGED;
  HwString assembly =
      hw_builder_intern_string (builder, kind == HW_CODE_MANAGED ? "app.dll" : "corlib.dll", -1);
  guint32 module = hw_builder_intern_module (builder, &(HwModule){ assembly, .kind = kind });
  guint32 function = hw_builder_intern_function (
      builder, &(HwFunction){ hw_builder_intern_string (builder, name, -1), 0, module, file,
                              first_line, kind });
  guint32 location =
      hw_builder_intern_location (builder, &(HwLocation){ function, file, line, HW_NONE });

  return hw_builder_intern_stack (
      builder, parent, hw_builder_intern_frame (builder, &(HwFrame){ 0, module, location }));
}

HwBuilder *
hw_test_counts_new (void)
{
  static const struct {
    const char *name;
    guint32 parent;
    gint64 calls, milliseconds;
    const char *type;
    gint64 objects, size;
  } rows[] = {
    { "Main", HW_NONE, 1, 100 },
    { "Load", 0, 10, 200, "Node", 100, 24 },
    { "Parse", 1, 300, 60, "Node", 300, 24 },
    { "Concat", 2, 600, 40, "string", 600, 32 },
    { "Parse", 0, 100, 100 },
    { "Load", 0, 0, 0, "byte[]", 1, 4096 },
  };
  HwBuilder *builder = begin ("calls,alloc");

  hw_builder_intern_metric (builder, "wall", HW_UNIT_NANOSECONDS);
  hw_builder_intern_metric (builder, "calls", HW_UNIT_COUNT);
  hw_builder_intern_metric (builder, "bytes", HW_UNIT_BYTES);
  hw_builder_intern_metric (builder, "allocations", HW_UNIT_COUNT);
  hw_builder_add_message (builder, HW_MESSAGE_INFO, 0, "Each call cost 9 ns to count.");
  for (gint64 set = 1; set <= 2; set++) {
    for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
      hw_builder_add_sample (builder, set * SNAPSHOT, 0,
                             intern_call (builder, rows[i].parent, rows[i].name, HW_NONE, 0, 0),
                             hw_builder_intern_string (builder, rows[i].type, -1),
                             (gint64[]){ rows[i].milliseconds * MILLISECOND,
                                         i == 0 ? 2 - set : rows[i].calls,
                                         rows[i].objects * rows[i].size, rows[i].objects });
    hw_builder_add (builder, HW_TABLE_READINGS,
                    &(HwReading){ set * SNAPSHOT, set * 32896, HW_COUNTER_HEAP });
  }
  return builder;
}

HwBuilder *
hw_test_coverage_new (const char *path)
{
  static const struct {
    const char *name;
    guint32 first_line, line;
    gint64 weights[2];
  } rows[] = {
    { "Main", 1, 1, { 1, 0 } },          { "Main", 1, 2, { 0, 1 } },
    { "Main", 1, 3, { 0, 1 } },          { "Main", 1, 4 },
    { "Add(int, int)", 6, 6, { 7, 0 } }, { "Add(int, int)", 6, 7, { 0, 7 } },
    { "Add(int, string)", 9, 0 },        { "Add(int, string)", 9, 10 },
    { "Concat", 0, 0, { 2, 0 } },
  };
  HwBuilder *builder = begin ("coverage");
  guint32 file = hw_builder_intern_file (builder, path);

  hw_builder_intern_metric (builder, "calls", HW_UNIT_COUNT);
  hw_builder_intern_metric (builder, "lines", HW_UNIT_COUNT);
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    hw_builder_add_sample (builder, SNAPSHOT, 0,
                           intern_call (builder, HW_NONE, rows[i].name,
                                        rows[i].first_line > 0 ? file : HW_NONE, rows[i].first_line,
                                        rows[i].line),
                           0, rows[i].weights);
  return builder;
}
