/* Each process's parent, command, life and status, under every sampler, and where commands may not
 * go. */

#include "engine/process/hw-process-table.h"
#include "engine/query/hw-process-names.h"
#include "engine/query/hw-process-tree.h"
#include "record/hw-test-record.h"

#include <json-glib/json-glib.h>
#include <signal.h>

#define CLI hw_test_built ("src/cli/hotwick-cli")

static HwProcessTree *
make_tree (HwProfile *profile)
{
  g_autoptr (HwQuery) query = hw_query_new ();

  return hw_process_tree_new (profile, query, NULL, NULL);
}

static const HwProcessNode *
find_node (const HwProcessTree *tree, guint32 pid)
{
  for (guint32 i = 0; i < tree->n_nodes; i++) {
    if (tree->profile->processes[tree->nodes[i].process].pid == pid)
      return &tree->nodes[i];
  }
  g_error ("Process %u is not listed", pid);
}

static char *
dup_line (const HwProcessTree *tree, const HwProcessNode *node)
{
  g_auto (GStrv) command = hw_process_dup_command (tree->profile, node->process);

  return hw_command_join (command);
}

static JsonNode *
report (const char *path)
{
  g_autoptr (HwTestRun) run = hw_test_run (CLI, "report", path, "--view=processes", "--json");

  g_assert_cmpint (run->status, ==, 0);
  return json_from_string (run->out, NULL);
}

static JsonObject *
find_object (JsonArray *processes, gint64 pid)
{
  for (guint i = 0; i < json_array_get_length (processes); i++) {
    if (json_object_get_int_member (json_array_get_object_element (processes, i), "pid") == pid)
      return json_array_get_object_element (processes, i);
  }
  g_error ("Process %d is not listed", (int) pid);
}

static void
test_make (gconstpointer setting)
{
  const char *makefile = hw_test_scratch_write (
      "Makefile",
      "all: a.o b.o parser.o c.o\n%.o: %.cc\n\t@c++ -I . -MD -c $< -o /dev/null -MF /dev/null\n");
  g_autofree char *folder = g_path_get_dirname (makefile);
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (JsonNode) document = NULL;
  JsonObject *process, *parent;
  JsonArray *processes;
  gint64 sum = 0;

  if (!hw_test_need_program ("make") || !hw_test_need_program ("c++"))
    return;
  hw_test_scratch_write ("a.cc", "int a;");
  hw_test_scratch_write ("b.cc", "int b;");
  hw_test_scratch_write ("c.cc", "int c;");
  hw_test_scratch_write ("parser.cc", "#include <regex>\nbool parse (const char *text) {\n"
                                      "  return std::cmatch ().empty ();\n}");
  recording = hw_test_record (GPOINTER_TO_UINT (setting), "--", "make", "-j2", "-C", folder);
  hw_test_assert_recorded (recording, 0);

  document = report (recording->path);
  processes = json_object_get_array_member (json_node_get_object (document), "processes");
  process = json_array_get_object_element (processes, 0);
  g_assert_cmpstr (json_object_get_string_member (process, "label"), ==, "cc1plus parser.cc");
  for (int i = 0; i < 2; i++, process = parent) {
    parent = find_object (processes, json_object_get_int_member (process, "parent"));
    g_assert_cmpint (json_object_get_int_member (process, "exit_status"), ==, 0);
    g_assert_cmpint (json_object_get_int_member (parent, "start_ns"), <,
                     json_object_get_int_member (process, "start_ns"));
    g_assert_cmpint (json_object_get_int_member (parent, "end_ns"), >,
                     json_object_get_int_member (process, "end_ns"));
    g_assert_cmpstr (
        json_array_get_string_element (json_object_get_array_member (parent, "command"), 0), ==,
        i == 0 ? "c++" : "make");
  }
  g_assert_cmpint (json_object_get_int_member (process, "parent"), ==, 0);

  /* Make, and for each file the driver, the compiler and the assembler. */
  g_assert_cmpuint (json_array_get_length (processes), ==, 1 + 4 * 3);
  for (guint i = 0; i < json_array_get_length (processes); i++)
    sum += json_object_get_int_member (json_array_get_object_element (processes, i), "total");
  g_assert_cmpint (sum, ==, json_object_get_int_member (json_node_get_object (document), "total"));
  g_assert_cmpint (sum, ==, json_object_get_int_member (process, "cpu_with_children_ns"));
}

