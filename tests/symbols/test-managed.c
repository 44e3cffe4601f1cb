/* Names and lines of assemblies from Roslyn and mcs, whole and damaged. */

#include "engine/base/hw-error.h"
#include "engine/symbols/managed/hw-pdb.h"
#include "hw-test-symbols.h"
#include "support/hw-test-managed.h"

#define N_DAMAGED_FILES 1000

/* The part, as a number, and the signature. */
static const char *const common_methods[] = {
  "0 Shop.Core.Cart<T>.static Cart()",
  "0 Shop.Core.Cart<T>.Cart(int size)",
  "0 Shop.Core.Cart<T>.~Cart()",
  "0 int Shop.Core.Cart<T>.Count.get()",
  "0 void Shop.Core.Cart<T>.this[].set(int index, T value)",
  "0 void Shop.Core.Cart<T>.Changed.remove(Action value)",
  "0 Dictionary<T, List<U>> Shop.Core.Cart<T>.Line<U>.Group<V>(V key, KeyValuePair<T, U>[] pairs)",
  "0 Cart<int>.Line<string> Shop.Core.Cart<T>.Plain.Make(Dictionary<T, int>.Enumerator at)",
  "0 static Money Shop.Core.Money.operator +(Money left, Money right)",
  "0 static bool Shop.Core.Money.operator <=(Money left, Money right)",
  "0 Shop.Core.Money.implicit operator decimal(Money money)",
  "0 int Shop.Core.Money.get_Change()",
  ("0 static void Shop.Core.Kinds.Numbers(bool a, char b, sbyte c, byte d, short e, ushort f, "
   "uint g, long h, ulong i, float j, double k, object l)"),
  "0 static void Shop.Core.Kinds.Arrays(int[] a, string[,] b, int[][,] c)",
  "0 static void Shop.Core.Kinds.References(ref int a, out string b)",
  "0 static void* Shop.Core.Kinds.Pointers(byte** a, nint b, int? c)",
  "1 IEnumerator Shop.Core.Cart<T>.System.Collections.IEnumerable.GetEnumerator()",
  "1 static Task<int> Shop.Core.Program.Fetch(int count)",
  "1 static Task<int> Shop.Core.Program.Fetch(string name)",
  "1 static IEnumerable<T> Shop.Core.Program.Repeat<T>(T item)",
  "2 static Func<int> Shop.Core.Program.Capture(int value)",
  "2 static Func<int> Shop.Core.Program.Capture(long value)",
  "2 static Func<Task> Shop.Core.Program.Later()",
};

#define SUM "0 static int Shop.Core.Program.Sum(int limit)"

static const char *
compile_names (HwTestRuntime runtime, const char *option)
{
  const char *define = runtime == HW_TEST_RUNTIME_MONO ? "-d:MCS" : "-d:ROSLYN";

  return hw_test_compile_csharp (runtime, hw_test_get_source ("names.cs"),
                                 (const char *const[]){ define, option, NULL });
}

static const char *
compile_embedded_library (void)
{
  return hw_test_compile_csharp (
      HW_TEST_RUNTIME_DOTNET10, hw_test_get_source ("names.cs"),
      (const char *const[]){ "-debug:embedded", "-target:library", NULL });
}

static HwAssembly *
open_assembly (const char *path)
{
  g_autoptr (GError) error = NULL;
  HwAssembly *assembly = hw_assembly_open (path, -1, &error);

  g_assert_no_error (error);
  return assembly;
}

/* Returns the first such method after @token. */
static guint32
find_method (const HwAssembly *assembly, guint32 token, const char *wanted)
{
  while ((token = hw_assembly_next_method (assembly, token)) != 0) {
    g_auto (HwMethodName) method = { 0 };
    g_autofree char *text = NULL;

    g_assert_true (hw_assembly_name_method (assembly, token, &method, NULL));
    hw_assert_contains (method.signature, method.name);
    g_assert_null (strstr (method.name, "NoBody"));
    text = g_strdup_printf ("%d %s", method.part, method.signature);
    if (strcmp (text, wanted) == 0)
      return token;
  }
  g_error ("No method is “%s”", wanted);
}

static guint
find_line (const char *mark)
{
  g_autofree char *text = NULL;
  guint line = 1;

  g_assert_true (g_file_get_contents (hw_test_get_source ("names.cs"), &text, NULL, NULL));
  for (const char *at = strstr (text, mark); at > text; at--)
    line += *at == '\n';
  return line;
}

