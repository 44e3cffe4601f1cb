/* The targets for profiles: the session's chunks and saved view, each importer, and the
 * decompression and sniffing in front of them. */

#include "engine/formats/hw-foreign.h"
#include "engine/query/hw-call-tree.h"
#include "engine/store/hw-chunk.h"
#include "engine/store/hw-store.h"
#include "formats/hw-test-cases.h"
#include "formats/hw-test-formats.h"
#include "formats/hw-test-nettrace.h"
#include "formats/hw-test-perf.h"
#include "fuzz/hw-fuzz-profile.h"
#include "support/hw-test-exact.h"

#include <zstd.h>

/* A session is a choice for hw_fuzz_use_profile(), and then chunks that each start with this. They
 * are compressed and given checksums on the way in, so that every change reaches a decoder. */
typedef struct {
  char type[HW_CHUNK_TYPE_SIZE];
  guint16 size;
} BareChunk;

static GBytes *
close_stream (GOutputStream *stream)
{
  g_output_stream_close (stream, NULL, NULL);
  return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (stream));
}

static GBytes *
wrap_chunks (const guint8 *data, const guint8 *end)
{
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();
  g_autoptr (HwChunkWriter) writer = hw_chunk_writer_new (stream);
  BareChunk head;

  hw_chunk_write_file_header (stream, NULL);
  while (end - data >= (gssize) sizeof head) {
    GByteArray content;

    memcpy (&head, data, sizeof head);
    data += sizeof head;
    content = (GByteArray){ (guint8 *) data, MIN (head.size, end - data) };
    hw_chunk_writer_put (writer, head.type, &content, content.len, NULL, NULL);
    data += content.len;
  }
  return close_stream (stream);
}

gboolean
hw_fuzz_run_session (const char *name, const guint8 *data, gsize size)
{
  g_autoptr (GBytes) file = NULL;
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (HwProfile) profile = NULL;
  guint32 choice;

  if (size < sizeof choice)
    return FALSE;

  memcpy (&choice, data, sizeof choice);
  file = wrap_chunks (data + sizeof choice, data + size);
  stream = g_memory_input_stream_new_from_bytes (file);
  profile = hw_store_load (stream, 0, NULL, NULL, NULL, NULL);
  hw_fuzz_use_profile (profile, choice);
  return profile->n_samples > 0;
}

static GBytes *
unwrap_chunks (GBytes *file, guint32 choice)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_bytes (file);
  g_autoptr (HwChunkReader) reader = hw_chunk_reader_new (stream);
  GByteArray *bare = g_byte_array_append (g_byte_array_new (), (guint8 *) &choice, sizeof choice);
  HwChunk chunk;

  g_input_stream_skip (stream, HW_FILE_HEADER_SIZE, NULL, NULL);
  while (hw_chunk_reader_next (reader, &chunk, NULL, NULL) == HW_CHUNK_READ) {
    BareChunk head = { .size = chunk.content.end - chunk.content.next };

    memcpy (head.type, chunk.type, sizeof head.type);
    g_byte_array_append (bare, (guint8 *) &head, sizeof head);
    g_byte_array_append (bare, chunk.content.next, head.size);
  }
  return g_byte_array_free_to_bytes (bare);
}

