/* Files as people really save them, compressed files, pipes, progress and cancelling. */

#include "formats/hw-test-formats.h"

#include <unistd.h>

#define TWO_STACKS "main 2000\nmain;größe 1000\n"

/* The same two stacks in each text format. */
static const char *const texts[] = {
  "main;größe 1000\nmain 2000\n",
  "app 5 1.0: 1000 cycles:\n\t1 größe (/app)\n\t2 main (/app)\n\n"
  "app 5 1.1: 2000 cycles:\n\t2 main (/app)\n",
  "events: Ir\nfn=main\n1 2000\ncfn=größe\ncalls=1 1\n1 1000\nfn=größe\n1 1000\n",
  "{\"shared\":{\"frames\":[{\"name\":\"main\"},{\"name\":\"größe\"}]},\n"
  "\"profiles\":[{\"samples\":[[0,1],[0]],\"weights\":[1000,2000]}]}\n",
  "[\n{\"ph\":\"X\",\"name\":\"main\",\"ts\":0,\"dur\":3},\n"
  "{\"ph\":\"X\",\"name\":\"größe\",\"ts\":1,\"dur\":1}]\n",
  "{\"nodes\":[{\"id\":1,\"children\":[2],\"callFrame\":{\"functionName\":\"main\"}},\n"
  "{\"id\":2,\"callFrame\":{\"functionName\":\"größe\"}}],\"samples\":[2,1],\"timeDeltas\":[1,2]}\n",
};

typedef struct {
  const char *name;
  const char *before;
  const char *line_end;
  const char *charset;
  const char *warning;
} Variant;

static const Variant variants[] = {
  { "clean", "", "\n" },
  { "crlf", "", "\r\n" },
  { "cr", "", "\r" },
  { "mark", "\xef\xbb\xbf", "\n" },
  { "blank-lines", "\n \n", "\n\n" },
  { "trailing-blanks", "", " \t \n" },
  { "title", "Profile of the server, run 3\nWarning: 2 events lost\n\n", "\n", NULL,
    "Skipped 2 lines that were not understood. The first is line 1" },
  { "utf-16le", "\xef\xbb\xbf", "\r\n", "UTF-16LE" },
  { "utf-16be", "\xef\xbb\xbf", "\n", "UTF-16BE" },
  { "utf-32", "\xef\xbb\xbf", "\n", "UTF-32LE" },
};

static void
assert_two_stacks (const char *path, const char *warning)
{
  g_autoptr (HwProfile) profile = hw_test_open (path);

  hw_test_assert_stacks (profile, NULL, TWO_STACKS);
  if (warning != NULL || !g_str_equal (profile->info.origin, "callgrind"))
    hw_test_assert_warning (profile, warning);
}

static void
test_variant (gconstpointer data)
{
  const Variant *variant = data;

  for (gsize i = 0; i < G_N_ELEMENTS (texts) * 2; i++) {
    g_autoptr (GString) text = g_string_new (texts[i / 2]);
    g_autofree char *bytes = NULL;
    gsize length;

    /* Every other one lacks its last newline. */
    g_string_truncate (text, text->len - i % 2);
    g_string_replace (text, "\n", variant->line_end, 0);
    g_string_prepend (text, variant->before);
    bytes = g_convert (text->str, -1, variant->charset != NULL ? variant->charset : "UTF-8",
                       "UTF-8", NULL, &length, NULL);
    assert_two_stacks (hw_test_save (bytes, (gssize) length), variant->warning);
  }
}

static void
test_unmarked (void)
{
  static const char *const charsets[] = { "UTF-16LE", "UTF-16BE" };

  for (gsize i = 0; i < G_N_ELEMENTS (texts) * 2; i++) {
    g_autoptr (GError) error = NULL;
    gsize length;
    g_autofree char *bytes =
        g_convert (texts[i / 2], -1, charsets[i % 2], "UTF-8", NULL, &length, NULL);

    g_assert_null (
        hw_formats_load (hw_test_save (bytes, (gssize) length), NULL, NULL, NULL, &error));
    hw_assert_contains (error->message, "UTF-16 without a byte-order mark");
    hw_assert_contains (error->message, charsets[i % 2]);
  }
}

