/* The page is its markup, style and scripts, and then the data as deflated JSON in base64. So no
 * text from a profile is ever among the markup. */

#include "engine/formats/html/hw-html-data.h"
#include "engine/formats/html/hw-html.h"
#include "engine/formats/hw-output.h"

#include "hw-html-resources.h"

#include <locale.h>
#include <zlib.h>

/* With base64 and the page around it, this stays under 5 MB. */
#define MAX_PACKED_SIZE 3650000

static GBytes *
pack (GBytes *json)
{
  uLongf size = compressBound (g_bytes_get_size (json));
  guint8 *packed = g_malloc (size);

  if (compress (packed, &size, g_bytes_get_data (json, NULL), g_bytes_get_size (json)) != Z_OK)
    g_error ("Out of memory");
  return g_bytes_new_take (packed, size);
}

/* Returns the finest extract that fits. Packing is slow, so one that is too large shows how much
 * smaller the next to be tried must be. */
static GBytes *
find_data (const HwExport *job, const HwHtmlSource *source, GError **error)
{
  g_autoptr (HwSummary) summary = hw_summary_new (job->profile, job->cancellable, error);
  gsize likely_to_fit = G_MAXSIZE;

  for (guint level = 0;
       summary != NULL && !g_cancellable_set_error_if_cancelled (job->cancellable, error);
       level++) {
    g_autoptr (HwHtmlExtract) extract = hw_html_extract_new (source, level);
    g_autoptr (GBytes) json = NULL;
    g_autoptr (GBytes) packed = NULL;

    if (extract == NULL || extract->size > likely_to_fit)
      continue;
    json = hw_html_data_write (job, summary, extract);
    packed = pack (json);
    if (g_bytes_get_size (packed) <= MAX_PACKED_SIZE)
      return g_steal_pointer (&packed);
    likely_to_fit = extract->size * MAX_PACKED_SIZE / g_bytes_get_size (packed);
  }
  return NULL;
}

/* The engine translates its titles and warnings, but an export does not depend on the locale. */
static GBytes *
find_english_data (const HwExport *job, const HwHtmlSource *source, GError **error)
{
  locale_t plain = newlocale (LC_ALL_MASK, "C", NULL);
  locale_t usual = uselocale (plain);
  GBytes *data = find_data (job, source, error);

  uselocale (usual);
  freelocale (plain);
  return data;
}

static void
append_asset (GString *page, const char *name)
{
  g_autofree char *path = g_strconcat ("/org/hotwick/Hotwick/formats/page/", name, NULL);
  g_autoptr (GBytes) asset = g_resource_lookup_data (hw_html_get_resource (), path, 0, NULL);

  g_string_append (page, g_bytes_get_data (asset, NULL));
}

gboolean
hw_html_export (const HwExport *job, GOutputStream *stream, GError **error)
{
  static const char *const scripts[] = { "text.js", "model.js",   "flame.js", "timeline.js",
                                         "list.js", "summary.js", "main.js" };
  g_autoptr (HwHtmlSource) source = hw_html_source_new (job, error);
  g_autoptr (GBytes) data = source != NULL ? find_english_data (job, source, error) : NULL;
  g_auto (HwOutput) output = { 0 };
  g_autofree char *coded = NULL;

  if (data == NULL)
    return FALSE;

  coded = g_base64_encode (g_bytes_get_data (data, NULL), g_bytes_get_size (data));
  hw_output_init (&output, job, stream);
  append_asset (output.text, "head.html");
  g_string_append (output.text, "<style>\n");
  append_asset (output.text, "style.css");
  g_string_append (output.text, "</style>\n");
  append_asset (output.text, "body.html");
  g_string_append_printf (output.text, "<script id=\"data\" type=\"text/plain\">%s</script>\n",
                          coded);
  g_string_append (output.text, "<script>\n\"use strict\";\n");
  for (gsize i = 0; i < G_N_ELEMENTS (scripts); i++)
    append_asset (output.text, scripts[i]);
  g_string_append (output.text, "</script>\n</html>\n");
  return hw_output_finish (&output, error);
}
