#include "config.h"

#include "engine/formats/hw-svg.h"

#include "engine/base/hw-error.h"
#include "engine/formats/hw-output.h"
#include "engine/query/hw-call-tree.h"
#include "engine/query/hw-colour.h"
#include "engine/query/hw-text.h"

#include "hw-svg-resources.h"

#include <glib/gi18n.h>

#define WIDTH 1200
#define MARGIN 10
#define GRAPH_WIDTH (WIDTH - 2 * MARGIN)
#define TOP 84
#define ROW 18
#define GLYPH_WIDTH 7.3
/* The narrowest frames are left out, to keep the file quick in a browser. */
#define MIN_SHARE 0.00005
#define MAX_FRAMES 50000
#define MAX_NAMES_MIB 128
#define MAX_BOXES 2000000

/* Shares of the graph's width. A size of 0 is not drawn. */
typedef struct {
  double start;
  double size;
  double used; /* by the children so far */
} Box;

/* One stack may still have more than MAX_FRAMES. */
static double
find_least_share (const Box *boxes, guint32 n_boxes)
{
  double share = MIN_SHARE;

  for (;;) {
    guint32 n_drawn = 0;

    for (guint32 n = 0; n < n_boxes; n++)
      n_drawn += boxes[n].size >= share;
    if (n_drawn <= MAX_FRAMES || share > 0.01)
      return share;
    share *= 1.5;
  }
}

/* Only self weights above zero take room, so that children always fit their parent. */
static Box *
lay_out (const HwCallTree *tree, guint32 *max_depth)
{
  Box *boxes = g_new0 (Box, tree->n_nodes);
  double whole, least;

  for (guint32 n = tree->n_nodes; n-- > 0;) {
    boxes[n].size += (double) MAX (hw_call_tree_get (tree, n).self, 0);
    if (n > 0)
      boxes[hw_call_tree_get (tree, n).parent].size += boxes[n].size;
  }
  whole = MAX (boxes[0].size, 1);
  for (guint32 n = 0; n < tree->n_nodes; n++) {
    boxes[n].size /= whole;
    if (n > 0) {
      Box *parent = &boxes[hw_call_tree_get (tree, n).parent];

      boxes[n].start = parent->start + parent->used;
      parent->used += boxes[n].size;
    }
  }

  least = find_least_share (boxes, tree->n_nodes);
  for (guint32 n = 0; n < tree->n_nodes; n++) {
    if (boxes[n].size < least)
      boxes[n].size = 0;
    else
      *max_depth = MAX (*max_depth, hw_call_tree_get (tree, n).depth);
  }
  return boxes;
}

static void
append_text (GString *svg, const char *before, const char *text, const char *after)
{
  g_autofree char *printable = hw_text_printable (text);
  g_autofree char *escaped = g_markup_escape_text (printable, -1);

  g_string_append_printf (svg, "%s%s%s", before, escaped, after);
}

static void
append_number (GString *svg, const char *attribute, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_printf (svg, " %s=\"%s\"", attribute,
                          g_ascii_formatd (text, sizeof text, "%.8g", value));
}

static void
append_legend (GString *svg, const HwCallTree *tree)
{
  gboolean used[HW_N_CODE_KINDS] = { FALSE };
  int x = MARGIN;

  for (guint32 n = 1; n < tree->n_nodes; n++)
    used[hw_call_tree_get_code_kind (tree, n)] = TRUE;
  for (HwCodeKind kind = 0; kind < HW_N_CODE_KINDS; kind++) {
    if (!used[kind])
      continue;
    g_string_append_printf (svg,
                            "<rect x=\"%d\" y=\"40\" width=\"12\" height=\"12\" fill=\"#%06x\"/>"
                            "<text x=\"%d\" y=\"50\">%s</text>\n",
                            x, hw_colour_to_rgb (hw_colour_for_kind (kind, FALSE)), x + 16,
                            hw_code_kind_get_name (kind));
    x += 36 + (int) (GLYPH_WIDTH * (double) strlen (hw_code_kind_get_name (kind)));
  }
}

static void
append_head (GString *svg, const HwExport *job, const HwCallTree *tree, guint32 height)
{
  const HwProfile *profile = tree->profile;
  g_autofree char *total =
      hw_text_weight (&tree->metric, hw_call_tree_get (tree, 0).total, HW_TEXT_PLAIN);
  g_autofree char *command = hw_export_join_command (job);
  g_autofree char *title = g_strdup_printf ("%s %s: %s", total, profile->strings[tree->metric.name],
                                            command != NULL ? command : "Profile");

  g_string_append_printf (
      svg,
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 0 %d %u\">\n"
      "<style>text{font:12px monospace;fill:#%06x;pointer-events:none}#frames g{cursor:pointer}"
      "#frames rect{stroke:#fff;stroke-width:.4}.hidden{display:none}.outer{opacity:.55}"
      ".match rect{fill:#%06x}</style>\n"
      "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
      WIDTH, height, WIDTH, height, hw_colour_to_rgb (hw_colour_for_text (FALSE)),
      hw_colour_to_rgb (hw_colour_for_match (FALSE)));
  append_text (svg,
               "<svg width=\"930\"><text x=\"10\" y=\"24\" style=\"font:bold 16px sans-serif\">",
               title, "</text></svg>\n");
  append_legend (svg, tree);
  g_string_append (
      svg,
      "<foreignObject x=\"950\" y=\"6\" width=\"244\" height=\"30\">"
      "<input xmlns=\"http://www.w3.org/1999/xhtml\" id=\"search\" type=\"search\""
      " placeholder=\"Search\" aria-label=\"Search\" style=\"width:240px\"/></foreignObject>\n"
      "<text id=\"matched\" x=\"1190\" y=\"50\" text-anchor=\"end\"/>\n"
      "<text id=\"details\" x=\"10\" y=\"72\">Click a frame to zoom in; Escape zooms out.</text>\n"
      "<g id=\"frames\"");
  append_number (svg, "data-left", MARGIN);
  append_number (svg, "data-width", GRAPH_WIDTH);
  append_number (svg, "data-char-width", GLYPH_WIDTH);
  g_string_append (svg, ">\n");
}

