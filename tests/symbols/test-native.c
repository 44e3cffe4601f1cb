/* Names, lines and inlined frames of real programs, however they were built. */

#include "engine/symbols/common/hw-batch.h"
#include "engine/symbols/native/hw-demangle.h"
#include "hw-test-symbols.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#define SOURCES "\"$P/plain.c\" \"$P/marks.c\""
#define BUILD "gcc -O2 -g " SOURCES " -o app"
#define SPLIT_OFF "objcopy --only-keep-debug app app.debug; strip app; "
#define CLANG_SPLIT "clang -O2 -gsplit-dwarf -c " SOURCES " "
#define LINK "; clang plain.o marks.o -o app; "
#define PACK "llvm-dwp -e app -o app.dwp; rm *.dwo"
#define MOVE_BY_ID                                                                                 \
  "id=$(readelf -n app | sed -n 's/.*Build ID: //p'); rest=${id#??}; "                             \
  "mkdir -p debug/.build-id/${id%$rest}; mv app.debug debug/.build-id/${id%$rest}/$rest.debug"

typedef struct {
  const char *name;
  const char *needs;
  const char *command;
  HwSymbolLevel level;
} Build;

static const Build builds[] = {
  { "bfd", "gcc", BUILD " -fuse-ld=bfd", HW_SYMBOLS_LINES },
  { "bfd-fixed", "gcc", BUILD " -fuse-ld=bfd -no-pie -gdwarf-4", HW_SYMBOLS_LINES },
  { "lld", "ld.lld", BUILD " -fuse-ld=lld", HW_SYMBOLS_LINES },
  { "lld-fixed", "ld.lld", BUILD " -fuse-ld=lld -no-pie", HW_SYMBOLS_LINES },
  { "mold", "mold", BUILD " -fuse-ld=mold", HW_SYMBOLS_LINES },
  { "mold-fixed", "mold", BUILD " -fuse-ld=mold -no-pie", HW_SYMBOLS_LINES },
  { "clang", "clang", "clang -O2 -gdwarf-5 " SOURCES " -o app", HW_SYMBOLS_LINES },
  { "clang-dwarf-4", "clang", "clang -O2 -gdwarf-4 " SOURCES " -o app", HW_SYMBOLS_LINES },
  { "relative", "gcc",
    "out=$PWD; cd \"$P/..\"; gcc -O2 -g ./programs/plain.c programs/../programs/marks.c -o \"$out/app\"",
    HW_SYMBOLS_LINES },
  { "lto", "gcc", BUILD " -flto -fno-inline-functions-called-once -fno-inline-functions",
    HW_SYMBOLS_LINES },
  { "static", "gcc", BUILD " -static", HW_SYMBOLS_LINES },
  { "split-dwarf", "gcc", BUILD " -gsplit-dwarf", HW_SYMBOLS_LINES },
  { "dwp", "dwp", BUILD " -gsplit-dwarf -gdwarf-4; dwp -e app -o app.dwp; rm *.dwo",
    HW_SYMBOLS_LINES },
  { "dwp-clang", "llvm-dwp", CLANG_SPLIT "-gdwarf-5 " LINK PACK, HW_SYMBOLS_LINES },
  { "dwp-clang-4", "llvm-dwp", CLANG_SPLIT "-gdwarf-4 -ffunction-sections " LINK PACK,
    HW_SYMBOLS_LINES },
  { "zlib", "gcc", BUILD " -gz=zlib", HW_SYMBOLS_LINES },
  { "zstd", "gcc", BUILD "; objcopy --compress-debug-sections=zstd app", HW_SYMBOLS_LINES },
#ifdef __x86_64__
  { "32-bit", "gcc", BUILD " -m32", HW_SYMBOLS_LINES },
#endif
  { "build-id", "gcc", BUILD " -Wl,--build-id; " SPLIT_OFF MOVE_BY_ID, HW_SYMBOLS_LINES },
  { "link", "gcc", BUILD " -Wl,--build-id; " SPLIT_OFF "objcopy --add-gnu-debuglink=app.debug app",
    HW_SYMBOLS_LINES },
  { "link-by-crc", "gcc",
    BUILD " -Wl,--build-id=none; " SPLIT_OFF
          "mkdir -p .debug; mv app.debug .debug/app; objcopy --add-gnu-debuglink=.debug/app app",
    HW_SYMBOLS_LINES },
  { "dwz", "dwz", BUILD "; cp app twin; dwz -m shared -M shared app twin", HW_SYMBOLS_LINES },
  { "dwz-of-another-build", "dwz",
    BUILD " -O1; cp app twin; dwz -m other app twin; " BUILD
          "; cp app twin; dwz -m shared -M shared app twin; mv other shared",
    HW_SYMBOLS_NAMES },
  { "no-dwarf", "gcc", BUILD " -g0", HW_SYMBOLS_NAMES },
  { "mini", "xz",
    BUILD " -g0; " SPLIT_OFF
          "xz -f app.debug; objcopy --add-section .gnu_debugdata=app.debug.xz app",
    HW_SYMBOLS_NAMES },
};

