/* Compiles C# with the real compilers, for tests of .NET and Mono.
 *
 * HW_TEST_DOTNET10 and HW_TEST_DOTNET8 each name the `dotnet` launcher of an SDK. Mono is looked
 * for on PATH. Returned strings last as long as the test program. */
#pragma once

#include <glib.h>

typedef enum {
  HW_TEST_RUNTIME_DOTNET10,
  HW_TEST_RUNTIME_DOTNET8,
  HW_TEST_RUNTIME_MONO,
  HW_TEST_N_RUNTIMES
} HwTestRuntime;

/* How often to repeat a stress test: HW_TEST_ROUNDS, or else @usual. */
guint hw_test_get_rounds (guint usual);

/* For a test's path: "dotnet10", "dotnet8" or "mono". */
const char *hw_test_runtime_get_name (HwTestRuntime runtime);

/* Adds @test as /@suite/RUNTIME/@name for each runtime before @end. Its data is the runtime. */
void hw_test_add_for_runtimes (const char *suite, const char *name, HwTestRuntime end,
                               GTestDataFunc test);

/* Returns the program that runs an assembly given as its first argument. If the runtime or its
 * compiler is missing, returns NULL, and the test is skipped, or fails in CI. */
const char *hw_test_need_runtime (HwTestRuntime runtime);

/* Returns the path of System.Private.CoreLib.dll or mscorlib.dll, or NULL as above. */
const char *hw_test_find_core_library (HwTestRuntime runtime);

/* Compiles the file @source into a folder of its own under the scratch folder, and returns the path
 * of the assembly, or NULL as above. It is an optimised program that may use unsafe code. For .NET
 * it has a portable PDB and a runtimeconfig.json beside it; for Mono, an .mdb file.
 *
 * @options, such as "-target:library", come after those and may be NULL. The same request again
 * returns the same file at no cost, so copy it before changing it. */
const char *hw_test_compile_csharp (HwTestRuntime runtime, const char *source,
                                    const char *const *options);

/* The same, for a program that uses ASP.NET Core. */
const char *hw_test_compile_web (HwTestRuntime runtime, const char *source);

/* Returns a new copy of the command that does so, into @output. */
GStrv hw_test_get_compile_command (HwTestRuntime runtime, const char *source,
                                   const char *const *options, const char *output);

/* Keeps the SDK off the network and out of the user's folders. */
void hw_test_confine_sdk (void);

/* Writes the project @name, with @source as its Program.cs, into a folder of its own under the
 * scratch folder. Returns the path of its file, or NULL as above. It needs no packages.
 * That runtime's SDK then comes first on PATH. */
const char *hw_test_write_project (HwTestRuntime runtime, const char *name, const char *source);
