session_deps = [sources_dep, store_dep]

session_dep = declare_dependency(
  link_with: static_library('hw-session',
    'hw-build.c',
    'hw-console.c',
    'hw-launcher.c',
    'hw-recorder.c',
    'hw-session.c',
    'hw-started-program.c',
    c_pch: gio_pch,
    dependencies: session_deps,
  ),
  dependencies: session_deps,
)
