runtimes_deps = [process_dep]

runtimes_dep = declare_dependency(
  link_with: static_library('hw-runtimes',
    'hw-assembly-program.c',
    'hw-diagnostics.c',
    'hw-dotnet.c',
    'hw-hosted-program.c',
    'hw-java.c',
    'hw-mono.c',
    'hw-node.c',
    'hw-python-program.c',
    'hw-python.c',
    'hw-project.c',
    'hw-runtimes.c',
    'hw-unnamed-runtime.c',
    c_pch: gio_pch,
    dependencies: runtimes_deps,
  ),
  dependencies: runtimes_deps,
)
