/* yajl makes the syntax, and hands it over a piece at a time: a mark of punctuation, a number, a
 * word, an escape, or the plain text between escapes. This file adds the spaces between pieces. */
#include "engine/formats/hw-json-writer.h"

#include "engine/formats/hw-decimal.h"
#include "engine/query/hw-text.h"

#include <math.h>
#include <string.h>
#include <yajl/yajl_gen.h>

#define BROKEN_DEPTH 2

struct _HwJsonWriter {
  yajl_gen generator;
  GString *text;
  HwJsonLayout layout;
  GString *openers; /* of the open containers */
  GString *number;
  char previous; /* how the last piece outside a string began */
  gboolean in_string;
};

/* JSON allows some characters that a terminal would obey, so yajl leaves those as they are. */
static void
append_string_piece (GString *text, const char *piece, const char *end)
{
  if (piece < end && *piece == '\\') {
    for (; piece < end; piece++)
      g_string_append_c (text, g_ascii_tolower (*piece));
  }
  for (; piece < end; piece = g_utf8_next_char (piece)) {
    gunichar character = g_utf8_get_char (piece);

    if (hw_text_is_printable (character))
      g_string_append_unichar (text, character);
    else
      g_string_append_printf (text, "\\u%04x", character);
  }
}

static void
break_line (HwJsonWriter *self, gsize depth)
{
  g_string_append_c (self->text, '\n');
  for (gsize i = 0; i < depth; i++)
    g_string_append (self->text, "  ");
}

static void
add_space (HwJsonWriter *self, char previous, char next)
{
  gsize depth = self->openers->len;
  gboolean opened = previous == '{' || previous == '[';

  if (next == '}' || next == ']') {
    if (!opened && depth <= BROKEN_DEPTH)
      break_line (self, depth - 1);
  } else if ((opened || previous == ',') && depth <= BROKEN_DEPTH) {
    break_line (self, depth);
  } else if (previous == ',' || previous == ':') {
    g_string_append_c (self->text, ' ');
  }
}

static void
take_piece (void *data, const char *piece, size_t length)
{
  HwJsonWriter *self = data;
  gboolean is_quote = length == 1 && *piece == '"';

  if (self->in_string && !is_quote) {
    append_string_piece (self->text, piece, piece + length);
    return;
  }
  if (self->layout == HW_JSON_READABLE)
    add_space (self, self->previous, *piece);
  g_string_append_len (self->text, piece, (gssize) length);
  self->previous = *piece;
  self->in_string ^= is_quote;
}

HwJsonWriter *
hw_json_writer_new (GString *text, HwJsonLayout layout)
{
  HwJsonWriter *self = g_new0 (HwJsonWriter, 1);

  self->generator = yajl_gen_alloc (NULL);
  self->text = text;
  self->layout = layout;
  self->openers = g_string_new (NULL);
  self->number = g_string_new (NULL);
  yajl_gen_config (self->generator, yajl_gen_print_callback, take_piece, self);
  return self;
}

void
hw_json_writer_free (HwJsonWriter *self)
{
  yajl_gen_free (self->generator);
  g_string_free (self->openers, TRUE);
  g_string_free (self->number, TRUE);
  g_free (self);
}

/* Only a caller's mistake, such as a member without a key, makes yajl refuse. */
static void
check (yajl_gen_status status)
{
  g_return_if_fail (status == yajl_gen_status_ok);
}

/* Does nothing for NULL. */
static void
put_text (HwJsonWriter *self, const char *text)
{
  g_autofree char *mended = NULL;

  if (text == NULL)
    return;
  if (!g_utf8_validate (text, -1, NULL))
    text = mended = g_utf8_make_valid (text, -1);
  check (yajl_gen_string (self->generator, (const guchar *) text, strlen (text)));
}

void
hw_json_writer_begin_object (HwJsonWriter *self, const char *key)
{
  put_text (self, key);
  check (yajl_gen_map_open (self->generator));
  g_string_append_c (self->openers, '{');
}

void
hw_json_writer_begin_array (HwJsonWriter *self, const char *key)
{
  put_text (self, key);
  check (yajl_gen_array_open (self->generator));
  g_string_append_c (self->openers, '[');
}

void
hw_json_writer_end (HwJsonWriter *self)
{
  gsize depth = self->openers->len - 1;

  check (self->openers->str[depth] == '{' ? yajl_gen_map_close (self->generator)
                                          : yajl_gen_array_close (self->generator));
  g_string_truncate (self->openers, depth);
  if (depth == 0)
    g_string_append_c (self->text, '\n');
}

void
hw_json_writer_string (HwJsonWriter *self, const char *key, const char *value)
{
  put_text (self, key);
  if (value != NULL)
    put_text (self, value);
  else
    check (yajl_gen_null (self->generator));
}

/* yajl's own form of a double follows the locale. */
void
hw_json_writer_double (HwJsonWriter *self, const char *key, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (text, sizeof text, "%.9g", value);
  put_text (self, key);
  check (isfinite (value) ? yajl_gen_number (self->generator, text, strlen (text))
                          : yajl_gen_null (self->generator));
}

void
hw_json_writer_int (HwJsonWriter *self, const char *key, gint64 value)
{
  hw_json_writer_decimal (self, key, value, 0);
}

void
hw_json_writer_decimal (HwJsonWriter *self, const char *key, gint64 digits, guint decimals)
{
  hw_decimal_append (g_string_truncate (self->number, 0), digits, decimals);
  put_text (self, key);
  check (yajl_gen_number (self->generator, self->number->str, self->number->len));
}

void
hw_json_writer_boolean (HwJsonWriter *self, const char *key, gboolean value)
{
  put_text (self, key);
  check (yajl_gen_bool (self->generator, value));
}
