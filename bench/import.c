/* How fast each format opens, and in how much memory.
 *
 *   bench-import [N_SAMPLES [FORMAT]]
 *
 * Every file has the same 50,000 stacks of 5,000 functions, about 20 deep, sampled in random order.
 * Each is written and then opened by a process of its own, so that its peak memory is its own. */

#include "engine/formats/hw-formats.h"
#include "engine/model/hw-builder.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define DEFAULT_SAMPLES 200000
#define SESSION_SAMPLES 10000000
#define N_FUNCTIONS 5000
#define N_STACKS 50000
#define N_THREADS 8
#define MAX_DEPTH 24
#define INTERVAL 1000000

typedef void (*Write) (FILE *file, const HwProfile *profile);

static HwProfile *
make_profile (guint32 n_samples)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autofree guint8 *depths = g_new0 (guint8, N_STACKS);
  HwInfo *info = hw_builder_get_info (builder);

  for (int i = 0; i < N_FUNCTIONS; i++) {
    g_autofree char *name = g_strdup_printf ("app::part%d::function_%d", i % 40, i);

    hw_builder_intern_named_frame (builder, name, -1, HW_NONE, HW_CODE_OWN);
  }
  for (guint32 i = 0; i < N_STACKS; i++) {
    guint32 parent = i > 0 ? i - 1 - g_rand_int (rand) % (i / 2 + 1) : HW_NONE;

    while (parent != HW_NONE && depths[parent] == MAX_DEPTH)
      parent = ((const HwStack *) hw_builder_get (builder, HW_TABLE_STACKS, parent))->parent;
    depths[i] = parent != HW_NONE ? depths[parent] + 1 : 1;
    hw_builder_add (builder, HW_TABLE_STACKS,
                    &(HwStack){ parent, g_rand_int (rand) % N_FUNCTIONS });
  }

  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 1 });
  for (guint32 i = 0; i < N_THREADS; i++)
    hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ .end = -1, .tid = i + 1 });
  hw_builder_intern_metric (builder, "cpu", HW_UNIT_NANOSECONDS);
  hw_builder_intern_metric (builder, "samples", HW_UNIT_COUNT);
  for (guint32 i = 0; i < n_samples; i++) {
    gint64 weights[] = { INTERVAL + g_rand_int_range (rand, -INTERVAL / 10, INTERVAL / 10), 1 };

    info->duration += weights[0];
    hw_builder_add_sample (builder, info->duration, g_rand_int (rand) % N_THREADS,
                           g_rand_int (rand) % N_STACKS, 0, weights);
  }
  info->complete = TRUE;
  return hw_builder_snapshot (builder);
}

/* Each frame here is the function of the same number. */
static const char *
get_name (const HwProfile *profile, guint32 stack)
{
  return hw_profile_get_function_name (profile, profile->stacks[stack].frame);
}

/* The innermost comes first. */
static int
list_names (const HwProfile *profile, guint32 sample, const char **names)
{
  int depth = 0;

  for (guint32 s = profile->samples.stack[sample]; s != HW_NONE; s = profile->stacks[s].parent)
    names[depth++] = get_name (profile, s);
  return depth;
}

/* A line for each sample, unsorted: the slowest kind of folded file. */
static void
write_folded (FILE *file, const HwProfile *profile)
{
  const char *names[MAX_DEPTH];

  for (guint32 i = 0; i < profile->n_samples; i++) {
    for (int depth = list_names (profile, i, names); depth-- > 0;)
      fprintf (file, depth > 0 ? "%s;" : "%s 1\n", names[depth]);
  }
}

static void
write_perf_script (FILE *file, const HwProfile *profile)
{
  const char *names[MAX_DEPTH];

  for (guint32 i = 0; i < profile->n_samples; i++) {
    int depth = list_names (profile, i, names);

    fprintf (file, "\napp 1/%u [000] %.6f: %10d cpu-clock:\n", profile->samples.thread[i] + 1,
             (double) profile->samples.time[i] / 1e9, INTERVAL);
    for (int level = 0; level < depth; level++)
      fprintf (file, "\t    55d0c0de1234 %s+0x%x (/opt/app)\n", names[level],
               level > 0 ? 0x2a : i % 16);
  }
}

