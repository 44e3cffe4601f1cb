/* What the reader makes of whole, cut, damaged and hostile sessions. */

#include "engine/base/hw-error.h"
#include "engine/store/hw-chunk.h"
#include "engine/store/hw-schema.h"
#include "engine/store/hw-store.h"
#include "store/hw-test-random.h"
#include "support/hw-test-profile.h"
#include "support/hw-test-run.h"

static HwProfile *
make_random (guint32 seed, int size)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);

  hw_test_grow_randomly (builder, rand, size);
  hw_test_grow_randomly (builder, rand, 1);
  return hw_builder_snapshot (builder);
}

static GOutputStream *
write_to_memory (const HwProfile *profile)
{
  GOutputStream *stream = g_memory_output_stream_new_resizable ();

  g_assert_true (hw_store_write (profile, stream, NULL, NULL, NULL, NULL, NULL));
  return stream;
}

static guint8 *
get_data (GOutputStream *stream)
{
  return g_memory_output_stream_get_data (G_MEMORY_OUTPUT_STREAM (stream));
}

static gsize
get_size (GOutputStream *stream)
{
  return g_memory_output_stream_get_data_size (G_MEMORY_OUTPUT_STREAM (stream));
}

static HwProfile *
load_bytes (gconstpointer data, gsize size, GError **error)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (data, (gssize) size, NULL);
  HwProfile *profile = hw_store_load (stream, 0, NULL, NULL, NULL, error);

  if (profile != NULL)
    hw_test_assert_sound (profile);
  return profile;
}

static HwProfile *
load (GOutputStream *stream, GError **error)
{
  return load_bytes (get_data (stream), get_size (stream), error);
}

static void
assert_warns (const HwProfile *profile, const char *part)
{
  g_autofree char *warnings = hw_test_dup_warnings (profile);

  g_assert_false (profile->info.complete);
  hw_assert_contains (warnings, part);
}

static void
test_round_trip (void)
{
  for (guint32 seed = 0; seed <= 40; seed++) {
    /* The last one needs several chunks for each table. */
    g_autoptr (HwProfile) profile = make_random (seed, seed < 40 ? (int) seed + 1 : 70000);
    g_autoptr (GOutputStream) stream = write_to_memory (profile);
    g_autoptr (HwProfile) loaded = load (stream, NULL);

    hw_test_assert_same_profile (loaded, profile);
    g_assert_cmpuint (loaded->info.format_version, ==, 1);
  }
}

/* Such data compresses beyond the reader's limits, unless the writer pads it. */
static void
test_monotonous (void)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autofree char *name = g_strnfill (3000000, 'x');
  g_autoptr (GOutputStream) stream = NULL;
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (HwProfile) loaded = NULL;

  hw_test_grow_randomly (builder, rand, 1);
  hw_builder_intern_string (builder, name, -1);
  for (int i = 0; i < 200000; i++)
    hw_builder_add_sample (builder, 0, 0, 0, 0, &(gint64){ 1 });
  profile = hw_builder_snapshot (builder);
  stream = write_to_memory (profile);
  loaded = load (stream, NULL);
  hw_test_assert_same_profile (loaded, profile);
}

static void
test_every_prefix (void)
{
  g_autoptr (HwProfile) profile = make_random (7, 4);
  g_autoptr (GOutputStream) stream = write_to_memory (profile);
  guint32 n_samples = 0;

  for (gsize size = 1; size < get_size (stream); size++) {
    g_autoptr (HwProfile) part = load_bytes (get_data (stream), size, NULL);

    g_assert_nonnull (part);
    assert_warns (part, "incomplete");
    g_assert_cmpuint (part->n_samples, >=, n_samples);
    n_samples = part->n_samples;
  }
  g_assert_cmpuint (n_samples, ==, profile->n_samples);
}

static void
test_bit_flips (void)
{
  g_autoptr (HwProfile) profile = make_random (8, 2);
  g_autoptr (GOutputStream) stream = write_to_memory (profile);
  guint8 *data = get_data (stream);
  gsize start = HW_FILE_HEADER_SIZE;

  while (start < get_size (stream)) {
    gsize end = start + 16 + data[start + 4] + 256 * (gsize) data[start + 5];
    g_autofree char *place = g_strdup_printf ("damaged at offset %zu.", start);

    for (; start < end; start++) {
      g_autoptr (HwProfile) part = NULL;

      data[start] ^= 1 << start % 8;
      part = load (stream, NULL);
      data[start] ^= 1 << start % 8;

      assert_warns (part, place);
      if (end == get_size (stream))
        g_assert_cmpuint (part->n_samples, ==, profile->n_samples);
    }
  }
}

