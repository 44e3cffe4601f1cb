/* Sessions on the disk: appending, committing, saving, and what a failure leaves behind. */

#include "engine/store/hw-store.h"
#include "engine/store/hw-writer.h"
#include "store/hw-test-random.h"
#include "support/hw-test-profile.h"
#include "support/hw-test-run.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/resource.h>

#define EARLIER_SESSION "\x89HOTWICK\r\n\x1a\n"

typedef struct {
  HwBuilder *builder;
  GRand *rand;
  HwProfile *snapshot;
  char *folder;
  char *path; /* starts out holding EARLIER_SESSION */
} Fixture;

static void
set_up (Fixture *self, gconstpointer data)
{
  self->builder = hw_builder_new ();
  self->rand = g_rand_new_with_seed (11);
  self->folder = g_mkdtemp (g_strdup (hw_test_scratch ("XXXXXX")));
  self->path = g_build_filename (self->folder, "a.hotwick", NULL);
  g_assert_true (g_file_set_contents (self->path, EARLIER_SESSION, -1, NULL));
}

static void
tear_down (Fixture *self, gconstpointer data)
{
  hw_builder_free (self->builder);
  g_rand_free (self->rand);
  g_clear_pointer (&self->snapshot, hw_profile_unref);
  g_free (self->folder);
  g_free (self->path);
}

static HwProfile *
take_snapshot (Fixture *self)
{
  g_clear_pointer (&self->snapshot, hw_profile_unref);
  return self->snapshot = hw_builder_snapshot (self->builder);
}

static HwProfile *
grow (Fixture *self, int size)
{
  hw_test_grow_randomly (self->builder, self->rand, size);
  return take_snapshot (self);
}

static HwProfile *
load (Fixture *self)
{
  g_autoptr (GFile) file = g_file_new_for_path (self->path);
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, NULL);
  HwProfile *profile = hw_store_load (G_INPUT_STREAM (stream), 0, NULL, NULL, NULL, NULL);

  g_assert_nonnull (profile);
  return profile;
}

static GStatBuf
examine (Fixture *self)
{
  GStatBuf file;

  g_assert_no_errno (g_stat (self->path, &file));
  return file;
}

static void
assert_holds_snapshot (Fixture *self)
{
  g_autoptr (HwProfile) profile = load (self);

  hw_test_assert_same_profile (profile, self->snapshot);
}

static void
assert_partial (Fixture *self, guint32 n_samples)
{
  g_autoptr (HwProfile) profile = load (self);

  g_assert_false (profile->info.complete);
  g_assert_cmpuint (profile->n_samples, ==, n_samples);
}

static void
assert_untouched (Fixture *self)
{
  g_autoptr (GDir) folder = g_dir_open (self->folder, 0, NULL);

  g_assert_cmpint (examine (self).st_size, ==, strlen (EARLIER_SESSION));
  g_assert_cmpstr (g_dir_read_name (folder), ==, "a.hotwick");
  g_assert_null (g_dir_read_name (folder));
}

static HwWriter *
start (const char *path)
{
  HwWriter *writer = hw_writer_new (path, NULL);

  g_assert_true (hw_writer_commit (writer, NULL));
  return writer;
}

/* 0 lifts the limit. */
static void
limit_file_size (rlim_t size)
{
  struct rlimit limit;

  g_assert_no_errno (getrlimit (RLIMIT_FSIZE, &limit));
  limit.rlim_cur = size > 0 ? size : limit.rlim_max;
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &limit));
}

static void
test_appends (Fixture *self, gconstpointer data)
{
  g_autoptr (HwWriter) writer = start (self->path);

  assert_partial (self, 0);
  for (int i = 0; i < 60; i++) {
    g_assert_true (hw_writer_append (writer, grow (self, 1 + i % 7 * 10), NULL));
    assert_partial (self, self->snapshot->n_samples);
  }
  g_assert_true (hw_writer_close (writer, NULL));
  assert_holds_snapshot (self);
  g_assert_cmpint (examine (self).st_mode & ACCESSPERMS, ==, 0600);
}