/* The children wait for the recording to begin, since all that comes before has the time 0. The
 * last stays until the session holds its command, which some samplers read late. */
static const char family[] =
    "until [ -e \"$1\" ]; do sleep 0.05; done; "
    "echo $$; sh -c 'echo $$; exit 3'; (sh -c 'echo $PPID'; exit 4); "
    "sh -c 'echo $$; until \"$0\" report \"$1\" --view=processes --json | grep -q \"^ *.*\\\"a b\\\"\"; "
    "do sleep 0.1; done 2>/dev/null; kill -TERM $$' \"$0\" \"$1\" 'a b' ''; exit 5";

static gboolean
kernel_tells_endings (void)
{
  g_autoptr (HwTestRun) run = hw_test_run ("uname", "-r");

  return strverscmp (run->out, "6.15") >= 0;
}

static void
test_family (gconstpointer option)
{
  gboolean is_kernel = g_str_equal (option, "--sampler=kernel");
  const char *path = hw_test_new_session_path ();
  g_autoptr (HwTestRun) run = NULL;
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwProcessTree) tree = NULL;
  g_autofree char *line = NULL, *top_line = NULL, *forked_line = NULL;
  g_auto (GStrv) pids = NULL;
  const HwProcessNode *nodes[4];

  if (is_kernel && !hw_test_need_kernel_sampler (HW_TEST_PLAIN, option))
    return;
  run = hw_test_run (CLI, "record", option, "-o", path, "--", "sh", "-c", family, CLI, path);
  g_assert_cmpint (run->status, ==, 5);
  profile = hw_test_open_session (path);
  tree = make_tree (profile);
  pids = g_strsplit (run->out, "\n", -1);
  for (gsize i = 0; i < G_N_ELEMENTS (nodes); i++) {
    nodes[i] = find_node (tree, g_ascii_strtoull (pids[i], NULL, 10));
    g_assert_cmpuint (nodes[i]->parent, ==, i > 0 ? g_ascii_strtoull (pids[0], NULL, 10) : 0);
    g_assert_cmpuint (nodes[i]->depth, ==, i > 0);
    g_assert_cmpint (nodes[i]->start, <, nodes[i]->end);
    g_assert_cmpint (nodes[i]->fate, >, HW_FATE_RUNNING);
    if (i > 0)
      g_assert_cmpint (nodes[i - 1]->start, <, nodes[i]->start);
  }

  line = dup_line (tree, nodes[3]);
  g_assert_true (g_str_has_suffix (line, " 'a b' ''"));
  top_line = dup_line (tree, nodes[0]);
  forked_line = dup_line (tree, nodes[2]);
  g_assert_true (g_str_has_suffix (top_line, path));
  g_assert_cmpstr (forked_line, ==, top_line);

  g_assert_true (nodes[0]->fate == HW_FATE_EXITED && nodes[0]->status == 5);
  if (is_kernel)
    return;
  g_assert_true (nodes[1]->fate == HW_FATE_EXITED && nodes[1]->status == 3);
  g_assert_true (nodes[2]->fate == HW_FATE_EXITED && nodes[2]->status == 4);
  if (kernel_tells_endings () || g_str_equal (option, "--sampler=ptrace"))
    g_assert_true (nodes[3]->fate == HW_FATE_KILLED && nodes[3]->status == SIGTERM);
  else
    g_assert_cmpint (nodes[3]->fate, !=, HW_FATE_EXITED);
}

static gboolean
has_text (const HwProfile *profile, const char *text)
{
  for (guint32 i = 0; i < profile->n_strings; i++) {
    if (strstr (profile->strings[i], text) != NULL)
      return TRUE;
  }
  return FALSE;
}