/* Unless @options are for 32-bit code, and that C library is not installed. */
static gboolean
can_link (const char *options)
{
  g_autoptr (HwTestRun) run = NULL;

  if (strstr (options, "-m32") == NULL)
    return TRUE;
  run = hw_test_run ("gcc", "-m32", "-shared", "-x", "c", "/dev/null", "-o",
                     hw_test_scratch ("empty"));
  if (run->status != 0)
    hw_test_missing ("A toolchain for 32-bit code");
  return run->status == 0;
}

static void
check_lines (HwTestNames *names)
{
  const HwLocation *location;
  guint line, call_line;
  guint32 function;

  g_assert_cmpstr (hw_test_names_describe (names, "inlined"), ==, "hidden > middle > innermost");
  location = hw_test_names_locate (names, "inlined");
  hw_test_names_find_mark (names, "inlined", &line);
  g_assert_cmpuint (location->line, ==, line);
  hw_test_names_check_file (names, location->file, "plain.c");
  g_assert_cmpuint (hw_test_row (names, FUNCTIONS, HwFunction, location->function)->line, ==,
                    line - 2);

  location = hw_test_row (names, LOCATIONS, HwLocation, location->caller);
  hw_test_names_find_mark (names, "before-call", &call_line);
  g_assert_cmpuint (location->line, ==, call_line + 1);
  hw_test_names_check_file (names, location->file, "plain.c");

  function = hw_test_names_locate (names, "twin")->function;
  g_assert_cmpuint (hw_test_names_locate (names, "other-twin")->function, !=, function);
  hw_test_names_check_file (names, hw_test_row (names, FUNCTIONS, HwFunction, function)->file,
                            "plain.c");
}

static void
check_names_alone (HwTestNames *names, const Build *build)
{
  g_assert_cmpstr (hw_test_names_describe (names, "inlined"), ==, "hidden");
  if (strstr (build->command, "-g0") != NULL) {
    g_assert_cmpstr (hw_test_names_describe (names, "twin"), ==, "twin (plain.c)");
    g_assert_cmpstr (hw_test_names_describe (names, "other-twin"), ==, "twin (marks.c)");
  }
}

static void
test_build (gconstpointer data)
{
  g_autoptr (HwTestNames) names = NULL;
  const Build *build = data;
  guint32 function;

  if (!hw_test_need_program (build->needs) || !can_link (build->command))
    return;
  hw_test_shell ("%s", build->command);
  names = hw_test_names_open ("app");

  g_assert_cmpstr (hw_test_names_describe (names, "exported"), ==, "exported");
  g_assert_cmpstr (hw_test_names_describe (names, "hidden"), ==, "hidden");
  g_assert_cmpstr (hw_test_names_describe (names, "cloned"), ==, "cloned");
  g_assert_cmpstr (hw_test_names_describe (names, "cold"), ==, "split");
  /* Link-time optimisation drops the alias, which nothing uses. */
  if (strcmp (build->name, "lto") != 0)
    g_assert_cmpstr (hw_test_names_describe (names, "aliased"), ==, "known_name");
  function = hw_test_names_locate (names, "hot")->function;
  g_assert_cmpuint (hw_test_names_locate (names, "cold")->function, ==, function);

  g_assert_cmpuint (hw_test_names_get_module (names)->kind, ==, HW_CODE_OWN);
  g_assert_cmpuint (hw_test_names_get_module (names)->symbols, ==, build->level);
  if (build->level == HW_SYMBOLS_LINES)
    check_lines (names);
  else
    check_names_alone (names, build);
}

