#include "engine/formats/perf/hw-perf-line.h"

#include "engine/formats/hw-decimal.h"

#include <string.h>

/* The fields before REST take no more words than this. */
#define MAX_WORDS 24
/* The kernel keeps 15 bytes of a command. Other tools that write this format keep more. */
#define MAX_COMMAND 128
/* The least that each takes up, with the blank before it. */
#define ID_WIDTH 6
#define PERIOD_WIDTH 11
#define ADDRESS_WIDTH 17
#define MAX_ADDRESS_DIGITS 16
#define MAX_ID (1 << 22)
#define MIN_TIME_DECIMALS 6
#define SECOND_EXPONENT 9
#define MISC_LETTERS "KUHGgMESp"

typedef struct {
  HwSlice text;
  gsize width; /* from the end of the word before */
} Word;

static gboolean
has_only (HwSlice slice, const char *letters)
{
  for (gsize i = 0; i < slice.length; i++) {
    if (strchr (letters, slice.start[i]) == NULL)
      return FALSE;
  }
  return slice.length > 0;
}

/* What is left of @text starts with the blanks after the word. */
static Word
take_word (HwSlice *text)
{
  const char *end = hw_slice_get_end (*text), *start = hw_skip_blanks (text->start, end);
  const char *next = hw_find_blank (start, end);
  Word word;

  word = (Word){ { start, next - start }, next - text->start };
  *text = (HwSlice){ next, end - next };
  return word;
}

static Word
peek_word (HwSlice text)
{
  return take_word (&text);
}

static gboolean
is_hex (HwSlice word)
{
  for (gsize i = 0; i < word.length; i++) {
    if (!g_ascii_isxdigit (word.start[i]) || g_ascii_isupper (word.start[i]))
      return FALSE;
  }
  return word.length > 0 && word.length <= MAX_ADDRESS_DIGITS;
}

static gboolean
is_address (Word word)
{
  return word.width >= ADDRESS_WIDTH && is_hex (word.text);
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
  return parse_id (hw_slice_trim (word.start, slash), &header->pid) &&
         parse_id (hw_slice_trim (slash + 1, hw_slice_get_end (word)), &header->tid);
}

static gboolean
is_label (HwSlice word)
{
  return word.length > 1 && hw_slice_get_end (word)[-1] == ':';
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

  return word.length > 2 && word.start[0] == '[' && hw_slice_get_end (word)[-1] == ']' &&
         parse_id ((HwSlice){ word.start + 1, word.length - 2 }, &number);
}

/* The two words of -F +tod, as in "2026-01-31 15:59:22.368262". */
static gboolean
is_time_of_day (const Word *words)
{
  return words[0].text.length == strlen ("2026-01-31") && has_only (words[0].text, "0123456789-") &&
         has_only (words[1].text, "0123456789:.") && hw_slice_find (words[1].text, ":") != NULL;
}

/* Returns how many of @words are left without the fields between the ids and the time. */
static int
drop_middle (const Word *words, int n_words)
{
  if (n_words > 1 && is_time_of_day (&words[n_words - 2]))
    n_words -= 2;
  if (n_words > 1 && words[n_words - 1].text.length <= 3 &&
      has_only (words[n_words - 1].text, MISC_LETTERS))
    n_words--;
  return n_words - (n_words > 0 && is_processor (words[n_words - 1].text));
}

/* Reads backward, because a command may hold blanks, digits and brackets. */
static gboolean
parse_thread (const Word *words, int n_words, gboolean has_ids, HwPerfHeader *header)
{
  const Word *last;

  header->id = HW_PERF_ID_NONE;
  if ((n_words = drop_middle (words, n_words)) == 0)
    return TRUE;

  last = &words[n_words - 1];
  if ((has_ids || hw_slice_find (last->text, "/") != NULL) && parse_ids (last->text, header)) {
    header->id = last->width + (n_words == 1) >= ID_WIDTH || hw_slice_find (last->text, "/") != NULL
                     ? HW_PERF_ID_CERTAIN
                     : HW_PERF_ID_DOUBTFUL;
  }
  header->command = hw_slice_trim (words[0].text.start, header->id != HW_PERF_ID_NONE
                                                            ? last->text.start
                                                            : hw_slice_get_end (last->text));
  return header->command.length <= MAX_COMMAND;
}

static gboolean
ends_with_ids (const Word *words, int n_words)
{
  HwPerfHeader header;

  return parse_thread (words, n_words, TRUE, &header) && header.id != HW_PERF_ID_NONE;
}

