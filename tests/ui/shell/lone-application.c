/* An application of which only one copy runs. It works for as long as the file that its argument
 * names exists. A second copy hands over to the first, and exits. */

#include <gio/gio.h>

static volatile unsigned long sink;

static __attribute__ ((noinline)) gboolean
paint (gpointer file)
{
  for (unsigned long i = 0; i < 2000000; i++)
    sink += i;
  if (!g_file_test (file, G_FILE_TEST_EXISTS))
    g_application_quit (g_application_get_default ());
  return G_SOURCE_CONTINUE;
}

static void
activate (GApplication *application, gpointer file)
{
  g_application_hold (application);
  g_timeout_add (10, paint, file);
}

int
main (int argc, char **argv)
{
  g_autoptr (GApplication) application =
      g_application_new ("org.hotwick.TestPainter", G_APPLICATION_DEFAULT_FLAGS);

  if (argc != 2)
    return 2;
  g_signal_connect (application, "activate", G_CALLBACK (activate), argv[1]);
  return g_application_run (application, 0, NULL);
}
