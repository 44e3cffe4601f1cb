/* Files that vanish, change or are damaged, and the life of a frame. */

#include "hw-test-symbols.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define N_DAMAGED_FILES 600

static HwTestNames *
open_copy (void)
{
  hw_test_shell (
      "test -f original || gcc -O2 -g \"$P/plain.c\" \"$P/marks.c\" -Wl,--build-id=none -o original; "
      "rm -f app; cp original app");
  return hw_test_names_open ("app");
}

static HwModuleFile
see (const char *path)
{
  struct stat info;

  g_assert_no_errno (stat (path, &info));
  return (HwModuleFile){ path, NULL, -1, info.st_ino, info.st_size, hw_stat_get_mtime_ns (&info) };
}

static void
assert_missing (HwTestNames *names, const char *cause)
{
  g_assert_cmpuint (hw_builder_count (names->builder, HW_TABLE_MESSAGES), ==, 0);
  g_assert_cmpstr (hw_test_names_describe_offset (names, 0x1234), ==, "app+0x1234");
  g_assert_cmpstr (hw_test_names_describe_offset (names, 0x1240), ==, "app+0x1240");
  g_assert_cmpuint (hw_test_names_get_module (names)->symbols, ==, HW_SYMBOLS_MISSING);
  hw_assert_contains (hw_test_names_get_warning (names), hw_test_scratch ("app"));
  hw_assert_contains (hw_test_names_get_warning (names), cause);
}

static void
test_frame_life (void)
{
  g_autoptr (HwTestNames) names = open_copy ();
  guint64 offset = hw_test_names_find_mark (names, "hidden", NULL);
  guint32 frame = hw_symbolizer_get_frame (names->symbolizer, names->module, offset);
  g_autoptr (HwProfile) before = hw_builder_snapshot (names->builder);
  g_autoptr (HwProfile) named = NULL;
  guint32 function;

  g_assert_cmpuint (hw_symbolizer_get_frame (names->symbolizer, names->module, offset), ==, frame);
  g_assert_true (hw_symbolizer_wait_for_names (names->symbolizer, -1));
  named = hw_builder_snapshot (names->builder);
  function = named->locations[named->frames[frame].location].function;
  g_assert_cmpstr (hw_profile_get_function_name (named, function), ==, "hidden");

  /* Lines do not make a second function, and an earlier snapshot stays as it was. */
  g_assert_cmpuint (hw_test_names_get_location (names, frame)->function, ==, function);
  g_assert_cmpuint (hw_test_names_get_location (names, frame)->line, >, 0);
  function = before->locations[before->frames[frame].location].function;
  g_assert_cmpstr (hw_profile_get_function_name (before, function), ==, "app+…");
  g_assert_false (hw_symbolizer_apply (names->symbolizer));

  names->module = HW_NONE;
  g_assert_cmpstr (hw_test_names_describe_offset (names, 0xabc), ==, "[unknown]+0xabc");
}

static guint32
get_line_so_far (HwTestNames *names, guint32 frame)
{
  return hw_test_row (names, LOCATIONS, HwLocation,
                      hw_test_row (names, FRAMES, HwFrame, frame)->location)
      ->line;
}

/* One worker finds lines, in the order in which they were asked for. */
static void
test_no_spare_processor (void)
{
  g_autoptr (HwTestNames) names = open_copy ();
  guint64 offset = hw_test_names_find_mark (names, "hidden", NULL);
  guint32 own = names->module, in_runtime, in_own;

  hw_test_shell ("cp original dotnet");
  hw_symbolizer_set_processors (names->symbolizer, 0);
  in_runtime = hw_symbolizer_get_frame (
      names->symbolizer, hw_test_names_add (names, hw_test_scratch ("dotnet")), offset);
  hw_symbolizer_wait_for_names (names->symbolizer, -1);
  in_own = hw_symbolizer_get_frame (names->symbolizer, own, offset);
  while (get_line_so_far (names, in_own) == 0) {
    hw_symbolizer_apply (names->symbolizer);
    g_usleep (1000);
  }

  g_assert_cmpuint (get_line_so_far (names, in_runtime), ==, 0);
  g_assert_cmpuint (hw_test_names_get_location (names, in_runtime)->line, ==,
                    get_line_so_far (names, in_own));
}

static void
test_changed_afterwards (gconstpointer command)
{
  g_autoptr (HwTestNames) names = open_copy ();

  hw_test_shell ("%s", (const char *) command);
  g_assert_cmpstr (hw_test_names_describe (names, "inlined"), ==, "hidden > middle > innermost");
}

