/* The targets for what the .NET SDK publishes: a single-file bundle, and a .deps.json. */

#include "engine/symbols/managed/hw-bundle.h"
#include "engine/symbols/managed/hw-packages.h"
#include "fuzz/hw-fuzz.h"

#include <gio/gio.h>

#define MAX_ENTRIES 16

static const char deps[] =
    "{\"targets\":{\"net\":{\"Shop/1\":{\"runtime\":{\"Shop.dll\":{}}},"
    "\"Rates/2\":{\"runtime\":{\"lib/net8.0/Pricing.dll\":{\"a\":[[1]]}}}}},"
    "\"libraries\":{\"Shop/1\":{\"type\":\"project\"},\"Rates/2\":{\"type\":\"package\"}}}";

gboolean
hw_fuzz_run_deps (const char *name, const guint8 *data, gsize size)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  hw_packages_parse (data, size, names);
  return g_hash_table_size (names) == 1 && g_hash_table_contains (names, "Pricing.dll");
}

void
hw_fuzz_seed_deps (const char *name, GPtrArray *seeds)
{
  g_ptr_array_add (seeds, g_bytes_new_static (deps, strlen (deps)));
}

gboolean
hw_fuzz_run_bundle (const char *name, const guint8 *data, gsize size)
{
  gboolean is_found = FALSE;
  HwBundleEntry entry;
  HwBundle bundle;

  if (!hw_bundle_init (&bundle, (HwByteReader){ data, size }))
    return FALSE;
  for (guint i = 0; i < MAX_ENTRIES && hw_bundle_next (&bundle, &entry); i++) {
    g_autoptr (HwImage) image = hw_bundle_entry_extract (&entry);

    g_assert_true (image == NULL || image->size <= entry.size);
    if (hw_bundle_entry_has_name (&entry, "Shop.deps.json") && image != NULL)
      is_found = hw_fuzz_run_deps (name, image->data, image->size);
  }
  return is_found;
}

static void
append_number (GByteArray *bytes, guint64 number, guint size)
{
  number = GUINT64_TO_LE (number);
  g_byte_array_append (bytes, (const guint8 *) &number, size);
}

static void
append_text (GByteArray *bytes, const char *text)
{
  append_number (bytes, strlen (text), 1);
  g_byte_array_append (bytes, (const guint8 *) text, strlen (text));
}

static GBytes *
make_bundle (const void *stored, gsize stored_size, gboolean is_compressed)
{
  static const guint64 mark[] = { 0x3820616ab902128b, 0x32a0d71402937b72, 0x1833aeefe6b9f513,
                                  0xae6ab324ce2d3bee };
  GByteArray *bytes = g_byte_array_new ();
  gsize start = sizeof (guint64) + sizeof mark;

  append_number (bytes, start + stored_size, 8);
  for (gsize i = 0; i < G_N_ELEMENTS (mark); i++)
    append_number (bytes, mark[i], 8);
  g_byte_array_append (bytes, stored, stored_size);

  append_number (bytes, 6, 8); /* version 6.0 */
  append_number (bytes, 1, 4);
  append_text (bytes, "id");
  for (guint i = 0; i < 5; i++)
    append_number (bytes, 0, 8);

  append_number (bytes, start, 8);
  append_number (bytes, strlen (deps), 8);
  append_number (bytes, is_compressed ? stored_size : 0, 8);
  append_number (bytes, HW_BUNDLE_DEPS_JSON, 1);
  append_text (bytes, "folder/Shop.deps.json");
  return g_byte_array_free_to_bytes (bytes);
}

void
hw_fuzz_seed_bundle (const char *name, GPtrArray *seeds)
{
  g_autoptr (GZlibCompressor) deflater = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_RAW, -1);
  guint8 packed[sizeof deps];
  gsize n_read, n_written;

  g_assert_cmpint (g_converter_convert (G_CONVERTER (deflater), deps, strlen (deps), packed,
                                        sizeof packed, G_CONVERTER_INPUT_AT_END, &n_read,
                                        &n_written, NULL),
                   ==, G_CONVERTER_FINISHED);
  g_ptr_array_add (seeds, make_bundle (deps, strlen (deps), FALSE));
  g_ptr_array_add (seeds, make_bundle (packed, n_written, TRUE));
}
