#include "config.h"

#include "engine/formats/hw-foreign.h"

#include "engine/base/hw-error.h"
#include "engine/formats/hw-json-sniff.h"

#include <glib/gi18n.h>

#define MAX_SEARCHED (32U << 10)

/* What may stand above a text format's signature. A binary file has a NUL before long. */
#define BELOW_TITLE "(?:[^\\0\\n]{0,400}+\\n){0,12}?"
#define ANYWHERE "(?s:.*?)"

#define BY_SPEEDSCOPE N_ ("Open it in speedscope, export it from there, and open the result.")
#define RECORD_AGAIN N_ ("Record the program with Hotwick instead.")
#define UNPACK N_ ("Unpack it, and open the profile inside.")

typedef struct {
  const char *title;
  const char *key;     /* of the top object, if it is JSON */
  const char *pattern; /* matches from the first byte; NULL for anything */
  const char *command; /* converts it */
  const char *advice;  /* where no command does */
} Foreign;

// clang-format off
static const Foreign formats[] = {
  { N_("Python pstats"), NULL, "[{\\xfb](?:[)\\xa9]\\x03|[(\\xa8]\\x03\\0\\0\\0)",
    "pyprof2calltree -i FILE -o FILE.callgrind" },
  { N_("Python pstats report"), NULL, BELOW_TITLE " +ncalls +tottime", NULL,
    N_("Save the profile with “python3 -m cProfile -o”, and convert that with pyprof2calltree.") },
  { N_("Memray capture"), NULL, "memray\\0", NULL, N_("View it with “memray flamegraph”.") },

  { N_("V8 heap profile"), "head", ANYWHERE "\"selfSize\"\\s*:", NULL, BY_SPEEDSCOPE },
  { N_("V8 heap snapshot"), "snapshot", ANYWHERE "\"node_fields\"", NULL,
    N_("View it in the Memory panel of Chrome’s DevTools.") },
  { N_("V8 log"), NULL, "v8-version,\\d", NULL,
    N_("Run the program with “node --cpu-prof”, and open the file that it writes.") },
  { N_("Firefox Profiler"), "meta", ANYWHERE "\"(?:preprocessedProfileVersion|stackwalk|stackTable)\"\\s*:",
    NULL, N_("View it in the Firefox Profiler. If it was made from a perf.data, open that file here.") },
  { N_("Firefox performance recording"), "markers", "\\s*\\{\\s*\"label\"", NULL, BY_SPEEDSCOPE },
  { N_("Safari timeline recording"), "recording", ANYWHERE "\"displayName\"", NULL, BY_SPEEDSCOPE },
  { N_("Perfetto trace"), NULL, "\\n" ANYWHERE "\\x82\\x47\\x7a\\x76\\xb2\\x8d\\x42\\xba",
    "traceconv json FILE FILE.json" },

  { N_("Valgrind massif"), NULL, BELOW_TITLE "time_unit: ", NULL,
    N_("View it with ms_print, or run massif with “--xtree-memory=full” and open its xtmemory.kcg file.") },
  { N_("Valgrind DHAT"), "dhatFileVersion", NULL, NULL, N_("View it with Valgrind’s dh_view.html.") },
  { N_("gperftools CPU profile"), NULL, "\\0{8}\\x03\\0{15}|\\0{4}\\x03\\0{7}",
    "go tool pprof -proto -output=FILE.pb.gz PROGRAM FILE" },
  { N_("gperftools or Go text profile"), NULL, "heap profile: |\\w+ profile: total \\d|--- (?:contention|mutex)",
    "go tool pprof -proto -output=FILE.pb.gz PROGRAM FILE" },
  { N_("jemalloc heap profile"), NULL, "heap_v2/\\d", "jeprof --collapsed PROGRAM FILE" },
  { N_("gprof"), NULL, "gmon\\x01\\0\\0\\0|Flat profile:\\s", NULL, RECORD_AGAIN },
  { N_("Sysprof capture"), NULL, "\\x5e\\x97\\xca\\xfd", NULL, RECORD_AGAIN },
  { N_("perf report output"), NULL, "(?:#.*\\n|\\r?\\n)*?# +(?:Overhead|Children)  ", NULL,
    N_("Open the perf.data, or the output of “perf script”.") },
  { N_("ftrace output"), NULL, "# tracer: ", NULL,
    N_("Record the events with “perf record -g -e”, and open the perf.data.") },
  { N_("bpftrace output"), NULL, BELOW_TITLE "@\\w*\\[.*\\n\\s+\\S+\\+\\d", "stackcollapse-bpftrace.pl FILE" },
  { N_("DTrace stacks"), NULL, BELOW_TITLE "(?:CPU +ID +FUNCTION:NAME| +[\\w.+-]+`.*\\n +\\d+\\r?\\n)",
    "inferno-collapse-dtrace FILE" },
  { N_("pmcstat call graph"), NULL, "@ \\S+ \\[\\d+ samples\\]", "stackcollapse-pmc.pl FILE" },

  { N_("GHC profiling report"), NULL, BELOW_TITLE "\\t.{0,40}Time and Allocation Profiling Report",
    "inferno-collapse-ghcprof FILE" },
  { N_("GHC JSON profile"), "rts_arguments", NULL, NULL, BY_SPEEDSCOPE },
  { N_("Ruby stackprof"), "missed_samples", NULL, NULL, BY_SPEEDSCOPE },
  { N_("Java Flight Recorder"), NULL, "FLR\\0", "jfrconv -o collapsed FILE FILE.folded" },
  { N_("Java thread dump"), NULL, BELOW_TITLE "Full thread dump ", "stackcollapse-jstack.pl FILE" },
  { N_("Papyrus log"), NULL, "\\w+ log opened \\(", NULL, BY_SPEEDSCOPE },

  { N_("macOS sample report"), NULL, "Analysis of sampling ", "inferno-collapse-sample FILE" },
  { N_("Instruments deep copy"), NULL, "(?:Weight|Running Time|Bytes Used)\\t.*Symbol Name", NULL, BY_SPEEDSCOPE },
  { N_("Instruments XML export"), NULL, BELOW_TITLE "<trace-query-result", "inferno-collapse-xctrace FILE" },
  { N_("VTune report"), NULL, BELOW_TITLE "Function Stack,CPU Time", "inferno-collapse-vtune FILE" },
  { N_("Visual Studio call tree"), NULL, "Level,Function Name,", "inferno-collapse-vsprof FILE" },

  { N_("SVG image"), NULL, "(?=<)" BELOW_TITLE "<svg\\s", NULL,
    N_("If it is a flame graph, open the stacks that it was drawn from.") },
  { N_("UTF-16 without a byte-order mark"), NULL, "(?:[\\s!-~]\\0){4}", "iconv -f UTF-16LE -t UTF-8 FILE" },
  { N_("UTF-16 without a byte-order mark"), NULL, "(?:\\0[\\s!-~]){4}", "iconv -f UTF-16BE -t UTF-8 FILE" },
  { N_("ZIP archive"), NULL, "PK\\x03\\x04", NULL, UNPACK },
  { N_("xz or bzip2 archive"), NULL, "\\xfd7zXZ\\0|BZh\\d1AY&SY", NULL, UNPACK },
};
// clang-format on

