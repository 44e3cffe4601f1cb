harness_deps = [
  gtk_dep,
  support_dep,
  dependency('gtk4-x11', include_type: 'system'),
  dependency('cairo-xlib', include_type: 'system'),
]

# All that a window test depends on.
ui_test_dep = declare_dependency(
  link_with: static_library('hw-ui-test',
    'hw-ui-display.c',
    'hw-ui-find.c',
    'hw-ui-input.c',
    dependencies: harness_deps,
  ),
  dependencies: [ui_dep, harness_deps],
)
