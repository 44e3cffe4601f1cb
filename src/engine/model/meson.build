model_dep = declare_dependency(
  link_with: static_library('hw-model',
    'hw-builder.c',
    'hw-column.c',
    'hw-index.c',
    'hw-info.c',
    'hw-profile.c',
    include_directories: src_inc,
    c_pch: gio_pch,
    dependencies: glib_dep,
  ),
  include_directories: src_inc,
  dependencies: [glib_dep, base_dep],
)
