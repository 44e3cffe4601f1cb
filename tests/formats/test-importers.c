/* Each format's syntax and traps, on files whose answer is known by reading. */

#include "engine/formats/hw-comparison.h"
#include "engine/store/hw-store.h"
#include "formats/hw-test-cases.h"
#include "formats/hw-test-formats.h"

// clang-format off
static const char *const refusals[][2] = {
  { "", "It is empty. Hotwick reads" },
  { "Dear reader,\nthis is page 3\nof a letter.\n", "It is not a profile" },
  { "int main (void)\n{\n  return 0;\n}\n", "pprof, speedscope, Chrome trace events" },
  { "{'name':'a package','nodes':[]}", "It is not a profile" },
  { "a;b 9000000000000000000\na 9000000000000000000\n", "more than 64 bits" },
  { "# perf version : 6.1\n", "holds no samples" },
  { "[\n" EVENT (X, a, 0) ",'dur':4},\n{oops},\n{}]", "damaged on line 3" },
  { "{'profiles':[\n{'samples':[[0", "cut short on line 2" },
  { "{" FRAMES ",'profiles':[{'samples':[[3]],'weights':[1]}]}", "frame 3, but has only 3" },
  { "{" FRAMES ",'profiles':[{'samples':[[0]],'weights':[]}]}", "1 samples but 0 weights" },
  { "{" NODES ",'samples':[2,2],'timeDeltas':[1]}", "2 samples but 1" },

  { "name  count\nab  3\ncd  4\n", "It is not a profile" },
  { "1 2 3\n4 5 6\n", "It is not a profile" },
  { "for (i = 0;i < 10\n  x = y;\n  return;\n}\n", "It is not a profile" },
  { "First this; then page 3\nThe end\n", "It is not a profile" },
  { "             app 42\n             app 42\n", "It is not a profile" },

  { HEAPTRACK "t 9 0\n+ 0\n", "damaged on line 31, before offset" },
  { HEAPTRACK "a 7fffffffffffffff 1\n+ 3\n", "more than 64 bits" },
  { "v 20000 4\nX app\n", "version 4 of heaptrack" },
  { "v 10400 3\nx 3 app\nm 1 -\n", "raw heaptrack data" },

  { "{'head':{'callFrame':{'functionName':'(root)'},'selfSize':0,'children':[]}}", "V8 heap profile" },
  { "{'meta':{'preprocessedProfileVersion':55},'shared':{},'threads':[]}", "Firefox Profiler" },
  { "heap profile:   1:   8 [   1:   8] @ heapprofile\n", "gperftools" },
  { "\tMon Jan  5 10:00 2026 Time and Allocation Profiling Report  (Final)\n\nf;g 5\n",
    "GHC profiling report. Convert it with “inferno-collapse-ghcprof FILE”" },
  { "CPU     ID    FUNCTION:NAME\n  0  6    :tick-60s\n\n  app`main+0x1\n  5\n", "DTrace" },
  { "Attaching 1 probe...\n\n@[\n    read+20\n    main+5\n]: 3\n", "bpftrace" },
  { "# tracer: nop\n#\n app-5 [001] 5.000001: sched_switch: a\n", "ftrace" },
};
// clang-format on

static HwProfile *
import (const char *text)
{
  g_autofree char *requoted = requote (text);

  return hw_test_import (requoted);
}

static void
test_case (gconstpointer data)
{
  const Case *self = data;
  g_autoptr (HwProfile) profile = import (self->text);

  hw_test_assert_stacks (profile, NULL, self->stacks);
  hw_test_assert_warning (profile, self->warning);
  if (self->threads != NULL)
    hw_test_assert_threads (profile, self->threads);
}

static void
test_refusals (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (refusals); i++) {
    g_autofree char *text = requote (refusals[i][0]);

    hw_test_assert_refused (text, -1, refusals[i][1]);
  }
}