static void
test_header (void)
{
  static const struct {
    gsize offset;
    guint8 value;
    HwError code;
    const char *message;
  } cases[] = {
    { 1, 'X', HW_ERROR_UNKNOWN_FORMAT, "not a Hotwick session" },
    { 8, '\n', HW_ERROR_DAMAGED, "as binary data" },
    { 12, 2, HW_ERROR_TOO_NEW, "version 2, and this release reads up to version 1" },
  };
  g_autoptr (HwProfile) profile = hw_test_profile_new ("main 1");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GOutputStream) stream = write_to_memory (profile);
    g_autoptr (GError) error = NULL;

    get_data (stream)[cases[i].offset] = cases[i].value;
    g_assert_null (load (stream, &error));
    g_assert_error (error, HW_ERROR, (int) cases[i].code);
    hw_assert_contains (error->message, cases[i].message);
  }
}

static void
append_chunk (GOutputStream *stream, const char *type, gconstpointer data, gsize size)
{
  g_autoptr (HwChunkWriter) writer = hw_chunk_writer_new (stream);
  g_autoptr (GByteArray) content = g_byte_array_append (g_byte_array_new (), data, size);

  g_assert_true (hw_chunk_writer_put (writer, type, content, 0, NULL, NULL));
}

/* Returns "main;leaf 5" with one more chunk, whose checksum is right. */
static HwProfile *
load_with_chunk (const char *type, gconstpointer data, gsize size)
{
  g_autoptr (HwProfile) profile = hw_test_profile_new ("main;leaf 5");
  g_autoptr (GOutputStream) stream = write_to_memory (profile);

  append_chunk (stream, type, data, size);
  append_chunk (stream, HW_CHUNK_END, "", 0);
  return load (stream, NULL);
}

#define CHUNK(type, ...) type, (const guint8[]){ __VA_ARGS__ }, sizeof ((guint8[]){ __VA_ARGS__ })
#define ROW(number) 1, number, 1
#define COLUMN(number, value) number, 0, 1, 2 * (value)
#define HUGE_COLUMN(number) number, 0, 10, 0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1

static void
test_hostile_chunks (void)
{
  const struct {
    const char *type;
    const guint8 *data;
    gsize size;
  } cases[] = {
    { CHUNK ("STKS", ROW (0), COLUMN (0, 1)) },          /* an edit that makes a cycle */
    { CHUNK ("STKS", ROW (2), COLUMN (0, 2)) },          /* its own parent */
    { CHUNK ("STKS", ROW (3)) },                         /* a gap */
    { CHUNK ("STKS", ROW (2), COLUMN (1, 2)) },          /* no such frame */
    { CHUNK ("STKS", ROW (2), 1, 0, 1, 1) },             /* no frame at all */
    { CHUNK ("STKS", ROW (2), 1, 7, 1, 0) },             /* no such coding */
    { CHUNK ("STKS", 0xff, 0xff, 3, 2, 0xff, 0xff, 3) }, /* many rows from few bytes */
    { CHUNK ("LOCS", ROW (1), COLUMN (3, 1)) },          /* inlined into itself */
    { CHUNK ("FUNS", ROW (0), COLUMN (0, 60)) },         /* no such string */
    { CHUNK ("FUNS", ROW (0), 5, 0, 1, 1) },             /* a kind below zero */
    { CHUNK ("METS", 32, 1, 32) },                       /* too many metrics */
    { CHUNK ("METS", ROW (0), COLUMN (2, 19)) },         /* too many decimals */
    { CHUNK ("SMPS", ROW (1), COLUMN (1, 1)) },          /* no such thread */
    { CHUNK ("SMPS", ROW (1), HUGE_COLUMN (0)) },        /* a time that cannot be subtracted */
    { CHUNK ("SMPS", ROW (1), HUGE_COLUMN (16)) },       /* a sum that overflows */
    { CHUNK ("STRS", 1, 'a', 0) },                       /* out of order */
    { CHUNK ("STRS", 5, 'a') },                          /* no end */
    { CHUNK ("INFO", 1, 2, '/', 0, 12, 1, 1) },          /* a sound fact, then a bad one */
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (HwProfile) profile = load_with_chunk (cases[i].type, cases[i].data, cases[i].size);

    g_test_message ("Case %zu", i);
    assert_warns (profile, "is damaged at offset");
    g_assert_cmpint (hw_test_sum (profile, "cpu", "^main;leaf$"), ==, 5);
    g_assert_null (profile->info.folder);
  }
}