static void
write_trace_events (FILE *file, const HwProfile *profile)
{
  for (guint32 i = 0; i < profile->n_samples; i++) {
    guint32 stack = profile->samples.stack[i];

    for (int level = 0; level < 3; level++)
      fprintf (file,
               "%c{\"ph\":\"X\",\"pid\":1,\"tid\":%u,\"ts\":%.3f,\"dur\":%d,\"name\":\"%s\"}\n",
               i == 0 && level == 0 ? '[' : ',', profile->samples.thread[i],
               (double) profile->samples.time[i] / 1e3 + level, 800 - 200 * level,
               get_name (profile, stack >> (4 - 2 * level)));
  }
  fputs ("]\n", file);
}

static void
write_cpuprofile (FILE *file, const HwProfile *profile)
{
  for (guint32 i = 0; i < profile->n_stacks; i++)
    fprintf (file, "%s{\"id\":%u,\"parent\":%d,\"callFrame\":{\"functionName\":\"%s\"}}",
             i == 0 ? "{\"nodes\":[" : ",", i, (int) profile->stacks[i].parent,
             get_name (profile, i));
  for (guint32 i = 0; i < profile->n_samples; i++)
    fprintf (file, "%s%u", i == 0 ? "],\"samples\":[" : ",", profile->samples.stack[i]);
  for (guint32 i = 0; i < profile->n_samples; i++)
    fprintf (file, "%s%d", i == 0 ? "],\"timeDeltas\":[" : ",",
             (int) profile->samples.weights[0][i] / 1000);
  fputs ("]}\n", file);
}

/* Those without a writer here use their exporter. */
static const struct {
  const char *name;
  Write write;
} formats[] = {
  { "hotwick" },
  { "folded", write_folded },
  { "perf-script", write_perf_script },
  { "callgrind" },
  { "pprof" },
  { "speedscope" },
  { "trace-events", write_trace_events },
  { "cpuprofile", write_cpuprofile },
};

static gboolean
write_file (gsize format, const char *path, guint32 n_samples, GError **error)
{
  g_autoptr (HwProfile) profile = make_profile (n_samples);
  g_autoptr (HwQuery) query = hw_query_new ();
  FILE *file;

  if (formats[format].write == NULL)
    return hw_formats_export (&(HwExport){ profile, query }, formats[format].name, path, error);

  if ((file = fopen (path, "we")) != NULL)
    formats[format].write (file, profile);
  return file != NULL && fclose (file) == 0;
}

static gboolean
measure (gsize format, const char *path, guint32 n_samples, GError **error)
{
  g_autoptr (HwProfile) profile = hw_formats_load (path, NULL, NULL, NULL, error);
  struct rusage usage;
  double seconds;
  GStatBuf file;

  if (profile == NULL || g_stat (path, &file) != 0 || getrusage (RUSAGE_SELF, &usage) != 0)
    return FALSE;

  seconds = (double) (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
            (double) (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
  printf ("%-13s %9u %9.1f %9.1f %8.2f %7.0f %8.0f\n", formats[format].name, profile->n_samples,
          (double) file.st_size / 1e6, (double) file.st_size / n_samples, seconds,
          (double) file.st_size / 1e6 / seconds, (double) usage.ru_maxrss * 1024 / 1e6);
  return TRUE;
}

static gboolean
run_apart (gboolean (*step) (gsize, const char *, guint32, GError **), gsize format,
           const char *path, guint32 n_samples)
{
  g_autoptr (GError) error = NULL;
  int status = 1;
  pid_t child;

  fflush (stdout);
  if ((child = fork ()) == 0) {
    if (step (format, path, n_samples, &error))
      exit (0);
    g_printerr ("%s\n", error != NULL ? error->message : g_strerror (errno));
    exit (1);
  }
  return child > 0 && waitpid (child, &status, 0) == child && status == 0;
}

int
main (int argc, char **argv)
{
  guint32 n_samples = argc > 1 ? g_ascii_strtoull (argv[1], NULL, 10) : DEFAULT_SAMPLES;
  g_autofree char *path = NULL;
  gboolean passed =
      n_samples > 0 && g_close (g_file_open_tmp ("hotwick-bench-XXXXXX", &path, NULL), NULL);

  printf ("%-13s %9s %9s %9s %8s %7s %8s\n", "format", "rows", "file MB", "B/sample", "CPU s",
          "MB/s", "peak MB");
  for (gsize i = 0; i < G_N_ELEMENTS (formats) && passed; i++) {
    guint32 size = i == 0 && argc <= 1 ? SESSION_SAMPLES : n_samples;

    if (argc <= 2 || g_str_equal (argv[2], formats[i].name))
      passed = run_apart (write_file, i, path, size) && run_apart (measure, i, path, size);
  }
  if (path != NULL)
    g_unlink (path);
  return !passed;
}