static void
test_names (gconstpointer data)
{
  HwTestRuntime runtime = GPOINTER_TO_UINT (data);
  const char *path = compile_names (runtime, NULL);
  g_autoptr (HwAssembly) assembly = NULL;
  g_autoptr (HwTestRun) run = NULL;
  g_autoptr (GString) printed = NULL;
  g_autofree char *expected = NULL;

  if (path == NULL)
    return;
  assembly = open_assembly (path);
  g_assert_cmpstr (assembly->name, ==, "names");
  g_assert_false (assembly->is_ready_to_run);
  g_assert_cmpuint (assembly->target, ==,
                    runtime == HW_TEST_RUNTIME_MONO ? HW_ASSEMBLY_FOR_FRAMEWORK
                                                    : HW_ASSEMBLY_FOR_DOTNET);
  g_assert_cmpuint (assembly->entry_point, ==,
                    find_method (assembly, 0, "0 static void Shop.Core.Program.Main()"));

  /* The runtime itself says what the MVID and a token are. */
  run = hw_test_run (hw_test_need_runtime (runtime), path);
  printed = g_string_new (run->out);
  g_string_replace (printed, "-", "", 0);
  expected = g_strdup_printf ("%s\n%u\n", assembly->mvid, find_method (assembly, 0, SUM));
  g_assert_cmpstr (printed->str, ==, expected);

  for (guint i = 0; i < G_N_ELEMENTS (common_methods); i++)
    find_method (assembly, 0, common_methods[i]);
  if (runtime == HW_TEST_RUNTIME_MONO)
    return;
  find_method (assembly, 0, "3 int Shop.Core.Program.Outer.Twice(int m)");
  find_method (
      assembly, 0,
      "0 static ref (int, string) Shop.Core.Kinds.Newer(in Money a, delegate* unmanaged<int, void> b)");
}

static void
test_top_level (void)
{
  const char *path =
      hw_test_compile_csharp (HW_TEST_RUNTIME_DOTNET10, hw_test_get_source ("top-level.cs"), NULL);
  g_autoptr (HwAssembly) assembly = path != NULL ? open_assembly (path) : NULL;

  if (assembly == NULL)
    return;
  find_method (assembly, 0, "1 static Task Program.Main(string[] args)");
  find_method (assembly, find_method (assembly, 0, "3 Task Program.Main.Wait()"),
               "3 Task Program.Main.Wait()");
  find_method (assembly, 0, "0 static void Hidden.Run()");
}

static void
test_types (void)
{
  const char *path = compile_names (HW_TEST_RUNTIME_MONO, NULL);
  g_autoptr (HwAssembly) assembly = path != NULL ? open_assembly (path) : NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *open = NULL;
  g_autofree char *closed = NULL;
  guint32 type;

  if (assembly == NULL)
    return;
  type = hw_metadata_find_run (&assembly->metadata, HW_MD_TYPE_DEF, HW_TYPE_DEF_METHODS,
                               find_method (assembly, 0, "0 Shop.Core.Cart<T>.Line<U>.Line()"));
  open = hw_assembly_name_type (assembly, type, NULL, NULL);
  closed = hw_assembly_name_type (assembly, type, (const char *const[]){ "int", "A", NULL }, NULL);
  g_assert_cmpstr (open, ==, "Shop.Core.Cart<T>.Line<U>");
  g_assert_cmpstr (closed, ==, "Shop.Core.Cart<int>.Line<A>");
  g_assert_null (hw_assembly_name_type (assembly, HW_TOKEN (HW_MD_TYPE_DEF, 9999), NULL, &error));
  g_assert_error (error, HW_ERROR, HW_ERROR_DAMAGED);
}

static void
test_core_library (gconstpointer data)
{
  HwTestRuntime runtime = GPOINTER_TO_UINT (data);
  const char *path = hw_test_find_core_library (runtime);
  g_autoptr (HwTestNames) names = hw_test_names_new ();
  const HwAssembly *assembly;
  guint n_methods = 0;

  if (path == NULL)
    return;
  names->module = hw_symbolizer_add_assembly (names->symbolizer, &(HwModuleFile){ path, .fd = -1 });
  assembly = hw_symbolizer_get_assembly (names->symbolizer, names->module);
  g_assert_cmpuint (hw_test_names_get_module (names)->kind, ==, HW_CODE_MANAGED_LIBRARY);
  g_assert_cmpint (assembly->is_ready_to_run, ==, runtime != HW_TEST_RUNTIME_MONO);
  g_assert_cmpuint (assembly->entry_point, ==, 0);

  for (guint32 token = 0; (token = hw_assembly_next_method (assembly, token)) != 0; n_methods++) {
    g_auto (HwMethodName) method = { 0 };

    g_assert_true (hw_assembly_name_method (assembly, token, &method, NULL));
    g_assert_null (strstr (method.name, ">d__"));
    g_assert_null (strstr (method.name, ">b__"));
    g_assert_null (strchr (method.name, '`'));
  }
  g_assert_cmpuint (n_methods, >, 20000);
  find_method (assembly, 0, "0 void System.Collections.Generic.List<T>.Add(T item)");
}

