/* Files that perf, heaptrack, Valgrind, clang and Node.js really write, against those tools' own
 * totals. */

#include "formats/hw-test-formats.h"

#include <json-glib/json-glib.h>
#include <unistd.h>

#define SPIN hw_test_built ("tests/formats/spin")

/* Returns the output of @script, which must succeed. It gets two arguments, as $0 and $1. */
static char *
run_script (const char *script, const char *first, const char *second)
{
  g_autoptr (HwTestRun) run = hw_test_run ("sh", "-c", script, first, second);

  if (run->status != 0)
    g_error ("“%s” failed: %s", script, run->err);
  return g_steal_pointer (&run->out);
}

static gint64
run_for_number (const char *script, const char *first, const char *second)
{
  g_autofree char *out = run_script (script, first, second);
  gint64 number = g_ascii_strtoll (out, NULL, 10);

  g_assert_cmpint (number, >, 0);
  return number;
}

/* Many kernels and containers forbid it, and no package changes that. Returns NULL if so. Some
 * refuse an ordinary user any stacks unless the kernel's frames are left out. */
static const char *
record_with_perf (const char *name, const char *options, const char *n_rounds)
{
  g_autofree char *script =
      g_strdup_printf ("perf record -N --no-bpf-event %s %s %s \"$1\" %s",
                       geteuid () != 0 ? "--user-callchains" : "", options,
                       strstr (options, "-o -") != NULL ? ">\"$0\"" : "-o \"$0\"", n_rounds);
  g_autoptr (HwTestRun) run = NULL;

  if (!hw_test_need_program ("perf"))
    return NULL;
  run = hw_test_run ("sh", "-c", script, hw_test_scratch (name), SPIN);
  if (run->status != 0)
    g_test_skip_printf ("perf cannot record here: %.200s", g_strdelimit (run->err, "\n", ' '));
  return run->status == 0 ? hw_test_scratch (name) : NULL;
}

/* Returns a new list like that of hw_test_list_stacks(), for the innermost functions. */
static char *
ask_perf_report (const char *data, const char *column)
{
  return run_script (
      "perf report -i \"$0\" --stdio --no-children -g none -F \"$1\",sym |"
      "awk '/^ *[0-9]/ { sum[$3] += $1 } END { for (f in sum) printf \"%s %.0f\\n\", f, sum[f] }' |"
      "LC_ALL=C sort",
      data, column);
}

