#include "engine/base/hw-paths.h"
#include "ui/shell/hw-application.h"

int
main (int argc, char **argv)
{
  g_autoptr (HwApplication) application = NULL;

  hw_paths_init_locale ();
  g_set_application_name ("Hotwick");
  application = hw_application_new ();
  return g_application_run (G_APPLICATION (application), argc, argv);
}