static void
append_frame (GString *svg, const HwCallTree *tree, guint32 n, const Box *box, guint32 y)
{
  HwNode node = hw_call_tree_get (tree, n);
  int room = (int) (box->size * GRAPH_WIDTH / GLYPH_WIDTH) - 1;
  g_autofree char *raw = hw_item_dup_label (tree->profile, node.item);
  g_autofree char *name = hw_text_printable (raw);
  g_autofree char *brief = hw_text_shorten (name, HW_NAME_NO_NAMESPACES);
  g_autofree char *label = hw_text_fit (name, room < 3 ? 0 : room);
  g_autofree char *weight = hw_text_weight (&tree->metric, node.total, HW_TEXT_PLAIN);
  g_autofree char *percent =
      hw_text_percent (hw_share (node.total, hw_call_tree_get (tree, 0).total), HW_TEXT_PLAIN);
  HwColour colour = hw_colour_for_item (tree->profile, node.item, HW_COLOUR_BY_KIND, FALSE);

  append_text (svg, "<g data-name=\"", name, "\"");
  if (!g_str_equal (brief, name))
    append_text (svg, " data-brief=\"", brief, "\"");
  append_number (svg, "data-start", box->start);
  append_number (svg, "data-size", box->size);
  append_number (svg, "data-depth", node.depth);
  append_text (svg, "><title>", name, "");
  g_string_append_printf (svg, " (%s, %s%s)</title><rect y=\"%u\" height=\"%d\" fill=\"#%06x\"",
                          weight, percent, node.inlined ? ", inlined" : "", y, ROW - 1,
                          hw_colour_to_rgb (colour));
  append_number (svg, "x", MARGIN + box->start * GRAPH_WIDTH);
  append_number (svg, "width", box->size * GRAPH_WIDTH);
  g_string_append_printf (svg, "/><text y=\"%u\"", y + ROW - 5);
  append_number (svg, "x", MARGIN + 3 + box->start * GRAPH_WIDTH);
  append_text (svg, node.inlined ? " style=\"font-style:italic\">" : ">", label, "</text></g>\n");
}

static void
append_tail (GString *svg)
{
  g_autoptr (GBytes) script = g_resource_lookup_data (
      hw_svg_get_resource (), "/org/hotwick/Hotwick/formats/hw-svg-script.js", 0, NULL);

  g_string_append_printf (svg, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n",
                          (const char *) g_bytes_get_data (script, NULL));
}

static gboolean
check_size (const HwCallTree *tree, const Box *boxes, GError **error)
{
  gsize size = 0, n_boxes = 0;

  for (guint32 n = 0; n < tree->n_nodes; n++) {
    if (boxes[n].size == 0)
      continue;
    size += strlen (hw_call_tree_get_name (tree, n));
    if (++n_boxes > MAX_BOXES || size > (gsize) MAX_NAMES_MIB << 20) {
      g_set_error (
          error, HW_ERROR, HW_ERROR_FAILED,
          _ ("The flame graph would be larger than the limit of %d million boxes, or %d MiB of names. Fold recursion, or focus on a function."),
          MAX_BOXES / 1000000, MAX_NAMES_MIB);
      return FALSE;
    }
  }
  return TRUE;
}

gboolean
hw_svg_export (const HwExport *job, GOutputStream *stream, GError **error)
{
  g_autoptr (HwCallTree) tree =
      hw_call_tree_new (job->profile, job->query, job->cancellable, error);
  g_auto (HwOutput) output = { 0 };
  g_autofree Box *boxes = NULL;
  guint32 max_depth = 0;

  if (tree == NULL)
    return FALSE;

  boxes = lay_out (tree, &max_depth);
  if (!check_size (tree, boxes, error))
    return FALSE;

  hw_output_init (&output, job, stream);
  append_head (output.text, job, tree, TOP + (max_depth + 1) * ROW + MARGIN);
  for (guint32 n = 0; n < tree->n_nodes && hw_output_step (&output, n, tree->n_nodes); n++) {
    guint32 depth = hw_call_tree_get (tree, n).depth;

    if (boxes[n].size > 0)
      append_frame (output.text, tree, n, &boxes[n],
                    TOP + (tree->inverted ? depth : max_depth - depth) * ROW);
  }
  append_tail (output.text);
  return hw_output_finish (&output, error);
}
