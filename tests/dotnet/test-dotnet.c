/* .NET programs that Hotwick starts. They are one test program, so that Scenarios.cs is compiled
 * only once for each runtime. */

#include "dotnet/hw-test-dotnet.h"

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_dotnet_add_stack_tests ();
  hw_test_dotnet_add_event_tests ();
  hw_test_dotnet_add_wall_tests ();
  hw_test_dotnet_add_real_tests ();
  return g_test_run ();
}
