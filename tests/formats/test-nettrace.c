/* Traces that the real .NET runtimes write of Traced.cs, and small ones that are exact or damaged.
 */

#include "engine/formats/nettrace/hw-nettrace-names.h"
#include "formats/hw-test-formats.h"
#include "formats/hw-test-nettrace.h"
#include "support/hw-test-managed.h"

#define SAMPLER "Microsoft-DotNETCore-SampleProfiler:0:5"
/* The keywords for collections, loading, compiling and exceptions. Level 5 adds allocations. */
#define WITH_TICKS SAMPLER ",Microsoft-Windows-DotNETRuntime:0x8019:5"
#define WITH_PICKS "Microsoft-Windows-DotNETRuntime:0x80000000018:4"

/* Runs Traced.cs under @providers, or the default ones. Returns NULL if the runtime is missing. */
static HwProfile *
trace (HwTestRuntime runtime, const char *providers, const char *argument, char **out)
{
  const char *source = g_test_get_filename (G_TEST_DIST, "formats", "Traced.cs", NULL);
  const char *assembly = hw_test_compile_csharp (runtime, source, NULL);
  const char *path = hw_test_scratch ("traced.nettrace");
  g_autofree char *output = g_strconcat ("DOTNET_EventPipeOutputPath=", path, NULL);
  g_autofree char *config = g_strconcat ("DOTNET_EventPipeConfig=", providers, NULL);
  g_autofree char *temporary = g_strconcat ("TMPDIR=", hw_test_scratch (""), NULL);
  g_autoptr (HwTestRun) run = NULL;

  if (assembly == NULL)
    return NULL;
  run = hw_test_run ("env", "DOTNET_EnableEventPipe=1", output, temporary,
                     providers != NULL ? config : temporary, hw_test_need_runtime (runtime),
                     assembly, argument);
  g_assert_cmpint (run->status, ==, 0);
  *out = g_steal_pointer (&run->out);
  return hw_test_open (path);
}

static double
get_said (const char *out, const char *word)
{
  hw_assert_contains (out, word);
  return g_ascii_strtod (strstr (out, word) + strlen (word), NULL);
}

static void
assert_near (const HwProfile *profile, const char *metric, const char *pattern, double expected,
             double tolerance)
{
  g_test_message ("%s of %s", metric, pattern);
  g_assert_cmpfloat_with_epsilon ((double) hw_test_sum (profile, metric, pattern), expected,
                                  tolerance);
}

/* A busy machine holds up the sampler, and each edge of a phase is as vague as the longest gap. */
static double
find_longest_gap (const HwProfile *profile)
{
  const gint64 *wall = profile->samples.weights[hw_profile_find_metric (profile, "wall")];
  gint64 longest = 0;

  for (guint32 i = 0; i < profile->n_samples; i++)
    longest = MAX (longest, wall[i]);
  return (double) longest;
}

static void
assert_split (const HwProfile *profile, const char *out)
{
  double tolerance = 2 * find_longest_gap (profile) + 20e6;

  assert_near (profile, "wall", "^Shop.Traced.Main;.*;Shop.Traced.Price\\(int\\)",
               get_said (out, "int "), tolerance);
  assert_near (profile, "wall", "Shop.Traced.Price\\(string\\)", get_said (out, "string "),
               tolerance);
  assert_near (profile, "wall", "Shop.Traced.Rest", get_said (out, "rest "), tolerance);
  assert_near (profile, "managed", "Shop.Traced.Rest", 0, tolerance);
  g_assert_cmpint (hw_test_sum (profile, "managed", "Price\\(int\\);Shop.Traced.Spin"), >,
                   hw_test_sum (profile, "wall", "Price\\(int\\)") / 2);
  /* Only the framework's calls into the runtime itself have no event that names them. */
  g_assert_cmpint (hw_test_sum (profile, "samples", "(^|Shop[^;]*;)\\[unknown|PollGC[^;]*$"), ==,
                   0);
}

static void
assert_type_near (const HwProfile *profile, const char *type, double expected)
{
  const gint64 *bytes = profile->samples.weights[hw_profile_find_metric (profile, "bytes")];
  double sum = 0;

  for (guint32 i = 0; i < profile->n_samples; i++)
    sum += g_str_equal (profile->strings[profile->samples.type[i]], type) ? (double) bytes[i] : 0;
  g_assert_cmpfloat_with_epsilon (sum, expected, expected / 4);
}

