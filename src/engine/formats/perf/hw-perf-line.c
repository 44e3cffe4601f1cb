#include "engine/formats/perf/hw-perf-line.h"

#include "engine/formats/hw-decimal.h"

#include <string.h>

/* A command has at most 15 bytes, so the time or the event is among the first words. */
#define MAX_WORDS 16
/* perf pads a period to ten places, and an id to at most seven. */
#define PERIOD_WIDTH 10
#define SECOND_EXPONENT 9

static inline gboolean
is_blank (char c)
{
  return c == ' ' || c == '\t';
}

static inline const char *
get_end (HwSlice slice)
{
  return slice.start + slice.length;
}

static inline HwSlice
trim (const char *start, const char *end)
{
  while (start < end && is_blank (*start))
    start++;
  while (end > start && is_blank (end[-1]))
    end--;
  return (HwSlice){ start, end - start };
}

gboolean
hw_slice_has_prefix (HwSlice slice, const char *prefix)
{
  return slice.length >= strlen (prefix) && memcmp (slice.start, prefix, strlen (prefix)) == 0;
}

gboolean
hw_slice_equal (HwSlice slice, const char *text)
{
  return slice.length == strlen (text) && hw_slice_has_prefix (slice, text);
}

static HwSlice
take_word (HwSlice *text)
{
  HwSlice word = { text->start, 0 };

  while (word.length < text->length && !is_blank (word.start[word.length]))
    word.length++;
  *text = trim (get_end (word), get_end (*text));
  return word;
}

static gboolean
parse_count (HwSlice word, gint64 *value)
{
  gint64 sum = 0;

  for (gsize i = 0; i < word.length; i++) {
    if (!g_ascii_isdigit (word.start[i]) || __builtin_mul_overflow (sum, 10, &sum) ||
        __builtin_add_overflow (sum, word.start[i] - '0', &sum))
      return FALSE;
  }
  if (word.length > 0)
    *value = sum;
  return word.length > 0;
}

/* perf writes -1 for a thread that had already gone. */
static gboolean
parse_id (HwSlice word, guint32 *id)
{
  gint64 value = G_MAXUINT32;

  if ((!parse_count (word, &value) && !hw_slice_equal (word, "-1")) || value > G_MAXUINT32)
    return FALSE;
  *id = (guint32) value;
  return TRUE;
}

static gboolean
parse_ids (HwSlice word, HwPerfHeader *header)
{
  const char *slash = memchr (word.start, '/', word.length);

  if (slash == NULL)
    return parse_id (word, &header->pid) && parse_id (word, &header->tid);
  return parse_id (trim (word.start, slash), &header->pid) &&
         parse_id (trim (slash + 1, get_end (word)), &header->tid);
}

static gboolean
is_label (HwSlice word)
{
  return word.length > 1 && get_end (word)[-1] == ':';
}

static gboolean
parse_time (HwSlice word, gint64 *time)
{
  HwDecimal seconds;

  return is_label (word) && g_ascii_isdigit (word.start[0]) &&
         memchr (word.start, '.', word.length) != NULL &&
         hw_decimal_parse (word.start, word.length - 1, &seconds) &&
         hw_decimal_scale (seconds, SECOND_EXPONENT, time);
}

static gboolean
is_processor (HwSlice word)
{
  guint32 number;

  return word.length > 2 && word.start[0] == '[' && get_end (word)[-1] == ']' &&
         parse_id ((HwSlice){ word.start + 1, word.length - 2 }, &number);
}

/* Reads backward, because a command may hold blanks, digits and brackets. */
static gboolean
parse_thread (const HwSlice *words, int n_words, HwPerfHeader *header)
{
  /* The letters of -F +misc. */
  if (n_words > 1 && words[n_words - 1].length <= 2 &&
      g_ascii_isupper (words[n_words - 1].start[0]))
    n_words--;
  if (n_words > 1 && is_processor (words[n_words - 1]))
    n_words--;
  if (n_words < 1 || !parse_ids (words[n_words - 1], header))
    return FALSE;

  header->command = trim (words[0].start, words[n_words - 1].start);
  return TRUE;
}

/* Such as "-5", "nan" or one of twenty digits. A blank must follow @word. */
static gboolean
is_bad_period (HwSlice word)
{
  char *end;

  g_ascii_strtod (word.start, &end);
  return end == get_end (word);
}

