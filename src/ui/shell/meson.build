ui_sources += files('hw-application.c')