static const HwLocation *
locate (HwTestNames *names, guint32 token, gint32 il_offset)
{
  return hw_test_names_get_location (
      names, hw_symbolizer_get_managed_frame (names->symbolizer, names->module, token, il_offset));
}

static void
check_lines (const char *path)
{
  g_autoptr (HwTestNames) names = hw_test_names_new ();
  g_autoptr (HwAssembly) assembly = open_assembly (path);
  g_autofree char *mvid = g_ascii_strup (assembly->mvid, -1);
  g_autofree char *dashed = g_strdup_printf ("%.8s-%s", mvid, mvid + 8);
  guint32 sum = find_method (assembly, 0, SUM), function;
  guint32 start =
      find_method (assembly, 0, "0 static Task<int> Shop.Core.Program.Fetch(int count)");
  guint32 body = find_method (assembly, 0, "1 static Task<int> Shop.Core.Program.Fetch(int count)");
  gboolean has_loop = FALSE;

  names->module =
      hw_symbolizer_add_assembly (names->symbolizer, &(HwModuleFile){ path, dashed, -1 });
  g_assert_cmpuint (locate (names, sum, 0)->line, ==, find_line ("@first"));
  g_assert_cmpuint (locate (names, sum, 1000)->line, ==, find_line ("@last"));
  g_assert_cmpuint (locate (names, sum, -1)->line, ==, 0);
  for (gint32 offset = 0; offset < 20; offset++)
    has_loop |= locate (names, sum, offset)->line == find_line ("@loop");
  g_assert_true (has_loop);
  hw_test_names_check_file (names, locate (names, sum, 0)->file, "names.cs");

  function = locate (names, sum, -1)->function;
  g_assert_cmpstr (hw_test_text (names, hw_test_row (names, FUNCTIONS, HwFunction, function)->name),
                   ==, "Shop.Core.Program.Sum");
  g_assert_cmpuint (hw_test_row (names, FUNCTIONS, HwFunction, function)->kind, ==,
                    HW_CODE_MANAGED);
  g_assert_cmpuint (hw_test_row (names, FUNCTIONS, HwFunction, function)->line, ==,
                    find_line ("@first"));
  function = locate (names, start, 0)->function;
  g_assert_cmpuint (locate (names, body, 0)->function, ==, function);
  g_assert_cmpuint (hw_test_names_get_module (names)->symbols, ==, HW_SYMBOLS_LINES);
  g_assert_cmpuint (hw_builder_count (names->builder, HW_TABLE_MESSAGES), ==, 0);
}

static void
test_lines (gconstpointer data)
{
  const char *path = compile_names (GPOINTER_TO_UINT (data), NULL);

  if (path != NULL)
    check_lines (path);
}

static void
test_embedded (void)
{
  const char *path = compile_embedded_library ();

  if (path != NULL)
    check_lines (path);
}

/* Returns the path of the PDB or .mdb file. */
static const char *
get_debug_path (HwTestRuntime runtime, const char *path)
{
  g_autofree char *debug = runtime == HW_TEST_RUNTIME_MONO
                               ? g_strconcat (path, ".mdb", NULL)
                               : g_strdup_printf ("%.*s.pdb", (int) strlen (path) - 4, path);

  return g_intern_string (debug);
}

static void
test_bad_debug_file (gconstpointer data)
{
  static const char *const cases[][2] = {
    { "truncate -s 200 \"$f\"", "damaged" },
    { ": > \"$f\"", "empty" },
    { "echo 'Microsoft C/C++ MSF 7.00' > \"$f\"", "Windows" },
    { "cp \"$other\" \"$f\"", "another build" },
    { "rm \"$f\"", NULL },
  };
  HwTestRuntime runtime = GPOINTER_TO_UINT (data);
  const char *path = compile_names (runtime, "-checked+");

  for (guint i = 0; path != NULL && i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (HwTestNames) names = hw_test_names_new ();
    guint32 sum;

    hw_test_shell ("f='%s'; other='%s'; %s", get_debug_path (runtime, path),
                   get_debug_path (runtime, compile_names (runtime, NULL)), cases[i][0]);
    names->module =
        hw_symbolizer_add_assembly (names->symbolizer, &(HwModuleFile){ path, .fd = -1 });
    sum = find_method (hw_symbolizer_get_assembly (names->symbolizer, names->module), 0, SUM);
    g_assert_cmpuint (locate (names, sum, 0)->line, ==, 0);
    g_assert_cmpstr (hw_test_names_describe_offset (names, sum), ==, "Shop.Core.Program.Sum");
    g_assert_cmpuint (hw_test_names_get_module (names)->symbols, ==, HW_SYMBOLS_NAMES);
    if (cases[i][1] != NULL)
      hw_assert_contains (hw_test_names_get_warning (names), cases[i][1]);
    else
      g_assert_cmpuint (hw_builder_count (names->builder, HW_TABLE_MESSAGES), ==, 0);
  }
}

