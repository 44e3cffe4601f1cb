ui_sources += files(
  'hw-application-button.c',
  'hw-choice-rows.c',
  'hw-launch-form.c',
  'hw-log-view.c',
  'hw-names-form.c',
  'hw-option-rows.c',
  'hw-output-page.c',
  'hw-own-code-page.c',
  'hw-plain-text.c',
  'hw-preset-button.c',
  'hw-process-picker.c',
  'hw-process-row.c',
  'hw-program-row.c',
  'hw-start-page.c',
  'hw-summary-page.c',
)
ui_sources += gnome.compile_resources('hw-pages', 'pages.gresource.xml', c_name: 'hw_pages')

# Nothing else sees VTE's headers.
if vte_dep.found()
  ui_deps += declare_dependency(
    link_with: static_library('hw-terminal-view', 'hw-terminal-view.c',
      dependencies: [ui_deps, vte_dep]),
  )
endif