/* Whatever a file holds, it gives a sound profile or an error. */
static void
test_damage (void)
{
  static const char noise[] = "0123456789-+.e;:,=*()[]{}\" \t\n\xff";
  g_autoptr (GRand) rand = g_rand_new_with_seed (5);

  for (gsize i = 0; i < G_N_ELEMENTS (cases) * 60; i++) {
    g_autofree char *text = requote (cases[i % G_N_ELEMENTS (cases)].text);
    gsize length = strlen (text);
    g_autoptr (HwProfile) profile = NULL;
    g_autoptr (GError) error = NULL;

    text[g_rand_int (rand) % length] = noise[g_rand_int (rand) % strlen (noise)];
    if (i % 3 == 0)
      text[g_rand_int (rand) % length] = '\0';
    profile = hw_formats_load (hw_test_save (text, -1), NULL, NULL, NULL, &error);
    g_assert_true ((profile == NULL) != (error == NULL));
    if (profile != NULL)
      hw_test_assert_sound (profile);
  }
}

static void
test_folded_details (void)
{
  g_autoptr (HwProfile) profile = import ("f<[u8; 32]> 1.5\nf<[u8; 32]> 0.25\n");

  g_assert_cmpuint (profile->n_stacks, ==, 1);
  g_assert_cmpuint (profile->n_samples, ==, 1);
  g_assert_cmpint (profile->samples.weights[0][0], ==, 175);
  g_assert_cmpuint (profile->metrics[0].decimals, ==, 2);
  g_assert_true (profile->info.untimed);
  g_assert_cmpstr (profile->info.origin, ==, "folded");
}

/* One line is longer than a block of input, and than the part that is sniffed. */
static void
test_folded_deep (void)
{
  g_autoptr (GString) text = g_string_new ("main");
  g_autoptr (HwProfile) profile = NULL;

  for (int i = 0; i < 100000; i++)
    g_string_append (text, ";recurse");
  profile = import (g_string_append (text, " 7\n")->str);
  g_assert_cmpuint (profile->n_stacks, ==, 100001);
  g_assert_cmpint (hw_test_sum (profile, "samples", "recurse$"), ==, 7);
}

static void
test_perf_events (void)
{
  g_autoptr (HwProfile) profile =
      import ("app 5 100.000002:  1 cpu-clock:u:\n\t1 f ([JIT app cache])\n\n"
              "app 5 100.000001: 99 cpu-clock:u:\n\t2 g ([kernel.kallsyms])\n\n"
              "app 5 100.000003: PERF_RECORD_LOST lost 4\n"
              "app 5 100.000005:  7 faults:\n\t2 g ([kernel.kallsyms])\n");

  hw_test_assert_stacks (profile, NULL, "f 1\ng 99\n");
  hw_test_assert_stacks (profile, "faults", "g 7\n");
  hw_test_assert_stacks (profile, "samples", "f 1\ng 2\n");
  g_assert_cmpstr (profile->strings[profile->metrics[0].name], ==, "cpu-clock:u");
  g_assert_cmpuint (profile->metrics[0].unit, ==, HW_UNIT_NANOSECONDS);
  g_assert_cmpuint (profile->metrics[1].unit, ==, HW_UNIT_COUNT);
  g_assert_cmpstr (profile->strings[profile->modules[0].name], ==, "[JIT app cache]");
  g_assert_cmpuint (profile->functions[1].kind, ==, HW_CODE_KERNEL);
  g_assert_cmpint (profile->samples.time[0], ==, 1000);
  g_assert_cmpint (profile->info.duration, ==, 4000);
  g_assert_cmpint (profile->info.lost_samples, ==, 4);
}

static void
test_perf_time_in_command (void)
{
  g_autoptr (HwProfile) profile = import ("at 7.5: job 5/6 cycles:\n" PERF_MAIN);

  hw_test_assert_threads (profile, "5/6 at 7.5: job/at 7.5: job\n");
  g_assert_true (profile->info.untimed);
  g_assert_cmpint (profile->samples.time[0], ==, 0);
}

