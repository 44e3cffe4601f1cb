ui_sources += files('hw-banner.c', 'hw-button-names.c', 'hw-dialogs.c', 'hw-file-dialog.c', 'hw-menu-tooltips.c')
ui_sources += files('hw-column-view.c')