/* Returns the path of what @script prints, given the path of @text as $0. */
static const char *
filter (const char *text, const char *script)
{
  g_autofree char *command = g_strdup_printf ("{ %s; } >\"$1\"", script);
  g_autoptr (HwTestRun) run =
      hw_test_run ("sh", "-c", command, hw_test_save (text, -1), hw_test_scratch ("filtered"));

  g_assert_cmpint (run->status, ==, 0);
  return hw_test_scratch ("filtered");
}

static char *
make_long_text (void)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < 60000; i++)
    g_string_append_printf (text, "main;größe_%u 11111\n", i * 2654435761U);
  return g_string_free (text, FALSE);
}

static void
test_compressed (gconstpointer program)
{
  g_autofree char *plain = g_strdup_printf ("%s <\"$0\"", (const char *) program);
  g_autofree char *joined = g_strdup_printf ("%s; %s", plain, plain);
  g_autofree char *cut = g_strdup_printf ("%s | head -c 200000", plain);
  g_autofree char *damaged = g_strdup_printf ("%s; echo 'not compressed at all'", plain);
  g_autofree char *wide =
      g_strdup_printf ("iconv -f UTF-8 -t UTF-16 \"$0\" | %s", (const char *) program);
  g_autofree char *text = make_long_text ();
  g_autoptr (HwProfile) twice = NULL;
  g_autoptr (HwProfile) part = NULL;
  g_autoptr (HwProfile) converted = NULL;
  g_autoptr (GError) error = NULL;

  if (!hw_test_need_program (program))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    assert_two_stacks (filter (texts[i], plain), NULL);

  twice = hw_test_open (filter (text, joined));
  g_assert_cmpint (hw_test_sum (twice, "samples", "größe"), ==, 2 * 60000 * 11111);
  converted = hw_test_open (filter (text, wide));
  g_assert_cmpint (hw_test_sum (converted, "samples", "größe"), ==, 60000 * 11111);

  part = hw_test_open (filter (text, cut));
  hw_test_assert_warning (part, "cut short");
  g_assert_false (part->info.complete);
  g_assert_cmpint (hw_test_sum (part, "samples", ""), ==, part->n_samples * 11111);

  g_assert_null (hw_formats_load (filter (text, damaged), NULL, NULL, NULL, &error));
  hw_assert_contains (error->message, "damaged near offset");
}

static void
test_standard_input (void)
{
  int ends[2], saved = dup (STDIN_FILENO);

  g_assert_no_errno (pipe (ends));
  g_assert_cmpint (write (ends[1], texts[1], strlen (texts[1])), >, 0);
  close (ends[1]);
  dup2 (ends[0], STDIN_FILENO);
  assert_two_stacks ("-", NULL);
  dup2 (saved, STDIN_FILENO);
}

static void
test_not_a_file (void)
{
  g_autoptr (GError) missing = NULL;
  g_autoptr (GError) folder = NULL;

  g_assert_null (hw_formats_load (hw_test_scratch ("missing"), NULL, NULL, NULL, &missing));
  g_assert_error (missing, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
  g_assert_null (hw_formats_load (hw_test_scratch ("."), NULL, NULL, NULL, &folder));
  hw_assert_contains (folder->message, "It is a folder");
  hw_test_assert_refused ("\177ELF\2\1\1\0\0\0 1\n", 13, "not a profile");
}

static void
cancel_halfway (double fraction, gpointer cancellable)
{
  g_assert_cmpfloat (fraction, >, 0);
  g_assert_cmpfloat (fraction, <, 1);
  if (fraction > 0.5)
    g_cancellable_cancel (cancellable);
}

static void
test_cancel (void)
{
  g_autofree char *text = make_long_text ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_assert_null (
      hw_formats_load (hw_test_save (text, -1), cancel_halfway, cancellable, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (variants); i++) {
    g_autofree char *path = g_strconcat ("/input/", variants[i].name, NULL);

    g_test_add_data_func (path, &variants[i], test_variant);
  }
  g_test_add_data_func ("/input/gzip", "gzip", test_compressed);
  g_test_add_data_func ("/input/zstd", "zstd", test_compressed);
  g_test_add_func ("/input/standard-input", test_standard_input);
  g_test_add_func ("/input/not-a-file", test_not_a_file);
  g_test_add_func ("/input/cancel", test_cancel);
  g_test_add_func ("/input/utf-16-unmarked", test_unmarked);
  return g_test_run ();
}
