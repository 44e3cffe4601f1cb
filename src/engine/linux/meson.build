linux_deps = [base_dep, wire_dep]

linux_dep = declare_dependency(
  link_with: static_library('hw-linux',
    'hw-command-line.c',
    'hw-grant.c',
    'hw-process-list.c',
    'hw-procfs.c',
    'hw-program.c',
    'hw-rights.c',
    'hw-task.c',
    c_pch: gio_pch,
    dependencies: linux_deps,
  ),
  dependencies: linux_deps,
)