/* "sched:sched_switch" is one, and "cycles:ppu" is an event with modifiers. */
static gboolean
is_tracepoint (HwSlice event)
{
  const char *colon = memchr (event.start, ':', event.length);

  return colon != NULL && hw_slice_find (event, "/") == NULL &&
         !has_only (hw_slice_trim (colon, hw_slice_get_end (event)), ":ukhHGIpPSDWeb");
}

static HwSlice
drop_colon (HwSlice label)
{
  return (HwSlice){ label.start, label.length - 1 };
}

static HwSlice
get_text_after (Word word, HwSlice line)
{
  return (HwSlice){ hw_slice_get_end (word.text),
                    hw_slice_get_end (line) - hw_slice_get_end (word.text) };
}

/* A command may look like a time, but not like one of perf's, with its neighbours. */
static gboolean
is_time_field (const Word *words, int i, int n_words, gint64 *time)
{
  HwSlice word = words[i].text;

  return parse_time (word, time) &&
         (hw_slice_get_end (word) - hw_slice_find (word, ".") > MIN_TIME_DECIMALS + 1 ||
          ends_with_ids (words, i) || (i + 1 < n_words && is_label (words[i + 1].text)) ||
          (i + 2 < n_words && is_hex (words[i + 1].text) && is_label (words[i + 2].text)));
}

/* A command may hold a colon too, as "tmux: server" does. */
static gboolean
is_event_field (const Word *words, int i, int n_words)
{
  return is_label (words[i].text) &&
         (i + 1 == n_words || ends_with_ids (words, i) || is_address (words[i + 1]) ||
          is_tracepoint (drop_colon (words[i].text)) ||
          (words[i + 1].width > words[i + 1].text.length + 1 && words[i + 1].width > PERIOD_WIDTH));
}

static gboolean
is_period_field (const Word *words, int i, gint64 *period)
{
  gint64 value;

  if (!parse_count (words[i].text, &value))
    return FALSE;
  if (words[i].width + (i == 0) < PERIOD_WIDTH && value <= MAX_ID &&
      !(i > 0 && (is_processor (words[i - 1].text) ||
                  (hw_slice_find (words[i - 1].text, "/") != NULL && ends_with_ids (words, i) &&
                   g_ascii_isdigit (words[i - 1].text.start[0])))))
    return FALSE;
  *period = value;
  return TRUE;
}

/* Such as "-5", "nan" or one of twenty digits. A blank must follow @word. */
static gboolean
is_bad_period (HwSlice word)
{
  char *end;

  g_ascii_strtod (word.start, &end);
  return end == hw_slice_get_end (word);
}

static gboolean
parse_after_time (HwSlice text, HwPerfHeader *header)
{
  HwSlice rest = text;
  Word word = take_word (&text), next = peek_word (text);
  HwSlice address, place;

  /* Before a symbol, a number is the address of a sample that has no stack. */
  if ((next.text.length == 0 || is_label (next.text) || is_address (next) ||
       (hw_perf_split_address (text, &address, &place) && place.length > 0)) &&
      !is_address (word) && parse_count (word.text, &header->period)) {
    rest = text;
    word = take_word (&text);
  } else if (is_label (next.text) && !is_address (word) && is_bad_period (word.text)) {
    return FALSE;
  }
  if (is_label (word.text) && !hw_slice_has_prefix (word.text, "PERF_RECORD_")) {
    header->event = drop_colon (word.text);
    rest = text;
  }
  header->rest = rest;
  return TRUE;
}

static gboolean
parse_fields (HwSlice line, gboolean has_ids, HwPerfHeader *header)
{
  HwSlice text = line;
  Word words[MAX_WORDS];
  int n_words = 0, end = 0;

  while (n_words < MAX_WORDS && (words[n_words] = take_word (&text)).text.length > 0) {
    if (is_address (words[n_words++]))
      break;
  }

  for (int i = 0; i < n_words; i++) {
    if (is_time_field (words, i, n_words, &header->time)) {
      header->has_time = TRUE;
      return parse_thread (words, i, has_ids, header) &&
             parse_after_time (get_text_after (words[i], line), header);
    }
  }

  while (end < n_words && !is_address (words[end]) && !is_event_field (words, end, n_words) &&
         !hw_slice_has_prefix (words[end].text, "PERF_RECORD_"))
    end++;
  if (end == MAX_WORDS)
    return FALSE;
  if (end < n_words && is_event_field (words, end, n_words)) {
    header->event = drop_colon (words[end].text);
    header->rest = get_text_after (words[end], line);
  } else {
    header->rest = end > 0 ? get_text_after (words[end - 1], line) : line;
  }
  end -= end > 0 && is_period_field (words, end - 1, &header->period);
  return parse_thread (words, end, has_ids, header);
}

