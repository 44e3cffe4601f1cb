/* Writes the benchmarks' session to a file: bench-write FILE [SAMPLES [STACKS …]] */
#include "session.h"

#include "engine/store/hw-store.h"

int
main (int argc, char **argv)
{
  g_autoptr (HwProfile) profile = argc >= 2 ? hw_bench_session_new (argc - 2, argv + 2) : NULL;
  g_autoptr (GError) error = NULL;

  if (profile != NULL && hw_store_save (profile, argv[1], NULL, NULL, NULL, NULL, &error))
    return 0;
  g_printerr ("%s\n",
              error != NULL ? error->message : "Usage: bench-write FILE [SAMPLES [STACKS …]]");
  return 1;
}