static void
test_only_changes_are_written (Fixture *self, gconstpointer data)
{
  g_autoptr (HwWriter) writer = start (self->path);
  goffset size;

  g_assert_true (hw_writer_append (writer, grow (self, 5000), NULL));
  size = examine (self).st_size;
  g_assert_true (hw_writer_append (writer, take_snapshot (self), NULL));
  g_assert_cmpint (examine (self).st_size, ==, size);

  ((HwFrame *) hw_builder_edit (self->builder, HW_TABLE_FRAMES, 4000))->location = 0;
  g_assert_true (hw_writer_append (writer, take_snapshot (self), NULL));
  g_assert_cmpint (examine (self).st_size, <, size + 64);
  g_assert_true (hw_writer_close (writer, NULL));
  assert_holds_snapshot (self);
}

/* A minute at 1 kHz, with a timer's jitter, 2,000 functions and an append every half second. */
static void
test_size (Fixture *self, gconstpointer data)
{
  g_autoptr (HwWriter) writer = start (self->path);
  HwInfo *info = hw_builder_get_info (self->builder);

  hw_builder_add (self->builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 0 });
  hw_builder_add (self->builder, HW_TABLE_THREADS, &(HwThread){ 0 });
  hw_builder_intern_metric (self->builder, "cpu", HW_UNIT_NANOSECONDS);
  hw_builder_intern_metric (self->builder, "samples", HW_UNIT_COUNT);

  for (int i = 1; i <= 60000; i++) {
    g_autofree char *path =
        g_strdup_printf ("main;run;stage_%u;project::module::function_%u(int, char const*)",
                         g_rand_int (self->rand) % 5, g_rand_int (self->rand) % 2000);
    gint64 weights[] = { g_rand_int_range (self->rand, 900000, 1100000), 1 };

    info->duration += g_rand_int_range (self->rand, 900000, 1100000);
    hw_builder_add_sample (self->builder, info->duration, 0,
                           hw_test_intern_path (self->builder, path), 0, weights);
    if (i % 500 == 0)
      g_assert_true (hw_writer_append (writer, take_snapshot (self), NULL));
  }
  g_test_message ("%.1f bytes a sample", (double) examine (self).st_size / 60000);
  g_assert_cmpint (examine (self).st_size, <=, 16 * 60000);
}

static void
test_uncommitted (Fixture *self, gconstpointer data)
{
  HwWriter *writer = hw_writer_new (self->path, NULL);

  g_assert_true (hw_writer_append (writer, grow (self, 3), NULL));
  g_assert_true (hw_writer_close (writer, NULL));
  hw_writer_free (writer);
  assert_untouched (self);
}

static void
assert_refused (const char *path, const char *advice)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (hw_writer_new (path, &error));
  hw_assert_contains (error->message, path);
  hw_assert_contains (error->message, advice);
}

static void
test_refusals (Fixture *self, gconstpointer data)
{
  assert_refused (self->folder, "Give the name of a file");
  assert_refused (hw_test_scratch ("missing/a.hotwick"), "Create its folder");
  assert_refused ("", "Cannot write");
  g_assert_no_errno (g_chmod (self->path, 0444));
  assert_refused (self->path, "Change the permissions");
  assert_untouched (self);
}

static void
test_link (Fixture *self, gconstpointer data)
{
  g_autofree char *link = g_build_filename (self->folder, "link", NULL);

  g_assert_no_errno (symlink ("a.hotwick", link));
  for (int i = 0; i < 2; i++) {
    g_assert_true (hw_store_save (grow (self, 2), link, NULL, NULL, NULL, NULL, NULL));
    g_assert_true (g_file_test (link, G_FILE_TEST_IS_SYMLINK));
    assert_holds_snapshot (self);
    g_assert_no_errno (g_unlink (self->path));
  }
}

