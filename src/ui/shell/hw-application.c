#include "config.h"

#include "ui/shell/hw-application.h"

struct _HwApplication {
  AdwApplication parent_instance;
};

G_DEFINE_FINAL_TYPE (HwApplication, hw_application, ADW_TYPE_APPLICATION)

static void
activate (GApplication *application)
{
  gtk_window_present (GTK_WINDOW (gtk_application_window_new (GTK_APPLICATION (application))));
}

static void
hw_application_class_init (HwApplicationClass *klass)
{
  G_APPLICATION_CLASS (klass)->activate = activate;
}

static void
hw_application_init (HwApplication *self)
{
}

HwApplication *
hw_application_new (void)
{
  return g_object_new (HW_TYPE_APPLICATION, "application-id", HW_APP_ID, "flags",
                       G_APPLICATION_NON_UNIQUE, NULL);
}