/* A file this large is mapped, not copied. */
static void
test_large_written_over (void)
{
  g_autoptr (HwTestNames) names = open_copy ();

  hw_test_shell ("rm app; cp original app; truncate -s 64M app");
  hw_test_names_add (names, hw_test_scratch ("app"));
  hw_test_shell (": > app; rm app");
  assert_missing (names, "written over");
}

static void
test_shrunk_while_read (void)
{
  g_autoptr (HwImage) image = NULL;

  hw_test_shell ("truncate -s 64M large");
  image = hw_image_open (hw_test_scratch ("large"), -1, NULL);
  hw_test_shell (": > large");
  hw_image_guard_begin ();
  g_assert_cmpuint (((volatile guint8 *) image->data)[image->size / 2], ==, 0);
  g_assert_false (hw_image_guard_end ());
}

static void
test_changed_beforehand (void)
{
  static const char *const cases[][2] = {
    { "rm app", "No such file" },
    { "rm app; mkfifo app", "not a regular file" },
    { "ln -sf /dev/zero app", "not a regular file" },
    { "echo text > app", "not an ELF file" },
    { "touch -d 2001-01-01 app", "not the build that ran" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (HwTestNames) unused = open_copy ();
    g_autoptr (HwTestNames) names = hw_test_names_new ();
    HwModuleFile file = see (hw_test_scratch ("app"));

    hw_test_shell ("%s", cases[i][0]);
    names->module = hw_symbolizer_add_module (names->symbolizer, &file);
    assert_missing (names, cases[i][1]);
  }
}

static void
test_wrong_build_id (void)
{
  g_autoptr (HwTestNames) names = open_copy ();

  names->module = hw_symbolizer_add_module (
      names->symbolizer, &(HwModuleFile){ hw_test_scratch ("app"), "0123abcd", -1 });
  assert_missing (names, "not the build that ran");
}

static void
test_descriptor (void)
{
  g_autoptr (HwTestNames) names = open_copy ();
  HwModuleFile file = see (hw_test_scratch ("app"));

  file.fd = open (file.path, O_RDONLY | O_CLOEXEC);
  file.path = "/no/such/app";
  names->module = hw_symbolizer_add_module (names->symbolizer, &file);
  g_assert_no_errno (close (file.fd));
  g_assert_cmpstr (hw_test_names_describe (names, "hidden"), ==, "hidden");
}

static void
test_two_builds (void)
{
  g_autoptr (HwTestNames) names = open_copy ();
  HwModuleFile first = see (hw_test_scratch ("app"));
  guint32 first_row = names->module;

  hw_test_shell ("objcopy --redefine-sym hidden=secret app; touch -d 2001-01-01 app");
  g_assert_cmpuint (hw_test_names_add (names, first.path), !=, first_row);
  g_assert_cmpstr (hw_test_names_describe (names, "hidden"), ==, "secret");

  names->module = hw_symbolizer_add_module (names->symbolizer, &first);
  g_assert_cmpuint (names->module, ==, first_row);
  g_assert_cmpstr (hw_test_names_describe (names, "hidden"), ==, "hidden");
}

static void
test_changed_source (void)
{
  g_autoptr (HwTestNames) names = NULL;
  const HwSourceFile *file;

  hw_test_shell (
      "cp \"$P/plain.c\" edited.c; gcc -O2 -g -I\"$P\" edited.c \"$P/marks.c\" -o edited; "
      "touch -d tomorrow edited.c");
  names = hw_test_names_open ("edited");
  file = hw_test_row (names, FILES, HwSourceFile, hw_test_names_locate (names, "hidden")->file);
  g_assert_cmpstr (hw_test_text (names, file->digest), ==, HW_DIGEST_CHANGED);
}

static void
test_many_modules (void)
{
  g_autoptr (HwTestNames) names = open_copy ();
  guint64 offset = hw_test_names_find_mark (names, "hidden", NULL);
  struct rlimit before, low;

  g_assert_no_errno (getrlimit (RLIMIT_NOFILE, &before));
  low = (struct rlimit){ 64, before.rlim_max };
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &low));
  for (guint i = 0; i < 2000; i++) {
    g_autofree char *path = g_strdup_printf ("%s-%u", hw_test_scratch ("app"), i);

    g_assert_no_errno (symlink ("app", path));
    hw_symbolizer_get_frame (names->symbolizer, hw_test_names_add (names, path), offset);
  }
  g_assert_cmpstr (hw_test_names_describe (names, "hidden"), ==, "hidden");
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &before));
  for (guint32 row = 1; row <= names->module; row++)
    g_assert_cmpuint (hw_test_row (names, MODULES, HwModule, row)->symbols, ==, HW_SYMBOLS_LINES);
}