/* Returns the hexadecimal number that @command prints. */
static guint64
ask_binutils (const char *command)
{
  g_autofree char *text = NULL;

  hw_test_shell ("%s > answer", command);
  g_assert_true (g_file_get_contents (hw_test_scratch ("answer"), &text, NULL, NULL));
  g_assert_true (g_ascii_isxdigit (*text));
  return g_ascii_strtoull (text, NULL, 16);
}

static void
test_stripped (gconstpointer data)
{
  g_autoptr (HwTestNames) names = NULL;
  g_autofree char *expected = NULL;

  hw_test_shell (BUILD
                 " -rdynamic -fno-toplevel-reorder -Wl,--build-id=%s; cp app whole; " SPLIT_OFF
                 "objcopy --add-gnu-debuglink=app.debug app; "
                 "gcc -O1 -g " SOURCES " -o app.debug",
                 (const char *) data);
  expected = hw_format_address_name ("app", ask_binutils ("nm whole | grep ' hidden$'"));
  names = hw_test_names_open ("app");

  g_assert_cmpstr (hw_test_names_describe (names, "exported"), ==, "exported");
  g_assert_cmpstr (hw_test_names_describe (names, "hidden"), ==, expected);
  g_assert_cmpstr (hw_test_names_describe (names, "hidden-end"), ==, expected);
  g_assert_cmpuint (hw_test_names_get_module (names)->symbols, ==, HW_SYMBOLS_EXPORTED);
}

#ifdef __x86_64__
static void
test_stubs (void)
{
  static const char *const options[] = {
    "-fuse-ld=bfd", "-fuse-ld=bfd -fcf-protection -Wl,-z,ibtplt",
    "-fuse-ld=lld", "-fuse-ld=mold",
    "-m32",         "-m32 -fno-pie -no-pie",
  };

  if (!hw_test_need_program ("ld.lld") || !hw_test_need_program ("mold"))
    return;
  for (guint i = 0; i < G_N_ELEMENTS (options) && can_link (options[i]); i++) {
    g_autoptr (HwTestNames) names = NULL;
    guint64 stub;

    hw_test_shell (BUILD " -U_FORTIFY_SOURCE %s", options[i]);
    stub =
        ask_binutils ("objdump -d app | sed -n 's/.*call *\\([0-9a-f]*\\) <printf[@$]plt>/\\1/p'");
    names = hw_test_names_open ("app");
    g_assert_cmpstr (hw_test_names_describe_offset (names, stub), ==, "printf@plt");
    g_assert_cmpstr (hw_test_names_describe_offset (names, stub + 5), ==, "printf@plt");
  }
}
#endif

static void
test_cplusplus (gconstpointer compiler)
{
  static const char *const expected[][2] = {
    { "constructor", "shop::Cart::Cart()" },
    { "add-int", "shop::Cart::add(int) const" },
    { "add-text", "shop::Cart::add(char const*, double)" },
    { "template", "shop::largest<long>(long)" },
    { "inlined-copy", "main > shop::Cart::both(char const*)" },
    { "local", "main > shop::(anonymous namespace)::Till::ring(shop::Cart const&, unsigned long, "
               "void (*)(int), char const* const*) const" },
    { "rust-legacy", "shop::cart::Cart<T>::add" },
    { "rust-v0", "shop::cart::add::<u32>" },
  };
  g_autoptr (HwTestNames) names = NULL;
  g_autofree char *lambda = NULL;
  guint32 function;
  guint line;

  if (!hw_test_need_program (compiler))
    return;
  hw_test_shell ("%s -O2 -g \"$P/classes.cc\" -x c \"$P/marks.c\" -o app", (const char *) compiler);
  names = hw_test_names_open ("app");

  for (guint i = 0; i < G_N_ELEMENTS (expected); i++)
    g_assert_cmpstr (hw_test_names_describe (names, expected[i][0]), ==, expected[i][1]);
  hw_test_names_find_mark (names, "lambda", &line);
  lambda = g_strdup_printf ("main > main::{lambda at line %u}::operator()(int) const", line - 2);
  if (strcmp (compiler, "g++") == 0)
    g_assert_cmpstr (hw_test_names_describe (names, "lambda"), ==, lambda);
  function = hw_test_names_locate (names, "own-copy")->function;
  g_assert_cmpuint (hw_test_names_locate (names, "inlined-copy")->function, ==, function);
}