/* An array of 1,000 bytes takes 1,024, and an empty list 32. */
static void
assert_allocations (const HwProfile *profile, double tolerance)
{
  assert_near (profile, "bytes", "Traced.MakeBytes", 153.6e6, 153.6e6 * tolerance);
  assert_near (profile, "allocations", "Traced.MakeBytes", 150e3, 150e3 * tolerance);
  assert_near (profile, "bytes", "Traced.MakeLists", 51.2e6, 51.2e6 * tolerance);
  assert_near (profile, "allocations", "Traced.MakeLists", 1.6e6, 1.6e6 * tolerance);
  assert_type_near (profile, "System.Byte[]", 153.6e6);
  assert_type_near (profile, "System.Collections.Generic.List<System.String>", 51.2e6);
}

static void
test_real (gconstpointer runtime)
{
  /* Each allocates, so that its name does not depend on a sample. */
  static const char *const names[] = {
    "Main;Shop.Cart<T>.Cart(;|$)", "Main;Shop.Cart<T>.Count.get", "Main;Shop.Cart<T>.Line.Add",
    "Main;Shop.Traced.Main.Local", ";Shop.Traced.Fetch(;|$)",
  };
  g_autofree char *out = NULL;
  g_autoptr (HwProfile) profile = trace (GPOINTER_TO_UINT (runtime), WITH_TICKS, NULL, &out);

  if (profile == NULL)
    return;
  hw_test_assert_warning (profile, NULL);
  g_assert_true (profile->info.complete);
  g_assert_cmpstr (profile->strings[profile->processes[0].name], ==, "Traced.dll");
  assert_split (profile, out);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_test_message ("%s", names[i]);
    g_assert_cmpint (hw_test_sum (profile, "bytes", names[i]), >, 0);
  }
  assert_allocations (profile, 0.03);
  g_assert_cmpuint (hw_test_count_spans (profile, "exceptions", "Shop.OutOfStock",
                                         "^Shop.Traced.Main;Shop.Traced.Order$"),
                    ==, 7);
  g_assert_cmpuint (hw_test_count_spans (profile, "gc", "Generation ?", NULL), ==,
                    get_said (out, "collections "));
  g_assert_cmpuint (hw_test_count_spans (profile, "gc", "Generation 2", NULL), >=, 3);
}

static void
test_default_providers (gconstpointer runtime)
{
  g_autofree char *out = NULL;
  g_autoptr (HwProfile) profile = trace (GPOINTER_TO_UINT (runtime), NULL, "split", &out);

  if (profile != NULL)
    assert_split (profile, out);
}

/* 500 random picks have a standard deviation of 4.5%. */
static void
test_sampled_allocations (void)
{
  g_autofree char *out = NULL;
  g_autoptr (HwProfile) profile = trace (HW_TEST_RUNTIME_DOTNET10, WITH_PICKS, "memory", &out);

  if (profile == NULL)
    return;
  g_assert_cmpstr (profile->strings[profile->metrics[0].name], ==, "bytes");
  assert_allocations (profile, 0.25);
}

static void
test_exact (void)
{
  for (guint i = 0; i < 4; i++) {
    g_autoptr (GBytes) file = hw_test_nettrace_new (i % 2 == 1, i < 2 ? 8 : 4);
    g_autoptr (HwProfile) profile = hw_test_open (
        hw_test_save (g_bytes_get_data (file, NULL), (gssize) g_bytes_get_size (file)));
    const HwSpan *pause = &profile->spans[1];

    hw_test_assert_stacks (profile, "wall",
                           "Shop.Program.Main;Shop.Cart.Add 3000000\n"
                           "Shop.Program.Main;Shop.Cart.Pay 4000000\n");
    g_assert_cmpint (hw_test_sum (profile, "managed", ""), ==, 5000000);
    g_assert_cmpint (hw_test_sum (profile, "bytes", "Add$"), ==, 100000 + (1 << 24));
    g_assert_cmpint (hw_test_sum (profile, "allocations", "Add$"), ==, 101);
    g_assert_cmpuint (hw_test_count_spans (profile, "exceptions", "Shop.OutOfStock", "Add$"), ==,
                      1);
    g_assert_cmpstr (profile->strings[profile->spans[0].detail], ==, "None left");
    g_assert_cmpstr (profile->strings[pause->name], ==, "Generation 2");
    g_assert_cmpint (pause->end - pause->start, ==, 2000000);
    g_assert_cmpstr (profile->strings[profile->modules[0].name], ==, "Shop.dll");
    hw_test_assert_warning (profile, "buffer was full: 2 in all");
  }
}

