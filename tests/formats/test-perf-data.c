/* perf.data files that are written here. test-producers.c has those that perf records. */

#include "formats/hw-test-formats.h"
#include "formats/hw-test-perf.h"

#include <glib/gstdio.h>
#include <linux/perf_event.h>
#include <unistd.h>
#include <zstd.h>

/* No process has it, so no perf map does. */
#define NO_PID 900000000
#define DATA_OFFSET 40
#define DATA_SIZE 48

static HwProfile *
open_bytes (GBytes *file)
{
  return hw_test_open (
      hw_test_save (g_bytes_get_data (file, NULL), (gssize) g_bytes_get_size (file)));
}

static void
test_form (gconstpointer form)
{
  g_autoptr (GBytes) file = hw_test_perf_new (GPOINTER_TO_INT (form), NO_PID);
  g_autoptr (HwProfile) profile = open_bytes (file);

  g_assert_cmpstr (profile->strings[profile->metrics[0].name], ==, "cycles:P");
  hw_test_assert_stacks (profile, NULL,
                         "[unknown]+0x700004;[kernel];[snd_pcm] 300\n"
                         "[unknown];app+0x20;app+0x10 1\n"
                         "app+0x301000;app+0x30;app+0x10 20\n");
  hw_test_assert_stacks (profile, "page-faults", "[truncated];app+0x40 7\n");
  hw_test_assert_stacks (profile, "leader", "app+0x50 10\napp+0x60 15\n");
  hw_test_assert_stacks (profile, "member", "app+0x50 40\n");
  g_assert_cmpint (hw_test_sum (profile, "samples", ""), ==, 7);
  hw_test_assert_threads (profile, "900000000/900000000 /\n900000001/900000001 child/child\n");
  hw_test_assert_warning (profile, "is not here: " HW_TEST_PERF_APP_PATH);
  hw_test_assert_warning (profile, "shown as [kernel]");
  g_assert_cmpint (profile->info.duration, ==, 6000);
  g_assert_cmpint (profile->threads[1].start, ==, 5000);
  g_assert_cmpint (profile->info.lost_samples, ==, 9);
  g_assert_true (profile->info.complete);
}

/* The id is that of a running process, which has nothing to do with the file. */
static void
test_same_pid (void)
{
  g_autoptr (GBytes) file = hw_test_perf_new (0, getpid ());
  g_autofree char *map = g_strdup_printf ("/tmp/perf-%d.map", getpid ());
  g_autoptr (HwProfile) profile = NULL;

  g_assert_true (
      g_file_set_contents (map, G_STRINGIFY (HW_TEST_PERF_JIT) " 10 compiled\n", -1, NULL));
  profile = open_bytes (file);
  g_unlink (map);
  g_assert_cmpint (hw_test_sum (profile, "cycles:P", "^compiled;"), ==, 300);
  g_assert_cmpstr (profile->strings[profile->threads[0].name], ==, "");
  g_assert_cmpstr (profile->strings[profile->processes[0].name], ==, "");
}

static void
test_cached_kernel (void)
{
  static const char *const cases[][2] = {
    { "ffffffff81000000 T _text\nffffffff81000100 T caller\nffffffff81000200 T next\n"
      "ffffffffc0000000 t play\t[snd_pcm]\n",
      ";caller;play$" },
    /* Of another boot. */
    { "ffffffff85000000 T _text\nffffffff85000100 T caller\nffffffff85000200 T next\n"
      "ffffffffc0000000 t other\t[ext4]\nffffffffc4000000 t other\t[ext4]\n",
      ";caller;\\[snd_pcm\\]$" },
  };
  g_autoptr (GBytes) file = hw_test_perf_new (0, NO_PID);
  g_autofree char *folder =
      g_strdup_printf ("%s/.debug/.build-id/02/%.38s", g_get_home_dir (), HW_TEST_PERF_KERNEL_ID);
  g_autofree char *path = g_build_filename (folder, "kallsyms", NULL);

  g_mkdir_with_parents (folder, 0700);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (HwProfile) profile = NULL;

    g_assert_true (g_file_set_contents (path, cases[i][0], -1, NULL));
    profile = open_bytes (file);
    g_assert_cmpint (hw_test_sum (profile, "cycles:P", cases[i][1]), ==, 300);
  }
  g_unlink (path);
}

static void
test_damage (void)
{
  gsize size;
  g_autofree char *file = g_bytes_unref_to_data (hw_test_perf_new (0, NO_PID), &size);
  g_autoptr (HwProfile) cut = NULL;
  g_autoptr (HwProfile) killed = NULL;
  g_autofree char *place = NULL;
  guint64 start, length;

  memcpy (&start, file + DATA_OFFSET, sizeof start);
  memcpy (&length, file + DATA_SIZE, sizeof length);
  cut = hw_test_open (hw_test_save (file, (gssize) (start + length - 1)));
  hw_test_assert_warning (cut, "cut short at offset");
  hw_test_assert_warning (cut, "lacks the part that says which kernel");
  g_assert_false (cut->info.complete);
  g_assert_cmpint (hw_test_sum (cut, "samples", ""), ==, 6);

  memset (file + DATA_SIZE, 0, sizeof length);
  killed = hw_test_open (hw_test_save (file, (gssize) (start + length)));
  hw_test_assert_warning (killed, "cut short at offset");
  g_assert_cmpint (hw_test_sum (killed, "samples", ""), ==, 7);

  /* The size of the first record. */
  place = g_strdup_printf ("damaged at offset %" G_GUINT64_FORMAT ".", start);
  for (file[start + 6] = 0; file[start + 6] <= 16; file[start + 6] += 16)
    hw_test_assert_refused (file, (gssize) size, place);

  hw_test_assert_refused ("PERFILE2 and nothing more", -1, "damaged at offset 0.");
  hw_test_assert_refused ("2ELIFREP and nothing more", -1, "big-endian");
}

/* Each packed record holds 4 MiB of records of an unknown type, in a few bytes. */
static void
test_unpacking_limit (void)
{
  g_autoptr (GString) file = g_string_new_len ("PERFILE2\x10\0\0\0\0\0\0\0", 16);
  gsize size = (gsize) 128 * 0x8080;
  g_autofree char *records = memset (g_malloc (size), 0x80, size);
  char packed[1024];
  gsize length = ZSTD_compress (packed, sizeof packed, records, size, 1);
  struct perf_event_header header = { 81, 0, sizeof header + length };

  for (int i = 0; i < 64; i++)
    g_string_append_len (g_string_append_len (file, (const char *) &header, sizeof header), packed,
                         (gssize) length);
  hw_test_assert_refused (file->str, (gssize) file->len, "limit of 8192 times");
}

int
main (int argc, char **argv)
{
  g_setenv ("HOME", hw_test_scratch ("home"), TRUE);
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/perf-data/file", NULL, test_form);
  g_test_add_data_func ("/perf-data/pipe", GINT_TO_POINTER (HW_TEST_PERF_PIPE), test_form);
  g_test_add_data_func ("/perf-data/packed", GINT_TO_POINTER (HW_TEST_PERF_PACKED), test_form);
  g_test_add_func ("/perf-data/same-pid", test_same_pid);
  g_test_add_func ("/perf-data/cached-kernel", test_cached_kernel);
  g_test_add_func ("/perf-data/damage", test_damage);
  g_test_add_func ("/perf-data/unpacking-limit", test_unpacking_limit);
  return g_test_run ();
}
