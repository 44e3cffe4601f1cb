/* Writes the benchmarks' session to a file: bench-query-write FILE */
#include "query-session.h"

#include "engine/store/hw-store.h"

int
main (int argc, char **argv)
{
  g_autoptr (HwProfile) profile = argc == 2 ? hw_bench_session_new (1000000, 100000, 200) : NULL;
  g_autoptr (GError) error = NULL;

  if (profile != NULL && hw_store_save (profile, argv[1], NULL, NULL, NULL, NULL, &error))
    return 0;
  g_printerr ("%s\n", error != NULL ? error->message : "Usage: bench-query-write FILE");
  return 1;
}