/* Names every byte of code, so that each form that a range can take is met. */
static char *
describe_all_code (const char *program)
{
  g_autoptr (HwTestNames) names = hw_test_names_new ();
  guint64 start = ask_binutils ("objdump -h app | awk '$2 == \".text\" { print $4 }'");
  guint64 size = ask_binutils ("objdump -h app | awk '$2 == \".text\" { print $3 }'");
  GString *text = g_string_new (NULL);

  hw_test_names_add (names, hw_test_scratch (program));
  for (guint64 at = start; at < start + size; at++)
    hw_symbolizer_get_frame (names->symbolizer, names->module, at);
  for (guint64 at = start; at < start + size; at++)
    g_string_append_printf (text, "%s\n", hw_test_names_describe_offset (names, at));
  g_assert_cmpuint (hw_builder_count (names->builder, HW_TABLE_MESSAGES), ==, 0);
  return g_string_free (text, FALSE);
}

static void
test_package (gconstpointer options)
{
  g_autoptr (HwTestNames) names = NULL;
  /* GNU's cannot pack DWARF 5, and LLVM 14's hangs on GCC's. */
  const char *packer = g_str_has_prefix (options, "gcc") ? "dwp" : "llvm-dwp";
  g_autofree char *whole = NULL;
  g_autofree char *packed = NULL;

  if (!hw_test_need_program ("clang") || !hw_test_need_program (packer))
    return;
  /* The same code twice: libdw reads the first without our help. */
  hw_test_shell (
      "build () { %s -O2 -c \"$P/ranges.c\" " SOURCES " \"$@\"; "
      "cc marks.o ranges.o plain.o -o app; }; "
      "build; mkdir -p unsplit; cp app unsplit; build -gsplit-dwarf; %s -e app -o app.dwp; rm *.dwo",
      (const char *) options, packer);
  whole = describe_all_code ("unsplit/app");
  packed = describe_all_code ("app");
  g_assert_nonnull (strstr (whole, "interleave > mix > rotate\n"));
  g_assert_cmpstr (packed, ==, whole);

  /* Its units have other ids. */
  hw_test_shell (BUILD " -O1 -gsplit-dwarf; rm *.dwo");
  names = hw_test_names_open ("app");
  g_assert_cmpstr (hw_test_names_describe (names, "inlined"), ==, "hidden");
  g_assert_nonnull (strstr (hw_test_names_get_warning (names), "app.dwp"));
}