/* perf gives the address of code that has no symbol, and Hotwick its module. */
static void
assert_same_functions (const HwProfile *profile, const char *metric, const char *expected)
{
  g_autoptr (GRegex) unnamed = g_regex_new ("^(0x|0{8}|\\[).*\\n", G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *all = hw_test_list_stacks (profile, metric, TRUE);
  g_autofree char *ours = g_regex_replace_literal (unnamed, all, -1, 0, "", 0, NULL);
  g_autofree char *theirs = g_regex_replace_literal (unnamed, expected, -1, 0, "", 0, NULL);

  g_assert_cmpstr (theirs, !=, "");
  g_assert_cmpstr (ours, ==, theirs);
}

static void
test_perf_fields (gconstpointer event)
{
  static const char *const field_sets[] = {
    "",
    ",comm",
    ",tid",
    ",period",
    ",event",
    ",comm,period",
    ",comm,tid",
    ",comm,time,period,event",
    ",comm,pid,tid,period,event,dso,symoff",
    ",tid,cpu,period,dso",
    ",time,addr,dso",
    ",comm,tid,misc,tod,period,flags",
    ",comm,event,addr,data_src,weight,symoff",
    ",comm,tid,time,event,uregs,insn,insnlen",
    ",pid,period,data_page_size,code_page_size",
  };
  g_autofree char *options = g_strconcat (
      event, " -d -W -k mono --sample-cpu --data-page-size --code-page-size --user-regs=ax", NULL);
  const char *data = record_with_perf ("fields.data", options, "3000000");
  const char *file = hw_test_scratch ("perf-output");
  g_autofree char *periods = data != NULL ? ask_perf_report (data, "period") : NULL;
  g_autofree char *counts = data != NULL ? ask_perf_report (data, "sample") : NULL;

  for (gsize i = 0; data != NULL && i < G_N_ELEMENTS (field_sets); i++) {
    g_autofree char *script =
        g_strdup_printf ("perf script --no-inline -i \"$0\" -F ip,sym%s >\"$1\"", field_sets[i]);
    g_autofree char *out = run_script (script, data, file);
    g_autoptr (HwProfile) profile = hw_test_open (file);

    g_test_message ("%s", script);
    hw_test_assert_warning (profile, NULL);
    assert_same_functions (profile, "samples", counts);
    assert_same_functions (profile, NULL, strstr (script, "period") != NULL ? periods : counts);
    g_assert_cmpuint (profile->n_threads, ==, 1);
    g_assert_cmpstr (profile->strings[profile->threads[0].name], ==,
                     strstr (script, "comm") != NULL ? "spin" : "");
  }
}

typedef struct {
  const char *name;
  const char *options;
  const char *stack; /* of some samples */
} PerfWay;

#define SPIN_STACK "(^|;)main;(descend;){1,4}spin(;|$)"
#define WHOLE_STACK "^_start;.*" SPIN_STACK

static const PerfWay perf_ways[] = {
  { "frame-pointers", "-g -e cpu-clock:u", SPIN_STACK },
  { "dwarf", "--call-graph dwarf -e cpu-clock:u", WHOLE_STACK },
  { "tracepoint", "-g -e raw_syscalls:sys_enter -c 2", ";do_syscall_64;" },
  { "scheduler", "--call-graph dwarf -e sched:sched_process_exit -e sched:sched_switch",
    ";do_exit(;|$)" },
  { "zstd", "-z --call-graph dwarf -e cpu-clock:u", WHOLE_STACK },
  { "pipe", "-o - -g -e cpu-clock:u", SPIN_STACK },
  { "threads", "--threads -g -e cpu-clock:u", SPIN_STACK },
  { "threads-zstd", "--threads -z --call-graph dwarf -e cpu-clock:u", WHOLE_STACK },
  { "ids-in-mappings", "--buildid-mmap -g -e cpu-clock:u", SPIN_STACK },
  { "group", "-g -e '{cpu-clock,task-clock}:Su'", SPIN_STACK },
};

static HwProfile *
open_without_perf (const char *path)
{
  g_autofree char *search_path = g_strdup (g_getenv ("PATH"));
  HwProfile *profile;

  g_setenv ("PATH", "/nowhere", TRUE);
  profile = hw_test_open (path);
  g_setenv ("PATH", search_path, TRUE);
  return profile;
}

/* Returns the name under which perf counts @frame: that of its function, as it is before
 * inlining. The system's libraries have many aliases, so each counts as a whole. */
static const char *
name_as_perf (const HwProfile *profile, const HwFrame *frame)
{
  const HwLocation *location = &profile->locations[frame->location];

  if (frame->module != HW_NONE && profile->modules[frame->module].kind == HW_CODE_LIBRARY)
    return profile->strings[profile->modules[frame->module].name];
  while (location->caller != HW_NONE)
    location = &profile->locations[location->caller];
  return profile->strings[profile->functions[location->function].name];
}

static void
assert_same_as_report (const HwProfile *profile, const char *path)
{
  g_autofree char *report = run_script (
      "perf report -i \"$0\" --stdio --no-children --no-group -g none -F sample,dso,sym |"
      "awk '/^ *[0-9]/ { sum[$2 == \"spin\" || $3 == \"[k]\" ? $4 : $2] += $1 }"
      "     END { for (f in sum) print sum[f], f }'",
      path, NULL);
  g_auto (GStrv) lines = g_strsplit (g_strchomp (report), "\n", -1);
  gint64 total = 0;

  for (char **line = lines; *line != NULL; line++) {
    char *name;
    gint64 theirs = g_ascii_strtoll (*line, &name, 10), ours = 0;

    for (guint32 i = 0; i < profile->n_samples; i++)
      ours += g_str_equal (
          name + 1,
          name_as_perf (profile,
                        &profile->frames[profile->stacks[profile->samples.stack[i]].frame]));
    g_test_message ("%s", *line);
    g_assert_cmpint (ours, ==, theirs);
    total += theirs;
  }
  g_assert_cmpint (total, ==, hw_test_sum (profile, "samples", ""));
}

static void
test_perf_data (gconstpointer data)
{
  const PerfWay *way = data;
  const char *path = record_with_perf (way->name, way->options, "3000000");
  g_autoptr (HwProfile) profile = path != NULL ? open_without_perf (path) : NULL;
  gint64 total = 0;

  if (profile == NULL)
    return;
  assert_same_as_report (profile, path);
  g_assert_cmpint (hw_test_sum (profile, "samples", way->stack), >, 0);
  g_assert_cmpstr (profile->strings[profile->threads[profile->n_threads - 1].name], ==, "spin");

  for (guint32 i = 0; i + 1 < profile->n_metrics; i++)
    total += hw_test_sum (profile, profile->strings[profile->metrics[i].name], "");
  g_assert_cmpint (
      total, ==,
      run_for_number (
          "perf script -i \"$0\" -G -F period | awk '{ sum += $1 } END { printf \"%.0f\", sum }'",
          path, NULL));
}

/* The program is written over in place by another, so that its inode stays. Later the recording is
 * copied, which gives it a new date. */
static void
test_perf_rebuilt (gconstpointer options)
{
  g_autofree char *script = g_strdup_printf (
      "mkdir \"$0\" && cd \"$0\" && cp \"$1\" app && "
      "perf --buildid-dir \"$0/cache\" record --no-bpf-event %s -g --user-callchains -e cpu-clock:u -o perf.data ./app 3000000 && "
      "if [ -d cache/.build-id ]; then cp -a cache kept; fi && "
      "cat \"${1%%spin}heap\" >app && touch -d '1 hour' app && touch -d '2 hours' perf.data",
      (const char *) options);
  const char *folder = hw_test_scratch (*(const char *) options != '\0' ? "no-ids" : "ids");
  g_autofree char *data = g_build_filename (folder, "perf.data", NULL);
  g_autoptr (HwProfile) profile = NULL;

  if (record_with_perf ("probe.data", "-B -e cpu-clock:u", "1") == NULL)
    return;
  g_free (run_script (script, folder, SPIN));
  profile = hw_test_open (data);
  hw_test_assert_warning (profile, "shown by address");
  g_assert_cmpint (hw_test_sum (profile, "samples", "app\\+0x[0-9a-f]+$"), >, 0);
  g_assert_cmpint (hw_test_sum (profile, "samples", "(^|;)(main|spin)(;|$)"), ==, 0);

  if (*(const char *) options == '\0') {
    g_autoptr (HwTestRun) run = hw_test_run (
        "sh", "-c",
        "cd \"$0\" && mv kept .debug && HOME=\"$0\" \"$1\" export --format=folded -o - perf.data",
        folder, hw_test_built ("src/cli/hotwick-cli"));

    g_assert_cmpint (run->status, ==, 0);
    g_assert_nonnull (strstr (run->out, ";descend;spin "));
  }
}

static void
test_perf (void)
{
  static const char *const ways[] = {
    "cp \"$0\" \"$1\"",
    "gzip <\"$0\" >\"$1\"",
    "perf script -i \"$0\" --header >\"$1\"",
    "perf script -i \"$0\" --hide-call-graph >\"$1\"",
    "perf script -i \"$0\" -F comm,pid,tid,period,event,ip,sym,dso >\"$1\"",
  };
  const char *data = record_with_perf ("perf.data", "-e cpu-clock:u -c 500000 -g", "10000000");
  const char *file = hw_test_scratch ("perf-output");
  gint64 total, in_spin;

  if (data == NULL)
    return;
  total = run_for_number ("perf report -i \"$0\" --stdio | sed -n 's/^# Event count.*: //p'", data,
                          NULL);
  in_spin = run_for_number ("perf report -i \"$0\" --stdio --no-children -g none -F period,sym |"
                            "sed -n 's/\\[.\\] spin\\b.*//p'",
                            data, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (ways); i++) {
    g_autofree char *out = run_script (ways[i], data, file);
    g_autoptr (HwProfile) profile = hw_test_open (file);

    g_assert_cmpint (hw_test_sum (profile, "cpu-clock:u", ""), ==, total);
    g_assert_cmpint (hw_test_sum (profile, "cpu-clock:u", "(^|;)spin$"), ==, in_spin);
    g_assert_cmpint (hw_test_sum (profile, "samples", "main;descend;.*spin$") > 0, ==,
                     strstr (ways[i], "hide") == NULL);
    g_assert_cmpstr (profile->strings[profile->threads[0].name], ==, "spin");
  }
}

static gint64
ask_annotate (const char *path, const char *options, const char *label)
{
  g_autofree char *script = g_strdup_printf (
      "callgrind_annotate --auto=no --threshold=100 --show=Ir %s \"$0\" | grep \"$1\" | tr -d ,",
      options);

  return run_for_number (script, path, label);
}

static void
test_valgrind (gconstpointer options)
{
  g_autofree char *script =
      g_strdup_printf ("valgrind --tool=callgrind --callgrind-out-file=\"$1\" %s \"$0\" 1000",
                       (const char *) options);
  const char *path = hw_test_scratch ("callgrind.out");
  g_autoptr (HwProfile) profile = NULL;
  g_autofree char *out = NULL;

  if (!hw_test_need_program ("valgrind") || !hw_test_need_program ("callgrind_annotate"))
    return;
  out = run_script (script, SPIN, path);
  profile = hw_test_open (path);

  /* With cache simulation, the summary that callgrind_annotate prints exceeds the costs listed. */
  g_assert_cmpint (hw_test_sum (profile, "Ir", ""), ==,
                   *(const char *) options == '\0'
                       ? ask_annotate (path, "", "PROGRAM TOTALS")
                       : run_for_number ("sed -n 's/^totals: //p' \"$0\"", path, NULL));
  g_assert_cmpint (hw_test_sum (profile, "Ir", ";main;descend;(.*;)?spin$"), ==,
                   ask_annotate (path, "", ":spin "));
  /* Nothing else calls what descend() calls, so its total is exact. main() shares the dynamic
   * linker with other callers, so its total is an estimate. */
  g_assert_cmpint (hw_test_sum (profile, "Ir", ";descend(;|$)"), ==,
                   ask_annotate (path, "--inclusive=yes", ":descend\\( \\|$\\)"));
  g_assert_cmpfloat_with_epsilon ((double) hw_test_sum (profile, "Ir", ";main(;|$)") /
                                      (double) ask_annotate (path, "--inclusive=yes", ":main\\b"),
                                  1, 0.01);
  g_assert_cmpint (hw_test_sum (profile, "calls", ";main$"), ==, 1);
  /* The only message is the one about estimates. */
  g_assert_cmpuint (profile->n_messages, ==, 1);
}

/* Returns the sum for the stacks with @function, as heaptrack_print has it. */
static gint64
ask_heaptrack (const char *path, const char *metric, const char *function)
{
  g_autofree char *script = g_strdup_printf (
      "heaptrack_print \"$0\" --flamegraph-cost-type %s -F \"$0.folded\" >/dev/null &&"
      "grep \";$1 (\" \"$0.folded\" | awk '{ sum += $NF } END { print sum }'",
      metric);
  g_autofree char *out = run_script (script, path, function);

  return g_ascii_strtoll (out, NULL, 10);
}

static void
test_heaptrack (void)
{
  static const struct {
    const char *metric, *function;
    gint64 weight;
  } truths[] = {
    { "allocations", "churn", 500 }, { "allocations", "swell", 4 }, { "allocations", "leak", 3 },
    { "leaked", "leak", 3000 },      { "leaked", "swell", 0 },      { "peak", "swell", 1000000 },
    { "peak", "leak", 0 },           { "temporary", "churn", 500 },
  };
  g_autoptr (HwProfile) profile = NULL;
  g_autofree char *path = NULL;

  if (!hw_test_need_program ("heaptrack") || !hw_test_need_program ("heaptrack_print"))
    return;
  /* heaptrack goes on to open its viewer, if that can start. */
  path = g_strchomp (run_script ("QT_QPA_PLATFORM=none heaptrack -o \"$0\" \"$1\" >&2; ls \"$0\".*",
                                 hw_test_scratch ("heap"), hw_test_built ("tests/formats/heap")));
  profile = hw_test_open (path);

  hw_test_assert_warning (profile, NULL);
  g_assert_cmpint (hw_test_sum (profile, "bytes", ";main;churn$"), ==, 8000);
  g_assert_cmpint (hw_test_sum (profile, "bytes", ";main;swell$"), ==, 1000000);
  g_assert_cmpint (hw_test_sum (profile, "bytes", ";main;leak;keep$"), ==, 3000);
  for (gsize i = 0; i < G_N_ELEMENTS (truths); i++) {
    g_autofree char *pattern = g_strdup_printf (";%s(;|$)", truths[i].function);

    g_assert_cmpint (hw_test_sum (profile, truths[i].metric, pattern), ==, truths[i].weight);
    g_assert_cmpint (ask_heaptrack (path, truths[i].metric, truths[i].function), ==,
                     truths[i].weight);
  }
}

static void
test_clang (void)
{
  const char *source =
      hw_test_scratch_write ("unit.c", "#include <stdio.h>\nint f (void) { return 1; }\n");
  const char *path = hw_test_scratch ("unit.json");
  g_autoptr (HwProfile) profile = NULL;
  g_autofree char *out = NULL;

  if (!hw_test_need_program ("clang"))
    return;
  out = run_script ("clang -ftime-trace -ftime-trace-granularity=0 -c \"$0\" -o \"$1\"", source,
                    hw_test_scratch ("unit.o"));
  profile = hw_test_open (path);

  g_assert_cmpuint (profile->n_threads, ==, 1);
  g_assert_cmpint (hw_test_sum (profile, "wall", ";Source"), >, 0);
  g_assert_cmpint (
      hw_test_sum (profile, "wall", ""), ==,
      run_for_number ("grep -o '\"dur\":[0-9]*,\"name\":\"ExecuteCompiler' \"$0\" | tr -dc 0-9",
                      path, NULL) *
          1000);
}

static void
test_refused_by_name (void)
{
  static const char *const producers[][3] = {
    { "python3", "python3 -m cProfile -o \"$0\" -m this", "Python pstats. Convert it" },
    { "python3", "python3 -m cProfile -m this | tail -n +22 >\"$0\"", "Python pstats report" },
    { "valgrind", "valgrind --tool=massif --massif-out-file=\"$0\" \"$1\"", "massif" },
    { "node", "cd \"${0%/*}\" && node --heap-prof --heap-prof-name=foreign -e 1",
      "V8 heap profile" },
  };
  const char *path = hw_test_scratch ("foreign");

  for (gsize i = 0; i < G_N_ELEMENTS (producers) && hw_test_need_program (producers[i][0]); i++) {
    g_autofree char *out = run_script (producers[i][1], path, SPIN);
    g_autoptr (GError) error = NULL;

    g_assert_null (hw_formats_load (path, NULL, NULL, NULL, &error));
    hw_assert_contains (error->message, producers[i][2]);
  }
}

static void
test_node (void)
{
  const char *path = hw_test_scratch ("node.cpuprofile");
  g_autoptr (JsonParser) parser = json_parser_new ();
  g_autoptr (HwProfile) profile = NULL;
  g_autofree char *out = NULL;
  gint64 time = 0, latest = 0;
  JsonArray *deltas;

  if (!hw_test_need_program ("node"))
    return;
  out = run_script ("cd \"$0\" && node --cpu-prof --cpu-prof-name=node.cpuprofile -e \"$1\"",
                    hw_test_scratch ("."),
                    "function spin () { while (process.cpuUsage ().user < end); }"
                    "function outer () { spin (); }"
                    "const end = process.cpuUsage ().user + 200000; outer ();");
  profile = hw_test_open (path);

  g_assert_true (json_parser_load_from_file (parser, path, NULL));
  deltas = json_object_get_array_member (json_node_get_object (json_parser_get_root (parser)),
                                         "timeDeltas");
  for (guint i = 0; i < json_array_get_length (deltas); i++) {
    time += json_array_get_int_element (deltas, i) * 1000;
    latest = MAX (latest, time);
  }

  g_assert_cmpint (hw_test_sum (profile, "samples", ""), ==, json_array_get_length (deltas));
  g_assert_cmpint (hw_test_sum (profile, "cpu", ""), ==, latest);
  g_assert_cmpint (hw_test_sum (profile, "cpu", ";outer;spin"), >, 0);
  hw_test_assert_warning (profile, NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_setenv ("DEBUGINFOD_URLS", "", TRUE);
  g_test_add_func ("/producers/perf", test_perf);
  g_test_add_data_func ("/producers/perf-fields/stacks", "-g -e cpu-clock:u -c 500000",
                        test_perf_fields);
  g_test_add_data_func ("/producers/perf-fields/no-stacks", "-e page-faults:u -c 2",
                        test_perf_fields);
  for (gsize i = 0; i < G_N_ELEMENTS (perf_ways); i++) {
    g_autofree char *name = g_strconcat ("/producers/perf-data/", perf_ways[i].name, NULL);

    g_test_add_data_func (name, &perf_ways[i], test_perf_data);
  }
  g_test_add_data_func ("/producers/perf-data/rebuilt", "", test_perf_rebuilt);
  g_test_add_data_func ("/producers/perf-data/rebuilt-without-ids", "-B", test_perf_rebuilt);
  g_test_add_data_func ("/producers/valgrind", "", test_valgrind);
  g_test_add_data_func ("/producers/valgrind-detailed",
                        "--dump-instr=yes --collect-jumps=yes --cache-sim=yes", test_valgrind);
  g_test_add_func ("/producers/heaptrack", test_heaptrack);
  g_test_add_func ("/producers/clang", test_clang);
  g_test_add_func ("/producers/refused-by-name", test_refused_by_name);
  g_test_add_func ("/producers/node", test_node);
  return g_test_run ();
}