static void
test_full_device (Fixture *self, gconstpointer data)
{
  g_autoptr (HwWriter) writer = start ("/dev/full");
  g_autoptr (GError) error = NULL;

  g_assert_false (hw_writer_append (writer, grow (self, 2), &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
  hw_assert_contains (error->message, "Free some space");
  g_assert_false (hw_writer_close (writer, NULL));
}

/* SIGPIPE would end this test. */
static void
test_closed_pipe (Fixture *self, gconstpointer data)
{
  g_autoptr (HwWriter) writer = NULL;
  g_autoptr (GError) error = NULL;
  char head[8];
  int reader;

  g_assert_no_errno (g_unlink (self->path));
  g_assert_no_errno (mkfifo (self->path, 0600));
  reader = open (self->path, O_RDONLY | O_NONBLOCK);
  writer = start (self->path);
  g_assert_true (hw_writer_append (writer, grow (self, 1), NULL));
  g_assert_cmpint (read (reader, head, sizeof head), ==, sizeof head);
  g_assert_true (hw_store_sniff ((const guint8 *) head, sizeof head));

  close (reader);
  g_assert_false (hw_writer_append (writer, grow (self, 1), &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE);
}

static void
test_full_then_retried (Fixture *self, gconstpointer data)
{
  g_autoptr (HwWriter) writer = start (self->path);
  g_autoptr (GError) error = NULL;

  g_assert_true (hw_writer_append (writer, grow (self, 10), NULL));
  limit_file_size (examine (self).st_size + 2000);
  hw_writer_append (writer, grow (self, 500), &error);
  limit_file_size (0);

  g_assert_nonnull (error);
  hw_assert_contains (error->message, "ulimit -f");
  assert_partial (self, 10);

  g_assert_true (hw_writer_append (writer, grow (self, 10), NULL));
  g_assert_true (hw_writer_close (writer, NULL));
  assert_holds_snapshot (self);
}

static void
note_progress (double fraction, gpointer data)
{
  g_assert_cmpfloat (fraction, >=, *(double *) data);
  *(double *) data = fraction;
}

static void
test_save (Fixture *self, gconstpointer data)
{
  double fraction = 0;

  g_assert_no_errno (g_chmod (self->path, 0640));
  g_assert_true (hw_store_save (grow (self, 9), self->path, "{\"zoom\":1}", note_progress,
                                &fraction, NULL, NULL));
  g_assert_cmpfloat (fraction, ==, 1);
  g_assert_cmpint (examine (self).st_mode & ACCESSPERMS, ==, 0640);

  g_free (self->snapshot->info.view_state);
  self->snapshot->info.view_state = g_strdup ("{\"zoom\":1}");
  assert_holds_snapshot (self);
}

static void
cancel (double fraction, gpointer data)
{
  g_cancellable_cancel (data);
}

static void
test_failed_save (Fixture *self, gconstpointer data)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  gboolean saved;

  limit_file_size (1000);
  saved = hw_store_save (grow (self, 500), self->path, NULL, NULL, NULL, NULL, NULL);
  limit_file_size (0);
  g_assert_false (saved);
  assert_untouched (self);

  g_assert_false (
      hw_store_save (self->snapshot, self->path, NULL, cancel, cancellable, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  assert_untouched (self);
}

#define ADD_TEST(name, function)                                                                   \
  g_test_add ("/writer/" name, Fixture, NULL, set_up, function, tear_down)

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ADD_TEST ("appends", test_appends);
  ADD_TEST ("only-changes-are-written", test_only_changes_are_written);
  ADD_TEST ("size", test_size);
  ADD_TEST ("uncommitted", test_uncommitted);
  ADD_TEST ("refusals", test_refusals);
  ADD_TEST ("link", test_link);
  ADD_TEST ("full-device", test_full_device);
  ADD_TEST ("closed-pipe", test_closed_pipe);
  ADD_TEST ("full-then-retried", test_full_then_retried);
  ADD_TEST ("save", test_save);
  ADD_TEST ("failed-save", test_failed_save);
  return g_test_run ();
}