static void
test_stems (void)
{
  static const char *const cases[][2] = {
    { "f.part.0.isra.0.cold", "f" },
    { "f.constprop.12.lto_priv.0", "f" },
    { "f.llvm.123456789", "f" },
    { "f.cold.1", "f" },
    { "f.2", "f" },
    { "memcpy@@GLIBC_2.14", "memcpy" },
    { "__GI__IO_puts", "_IO_puts" },
    { "main._omp_fn.0", "main._omp_fn.0" },
    { "main.run.func1.2", "main.run.func1.2" },
    { "", "" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *stem = hw_symbol_get_stem (cases[i][0]);

    g_assert_cmpstr (stem, ==, cases[i][1]);
  }
}

static void
test_extreme_symbols (void)
{
  g_autoptr (GString) doubling = g_string_new ("_Z1f1a1pIS_S_E");
  g_autofree char *letters = g_strnfill (2000, 'x');
  g_autofree char *lengthy = g_strconcat ("_Z2000", letters, "v", NULL);
  g_autofree char *long_name = hw_demangle (lengthy);
  g_autofree char *refused = NULL;

  g_assert_true (g_str_has_suffix (long_name, "xx()"));
  for (const char *digit = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit != '\0'; digit++)
    g_string_append_printf (doubling, "S0_IS%c_S%c_E", *digit, *digit);
  refused = hw_demangle (doubling->str);
  g_assert_cmpstr (refused, ==, doubling->str);
}

static const char *
describe_loaded (HwTestNames *names, void *library, const char *path, const char *symbol)
{
  struct link_map *map;

  g_assert_cmpint (dlinfo (library, RTLD_DI_LINKMAP, &map), ==, 0);
  hw_test_names_add (names, path != NULL ? path : map->l_name);
  return hw_test_names_describe_offset (names, (guintptr) dlsym (library, symbol) - map->l_addr);
}

/* With the system's debug files, where they are installed, and without. */
static void
test_c_library (void)
{
  static const char *const symbols[] = { "malloc", "free", "fclose", "raise", "write", "puts" };
  void *library = dlopen ("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);

  for (guint with_debug = 0; with_debug < 2; with_debug++) {
    g_autoptr (HwTestNames) names = hw_test_names_new ();

    if (with_debug)
      hw_symbolizer_set_debug_folders (names->symbolizer,
                                       (const char *const[]){ "/usr/lib/debug", NULL });
    for (guint i = 0; i < G_N_ELEMENTS (symbols); i++) {
      g_auto (GStrv) levels =
          g_strsplit (describe_loaded (names, library, NULL, symbols[i]), " > ", 0);

      g_assert_cmpstr (levels[0], ==, symbols[i]);
    }
    g_assert_cmpuint (hw_test_names_get_module (names)->kind, ==, HW_CODE_LIBRARY);
    hw_test_names_add (names, "/bin/sh");
    g_assert_cmpuint (hw_test_names_get_module (names)->kind, ==, HW_CODE_OWN);
  }
}

#ifdef __x86_64__
static void
test_vdso (void)
{
  g_autoptr (HwTestNames) names = hw_test_names_new ();
  void *library = dlopen ("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);

  g_assert_cmpstr (describe_loaded (names, library, "[vdso]", "__vdso_clock_gettime"), ==,
                   "clock_gettime");
  g_assert_cmpuint (hw_test_names_get_module (names)->kind, ==, HW_CODE_LIBRARY);

  names->module =
      hw_symbolizer_add_module (names->symbolizer, &(HwModuleFile){ "[vdso]", "abcd", -1 });
  g_assert_cmpuint (hw_test_names_get_module (names)->symbols, ==, HW_SYMBOLS_MISSING);
}
#endif

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (builds); i++) {
    g_autofree char *path = g_strconcat ("/native/build/", builds[i].name, NULL);

    g_test_add_data_func (path, &builds[i], test_build);
  }
  g_test_add_data_func ("/native/stripped/wrong-id", "sha1", test_stripped);
  g_test_add_data_func ("/native/stripped/wrong-crc", "none", test_stripped);
  g_test_add_data_func ("/native/c++/gcc", "g++", test_cplusplus);
  g_test_add_data_func ("/native/c++/clang", "clang++", test_cplusplus);
  g_test_add_data_func ("/native/package/gcc-4", "gcc -gdwarf-4 -fno-reorder-blocks-and-partition",
                        test_package);
  g_test_add_data_func ("/native/package/clang-4", "clang -gdwarf-4", test_package);
  g_test_add_data_func ("/native/package/clang-5", "clang -gdwarf-5", test_package);
  g_test_add_func ("/native/stems", test_stems);
  g_test_add_func ("/native/extreme-symbols", test_extreme_symbols);
  g_test_add_func ("/native/c-library", test_c_library);
#ifdef __x86_64__
  g_test_add_func ("/native/stubs", test_stubs);
  g_test_add_func ("/native/vdso", test_vdso);
#endif
  return g_test_run ();
}