static void
test_wrong_file (void)
{
  const char *path = compile_names (HW_TEST_RUNTIME_MONO, NULL);
  g_autoptr (HwTestNames) names = hw_test_names_new ();
  g_autoptr (GError) error = NULL;
  guint32 function;

  g_assert_null (hw_assembly_open ("/bin/sh", -1, &error));
  g_assert_error (error, HW_ERROR, HW_ERROR_UNKNOWN_FORMAT);
  hw_assert_contains (error->message, "/bin/sh");
  if (path == NULL)
    return;

  names->module = hw_symbolizer_add_assembly (
      names->symbolizer, &(HwModuleFile){ path, "00112233445566778899aabbccddeeff", -1 });
  g_assert_null (hw_symbolizer_get_assembly (names->symbolizer, names->module));
  function = locate (names, 0x06000001, 4)->function;
  g_assert_cmpstr (hw_test_text (names, hw_test_row (names, FUNCTIONS, HwFunction, function)->name),
                   ==, "names.exe+0x6000001");
  hw_assert_contains (hw_test_names_get_warning (names), "not the build that ran");
}

/* Returns whether all of it could be read. Each failure must come with an error. */
static gboolean
read_everything (const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HwAssembly) assembly = hw_assembly_open (path, -1, &error);
  g_autoptr (HwPdb) pdb = assembly != NULL ? hw_pdb_open (assembly, &error) : NULL;
  gboolean is_whole = pdb != NULL;

  g_assert_cmpint (is_whole, ==, error == NULL);
  for (guint32 token = 0; assembly && (token = hw_assembly_next_method (assembly, token)) != 0;) {
    g_auto (HwMethodName) method = { 0 };
    g_autoptr (GArray) points = pdb != NULL ? hw_pdb_read_points (pdb, token, NULL) : NULL;
    const HwSequencePoint *point = points != NULL ? hw_sequence_points_find (points, 8) : NULL;
    g_autofree char *document =
        point ? hw_pdb_get_document (pdb, point->document, NULL, NULL) : NULL;
    gboolean is_named;

    g_clear_error (&error);
    is_named = hw_assembly_name_method (assembly, token, &method, &error);
    g_assert_cmpint (is_named, ==, error == NULL);
    is_whole &= is_named && points != NULL && (point == NULL || document != NULL);
  }
  return is_whole;
}

static void
damage_repeatedly (const char *assembly, const char *victim)
{
  guint n_rounds = g_test_thorough () ? 20 * N_DAMAGED_FILES : N_DAMAGED_FILES, n_whole = 0;
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  g_autoptr (GBytes) bytes = hw_test_read (victim);

  for (guint round = 0; round < n_rounds; round++) {
    g_autoptr (GBytes) damaged = hw_test_damage (random, bytes);

    hw_test_write (victim, damaged);
    n_whole += read_everything (assembly);
  }
  hw_test_write (victim, bytes);
  g_assert_true (read_everything (assembly));
  g_assert_cmpuint (n_whole, <, n_rounds);
}

static void
test_damaged (gconstpointer data)
{
  HwTestRuntime runtime = GPOINTER_TO_UINT (data);
  const char *path = compile_names (runtime, NULL);

  if (path == NULL)
    return;
  damage_repeatedly (path, get_debug_path (runtime, path));
  if (runtime != HW_TEST_RUNTIME_MONO)
    path = compile_embedded_library ();
  damage_repeatedly (path, path);
}

static void
add_for_runtimes (const char *name, GTestDataFunc test)
{
  static const HwTestRuntime runtimes[] = { HW_TEST_RUNTIME_DOTNET10, HW_TEST_RUNTIME_MONO };

  for (guint i = 0; i < G_N_ELEMENTS (runtimes); i++) {
    g_autofree char *path =
        g_strdup_printf ("/managed/%s/%s", name, hw_test_runtime_get_name (runtimes[i]));

    g_test_add_data_func (path, GUINT_TO_POINTER (runtimes[i]), test);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_for_runtimes ("names", test_names);
  add_for_runtimes ("core-library", test_core_library);
  add_for_runtimes ("lines", test_lines);
  add_for_runtimes ("bad-debug-file", test_bad_debug_file);
  add_for_runtimes ("damaged", test_damaged);
  g_test_add_func ("/managed/top-level", test_top_level);
  g_test_add_func ("/managed/types", test_types);
  g_test_add_func ("/managed/embedded", test_embedded);
  g_test_add_func ("/managed/wrong-file", test_wrong_file);
  return g_test_run ();
}
