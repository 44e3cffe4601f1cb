gio_pch = meson.current_source_dir() / 'pch/hw-gio-pch.h'

base_dep = declare_dependency(
  link_with: static_library('hw-base',
    'hw-atomic-file.c',
    'hw-error.c',
    'hw-host.c',
    'hw-name-lock.c',
    'hw-paths.c',
    include_directories: src_inc,
    dependencies: glib_dep,
  ),
  include_directories: src_inc,
  dependencies: glib_dep,
)

# Tells hw-paths.c that the programs below this folder run from a build tree.
configure_file(output: 'uninstalled', configuration: {})
