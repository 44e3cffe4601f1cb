#include "config.h"

#include "engine/formats/json/hw-json.h"

#include <glib/gi18n.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#define BLOCK_SIZE 65536
#define MAX_BLOCK_SIZE (4U << 20)
#define MAX_TOKEN_SIZE (64U << 20)
/* The older cpuprofile takes two levels for a frame. */
#define MAX_NESTING (4 * HW_MAX_STACK_DEPTH)

typedef enum {
  TOKEN_NONE,
  TOKEN_TEXT, /* a key, a string or a number */
  TOKEN_WORD, /* true, false or null */
  TOKEN_OBJECT,
  TOKEN_ARRAY,
  TOKEN_CLOSE,
} TokenKind;

typedef struct {
  TokenKind kind;
  gsize start, length; /* in the texts */
} Token;

/* yajl pushes a block's tokens into a queue, from which the importer pulls them. */
struct _HwJson {
  HwInput *input;
  HwImport *import;
  yajl_handle parser;
  gsize depth;
  guint64 line;
  gboolean ended, closed, ran_out;

  Token *tokens;
  gsize n_tokens, next;
  gsize block_size; /* the largest that the tokens have room for */
  gsize n_pending;  /* bytes in the blocks since the last token */
  GString *texts;
};

/* Returns 0, to stop the parser, at the end of the document. */
static int
push (HwJson *self, TokenKind kind, gconstpointer text, gsize length)
{
  self->tokens[self->n_tokens++] = (Token){ kind, self->texts->len, length };
  if (kind == TOKEN_TEXT)
    g_string_append_c (g_string_append_len (self->texts, text, (gssize) length), '\0');

  self->depth += (kind == TOKEN_OBJECT || kind == TOKEN_ARRAY) - (kind == TOKEN_CLOSE);
  self->closed = self->depth == 0;
  return !self->closed;
}

static int
on_null (void *self)
{
  return push (self, TOKEN_WORD, NULL, 0);
}

static int
on_boolean (void *self, int value)
{
  return on_null (self);
}

static int
on_number (void *self, const char *text, size_t length)
{
  return push (self, TOKEN_TEXT, text, length);
}

static int
on_string (void *self, const unsigned char *text, size_t length)
{
  return push (self, TOKEN_TEXT, text, length);
}

static int
on_object (void *self)
{
  return push (self, TOKEN_OBJECT, NULL, 0);
}

static int
on_array (void *self)
{
  return push (self, TOKEN_ARRAY, NULL, 0);
}

static int
on_close (void *self)
{
  return push (self, TOKEN_CLOSE, NULL, 0);
}

static const yajl_callbacks callbacks = {
  .yajl_null = on_null,
  .yajl_boolean = on_boolean,
  .yajl_number = on_number,
  .yajl_string = on_string,
  .yajl_start_map = on_object,
  .yajl_map_key = on_string,
  .yajl_end_map = on_close,
  .yajl_start_array = on_array,
  .yajl_end_array = on_close,
};

static void
take_bytes (HwJson *self, const char *bytes, gsize length)
{
  for (const char *c = bytes; (c = memchr (c, '\n', bytes + length - c)) != NULL; c++)
    self->line++;
  hw_input_skip (self->input, length);
}

static void
skip_title (HwJson *self)
{
  gsize length;
  const char *text = hw_input_peek (self->input, 1, &length);
  const char *start = hw_json_find_document (text);

  for (; text < start; text += length) {
    gboolean is_space = strchr (HW_JSON_SPACES, *text) != NULL;

    length = is_space ? 1 : strcspn (text, "\r\n");
    if (!is_space)
      hw_import_skip_line (self->import, self->line, text, length);
    take_bytes (self, text, length);
  }
}

/* Each byte ends at most one token, and one more may be left from the block before. */
static void
make_room (HwJson *self, gsize block_size)
{
  self->block_size = block_size;
  g_free (self->tokens);
  self->tokens = g_new (Token, block_size + 1);
}

HwJson *
hw_json_new (HwInput *input, HwImport *import)
{
  HwJson *self = g_new0 (HwJson, 1);

  self->input = input;
  self->import = import;
  self->line = 1;
  self->parser = yajl_alloc (&callbacks, NULL, self);
  make_room (self, BLOCK_SIZE);
  self->texts = g_string_new (NULL);
  yajl_config (self->parser, yajl_dont_validate_strings, 1);
  yajl_config (self->parser, yajl_allow_comments, 1);

  skip_title (self);
  return self;
}

void
hw_json_free (HwJson *self)
{
  yajl_free (self->parser);
  g_free (self->tokens);
  g_string_free (self->texts, TRUE);
  g_free (self);
}

static void
report_fault (HwJson *self, gboolean after_comma)
{
  gsize length;
  const char *rest = hw_input_peek (self->input, BLOCK_SIZE, &length);
  unsigned char *cause;

  /* A writer that puts a comma after every item leaves one before the closing bracket. */
  if (after_comma && length < BLOCK_SIZE && rest[strspn (rest, "]}" HW_JSON_SPACES)] == '\0')
    return;

  cause = yajl_get_error (self->parser, 0, NULL, 0);
  hw_import_fail (self->import, _ ("Its JSON is damaged on line %llu, near offset %lld: %s"),
                  (unsigned long long) self->line, (long long) hw_input_get_offset (self->input),
                  cause != NULL ? g_strchomp ((char *) cause) : "");
  yajl_free_error (self->parser, cause);
}