/* Changes bytes behind the checksum, as only an attacker would. */
static void
test_random_content (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);
  int n_accepted = 0;

  for (int round = 0; round < 2000; round++) {
    guint8 data[] = { ROW (1), COLUMN (0, 0), COLUMN (1, 0), COLUMN (2, 0), COLUMN (3, 0) };
    g_autoptr (HwProfile) profile = NULL;

    for (int i = 0; i < 2; i++)
      data[g_rand_int (rand) % sizeof data] = g_rand_int (rand) % 6;
    profile = load_with_chunk (hw_schema_get (round % HW_N_SCHEMAS)->chunk_type, data, sizeof data);
    n_accepted += profile->info.complete;
  }
  g_assert_cmpint (n_accepted, >, 50);
  g_assert_cmpint (n_accepted, <, 1950);
}

static void
test_other_releases (void)
{
  g_autoptr (HwProfile) new_chunk = load_with_chunk (CHUNK ("NEW!", 1, 2, 3));
  g_autoptr (HwProfile) new_fact = load_with_chunk (CHUNK ("INFO", 99, 1, 1));
  g_autoptr (HwProfile) other_columns =
      load_with_chunk (CHUNK ("FUNS", ROW (2), COLUMN (4, 42), COLUMN (40, 1)));

  g_assert_true (new_chunk->info.complete);
  g_assert_true (new_fact->info.complete);
  g_assert_true (other_columns->info.complete);
  g_assert_cmpuint (other_columns->functions[2].line, ==, 42);
  g_assert_cmpuint (other_columns->functions[2].module, ==, HW_NONE);
  g_assert_cmpuint (other_columns->functions[2].name, ==, 0);
}

static HwProfile *
load_whole (const char *type, gconstpointer data, gsize size)
{
  HwProfile *profile = load_with_chunk (type, data, size);

  g_assert_nonnull (profile);
  g_assert_true (profile->info.complete);
  g_assert_cmpint (profile->samples.weights[0][0], ==, 5);
  return profile;
}

static void
test_unknown_values (void)
{
  const guint8 later = 63;
  const guint8 first_unknown[] = { ROW (0), COLUMN (5, HW_N_CODE_KINDS) };
  g_autoptr (HwProfile) function = load_whole ("FUNS", first_unknown, sizeof first_unknown);
  g_autoptr (HwProfile) module =
      load_whole (CHUNK ("MODS", ROW (0), COLUMN (3, later), COLUMN (4, later)));
  g_autoptr (HwProfile) metric = load_whole (CHUNK ("METS", ROW (1), COLUMN (1, later)));
  g_autoptr (HwProfile) reading = load_whole (CHUNK ("RDGS", ROW (0), COLUMN (2, later)));
  g_autoptr (HwProfile) message = load_whole (CHUNK ("MSGS", ROW (0), COLUMN (1, later)));
  g_autoptr (HwProfile) ending = load_whole (CHUNK ("INFO", 12, 1, 2 * later, 13, 1, 2 * 7));

  g_assert_cmpuint (function->functions[0].kind, ==, HW_CODE_UNKNOWN);
  g_assert_cmpuint (module->modules[0].kind, ==, HW_CODE_UNKNOWN);
  g_assert_cmpuint (module->modules[0].symbols, ==, HW_SYMBOLS_UNKNOWN);
  g_assert_cmpuint (metric->metrics[1].unit, ==, HW_UNIT_COUNT);
  g_assert_cmpuint (reading->readings[0].counter, ==, HW_COUNTER_UNKNOWN);
  g_assert_cmpuint (message->messages[0].level, ==, HW_MESSAGE_WARNING);
  g_assert_cmpint (ending->info.end, ==, HW_END_UNKNOWN);
  g_assert_cmpint (ending->info.exit_status, ==, 7);
}

static void
test_readings_are_ordered (void)
{
  g_autoptr (HwProfile) profile = load_with_chunk (CHUNK ("RDGS", 2, 0, 2, 0, 0, 2, 2 * 9, 2 * 4));

  g_assert_cmpint (profile->readings[0].time, ==, 4);
  g_assert_cmpint (profile->readings[1].time, ==, 9);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/store/round-trip", test_round_trip);
  g_test_add_func ("/store/monotonous", test_monotonous);
  g_test_add_func ("/store/every-prefix", test_every_prefix);
  g_test_add_func ("/store/bit-flips", test_bit_flips);
  g_test_add_func ("/store/header", test_header);
  g_test_add_func ("/store/hostile-chunks", test_hostile_chunks);
  g_test_add_func ("/store/unknown-values", test_unknown_values);
  g_test_add_func ("/store/random-content", test_random_content);
  g_test_add_func ("/store/other-releases", test_other_releases);
  g_test_add_func ("/store/readings-are-ordered", test_readings_are_ordered);
  return g_test_run ();
}
