ui_sources += files(
  'hw-application.c',
  'hw-compare-window.c',
  'hw-preferences.c',
  'hw-progress-bar.c',
  'hw-window-again.c',
  'hw-window-build.c',
  'hw-window-close.c',
  'hw-window-compare.c',
  'hw-window-flags.c',
  'hw-window-names.c',
  'hw-window-open.c',
  'hw-window-program.c',
  'hw-window-record.c',
  'hw-window-rights.c',
  'hw-window-save.c',
  'hw-window.c',
)
ui_sources += gnome.compile_resources('hw-shell', 'shell.gresource.xml', c_name: 'hw_shell')
ui_sources += icon_resources
ui_deps += [query_dep, store_dep, formats_dep, session_dep]