static void
test_perf_missing_times (void)
{
  g_autoptr (HwProfile) profile =
      import ("app 5 cycles:\n" PERF_MAIN "app 5 100.000001: cycles:\n" PERF_MAIN
              "app 5 100.000003: cycles:\n" PERF_MAIN "app 5 cycles:\n" PERF_MAIN);
  static const gint64 times[] = { 0, 0, 2000, 2000 };

  g_assert_cmpint (profile->info.duration, ==, 2000);
  g_assert_cmpmem (profile->samples.time, profile->n_samples * sizeof (gint64), times,
                   sizeof times);
}

static const char *
get_module_of (const HwProfile *profile, const char *name)
{
  for (guint32 i = 0; i < profile->n_functions; i++) {
    if (g_str_equal (hw_profile_get_function_name (profile, i), name))
      return hw_item_get_module (profile, (HwItem){ HW_ITEM_FUNCTION, i });
  }
  return NULL;
}

static void
test_perf_inlined_modules (void)
{
  g_autoptr (HwProfile) profile = import (
      "app 5 1.0: cycles:\n\t98930 far (inlined)\n\t1271 peek (inlined)\n\t1271 main (/opt/app)\n"
      "\t27249 call_main (/lib/libc.so.6)\n\t27304 start_main (inlined)\n\t10d0 _start (/opt/app)\n");

  g_assert_cmpstr (get_module_of (profile, "peek"), ==, "app");
  g_assert_cmpstr (get_module_of (profile, "start_main"), ==, "libc.so.6");
  g_assert_cmpstr (get_module_of (profile, "far"), ==, "");
}

/* perf pads an id to five places, so one of three digits is indented as a source line is. */
static void
test_perf_short_ids (void)
{
  static const char *const headers[] = {
    "  345 [001]     500000 ",
    "  345/346   [001] ",
    "  345 2026-01-31 15:59:22.368262 ",
    "   34 [001] ",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (headers); i++) {
    g_autofree char *sample = g_strconcat (headers[i], "\n\t            1169 f (/opt/app)\n",
                                           "\t            11f1 main (/opt/app)\n\n", NULL);
    g_autofree char *text = g_strconcat (sample, sample, sample, NULL);
    g_autoptr (HwProfile) profile = import (text);
    g_autofree char *stacks = hw_test_list_stacks (profile, "samples", FALSE);

    hw_test_assert_warning (profile, NULL);
    g_assert_cmpstr (stacks, ==, "main;f 3\n");
  }
}

static void
test_perf_lone_source_line (void)
{
  g_autoptr (HwProfile) profile = import (
      "   app 42 10.000000: 1000 cpu-clock:  5551e1 f+0x1c (/opt/app)\n  app.c:6 insn: 48 01\n");
  const HwFrame *frame = &profile->frames[profile->stacks[profile->samples.stack[0]].frame];
  const HwLocation *location = &profile->locations[frame->location];

  hw_test_assert_warning (profile, NULL);
  g_assert_cmpstr (profile->strings[profile->files[location->file].path], ==, "app.c");
  g_assert_cmpuint (location->line, ==, 6);
}

static void
test_difffolded_sides (void)
{
  g_autoptr (HwProfile) both = import ("main;parse 30 60\nmain;gone 20.5 0\n");
  g_autoptr (HwProfile) saved = hw_test_open (hw_test_export (both, NULL, "hotwick"));
  g_autoptr (HwProfile) before = hw_comparison_dup_side (saved, HW_METRIC_BEFORE);
  g_autoptr (HwProfile) after = hw_comparison_dup_side (saved, HW_METRIC_AFTER);

  g_assert_true (hw_profile_is_comparison (saved));
  hw_test_assert_sound (before);
  hw_test_assert_stacks (before, "samples", "main;gone 205\nmain;parse 300\n");
  hw_test_assert_stacks (after, "samples", "main;parse 60\n");
}