static void
check_limits (HwJson *self)
{
  hw_import_count (self->import, HW_IMPORT_VALUES, self->n_tokens);
  if (self->n_pending > MAX_TOKEN_SIZE)
    hw_import_fail (
        self->import,
        _ ("Line %llu has a value that is longer than the limit of %u MiB. Check that it is not damaged."),
        (unsigned long long) self->line, MAX_TOKEN_SIZE >> 20);
  if (self->depth > (gsize) MAX_NESTING)
    hw_import_fail (
        self->import,
        _ ("Its JSON is nested deeper than the limit of %u levels. Check that it is not damaged."),
        MAX_NESTING);
}

/* yajl reads an unfinished token again with each block, so the blocks grow with it. */
static void
refill (HwJson *self)
{
  gsize block_size = CLAMP (self->n_pending, BLOCK_SIZE, MAX_BLOCK_SIZE);
  gsize length;
  const char *bytes =
      hw_input_peek (self->input, block_size > BLOCK_SIZE ? block_size : 1, &length);
  yajl_status status;

  self->n_tokens = self->next = 0;
  g_string_truncate (self->texts, 0);
  self->ended = length == 0 || hw_import_has_failed (self->import);
  if (self->ended)
    return;

  if (block_size > self->block_size)
    make_room (self, block_size);
  length = MIN (length, block_size);
  status = yajl_parse (self->parser, (const unsigned char *) bytes, length);
  self->ended = status != yajl_status_ok;
  if (self->ended)
    length = MIN (yajl_get_bytes_consumed (self->parser), length);
  take_bytes (self, bytes, length);
  self->n_pending = self->n_tokens == 0 ? self->n_pending + length : 0;
  check_limits (self);
  if (status == yajl_status_error)
    report_fault (self, length > 0 && bytes[length - 1] == ']');
}

static inline TokenKind
peek (HwJson *self)
{
  while (self->next == self->n_tokens && !self->ended)
    refill (self);
  if (self->next < self->n_tokens)
    return self->tokens[self->next].kind;

  self->ran_out = TRUE;
  return TOKEN_NONE;
}

void
hw_json_finish (HwJson *self, gboolean may_be_open)
{
  gsize length;
  const char *line;

  if (!self->closed && may_be_open)
    hw_import_warn (
        self->import,
        _ ("The file is not closed properly, so its end may be missing. Every whole event was kept."));
  else if (!self->closed)
    hw_import_fail (self->import,
                    _ ("Its JSON is cut short on line %llu, at offset %lld. Get a new copy of it."),
                    (unsigned long long) self->line, (long long) hw_input_get_offset (self->input));

  for (; self->closed && (line = hw_input_read_line (self->input, &length)) != NULL; self->line++) {
    if (length > 0)
      hw_import_skip_line (self->import, self->line, line, length);
  }
}

gboolean
hw_json_has_run_out (HwJson *self)
{
  return self->ran_out;
}

gboolean
hw_json_is_at_array (HwJson *self)
{
  return peek (self) == TOKEN_ARRAY;
}

void
hw_json_skip (HwJson *self)
{
  gsize depth = 0;
  TokenKind kind;

  while ((kind = peek (self)) != TOKEN_NONE) {
    self->next++;
    depth += (kind == TOKEN_OBJECT || kind == TOKEN_ARRAY) - (kind == TOKEN_CLOSE);
    if (depth == 0)
      break;
  }
}

/* Returns NULL, and skips the value, if it is of another kind. */
static inline const Token *
take (HwJson *self, TokenKind kind)
{
  if (peek (self) == kind)
    return &self->tokens[self->next++];

  hw_json_skip (self);
  return NULL;
}

gboolean
hw_json_enter_object (HwJson *self)
{
  return take (self, TOKEN_OBJECT) != NULL;
}

const char *
hw_json_next_key (HwJson *self)
{
  return hw_json_next_item (self) ? hw_json_take_text (self) : NULL;
}

gboolean
hw_json_enter_array (HwJson *self)
{
  return take (self, TOKEN_ARRAY) != NULL;
}

gboolean
hw_json_next_item (HwJson *self)
{
  TokenKind kind = peek (self);

  self->next += kind == TOKEN_CLOSE;
  return kind != TOKEN_CLOSE && kind != TOKEN_NONE;
}

/* A failure ends the JSON within a block, so the caller need not stop at once. */
gboolean
hw_json_next_record (HwJson *self, HwImportPart part)
{
  if (!hw_json_next_item (self))
    return FALSE;

  hw_import_count (self->import, part, 1);
  return TRUE;
}

const char *
hw_json_take_text (HwJson *self)
{
  const Token *token = take (self, TOKEN_TEXT);

  return token != NULL ? self->texts->str + token->start : "";
}

gboolean
hw_json_take_number (HwJson *self, HwDecimal *value)
{
  const Token *token = take (self, TOKEN_TEXT);

  return token != NULL && hw_decimal_parse (self->texts->str + token->start, token->length, value);
}

gboolean
hw_json_take_scaled (HwJson *self, int shift, gint64 *value)
{
  HwDecimal number;

  return hw_json_take_number (self, &number) && hw_decimal_scale (number, shift, value);
}

guint32
hw_json_take_index (HwJson *self)
{
  gint64 value;

  return hw_json_take_scaled (self, 0, &value) && value >= 0 && value < HW_NONE ? value : HW_NONE;
}