/* It lasts for ever. */
static const GRegex *
get_regex (const Foreign *format)
{
  static GRegex *regexes[G_N_ELEMENTS (formats)];
  GRegex **regex = &regexes[format - formats];

  if (g_once_init_enter (regex))
    g_once_init_leave (regex,
                       g_regex_new (format->pattern, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL));
  return *regex;
}

static gboolean
matches (const Foreign *format, const char *head, gsize length)
{
  if (format->key != NULL &&
      !hw_json_sniff (head, FALSE, (const char *const[]){ format->key, NULL }))
    return FALSE;
  return format->pattern == NULL ||
         g_regex_match_full (get_regex (format), head, (gssize) MIN (length, MAX_SEARCHED), 0, 0,
                             NULL, NULL);
}

gboolean
hw_foreign_check (const char *head, gsize length, GError **error)
{
  for (const Foreign *format = formats; format < formats + G_N_ELEMENTS (formats); format++) {
    g_autofree char *advice = NULL;

    if (!matches (format, head, length))
      continue;

    advice =
        format->command != NULL
            ? g_strdup_printf (_ ("Convert it with “%s”, and open the result."), format->command)
            : g_strdup (_ (format->advice));
    g_set_error (error, HW_ERROR, HW_ERROR_UNKNOWN_FORMAT,
                 /* Translators: the name of a format, and a sentence of advice. */
                 _ ("Hotwick does not read this format: %s. %s"), _ (format->title), advice);
    return FALSE;
  }
  return TRUE;
}