static void
test_heaptrack_metrics (void)
{
  static const HwReading readings[] = {
    { 10000000, 16, HW_COUNTER_HEAP },       { 20000000, 273, HW_COUNTER_HEAP },
    { 20000000, 8192, HW_COUNTER_RESIDENT }, { 30000000, 273, HW_COUNTER_HEAP },
    { 30000000, 33, HW_COUNTER_HEAP },
  };
  g_autoptr (HwProfile) profile = import (HEAPTRACK "# ips: 4\n");

  hw_test_assert_stacks (profile, "allocations", "[unknown] 1\nmain 1\nmain;grab 3\n");
  hw_test_assert_stacks (profile, "leaked", "[unknown] 1\nmain;grab 32\n");
  hw_test_assert_stacks (profile, "peak", "[unknown] 1\nmain 256\nmain;grab 16\n");
  hw_test_assert_stacks (profile, "temporary", "main;grab 1\n");
  g_assert_cmpint (profile->info.duration, ==, 30000000);
  g_assert_cmpmem (profile->readings, profile->n_readings * sizeof (HwReading), readings,
                   sizeof readings);
}

static void
test_heaptrack_inlined_names (void)
{
  g_autoptr (HwProfile) profile =
      import ("v 10500 3\nX app\ns 3 app\ns 3 a.c\ns 4 a.rs\ns 1 f\ns 4 f::g\ns 7 f::g::h\n"
              "s 9 f::L::m()\ni 1 1 6 2 1 5 2 2 4 2 3\ni 2 1 5 3 1 4 3 2\ni 3 1 7 2 1 4 2 2\n"
              "t 1 0\nt 2 0\nt 3 0\na 1 1\na 2 2\na 4 3\n+ 0\n+ 1\n+ 2\n# ips: 3\n");

  hw_test_assert_stacks (profile, "bytes", "f;f::L::m() 4\nf;f::g 2\nf;g;h 1\n");
}

static void
test_trace_async_events (void)
{
  g_autoptr (HwProfile) profile =
      import ("[" EVENT (X, a, 0) ",'dur':4}," ASYNC (b, get, 1, 1) "," ASYNC (e, get, 1, 9) "]");

  hw_test_assert_stacks (profile, NULL, "a 4000\n");
  hw_test_assert_stacks (profile, "async", "get 8000\n");
  g_assert_cmpuint (hw_test_count_spans (profile, "net", "get", NULL), ==, 1);
  g_assert_cmpint (profile->spans[0].end - profile->spans[0].start, ==, 8000);
}

static void
test_callgrind_lines (void)
{
  g_autoptr (HwProfile) profile = import ("positions: instr line\nevents: Ir\nfl=a.c\nfn=main\n"
                                          "0x10 5 7\nfi=b.h\n+4 +10 3\nfe=a.c\n+4 -9 1\n");
  g_autoptr (GString) places = g_string_new (NULL);

  for (guint32 i = profile->n_samples; i-- > 0;) {
    guint32 frame = profile->stacks[profile->samples.stack[i]].frame;
    const HwLocation *location = &profile->locations[profile->frames[frame].location];

    g_string_append_printf (places, "%s:%u=%d ",
                            profile->strings[profile->files[location->file].path], location->line,
                            (int) profile->samples.weights[0][i]);
  }
  g_assert_cmpstr (places->str, ==, "a.c:5=7 b.h:15=3 a.c:6=1 ");
}

static void
test_callgrind_calls (void)
{
  g_autoptr (HwProfile) profile = import (
      "events: Ir\nfn=main\ncfn=f\ncalls=2 1\n1 50\ncfn=g\ncalls=3 1\n2 1\nfn=f\n1 10\ncfn=f\n"
      "calls=4 1\n1 9\ncfn=g\ncalls=100 1\n1 40\nfn=g\n1 41\n");
  g_autoptr (HwProfile) sampled = hw_test_profile_new ("main;f 1\n");
  g_autoptr (HwProfile) uncounted = hw_test_open (hw_test_export (sampled, NULL, "callgrind"));
  g_autoptr (HwProfile) again = hw_test_open (hw_test_export (profile, NULL, "callgrind"));

  hw_test_assert_stacks (profile, "calls", "main;f 6\nmain;f;g 100\nmain;g 3\n");
  g_assert_cmpint (hw_test_sum (again, "calls", ""), ==, 109);
  g_assert_cmpuint (hw_profile_find_metric (uncounted, "calls"), ==, HW_NONE);
}