/* Its numbers are as large as a session allows, under the names that analyses look for. */
static HwBuilder *
build_extremes (HwString type)
{
  static const char *const names[] = { "wall",        "cpu",    "samples", "calls",    "bytes",
                                       "allocations", "leaked", "peak",    "temporary" };
  const gint64 large = G_GINT64_CONSTANT (1) << 60;
  HwBuilder *builder = hw_builder_new ();
  HwInfo *info = hw_builder_get_info (builder);

  info->suppressions = g_strsplit ("^b$", " ", -1);
  info->duration = info->interval = info->lost_samples = info->truncated_samples = large;
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    hw_builder_intern_metric (builder, names[i], i < 2 ? HW_UNIT_NANOSECONDS : HW_UNIT_COUNT);
  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 1 });
  hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ -large, large });
  hw_builder_add (builder, HW_TABLE_LOCKS, &(HwLockInfo){ G_MAXUINT64, 0, HW_LOCK_MUTEX });
  for (gint64 i = -1; i <= 1; i++) {
    guint32 stack = hw_test_intern_path (builder, i == 0 ? "a;b;a;b" : "a;b");
    gint64 weight = i < 0 ? 5 * large : large - i;

    hw_builder_add_sample (
        builder, i * large, 0, stack, type,
        (gint64[]){ weight, weight, weight, weight, weight, -i * weight, weight, weight, weight });
    hw_builder_set_size (builder, i < 0 ? G_MAXUINT32 : 60 + 7 * i);
    hw_builder_set_wait (builder, i < 0 ? HW_WAIT_CONDITION : HW_WAIT_LOCK);
    hw_builder_add (builder, HW_TABLE_LOCK_WAITS,
                    &(HwLockWait){ -large, large, 0, 0, stack, 0, stack, G_MAXUINT32, TRUE });
    hw_builder_add (builder, HW_TABLE_SPANS, &(HwSpan){ -large, large, 0, stack, 1, 1 });
    hw_builder_add (builder, HW_TABLE_READINGS, &(HwReading){ i * large, i * G_MAXINT64 });
  }
  return builder;
}

/* Adds sessions of each kind, written in @format. */
static void
add_exports (const char *format, GPtrArray *files)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (HwQuery) query = hw_query_new ();
  HwBuilder *builders[] = { hw_test_counts_new (), hw_test_coverage_new ("a.cs"), hw_builder_new (),
                            build_extremes (1), build_extremes (0) };

  hw_test_grow_randomly (builders[2], rand, 4);
  for (gsize i = 0; i < G_N_ELEMENTS (builders); i++) {
    g_autoptr (HwProfile) profile = hw_builder_snapshot (builders[i]);
    g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();

    /* The last two have times that do not fit other formats. */
    if ((i + 2 < G_N_ELEMENTS (builders) || g_str_equal (format, "hotwick")) &&
        hw_formats_export_to_stream (&(HwExport){ profile, query }, format, stream, NULL))
      g_ptr_array_add (files, close_stream (stream));
    hw_builder_free (builders[i]);
  }
}

void
hw_fuzz_seed_session (const char *name, GPtrArray *seeds)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);

  add_exports ("hotwick", files);
  g_ptr_array_add (
      files, hw_fuzz_read (g_test_get_filename (G_TEST_DIST, "store/format-1.hotwick", NULL)));
  g_ptr_array_add (
      files, hw_fuzz_read (g_test_get_filename (G_TEST_DIST, "store/format-1.1.hotwick", NULL)));
  for (guint32 i = 0; i < 15 * files->len; i++)
    g_ptr_array_add (seeds, unwrap_chunks (files->pdata[i / 15], i * 7919));
}

gboolean
hw_fuzz_run_view (const char *name, const guint8 *data, gsize size)
{
  g_autofree char *text = g_utf8_make_valid (size > 0 ? (const char *) data : "", (gssize) size);
  g_autoptr (JsonNode) root = json_from_string (text, NULL);
  g_autoptr (HwQuery) query = hw_query_from_json (root);
  g_autoptr (HwProfile) profile = hw_test_profile_new ("a;b;a 1\na;c 2\n");
  g_autoptr (HwCallTree) tree = hw_call_tree_new (profile, query, NULL, NULL);

  for (guint i = 0; i < query->transforms->len; i++)
    g_free (hw_transform_dup_label (query->transforms->pdata[i]));
  json_node_unref (hw_query_to_json (query));
  return tree != NULL && query->transforms->len > 0;
}

void
hw_fuzz_seed_view (const char *name, GPtrArray *seeds)
{
  g_autoptr (HwPath) path = hw_path_new ();

  g_ptr_array_add (path, hw_key_new_function ("a", "app"));
  for (HwTransformKind kind = 0; kind < HW_N_TRANSFORMS; kind++) {
    g_autoptr (HwQuery) query = hw_query_new ();
    g_autoptr (JsonNode) root = NULL;
    char *text;

    hw_query_set_metric (query, "cpu");
    query->to = 1000000000;
    g_array_append_vals (query->threads, &(guint32){ 0 }, 1);
    hw_query_add_transform (
        query,
        kind == HW_TRANSFORM_FOCUS_SUBTREE
            ? hw_transform_new_subtree (path, FALSE)
            : hw_transform_new (kind, kind < HW_TRANSFORM_FOLD_RECURSION ? path->pdata[0] : NULL));
    root = hw_query_to_json (query);
    text = json_to_string (root, FALSE);
    g_ptr_array_add (seeds, g_bytes_new_take (text, strlen (text)));
  }
}