static gboolean
parse_after_time (HwSlice text, HwPerfHeader *header)
{
  HwSlice before = text, word = take_word (&text), after_next = text, address, place;

  /* Before a symbol, a number is the address of a sample that has no stack. */
  if ((text.length == 0 || is_label (take_word (&after_next)) ||
       (hw_perf_split_address (text, &address, &place) && place.length > 0)) &&
      parse_count (word, &header->period)) {
    before = text;
    word = take_word (&text);
  } else if (after_next.length < text.length && is_label (trim (text.start, after_next.start)) &&
             is_bad_period (word)) {
    return FALSE;
  }
  if (is_label (word) && !hw_slice_has_prefix (word, "PERF_RECORD_")) {
    header->event = (HwSlice){ word.start, word.length - 1 };
    before = text;
  }
  header->rest = before;
  return TRUE;
}

/* Without a time between them, only its padding tells a period from a thread id that follows a
 * command such as "worker 2". */
static gboolean
parse_untimed (const HwSlice *words, int n_words, HwPerfHeader *header)
{
  if (n_words > 1 && parse_thread (words, n_words - 1, header)) {
    HwSlice last = words[n_words - 1], before = words[n_words - 2];
    guint32 id;

    if ((!parse_id (before, &id) || get_end (last) - get_end (before) > PERIOD_WIDTH) &&
        parse_count (last, &header->period))
      return TRUE;
  }
  return parse_thread (words, n_words, header);
}

gboolean
hw_perf_parse_header (HwSlice line, HwPerfHeader *header)
{
  HwSlice text = trim (line.start, get_end (line));
  HwSlice words[MAX_WORDS];
  int n_words = 0;

  *header = (HwPerfHeader){ .period = -1 };

  for (; text.length > 0 && n_words < MAX_WORDS; n_words++) {
    gint64 time;

    words[n_words] = take_word (&text);
    if (parse_time (words[n_words], &time) && parse_thread (words, n_words, header)) {
      header->has_time = TRUE;
      header->time = time;
      return parse_after_time (text, header);
    }
  }

  for (int i = 1; i < n_words; i++) {
    if (is_label (words[i]) && parse_untimed (words, i, header)) {
      header->event = (HwSlice){ words[i].start, words[i].length - 1 };
      header->rest = trim (get_end (words[i]), get_end (line));
      return TRUE;
    }
  }
  return text.length == 0 && parse_untimed (words, n_words, header);
}

gboolean
hw_perf_split_address (HwSlice line, HwSlice *address, HwSlice *place)
{
  const char *next = line.start, *end = get_end (line);

  while (next < end && is_blank (*next))
    next++;
  address->start = next;
  while (next < end && g_ascii_isxdigit (*next))
    next++;
  address->length = next - address->start;

  *place = trim (next, end);
  return address->length > 0 && (next == end || is_blank (*next));
}

/* Both a symbol and a module may hold brackets: "f(int) (/lib/a.so (deleted))". */
static const char *
find_module (HwSlice place)
{
  int depth = 0;

  if (place.length == 0 || get_end (place)[-1] != ')')
    return NULL;
  for (gsize i = place.length; i-- > 0;) {
    depth += (place.start[i] == ')') - (place.start[i] == '(');
    if (depth == 0)
      return i == 0 || is_blank (place.start[i - 1]) ? place.start + i : NULL;
  }
  return NULL;
}

static HwSlice
drop_offset (HwSlice symbol)
{
  gsize length = symbol.length;

  while (length > 0 && g_ascii_isxdigit (symbol.start[length - 1]))
    length--;
  if (length >= strlen ("+0x") && memcmp (symbol.start + length - strlen ("+0x"), "+0x", 3) == 0)
    symbol.length = length - strlen ("+0x");
  return symbol;
}

HwPerfFrame
hw_perf_parse_place (HwSlice place)
{
  const char *bracket = find_module (place);

  if (bracket == NULL)
    return (HwPerfFrame){ drop_offset (place), { "", 0 } };
  return (HwPerfFrame){ drop_offset (trim (place.start, bracket)),
                        drop_offset (trim (bracket + 1, get_end (place) - 1)) };
}