/* Sixty layers of two functions, each calling both of the next, have 2⁶⁰ paths. */
static void
test_callgrind_many_paths (void)
{
  g_autoptr (GString) text = g_string_new ("events: Ir\n");
  g_autoptr (HwProfile) profile = NULL;

  for (int i = 0; i < 120; i++) {
    g_string_append_printf (text, "fn=f%d\n1 1000\n", i);
    for (int next = i / 2 * 2 + 2; next < MIN (i / 2 * 2 + 4, 120); next++)
      g_string_append_printf (text, "cfn=f%d\ncalls=1 1\n2 %d\n", next, (59 - i / 2) * 500);
  }
  profile = import (text->str);
  g_assert_cmpint (hw_test_sum (profile, "Ir", "f119$"), ==, 1000);
  g_assert_cmpint (hw_test_sum (profile, "Ir", "^f[01]\\b"), ==, 120000);
}

static void
test_namesakes_outlast_exports (void)
{
  static const char *const formats[] = { "folded", "speedscope", "pprof", "callgrind", "hotwick" };
  g_autoptr (HwProfile) profile =
      import ("events: Ir\nfl=a.py\nfn=run\n1 1\nfl=b.py\nfn=run\n1 3\n");

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (HwProfile) again = hw_test_open (hw_test_export (profile, NULL, formats[i]));

    hw_test_assert_stacks (again, NULL, "run (a.py) 1\nrun (b.py) 3\n");
  }
}

static void
test_namesakes_in_session (void)
{
  g_autoptr (HwProfile) profile = import ("events: Ir\nfl=a.c\nfn=run\n1 1\nfl=b.c\nfn=run\n1 3\n");
  g_autofree HwFunction *functions = g_memdup2 (profile->functions, 2 * sizeof (HwFunction));
  g_autoptr (HwProfile) again = NULL;
  HwProfile unqualified = *profile;

  for (HwString name = 0; name < profile->n_strings; name++) {
    if (g_str_equal (profile->strings[name], "run"))
      functions[0].name = functions[1].name = name;
  }
  unqualified.functions = functions;
  g_assert_true (
      hw_store_save (&unqualified, hw_test_scratch ("old"), NULL, NULL, NULL, NULL, NULL));
  again = hw_test_open (hw_test_scratch ("old"));
  hw_test_assert_stacks (again, NULL, "run (a.c) 1\nrun (b.c) 3\n");
}

static void
test_cpuprofile_times (void)
{
  static const gint64 times[] = { 100000, 130000, 150000, 200000 };
  g_autoptr (HwProfile) profile = import ("{" NODES ",'startTime':5000,'endTime':5210,"
                                          "'samples':[2,2,7,2],'timeDeltas':[100,50,-20,70]}");

  g_assert_cmpmem (profile->samples.time, profile->n_samples * sizeof (gint64), times,
                   sizeof times);
  g_assert_cmpint (hw_test_sum (profile, "cpu", ";f$"), ==, 30000);
  g_assert_cmpint (hw_test_sum (profile, "cpu", ""), ==, 200000);
  g_assert_cmpint (profile->info.duration, ==, 210000);
  g_assert_cmpstr (profile->strings[profile->files[0].path], ==, "/a b.js");
}

// clang-format off
static const char pprof[] = {
  0x0a, 4, 0x08, 3, 0x10, 4,                      /* sample types: wall in milliseconds, */
  0x0a, 4, 0x08, 1, 0x10, 2,                      /* samples, */
  0x0a, 4, 0x08, 5, 0x10, 2,                      /* and inner */
  0x12, 9, 0x0a, 2, 9, 8, 0x12, 3, 2, 7, 1,       /* a sample with locations 9 and 8 */
  0x12, 8, 0x08, 8, 0x10, 1, 0x10, 1, 0x10, 1,    /* another, not packed */
  0x22, 4, 0x08, 8, 0x18, 0x40,                   /* location 8 is a bare address */
  0x22, 10, 0x08, 9, 0x22, 2, 0x08, 1, 0x22, 2, 0x08, 2, /* in 9, function 1 is inlined into 2 */
  0x2a, 4, 0x08, 1, 0x10, 5,
  0x2a, 4, 0x08, 2, 0x10, 6,
  0x32, 0, 0x32, 7, 's', 'a', 'm', 'p', 'l', 'e', 's', 0x32, 5, 'c', 'o', 'u', 'n', 't',
  0x32, 4, 'w', 'a', 'l', 'l', 0x32, 2, 'm', 's',
  0x32, 5, 'i', 'n', 'n', 'e', 'r', 0x32, 5, 'o', 'u', 't', 'e', 'r',
  0x70, 3,                                        /* the default type is a string, not a column */
};
// clang-format on