/* libdw opens a program's .dwo file itself, so a pipe in its place holds a worker there. */
static void
test_stuck_lines (void)
{
  g_autoptr (HwTestNames) other = open_copy ();
  g_autoptr (HwTestNames) names = NULL;
  guint32 frame;

  hw_test_shell (
      "gcc -O2 -g -gsplit-dwarf -c \"$P/plain.c\" -o slow.o; gcc slow.o \"$P/marks.c\" -o slow; "
      "rm slow.dwo; mkfifo slow.dwo");
  names = hw_test_names_open ("slow");
  hw_symbolizer_get_frame (names->symbolizer, names->module,
                           hw_test_names_find_mark (names, "hidden", NULL));
  g_assert_true (hw_symbolizer_wait_for_names (names->symbolizer, -1));
  g_assert_false (hw_symbolizer_wait (names->symbolizer, 1000));

  frame = hw_symbolizer_get_frame (names->symbolizer,
                                   hw_test_names_add (names, hw_test_scratch ("app")),
                                   hw_test_names_find_mark (other, "exported", NULL));
  while (hw_test_row (names, LOCATIONS, HwLocation,
                      hw_test_row (names, FRAMES, HwFrame, frame)->location)
             ->line == 0)
    g_assert_false (hw_symbolizer_wait (names->symbolizer, 1000));

  g_clear_pointer (&names, hw_test_names_free);
  hw_test_shell (": <> slow.dwo; rm slow.dwo");
}

static void
test_damaged (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (HwTestNames) whole = NULL;
  g_autoptr (GBytes) bytes = NULL;
  guint n_rounds = g_test_thorough () ? 50 * N_DAMAGED_FILES : N_DAMAGED_FILES, n_with_lines = 0;
  guint64 start;

  if (!hw_test_need_program ("g++"))
    return;
  hw_test_shell (
      "g++ -O2 -g \"$P/classes.cc\" -x c \"$P/marks.c\" -Wl,-z,noseparate-code,-z,norelro -o whole");
  whole = hw_test_names_open ("whole");
  start = hw_test_names_find_mark (whole, "local", NULL) - 0x100;
  bytes = hw_test_read (hw_test_scratch ("whole"));

  for (guint round = 0; round < n_rounds; round++) {
    g_autoptr (GBytes) damaged = hw_test_damage (random, bytes);
    g_autoptr (HwTestNames) names = hw_test_names_new ();

    hw_test_write (hw_test_scratch ("damaged"), damaged);
    hw_test_names_add (names, hw_test_scratch ("damaged"));
    for (guint64 offset = start; offset < start + 0x400; offset += 8)
      hw_symbolizer_get_frame (names->symbolizer, names->module, offset);
    g_assert_cmpstr (hw_test_names_describe_offset (names, start), !=, "damaged+…");
    n_with_lines += hw_test_names_get_module (names)->symbols == HW_SYMBOLS_LINES;
  }
  g_assert_cmpuint (n_with_lines, >, n_rounds / 2);
  g_assert_cmpuint (n_with_lines, <, n_rounds);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/modules/frame-life", test_frame_life);
  g_test_add_func ("/modules/no-spare-processor", test_no_spare_processor);
  g_test_add_data_func ("/modules/afterwards/deleted", "rm app", test_changed_afterwards);
  g_test_add_data_func ("/modules/afterwards/written-over", "cat /bin/sh > app",
                        test_changed_afterwards);
  g_test_add_func ("/modules/afterwards/large", test_large_written_over);
  g_test_add_func ("/modules/shrunk-while-read", test_shrunk_while_read);
  g_test_add_func ("/modules/beforehand", test_changed_beforehand);
  g_test_add_func ("/modules/wrong-build-id", test_wrong_build_id);
  g_test_add_func ("/modules/descriptor", test_descriptor);
  g_test_add_func ("/modules/two-builds", test_two_builds);
  g_test_add_func ("/modules/changed-source", test_changed_source);
  g_test_add_func ("/modules/many", test_many_modules);
  g_test_add_func ("/modules/stuck-lines", test_stuck_lines);
  g_test_add_func ("/modules/damaged", test_damaged);
  return g_test_run ();
}
