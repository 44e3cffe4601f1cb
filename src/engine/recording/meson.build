recording_deps = [runtimes_dep]

recording_dep = declare_dependency(
  link_with: static_library('hw-recording',
    'hw-modes.c',
    'hw-option-table.c',
    'hw-options.c',
    'hw-plan.c',
    'hw-recording.c',
    'hw-shell-line.c',
    'hw-target.c',
    c_pch: gio_pch,
    dependencies: recording_deps,
  ),
  dependencies: recording_deps,
)