static void
test_pprof (void)
{
  g_autoptr (HwProfile) by_default = hw_test_open (hw_test_save (pprof, sizeof pprof));
  g_autoptr (HwProfile) by_last = hw_test_open (hw_test_save (pprof, sizeof pprof - 2));

  hw_test_assert_stacks (by_default, NULL, "0x40 1000000\n0x40;outer;inner 2000000\n");
  hw_test_assert_stacks (by_default, "samples", "0x40 1\n0x40;outer;inner 7\n");
  g_assert_cmpuint (by_default->metrics[0].unit, ==, HW_UNIT_NANOSECONDS);
  g_assert_cmpstr (by_last->strings[by_last->metrics[0].name], ==, "inner");

  hw_test_assert_refused (pprof, 25, "cut short at offset 18");
  for (gssize length = 6; length < (gssize) sizeof pprof - 2; length++)
    hw_test_assert_refused (pprof, length, "It");
}

static void
test_pprof_labels (void)
{
  static const char sample[] = { 0x12, 14,   0x08, 8,    0x12, 3,    5,    1,
                                 1,    0x1a, 5,    0x08, 6,    0x18, -127, 1 };
  g_autoptr (GString) file =
      g_string_append_len (g_string_new_len (pprof, sizeof pprof), sample, sizeof sample);
  g_autoptr (HwProfile) profile = hw_test_open (hw_test_save (file->str, (gssize) file->len));

  hw_test_assert_warning (profile, "such as “outer”, were left out");
  g_assert_cmpint (hw_test_sum (profile, "wall", ""), ==, 8000000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *path = g_strconcat ("/import/", cases[i].name, NULL);

    g_test_add_data_func (path, &cases[i], test_case);
  }
  g_test_add_func ("/import/folded/details", test_folded_details);
  g_test_add_func ("/import/folded/deep", test_folded_deep);
  g_test_add_func ("/import/perf/events", test_perf_events);
  g_test_add_func ("/import/perf/time-in-command", test_perf_time_in_command);
  g_test_add_func ("/import/perf/missing-times", test_perf_missing_times);
  g_test_add_func ("/import/perf/inlined-modules", test_perf_inlined_modules);
  g_test_add_func ("/import/perf/short-ids", test_perf_short_ids);
  g_test_add_func ("/import/perf/lone-source-line", test_perf_lone_source_line);
  g_test_add_func ("/import/difffolded/sides", test_difffolded_sides);
  g_test_add_func ("/import/heaptrack/metrics", test_heaptrack_metrics);
  g_test_add_func ("/import/heaptrack/inlined-names", test_heaptrack_inlined_names);
  g_test_add_func ("/import/trace/async-events", test_trace_async_events);
  g_test_add_func ("/import/callgrind/lines", test_callgrind_lines);
  g_test_add_func ("/import/callgrind/many-paths", test_callgrind_many_paths);
  g_test_add_func ("/import/cpuprofile/times", test_cpuprofile_times);
  g_test_add_func ("/import/pprof", test_pprof);
  g_test_add_func ("/import/pprof-labels", test_pprof_labels);
  g_test_add_func ("/import/callgrind/calls", test_callgrind_calls);
  g_test_add_func ("/import/namesakes-outlast-exports", test_namesakes_outlast_exports);
  g_test_add_func ("/import/namesakes-in-session", test_namesakes_in_session);
  g_test_add_func ("/import/refusals", test_refusals);
  g_test_add_func ("/import/damage", test_damage);
  return g_test_run ();
}