/* A file that is cut anywhere is never taken for whole. */
static void
test_cut (void)
{
  g_autoptr (GBytes) file = hw_test_nettrace_new (TRUE, 8);
  gsize size, n_opened = 0;
  const char *bytes = g_bytes_get_data (file, &size);

  for (gsize length = 12; length < size; length += length < 200 || length > size - 80 ? 1 : 37) {
    g_autoptr (GError) error = NULL;
    g_autoptr (HwProfile) profile =
        hw_formats_load (hw_test_save (bytes, (gssize) length), NULL, NULL, NULL, &error);

    if (profile == NULL) {
      hw_assert_contains (error->message, "cut short");
      continue;
    }
    n_opened++;
    g_assert_false (profile->info.complete);
    hw_test_assert_warning (profile, "cut short");
    g_assert_cmpint (hw_test_sum (profile, "samples", ""), ==, 3);
  }
  g_assert_cmpuint (n_opened, >, 0);
}

static void
assert_damage (const char *after, gsize distance, const char *bytes, gsize fault)
{
  gsize size;
  g_autofree char *file = g_bytes_unref_to_data (hw_test_nettrace_new (TRUE, 8), &size);
  char *place = (char *) memmem (file, size, after, strlen (after)) + strlen (after);
  g_autofree char *message = g_strdup_printf ("damaged at offset %zu.", place - file + fault);

  for (gsize i = 0; bytes[i] != '\0'; i++)
    place[distance + i] = bytes[i];
  hw_test_assert_refused (file, (gssize) size, message);
}

static void
test_damage (void)
{
  static const char later[] = "Nettrace\0\0\0\0\6\0\0\0\0\0\0\0";

  assert_damage ("Nettrace", 5, "S", (gsize) -8);
  assert_damage ("Trace\6", 32, "\3", 0);             /* the size of a pointer */
  assert_damage ("EventBlock\6", 0, "\1\1\1\x7f", 0); /* the size of a block */
  assert_damage ("StackBlock", 0, "\5", 0);           /* a tag */
  hw_test_assert_refused (later, sizeof later - 1, "version 6 of the nettrace format");
}

static void
test_names (void)
{
  static const char *const methods[][4] = {
    { "A.List`1[System.__Canon]", "get_Item", "instance !0  (int32)", "A.List<T>.Item.get(int)" },
    { "A.B+<>c__DisplayClass2_0", "<Run>b__1", "void  ()", "A.B.Run.lambda()" },
    { "A.B+<Load>d__3", "MoveNext", "instance void  ()", "A.B.Load()" },
    { "A.B", ".cctor", "void  ()", "A.B.static B()" },
    { "Program", "<Main>$", "void  (class System.String[])", "Program.Main(string[])" },
    { "A", "F", "void  (class X.Map`2<int64,!!0>&,wchar)", "A.F(ref Map<long, U>, char)" },
    { "dynamicClass", "IL_STUB_PInvoke", "void  ()", "IL_STUB_PInvoke()" },
  };
  static const char *const types[][2] = {
    { "Map`2+Entry[A,List`1[B]][]", "Map<A, List<B>>.Entry[]" },
    { "A[,][]", "A[][,]" },
    { "A`1[B", "A`1[B" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++) {
    g_auto (HwNettraceName) name = { 0 };
    g_autofree char *whole = NULL;

    hw_nettrace_name_init (&name, methods[i][0], methods[i][1], methods[i][2]);
    whole = g_strconcat (name.name, name.parameters, NULL);
    g_assert_cmpstr (whole, ==, methods[i][3]);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++) {
    g_autofree char *spelt = hw_nettrace_spell_type (types[i][0]);

    g_assert_cmpstr (spelt, ==, types[i][1]);
  }
}

int
main (int argc, char **argv)
{
  gconstpointer ten = GUINT_TO_POINTER (HW_TEST_RUNTIME_DOTNET10);
  gconstpointer eight = GUINT_TO_POINTER (HW_TEST_RUNTIME_DOTNET8);

  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/nettrace/dotnet10/real", ten, test_real);
  g_test_add_data_func ("/nettrace/dotnet10/default-providers", ten, test_default_providers);
  g_test_add_func ("/nettrace/dotnet10/sampled-allocations", test_sampled_allocations);
  g_test_add_data_func ("/nettrace/dotnet8/real", eight, test_real);
  g_test_add_data_func ("/nettrace/dotnet8/default-providers", eight, test_default_providers);
  g_test_add_func ("/nettrace/exact", test_exact);
  g_test_add_func ("/nettrace/cut", test_cut);
  g_test_add_func ("/nettrace/damage", test_damage);
  g_test_add_func ("/nettrace/names", test_names);
  return g_test_run ();
}