/* The first child's command is in no row by the end, since it goes on to another program. */
static void
test_exports (void)
{
  g_autoptr (HwTestRecording) recording = hw_test_record (
      HW_TEST_PLAIN, "--", "sh", "-c",
      "env KEY=sesame true; sh -c 'i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done' sesame.py; :");
  const char *const formats[] = { "hotwick", "folded", "speedscope", "callgrind", "svg", "html" };
  const char *path = hw_test_new_session_path ();
  g_autoptr (HwTestRun) asked = NULL;
  g_autoptr (HwProfile) whole = NULL;

  hw_test_assert_recorded (recording, 0);
  for (gsize i = 0; i < 3 * G_N_ELEMENTS (formats); i++) {
    const char *const groups[] = { "--metric=cpu", "--group=process", "--group=thread" };
    g_autoptr (HwTestRun) run = hw_test_run (CLI, "export", recording->path, "--format",
                                             formats[i / 3], groups[i % 3], "-o", path);
    g_autoptr (HwProfile) exported = i < 3 ? hw_test_open_session (path) : NULL;
    g_autofree char *text = NULL;

    g_assert_cmpint (run->status, ==, 0);
    g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
    g_assert_false (exported != NULL ? has_text (exported, "sesame")
                                     : strstr (text, "sesame") != NULL);
    g_assert_true (exported == NULL || exported->info.complete);
  }

  asked = hw_test_run (CLI, "export", recording->path, "--format=hotwick", "--include-arguments",
                       "-o", path);
  whole = hw_test_open_session (path);
  g_assert_true (has_text (whole, "\x1fsesame.py"));
}

static void
test_system (void)
{
  const char *script = hw_test_scratch_write (
      "busy.sh", "echo $$; sh -c 'echo $$; i=0; while [ $i -lt 200000 ]; do i=$((i+1)); done' "
                 "open-sesame; :");
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (HwProcessTree) tree = NULL;
  g_autofree char *line = NULL;
  const HwProcessNode *child;
  guint64 parent;
  char *rest;

  if (!hw_test_need_kernel_sampler (HW_TEST_PLAIN, "--all"))
    return;
  recording = hw_test_record (HW_TEST_PLAIN, "--all", "--", "sh", script);
  hw_test_assert_recorded (recording, 0);
  tree = make_tree (recording->profile);
  parent = g_ascii_strtoull (recording->run->out, &rest, 10);
  child = find_node (tree, g_ascii_strtoull (rest, NULL, 10));
  line = dup_line (tree, child);
  g_assert_cmpuint (child->parent, ==, parent);
  g_assert_cmpstr (line, ==, "sh");
  g_assert_false (has_text (recording->profile, "open-sesame"));
}

/* Five processes each use the seconds that they are given, by their own clocks. */
static char *
dup_info (const char *first, const char *others)
{
  const char *script = hw_test_scratch_write (
      "burn.py", "import sys, time\nwhile time.process_time() < float(sys.argv[1]): pass\n");
  g_autoptr (HwTestRecording) recording = hw_test_record (
      HW_TEST_PLAIN, "--", "sh", "-c",
      "for s in $1 $2 $2 $2 $2; do /usr/bin/python3 -S \"$0\" $s; done", script, first, others);
  g_autoptr (HwTestRun) run = NULL;

  hw_test_assert_recorded (recording, 0);
  run = hw_test_run (CLI, "info", recording->path);
  g_assert_cmpint (run->status, ==, 0);
  return g_steal_pointer (&run->out);
}

static void
test_finding (void)
{
  g_autofree char *uneven = NULL, *even = NULL;

  if (!hw_test_need_program ("/usr/bin/python3"))
    return;
  uneven = dup_info ("0.4", "0.05");
  even = dup_info ("0.15", "0.15");
  hw_assert_contains (uneven, "“python3 burn.py” used ");
  g_assert_null (strstr (even, "of the CPU time of"));
}

static void
test_long_command (void)
{
  g_autofree char *word = g_strnfill (100000, 'x');
  g_autoptr (HwTestRecording) recording =
      hw_test_record (HW_TEST_PLAIN, "--", "true", "a\x1f\xff", word, "last");
  g_auto (GStrv) command = NULL;

  hw_test_assert_recorded (recording, 0);
  command = hw_process_dup_command (recording->profile, 0);
  g_assert_cmpuint (g_strv_length (command), ==, 3);
  g_assert_cmpstr (command[1], ==, "a?\uFFFD");
  g_assert_cmpuint (strlen (command[2]), <, HW_MAX_COMMAND_SIZE);
  g_assert_true (g_str_has_suffix (command[2], "x…"));
}

