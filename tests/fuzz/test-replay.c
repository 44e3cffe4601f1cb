/* Gives each fuzz target its seeds, and the inputs in findings/TARGET that once broke it. If
 * HW_FUZZ_CORPUS names a folder, the seeds are also saved below it. */

#include "fuzz/hw-fuzz.h"

static gboolean
run (const HwFuzzTarget *target, GBytes *input)
{
  return target->run (target->name, g_bytes_get_data (input, NULL), g_bytes_get_size (input));
}

static void
save (const HwFuzzTarget *target, GBytes *seed, guint number)
{
  g_autofree char *folder = g_build_filename (g_getenv ("HW_FUZZ_CORPUS"), target->name, NULL);
  g_autofree char *path = g_strdup_printf ("%s/seed-%u", folder, number);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0777));
  hw_fuzz_write (path, g_bytes_get_data (seed, NULL), g_bytes_get_size (seed));
}

static void
test_seeds (gconstpointer data)
{
  g_autoptr (GPtrArray) seeds = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  const HwFuzzTarget *target = data;

  target->seed (target->name, seeds);
  g_assert_true (seeds->len > 0 || g_test_failed ());
  for (guint i = 0; i < seeds->len; i++) {
    if (g_getenv ("HW_FUZZ_CORPUS") != NULL)
      save (target, seeds->pdata[i], i);
    if (!run (target, seeds->pdata[i]))
      g_test_fail_printf ("Seed %u does not reach the parser", i);
  }
}

typedef struct {
  const HwFuzzTarget *target;
  char path[];
} Finding;

/* The target's own assertions and the sanitizers are the checks. */
static void
test_finding (gconstpointer data)
{
  const Finding *finding = data;
  g_autoptr (GBytes) input = hw_fuzz_read (finding->path);

  run (finding->target, input);
}

static void
add_findings (const HwFuzzTarget *target, GPtrArray *findings)
{
  g_autofree char *folder =
      g_test_build_filename (G_TEST_DIST, "fuzz/findings", target->name, NULL);
  g_autoptr (GDir) files = g_dir_open (folder, 0, NULL);
  const char *name;

  while (files != NULL && (name = g_dir_read_name (files)) != NULL) {
    g_autofree char *test = g_strdup_printf ("/fuzz/findings/%s/%s", target->name, name);
    gsize size = strlen (folder) + strlen (name) + 2;
    Finding *finding = g_malloc (sizeof *finding + size);

    finding->target = target;
    g_snprintf (finding->path, size, "%s/%s", folder, name);
    g_test_add_data_func (test, finding, test_finding);
    g_ptr_array_add (findings, finding);
  }
}

int
main (int argc, char **argv)
{
  g_autoptr (GPtrArray) findings = g_ptr_array_new_with_free_func (g_free);

  g_test_init (&argc, &argv, NULL);
  for (const HwFuzzTarget *target = hw_fuzz_targets; target->name != NULL; target++) {
    g_autofree char *test = g_strconcat ("/fuzz/seeds/", target->name, NULL);

    g_test_add_data_func (test, target, test_seeds);
    add_findings (target, findings);
  }
  return g_test_run ();
}