/* Returns @line without the fields that name themselves, and what follows them. */
static HwSlice
drop_labelled_trailers (HwSlice line)
{
  static const char *const labels[] = { " ABI:", " ilen:", " insn:", "\t IPC:", "\tmetric:" };
  const char *end = hw_slice_get_end (line);

  for (const char *at = line.start; (at = memchr (at, ':', end - at)) != NULL; at++) {
    gsize reach = at + 1 - line.start;

#pragma GCC unroll 8
    for (gsize i = 0; i < G_N_ELEMENTS (labels); i++) {
      gsize length = strlen (labels[i]);

      if (reach >= length && memcmp (at + 1 - length, labels[i], length) == 0)
        return (HwSlice){ line.start, reach - length };
    }
  }
  return line;
}

static gboolean
is_page_size (HwSlice word)
{
  return hw_slice_equal (word, "N/A") ||
         (word.length > 1 && has_only ((HwSlice){ word.start, word.length - 1 }, "0123456789") &&
          has_only ((HwSlice){ hw_slice_get_end (word) - 1, 1 }, "KMG"));
}

/* A frame ends with its module, or else before the next padded field, page size or branch. */
static HwSlice
end_frame (HwSlice text)
{
  HwSlice rest = text;
  const char *end = hw_slice_get_end (take_word (&rest).text);
  gboolean in_module = FALSE;
  int depth = 0;

  for (Word word; (word = take_word (&rest)).text.length > 0; end = hw_slice_get_end (word.text)) {
    if (depth <= 0 &&
        (in_module || is_page_size (word.text) ||
         (word.width >= MAX_ADDRESS_DIGITS && is_hex (word.text)) ||
         (hw_slice_has_prefix (word.text, "0x") && hw_slice_find (word.text, "/") != NULL)))
      break;
    in_module |= depth == 0 &&
                 (hw_slice_has_prefix (word.text, "(/") || hw_slice_has_prefix (word.text, "(["));
    if (rest.length > 0)
      depth += hw_slice_count (word.text, '(') - hw_slice_count (word.text, ')');
  }
  return hw_slice_trim (text.start, end);
}

/* The address of the data, and its symbol, come before those of the code. A branch's target comes
 * after, and a tracepoint's text may hold anything. */
static void
find_frame (HwPerfHeader *header)
{
  gboolean has_text = is_tracepoint (header->event), has_place = FALSE;
  const char *arrow = has_text ? NULL : hw_slice_find (header->rest, " => ");
  HwSlice rest = { header->rest.start,
                   arrow != NULL ? (gsize) (arrow - header->rest.start) : header->rest.length };
  HwSlice text = rest, address, place;
  const char *start = NULL;

  for (Word word = take_word (&text), next; word.text.length > 0; word = next) {
    next = take_word (&text);
    if (is_address (word) && (!has_place || next.text.length > 0)) {
      start = word.text.start;
      has_place = next.text.length > 0 && !is_hex (next.text);
    }
  }

  header->is_exact = start != NULL;
  header->frame = end_frame (start != NULL ? hw_slice_trim (start, hw_slice_get_end (rest)) : rest);
  if (!hw_perf_split_address (header->frame, &address, &place) ||
      (has_text && !hw_perf_is_whole_frame (header->frame) &&
       (start == NULL ||
        (hw_slice_find (place, " ") != NULL && start != peek_word (rest).text.start)))) {
    header->frame.length = 0;
    header->is_exact = FALSE;
  }
}

gboolean
hw_perf_parse_header (HwSlice line, gboolean has_ids, HwPerfHeader *header)
{
  *header = (HwPerfHeader){ .command = { "", 0 }, .period = -1, .event = { "", 0 } };
  if (!parse_fields (drop_labelled_trailers (line), has_ids, header))
    return FALSE;

  find_frame (header);
  header->rest = hw_slice_trim (header->rest.start, hw_slice_get_end (header->rest));
  return TRUE;
}