static void
test_flood (gconstpointer data)
{
  guint length = GPOINTER_TO_UINT (data);
  guint n_kept = MIN (HW_MAX_COMMANDS_SIZE / length, HW_MAX_DESCRIBED_PROCESSES);
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  HwSymbolizer *symbolizer = hw_symbolizer_new (builder);
  HwProcessTable *table = hw_process_table_new (builder, symbolizer);
  HwLineage *lineage = hw_process_table_get_lineage (table);
  g_autofree char *padding = g_strnfill (length - 9, 'x');
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwProcessTree) tree = NULL;
  g_autofree char *warnings = NULL;

  /* Each is the child of the one before, and the first of the last. */
  lineage->keeps_commands = TRUE;
  for (guint32 pid = 1; pid <= n_kept + 7; pid++) {
    HwProcess *process = hw_process_table_exec (table, pid, "x", pid, FALSE);
    g_autofree char *words = g_strdup_printf ("\x1f%08u%s", pid, padding);

    hw_thread_table_get_process_row (process->threads);
    hw_lineage_begin (process, pid > 1 ? pid - 1 : n_kept + 7, pid);
    hw_lineage_set_command (lineage, process, words);
    hw_process_table_remove (table, pid);
  }
  hw_lineage_finish (lineage, 0, -1, 0);
  profile = hw_builder_snapshot (builder);
  hw_process_table_free (table);
  hw_symbolizer_free (symbolizer);

  warnings = hw_test_get_warnings (profile);
  hw_assert_contains (warnings, " 7 command lines were not kept");
  g_assert_cmpuint (profile->processes[n_kept - 1].command, !=, 0);
  g_assert_cmpuint (profile->processes[n_kept].command, ==, 0);
  tree = make_tree (profile);
  g_assert_cmpuint (tree->nodes[0].size, ==, n_kept + 7);
}

static void
test_labels (void)
{
  static const char *const cases[][2] = {
    { "/usr/lib/cc1plus|-quiet|-imultiarch|x86|-MD|p.d|-include|pch.c|src/p.cc|-o|/tmp/ccAb12Cd.s",
      "cc1plus p.cc" },
    { "as|--64|-o|out/p.o|/tmp/ccAb12Cd.s", "as p.o" },
    { "ld|-plugin|lto.so|-m|elf|-o|shop|crt1.o|p.o", "ld shop" },
    { "rustc|--crate-name|serde|src/lib.rs", "rustc serde" },
    { "python3|-X|dev|tools/my script.py|in.txt", "python3 my script.py" },
    { "/bin/sh|-c|cd a/b && make", "sh cd a/b && make" },
    { "make|-j|2", "make" },
    { "make|CC=/usr/bin/gcc|TOKEN=secret|check", "make check" },
    { "sh|-c|echo a=b", "sh echo a=b" },
    { "", "name" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (HwBuilder) builder = hw_builder_new ();
    g_autofree char *words = g_strdelimit (g_strconcat ("|", cases[i][0], NULL), "|", HW_WORD_MARK);
    g_autoptr (HwProfile) profile = NULL;
    g_autofree char *label = NULL;

    hw_builder_add (builder, HW_TABLE_PROCESSES,
                    &(HwProcessInfo){ 1, hw_builder_intern_string (builder, "name", -1),
                                      .command = hw_builder_intern_string (builder, words, -1) });
    profile = hw_builder_snapshot (builder);
    label = hw_process_dup_label (profile, 0);
    g_assert_cmpstr (label, ==, cases[i][1]);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_add_for_each_clock ("/processes/make", test_make);
  g_test_add_data_func ("/processes/family/agent", "--sampler=agent", test_family);
  g_test_add_data_func ("/processes/family/alloc", "--mode=alloc", test_family);
  g_test_add_data_func ("/processes/family/kernel", "--sampler=kernel", test_family);
  g_test_add_data_func ("/processes/family/ptrace", "--sampler=ptrace", test_family);
  g_test_add_func ("/processes/exports", test_exports);
  g_test_add_func ("/processes/system", test_system);
  g_test_add_func ("/processes/finding", test_finding);
  g_test_add_func ("/processes/long-command", test_long_command);
  g_test_add_data_func ("/processes/flood/many", GUINT_TO_POINTER (16), test_flood);
  g_test_add_data_func ("/processes/flood/large", GUINT_TO_POINTER (8192), test_flood);
  g_test_add_func ("/processes/labels", test_labels);
  return g_test_run ();
}