static HwInput *
open_bytes (const guint8 *data, gsize size)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (data, (gssize) size, NULL);

  return hw_input_new (stream, NULL, 0, NULL, NULL, NULL);
}

/* @name is NULL for any format. */
static HwProfile *
import (const char *name, const guint8 *data, gsize size)
{
  g_autoptr (HwInput) input = open_bytes (data, size);
  g_autoptr (GError) error = NULL;
  gsize n_formats, length;
  const HwFormat *formats = hw_formats_list (&n_formats);
  const char *head = hw_input_peek (input, HW_SNIFF_SIZE, &length);

  if (name == NULL && !hw_foreign_check (head, length, NULL))
    return NULL;
  for (const HwFormat *format = formats; format < formats + n_formats; format++) {
    gboolean is_wanted = name == NULL || g_str_equal (format->name, name);

    if (is_wanted && format->sniff != NULL && format->sniff (head, length)) {
      HwProfile *profile = format->import (input, &error);

      g_assert_true ((profile == NULL) != (error == NULL));
      return profile;
    }
  }
  return NULL;
}

gboolean
hw_fuzz_run_importer (const char *name, const guint8 *data, gsize size)
{
  g_autoptr (HwProfile) profile = import (name, data, size);

  /* Most changes keep the size, and so keep the choice. */
  if (profile != NULL)
    hw_fuzz_use_profile (profile, size * 7919);
  return profile != NULL;
}

void
hw_fuzz_seed_importer (const char *name, GPtrArray *seeds)
{
  /* pprof is written compressed. */
  add_exports (name, seeds);
  for (guint i = 0; i < seeds->len; i++) {
    g_autoptr (GBytes) file = seeds->pdata[i];
    g_autoptr (HwInput) input = open_bytes (g_bytes_get_data (file, NULL), g_bytes_get_size (file));
    gsize length;
    const char *plain = hw_input_peek (input, HW_SNIFF_SIZE, &length);

    seeds->pdata[i] = g_bytes_new (plain, length);
  }

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    if (strncmp (cases[i].name, name, strcspn (cases[i].name, "/")) == 0)
      g_ptr_array_add (seeds, g_bytes_new_take (requote (cases[i].text), strlen (cases[i].text)));
  }
}

void
hw_fuzz_seed_nettrace (const char *name, GPtrArray *seeds)
{
  g_ptr_array_add (seeds, hw_test_nettrace_new (TRUE, 8));
  g_ptr_array_add (seeds, hw_test_nettrace_new (FALSE, 4));
}

void
hw_fuzz_seed_perf_data (const char *name, GPtrArray *seeds)
{
  for (int form = 0; form <= (HW_TEST_PERF_PIPE | HW_TEST_PERF_PACKED); form++)
    g_ptr_array_add (seeds, hw_test_perf_new (form, 70));
}

gboolean
hw_fuzz_run_input (const char *name, const guint8 *data, gsize size)
{
  g_autoptr (HwProfile) profile = import (NULL, data, size);

  if (profile != NULL)
    hw_test_assert_sound (profile);
  return profile != NULL;
}

void
hw_fuzz_seed_input (const char *name, GPtrArray *seeds)
{
  static const char *const charsets[] = { "UTF-8", "UTF-16", "UTF-32" };

  add_exports ("hotwick", seeds);
  add_exports ("pprof", seeds);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i += 3) {
    g_autofree char *text = requote (cases[i].text);
    gsize size;
    char *coded =
        g_convert (text, -1, charsets[i / 3 % G_N_ELEMENTS (charsets)], "UTF-8", NULL, &size, NULL);
    gsize room = ZSTD_compressBound (size);
    char *packed = g_malloc (room);

    g_ptr_array_add (seeds,
                     g_bytes_new_take (packed, ZSTD_compress (packed, room, coded, size, 1)));
    g_ptr_array_add (seeds, g_bytes_new_take (coded, size));
  }
}