gboolean
hw_perf_header_is_certain (const HwPerfHeader *header)
{
  return header->has_time || header->event.length > 0;
}

gboolean
hw_perf_split_address (HwSlice line, HwSlice *address, HwSlice *place)
{
  const char *end = hw_slice_get_end (line), *next = hw_skip_blanks (line.start, end);

  address->start = next;
  while (next < end && g_ascii_isxdigit (*next))
    next++;
  address->length = next - address->start;

  *place = hw_slice_trim (next, end);
  return address->length > 0 && (next == end || hw_is_blank (*next));
}

/* Both a symbol and a module may hold brackets: "f(int) (/lib/a.so (deleted))". */
static const char *
find_module (HwSlice place)
{
  int depth = 0;

  if (place.length == 0 || hw_slice_get_end (place)[-1] != ')')
    return NULL;
  for (gsize i = place.length; i-- > 0;) {
    depth += (place.start[i] == ')') - (place.start[i] == '(');
    if (depth == 0)
      return i == 0 || hw_is_blank (place.start[i - 1]) ? place.start + i : NULL;
  }
  return NULL;
}

static HwSlice
take_offset (HwSlice *name)
{
  const char *end = hw_slice_get_end (*name), *digits = end;

  while (digits > name->start && g_ascii_isxdigit (digits[-1]))
    digits--;
  if (digits - name->start < 3 || memcmp (digits - 3, "+0x", 3) != 0)
    return (HwSlice){ "", 0 };
  name->length = digits - 3 - name->start;
  return (HwSlice){ digits, end - digits };
}

HwPerfPlace
hw_perf_parse_place (HwSlice text)
{
  const char *bracket = find_module (text);
  HwPerfPlace place = { .symbol = text, .module = { "", 0 } };

  if (bracket != NULL) {
    place.symbol = hw_slice_trim (text.start, bracket);
    place.module = hw_slice_trim (bracket + 1, hw_slice_get_end (text) - 1);
    take_offset (&place.module);
  }
  place.offset = take_offset (&place.symbol);
  return place;
}

gboolean
hw_perf_is_whole_frame (HwSlice line)
{
  HwSlice address, place, module;

  if (!hw_perf_split_address (line, &address, &place))
    return FALSE;
  module = hw_perf_parse_place (place).module;
  return hw_slice_has_prefix (module, "[") || hw_slice_find (module, "/") != NULL;
}

/* Where perf knows no line, it writes "??:0", "module[address]" or "symbol+offset". */
gboolean
hw_perf_parse_source (HwSlice line, HwPerfSource *source)
{
  HwSlice text = hw_slice_trim (line.start, hw_slice_get_end (drop_labelled_trailers (line)));
  HwPerfHeader header;

  *source =
      (HwPerfSource){ .file = { "", 0 }, .inlined = hw_slice_find (text, " (inlined)") != NULL };
  /* An id of three digits is indented as a source line is. */
  if (!hw_slice_has_prefix (line, "  ") || parse_ids (peek_word (text).text, &header))
    return FALSE;

  for (gsize i = 0; i + 1 < text.length; i++) {
    if (text.start[i] == ':' && (g_ascii_isdigit (text.start[i + 1]) || text.start[i + 1] == '?')) {
      source->file = (HwSlice){ text.start, text.start[0] != '?' ? i : 0 };
      source->line = (guint32) g_ascii_strtoull (text.start + i + 1, NULL, 10);
      return TRUE;
    }
  }
  return line.start + 2 == text.start &&
         (hw_slice_find (text, "[") != NULL || hw_slice_find (text, "+") != NULL);
}

gboolean
hw_perf_is_trailer (HwSlice line)
{
  HwSlice text = drop_labelled_trailers (line);
  Word word = take_word (&text);

  /* A physical address or a page's size follows a stack; an instruction has a tab after it. */
  return word.text.length == 0 || line.start[0] == '|' ||
         (word.width == MAX_ADDRESS_DIGITS && hw_is_blank (line.start[0]) && is_hex (word.text) &&
          (text.length == 0 || g_ascii_isdigit (peek_word (text).text.start[0]))) ||
         (word.width == word.text.length + 1 && line.start[0] == ' ' &&
          (hw_slice_has_prefix (word.text, "0x") || is_page_size (word.text) ||
           hw_slice_find (word.text, "+0x") != NULL)) ||
         (is_address (word) && hw_slice_has_prefix (text, "\t"));
}
