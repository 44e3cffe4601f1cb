#include "config.h"

#include "ui/views/events/hw-event-details.h"

#include "engine/query/hw-event-facts.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/events/hw-event-style.h"

#include <glib/gi18n.h>

#define MAX_STACKS 5
#define MAX_FRAMES 40

/* The text is laid down as lines, each marked by its first character, so that it can be compared
 * with what is shown. */
enum {
  TITLE = 't',
  HEADING = 'h',
  TEXT = 'p',
  FRAME = 'f',
};

/* Takes @text. */
static void
add_line (GString *lines, char kind, char *text)
{
  if (*text != '\0')
    g_string_append_printf (lines, "%c%s\n", kind, text);
  g_free (text);
}

static void
add_stack (GString *lines, const HwProfile *profile, guint32 stack)
{
  g_autoptr (GArray) functions = hw_event_list_functions (profile, stack);
  guint n_frames = functions->len;

  for (guint i = 0; i < MIN (n_frames, MAX_FRAMES); i++)
    add_line (lines, FRAME,
              hw_dup_label (profile,
                            (HwItem){ HW_ITEM_FUNCTION, g_array_index (functions, guint32, i) }));
  if (n_frames > MAX_FRAMES)
    add_line (lines, FRAME,
              g_strdup_printf (
                  ngettext ("and %u more caller", "and %u more callers", n_frames - MAX_FRAMES),
                  n_frames - MAX_FRAMES));
}

static void
describe (GString *lines, const HwEventList *list, const HwEventRow *row)
{
  const HwProfile *profile = list->profile;
  const HwSpan *span = &profile->spans[row->longest_span];

  add_line (lines, TITLE,
            row->name != NULL ? hw_text_printable (row->name) : hw_event_dup_title (row->category));
  add_line (lines, HEADING, g_strdup (row->longest > 0 ? _ ("Slowest") : _ ("First")));
  if (row->name == NULL)
    add_line (lines, TEXT, hw_text_printable (profile->strings[span->name]));
  add_line (lines, TEXT, hw_event_dup_when (profile, span));
  add_line (lines, TEXT, hw_text_printable (profile->strings[span->detail]));
  add_line (lines, TEXT, hw_event_dup_sizes (span, HW_TEXT_LOCAL));

  for (guint i = 0; i < MIN (row->n_stacks, MAX_STACKS); i++) {
    const HwEventStack *stack = &list->stacks[row->first_stack + i];
    g_autofree char *count = hw_text_count (stack->count, HW_TEXT_LOCAL);

    add_line (lines, HEADING,
              g_strdup_printf (ngettext ("%s time from here", "%s times from here", stack->count),
                               count));
    add_stack (lines, profile, stack->stack);
  }
  if (row->n_stacks > MAX_STACKS)
    add_line (lines, HEADING,
              g_strdup_printf (
                  ngettext ("and %u more stack", "and %u more stacks", row->n_stacks - MAX_STACKS),
                  row->n_stacks - MAX_STACKS));
}

static GtkWidget *
new_label (char kind, const char *text)
{
  GtkWidget *label = hw_label_new (text, kind == TITLE     ? "title-4"
                                         : kind == HEADING ? "heading"
                                                           : NULL);
  g_autoptr (PangoAttrList) style = pango_attr_list_new ();

  pango_attr_list_insert (style, pango_attr_insert_hyphens_new (FALSE));
  gtk_label_set_attributes (GTK_LABEL (label), style);
  if (kind == FRAME)
    g_object_set (label, "ellipsize", PANGO_ELLIPSIZE_START, "tooltip-text", text, NULL);
  else
    g_object_set (label, "ellipsize", PANGO_ELLIPSIZE_NONE, "wrap", TRUE, "wrap-mode",
                  PANGO_WRAP_WORD_CHAR, "margin-top", kind == HEADING ? 12 : 0, NULL);
  hw_forbid_hyphens (label);
  return label;
}

void
hw_event_details_show (GtkBox *box, const HwEventList *list, const HwEventRow *row)
{
  g_autoptr (GString) lines = g_string_new (NULL);
  g_auto (GStrv) parts = NULL;

  if (row != NULL)
    describe (lines, list, row);
  else
    add_line (lines, TEXT,
              g_strdup (_ ("Select an event to see when it happened, and where from.")));
  if (!hw_widget_content_changed (box, lines->str))
    return;

  hw_box_remove_all (box);
  hw_widget_set_class (box, "dim-label", row == NULL);
  parts = g_strsplit (lines->str, "\n", -1);
  for (gsize i = 0; parts[i] != NULL && parts[i][0] != '\0'; i++)
    gtk_box_append (box, new_label (parts[i][0], parts[i] + 1));
}
